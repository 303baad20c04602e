"""Finding the case whose snippet holds a quote."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from scaleqa_dagster.casebase.models import Case
from scaleqa_dagster.casebase.wording import ngram_containment

# Of a quote's word 4-grams. An ellipsis, a footnote's mark or a page's header spoils only those around it.
LEAST_SHARE = 0.6


def place_quote(quote: str, cases: Sequence[Case]) -> Case | None:
    """Find the first of a judgment's cases that holds the quote, or else the one that holds most of it.

    Case, spacing and punctuation do not count.
    """
    sought, snippets = _letters(quote), [_letters(case.snippet) for case in cases]
    if not (sought and cases):
        return None
    if whole := next((case for case, text in zip(cases, snippets, strict=True) if sought in text), None):
        return whole
    if (start := "".join(snippets).find(sought)) >= 0:
        bounds = np.cumsum([0, *map(len, snippets)])
        return cases[int(np.diff(bounds.clip(start, start + len(sought))).argmax())]
    shares = [ngram_containment(quote, case.snippet) for case in cases]
    best = int(np.argmax(shares))
    around = " ".join(case.snippet for case in cases[max(best - 1, 0) : best + 2])
    return cases[best] if ngram_containment(quote, around) >= LEAST_SHARE else None


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())
