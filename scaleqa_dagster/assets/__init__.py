"""What each asset reads and writes, as plain functions. `defs` declares the assets, in the same groups."""
