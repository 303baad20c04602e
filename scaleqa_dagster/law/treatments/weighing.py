"""Chooses, from all that a judgment says of a case, the one mention that gives its treatment."""

from collections.abc import Collection
from typing import get_args

from scaleqa_dagster.law.models import CaseMention, Verdict

GRAVEST_FIRST: tuple[Verdict, ...] = get_args(Verdict)
APPROVING: tuple[Verdict, ...] = ("followed", "affirmed")


def decisive_mention(cases: Collection[int], mentions: list[CaseMention]) -> CaseMention | None:
    """Give the mention with the gravest verdict on these cited cases, from all those of one judgment.

    What the court only reports does not count if it follows the case itself, or rejects the court that it
    reports.
    """
    own = [each for each in mentions if each.verdict and not each.is_reported]
    rejected = {each.case for each in own if each.verdict not in (*APPROVING, "distinguished")}
    verdicts = [each for each in own if each.case in cases]
    if not any(each.verdict in APPROVING for each in verdicts):
        verdicts += [
            each
            for each in mentions
            if each.case in cases and each.is_reported and each.reported_of not in rejected
        ]
    return min(verdicts, key=_gravest_then_plainest, default=None)


def _gravest_then_plainest(mention: CaseMention) -> tuple[int, bool, int]:
    """Of like verdicts, the court's own comes first, and then the one that takes the fewest words."""
    assert mention.verdict
    return GRAVEST_FIRST.index(mention.verdict), mention.is_reported, len(mention.text)
