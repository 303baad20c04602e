"""The statutes that a judgment names, and the sections that it cites from each."""
