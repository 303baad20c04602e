"""Reads from an amending section the words that it gives to one section, and the subsections it touches."""

import re

from scaleqa_dagster.legislation.models import Amendment, Enactment, Section
from scaleqa_dagster.retrieval.statute_book.models import Change, Edition, Wording

LEFT_OUT = "…"

_NEW_SECTION = re.compile(r"(?m)^[“\"‘']?\s?(?P<number>\d{1,3}\s?[A-Z]{0,4})\s?\.\s*(?=\S)")
_CLOSING_MARKS = re.compile(r"\s?[”\"’'][.;]?\s*$")
_SUBSECTIONS = re.compile(r"(?i)(?:sub-?\s?sections?|paragraphs?)((?:,?\s?(?:and|to)?\s?\(\d{1,2}[A-Z]?\))+)")
_OF_THE_WHOLE = re.compile(r"(?i)re-?numbering|wherever|\(\d+\) to \(")


def change_made(
    act: str, enactment: Enactment, edition: Edition, amendment: Amendment, by: Section
) -> Change:
    """Describe one amendment, made by a section of the Act of this name."""
    text, new_text = by.text, None
    if amendment.target and amendment.action in ("inserts", "replaces"):
        text, new_text = _words_for(by.text, amendment.target)
    return Change(
        action=amendment.action,
        act=act,
        section=by.number,
        year=enactment.year or (enactment.certified.year if enactment.certified else None),
        certified=enactment.certified,
        commencement=amendment.commencement,
        commencement_note=enactment.commencement_note,
        provision=amendment.other,
        words=Wording(text=text, edition=edition, page=by.page),
        new_text=new_text,
        subsections=_subsections(text) if amendment.action == "amends" else [],
    )


def _words_for(text: str, target: str) -> tuple[str, str | None]:
    """Give the amending words without any other new section, and the new section alone."""
    starts = list(_NEW_SECTION.finditer(text))
    at = next((at for at, each in enumerate(starts) if each["number"].replace(" ", "") == target), None)
    if at is None:
        return text, None
    stem = re.match(r"\d+", target)
    # A numbered list inside the new section starts again from 1.
    following = (each for each in starts[at + 1 :] if stem and _leading_number(each) >= int(stem[0]))
    end = next((each.start() for each in following), len(text))
    parts = [text[: starts[0].start()], LEFT_OUT * (at > 0), text[starts[at].start() : end]]
    words = "\n".join(part.strip() for part in [*parts, LEFT_OUT * (end < len(text))] if part.strip())
    new_text = text[starts[at].end() : end].strip()
    return words, _CLOSING_MARKS.sub("", new_text) if end == len(text) else new_text


def _leading_number(start: re.Match[str]) -> int:
    return int(re.sub(r"\D", "", start["number"]))


def _subsections(text: str) -> list[str]:
    if _OF_THE_WHOLE.search(text):
        return []
    listed = " ".join(_SUBSECTIONS.findall(text))
    return list(dict.fromkeys(re.findall(r"\((\w+)\)", listed)))
