"""From a statute's words to its title, sections and amendments."""

import re

from scaleqa_dagster.legislation.amendments import find_amendments
from scaleqa_dagster.legislation.commencement import read_commencement
from scaleqa_dagster.legislation.models import Enactment, Section, StatuteText
from scaleqa_dagster.legislation.pages import read_rows, split_pages
from scaleqa_dagster.legislation.particulars import find_running_title, read_particulars, refuse_a_bill
from scaleqa_dagster.legislation.sections import read_body

OPENING_PIECES = 3000
GAPS_NAMED = 8


def parse_statute(text: StatuteText) -> Enactment:
    """Find a statute's title, sections and amendments, or raise DocumentError if it is no statute."""
    opening = " ".join(piece.text.strip() for piece in text.pieces[:OPENING_PIECES])
    refuse_a_bill(opening)
    body = read_body(read_rows(split_pages(text), find_running_title(opening)), paged=bool(text.pages))
    statute = read_particulars(body).model_copy(update={"ocr_pages": text.ocr_pages})
    commencement = read_commencement(body.own_words)
    return statute.model_copy(
        update={
            "commencement": statute.commencement or commencement.day,
            "commencement_note": commencement.note,
            "amendments": find_amendments(statute, body, commencement),
            "warnings": text.warnings + _gap_warnings(statute) + _empty_warnings(statute),
        }
    )


def missing_numbers(sections: list[Section]) -> list[int]:
    """Return the whole numbers, up to the last section's, that no section has."""
    found = {int(section.number) for section in sections if section.number.isdigit()}
    last = int(re.sub(r"\D", "", sections[-1].number))
    return [number for number in range(1, last + 1) if number not in found]


def _empty_warnings(statute: Enactment) -> list[str]:
    empty = [section.number for section in statute.sections if not section.text][:GAPS_NAMED]
    clause = f"has no text for {statute.unit} {', '.join(empty)}, so the numbers before it may be out of step"
    return [clause] if empty else []


def _gap_warnings(statute: Enactment) -> list[str]:
    if not (missing := missing_numbers(statute.sections)):
        return []
    more = f" and {len(missing) - GAPS_NAMED} more" if len(missing) > GAPS_NAMED else ""
    named = f"{statute.unit} {', '.join(map(str, missing[:GAPS_NAMED]))}{more}"
    cause = " (a consolidation may leave out what was repealed)" * (statute.edition == "consolidation")
    return [f"has no {named} that could be found{cause}"]
