"""The assets that have one partition for each judgment, or for each statute."""
