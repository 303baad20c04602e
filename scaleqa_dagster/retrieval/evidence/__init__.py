"""The kinds of evidence that search adds up. `kinds.py` lists them, and `protocol.py` gives their shape."""
