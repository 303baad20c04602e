"""Reads from an amending section the words that it gives to one section, and the subsections it touches."""

import re

from scaleqa_dagster.legislation.models import Amendment, Enactment, Section
from scaleqa_dagster.retrieval.statute_book.extracts import join_lines
from scaleqa_dagster.retrieval.statute_book.models import Change, Edition, Wording

_QUOTATION = re.compile(r"(?m)^[“\"‘]")
_SUBSECTIONS = re.compile(r"(?i)(?:sub-?\s?sections?|paragraphs?)((?:,?\s?(?:and|to)?\s?\(\d{1,2}[A-Z]?\))+)")
_OF_THE_WHOLE = re.compile(r"(?i)re-?numbering|wherever|\(\d+\) to \(")


def change_made(
    act: str, enactment: Enactment, edition: Edition, amendment: Amendment, by: Section
) -> Change:
    """Describe one amendment, made by a section of the Act of this name."""
    new = amendment.new_section
    text = _words_for(by.text, new) if new else by.text
    return Change(
        action=amendment.action,
        act=act,
        section=by.number,
        year=enactment.year or (enactment.certified.year if enactment.certified else None),
        certified=enactment.certified,
        commencement=amendment.commencement,
        commencement_note=enactment.commencement_note,
        provision=amendment.other,
        misread_as=amendment.misread_as,
        words=Wording(text=text, edition=edition, page=by.page),
        new_heading=new.heading if new else None,
        new_text=new.text if new else None,
        subsections=_subsections(text) if amendment.action == "amends" else [],
    )


def _words_for(text: str, new: Section) -> str:
    """Give the amending words with one new section, and without the others that they may quote."""
    lines, at = text.split("\n"), text.find(new.text)
    if at < 0 or not (quotation := _QUOTATION.search(text, 0, at)):
        return text
    first, last = (text.count("\n", 0, edge) for edge in (at, at + len(new.text)))
    first -= bool(first and new.heading and new.heading in lines[first - 1])
    return join_lines(
        lines, sorted({*range(text.count("\n", 0, quotation.start())), *range(first, last + 1)})
    )


def _subsections(text: str) -> list[str]:
    if _OF_THE_WHOLE.search(text):
        return []
    listed = " ".join(_SUBSECTIONS.findall(text))
    return list(dict.fromkeys(re.findall(r"\((\w+)\)", listed)))
