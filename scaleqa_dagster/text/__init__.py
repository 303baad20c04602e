"""From a judgment's bytes to clean text, chunks and sentences."""
