"""The statutes that the collection's judgments name, and the judgments under each."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import islice

from pydantic import BaseModel

from scaleqa_dagster.errors import UnknownName
from scaleqa_dagster.law.models import CaseRecord
from scaleqa_dagster.law.statutes.sections import UNIT
from scaleqa_dagster.retrieval.judgments import Heading, IndexedJudgment
from scaleqa_dagster.retrieval.query.filters import sections_within, statute_titles

MOST_TRIED = 50
BEFORE_A_SECTION, AFTER_A_SECTION = 60, 160  # In characters, within which its statute is named.


class Under(Heading, frozen=True):
    """A judgment that names a statute, with the sections that it names."""

    statute: str
    sections: list[str]


class StatuteView(BaseModel, frozen=True):
    """A statute, or one section of it, with the judgments that name it."""

    title: str
    section: str | None
    sections: dict[str, int]  # Each section of the whole statute, with how many judgments name it.
    judgments: list[Under]


def count_statutes(judgments: Sequence[IndexedJudgment]) -> dict[str, int]:
    """Count the judgments that name each statute, the most named first."""
    return dict(
        Counter(statute.title for judgment in judgments for statute in judgment.statutes).most_common()
    )


def describe_statute(judgments: Sequence[IndexedJudgment], title: str, section: str | None) -> StatuteView:
    """Gather the judgments that name a statute or one section of it, newest first."""
    titles = statute_titles(title)
    naming = [
        (judgment, statute)
        for judgment in judgments
        for statute in judgment.statutes
        if statute.title.casefold() in titles
    ]
    if not naming:
        known = {name.casefold(): name for name in count_statutes(judgments)}
        close = "; ".join(known[name] for name in get_close_matches(title.casefold(), known))
        raise UnknownName(f"No judgment here names '{title}'." + (f" Nearest: {close}." if close else ""))
    naming.sort(key=lambda pair: str(pair[0].decided or ""), reverse=True)
    counts = Counter(
        number for _, statute in naming for number in {s.partition("(")[0] for s in statute.sections}
    )
    under = [
        Under(**dict(judgment.heading()), statute=statute.title, sections=sections)
        for judgment, statute in naming
        if (sections := sections_within(section, statute) if section else statute.sections) or not section
    ]
    in_order = sorted(counts, key=lambda number: (int(re.sub(r"\D.*", "", number) or 0), number))
    return StatuteView(
        title=naming[0][1].title,
        section=section,
        sections={number: counts[number] for number in in_order},
        judgments=under,
    )


def place_of_statute(text: str, record: CaseRecord, title: str, section: str = "") -> tuple[int, int] | None:
    """Give the span at which a judgment first names one section of a statute, or else the statute."""
    from scaleqa_dagster.law.statutes.extraction import find_statutes

    if number := re.search(r"\d+", section):
        provision = rf"{UNIT}[^.\n]{{0,40}}?(?<![\d(]){number[0]}(?!\d)(?: ?[A-Z]\b)?(?: ?\(\w{{1,4}}\))*"
        spans = [each.span() for each in islice(re.finditer(provision, text), MOST_TRIED)]
        for start, end in spans:
            around = find_statutes(text[max(start - BEFORE_A_SECTION, 0) : end + AFTER_A_SECTION])
            if any(each.title == title and sections_within(section, each) for each in around):
                return start, end
        if spans:  # As in "section 5 of the said Act", where the title stands far off.
            return spans[0]
    item = next((place for place, each in enumerate(record.statutes) if each.title == title), -1)
    return next(
        ((at.start, at.end) for at in record.evidence if (at.field, at.item) == ("statutes", item)), None
    )
