"""Ranks a judgment that was set aside or overruled below the judgment that replaced it."""

from collections.abc import Mapping, Sequence

import numpy as np

from scaleqa_dagster.retrieval.evidence.scores import best_first
from scaleqa_dagster.retrieval.judgments import IndexedJudgment

DEPTH = 50  # How far down a ranking is looked at.
_JUST_ABOVE = 1e-3


def lift_replacements(
    judgments: Sequence[IndexedJudgment], places: Mapping[str, int], scores: np.ndarray
) -> None:
    """Raise, in `scores`, each judgment that replaced one of the best to just above it.

    An appeal is about the same dispute, so it is always raised. A judgment that overruled a case may have
    done so on another point, so it is raised only if it is among the best itself.
    """
    best = best_first(scores, DEPTH).tolist()
    fallen = [place for place in best if not judgments[place].stands]
    # Oldest first, so that the last of a chain of appeals ends on top.
    for place in sorted(fallen, key=lambda place: str(judgments[place].decided or "")):
        for flag in judgments[place].flags:
            later = places.get(flag.by)
            if later is None or flag.is_reported or not flag.is_fatal or not np.isfinite(scores[later]):
                continue
            if flag.treatment == "set aside" or later in best:
                scores[later] = max(scores[later], scores[place] + _JUST_ABOVE)
