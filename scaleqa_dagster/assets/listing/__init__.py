"""Which judgments the sources list, and which of them people removed."""
