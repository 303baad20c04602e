"""Sentence boundary detection for legal prose."""
