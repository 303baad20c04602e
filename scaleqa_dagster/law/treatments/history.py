"""Reads what an appeal did to the decision below: set it aside, varied it or affirmed it."""

import re
from datetime import date

from scaleqa_dagster.law.dates import find_dates
from scaleqa_dagster.law.models import CaseRecord, History
from scaleqa_dagster.law.patterns import any_case, phrases
from scaleqa_dagster.law.treatments.hierarchy import rank_of_number

_BELOW = r"(?:judge?ment|order|decision)\sof\sthe\s(?:\w+\s){0,4}Court\sof\sAppeal"
_UNDOES = phrases("sets? aside, vacate[sd]?, quashe?[sd]?, reverse[sd]?")
_SETS_ASIDE = any_case(
    rf"{_UNDOES}\sthe\s(?:impugned\s|said\s)?{_BELOW}",
    rf"{_BELOW}[\w\s.,/-]{{0,25}}?\sis\s(?:hereby\s)?{_UNDOES}",
)
_IN_PART = any_case(phrases("part of, portion of, to the extent, in so far as, insofar as, only, subject to"))
_DATED = any_case(rf"{_BELOW},?\s(?:dated|(?:delivered|pronounced|made)\son)\s")
_LEAVE = re.compile(r"/LA\b")


def history_below(appeal: CaseRecord, number: str, decided: date | None) -> History | None:
    """Give what the appeal did to the decision of this number and date, or None if that is unclear."""
    order = appeal.order or ""
    # An appeal that is allowed may restore the trial court's decision, so only the court next below is read.
    ranks = [rank for rank in map(rank_of_number, appeal.lower_court_numbers) if rank is not None]
    if not ranks or rank_of_number(number) != max(ranks):
        return None
    dates = [
        found.value for dated in _DATED.finditer(order) for found in find_dates(order[dated.end() :][:30])[:1]
    ]
    if decided and dates and decided not in dates:
        return None  # The appeal was from another order in the same case.
    match appeal.outcome:
        case "allowed":
            return "set aside"
        case "partly allowed":
            return "set aside" if _SETS_ASIDE.search(order) and not _IN_PART.search(order) else "varied"
        case "dismissed":
            # A refusal of leave to appeal does not decide that the decision was right.
            return None if _LEAVE.search(appeal.case_number or "") else "affirmed"
    return None
