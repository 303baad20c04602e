"""Weighs a treating court against the decision that it treats, since a lower court cannot overrule."""

from scaleqa_dagster.law.citations.law_reports import is_sri_lankan
from scaleqa_dagster.law.models import CaseRecord, CitedCase, Seniority

_RANKS = {"Privy Council": 4, "Supreme Court": 3, "Court of Appeal": 2, "High Court": 1, "District Court": 0}
_RANKS_BY_REGISTRY = {"SC": 3, "CA": 2, "HC": 1, "HCCA": 1, "CHC": 1, "DC": 0, "MC": 0, "LT": 0, "TAC": 0}


def rank_of_number(case_number: str) -> int | None:
    """Give the rank of the court whose registry gave this number. A higher court has a higher rank."""
    return _RANKS_BY_REGISTRY.get(case_number.partition("/")[0])


def seniority(treating: CaseRecord, cited: CitedCase, held: CaseRecord | None) -> Seniority | None:
    """Say how the treating court stands to the cited decision, or None if either court is unknown.

    `held` is that decision's own record, if the corpus has it. Within one court, the larger bench is higher.
    """
    if not held and cited.reports and not cited.case_numbers and not any(map(is_sri_lankan, cited.reports)):
        return "foreign"
    ours = _RANKS.get(treating.court or "")
    theirs = _RANKS.get(held.court or "") if held else next(map(rank_of_number, cited.case_numbers), None)
    if ours is None or theirs is None:
        return None
    if ours == theirs and held and held.judges and treating.judges:
        ours, theirs = len(treating.judges), len(held.judges)
    return "equal" if ours == theirs else "higher" if ours > theirs else "lower"
