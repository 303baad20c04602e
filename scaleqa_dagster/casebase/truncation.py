"""Telling from a reply's usage that the server cut the prompt, as Ollama does without a word."""

import re

# Tokenizers split here before they merge, so a text has about this many tokens at the very least.
PRETOKEN = re.compile(r"[^\W\d_]+|\d{1,3}|[^\w\s]+")
LEAST_SHARE_READ = 0.9
# No context is this small. A lower count is of a server that leaves out what it had cached.
SMALLEST_CUT = 1000
USUAL_CONTEXTS = {2**power for power in range(11, 18)}


def was_truncated(prompt: str, tokens_read: int) -> bool:
    """Say whether the server read fewer tokens than the prompt must have, or exactly filled a context."""
    too_few = SMALLEST_CUT <= tokens_read < LEAST_SHARE_READ * len(PRETOKEN.findall(prompt))
    return too_few or bool({tokens_read, tokens_read + 1} & USUAL_CONTEXTS)
