"""The authorities that judgments cite: looking one up, and ranking them for a point of law."""
