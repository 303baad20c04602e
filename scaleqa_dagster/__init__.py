"""SCaLe-QA: search and question Sri Lankan case law."""
