"""Encoders, the index and search."""
