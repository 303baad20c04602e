"""The choice of models for search, and the search index."""
