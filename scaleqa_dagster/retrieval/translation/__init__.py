"""Putting a Sinhala or Tamil question into the English that the judgments are written in."""
