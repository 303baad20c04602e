"""The assets that have one partition for each judgment."""
