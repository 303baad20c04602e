"""The tuned models, and what they learn from."""
