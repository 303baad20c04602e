"""What a court did with the cases that it cites, and with the decision under appeal."""
