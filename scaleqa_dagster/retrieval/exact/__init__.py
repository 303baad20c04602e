"""Exact search: the operators' grammar, the position of every word, and matching one against the other."""
