"""The sections that a query names, however it is typed: "Penal Code 296", "s.296 penal code", "CCPA 331"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from scaleqa_dagster.law.statutes.extraction import CONSTITUTION, titles_meant
from scaleqa_dagster.law.statutes.references import NamedStatute, SectionReference
from scaleqa_dagster.law.statutes.sections import canonical_section
from scaleqa_dagster.law.statutes.titles import KINDS, abbreviated_titles, title_key
from scaleqa_dagster.retrieval.statute_book.book import StatuteBook
from scaleqa_dagster.retrieval.statute_book.models import Law

MOST_NAMED = 4
MOST_TITLE_WORDS = 14
LONGEST_READ = 600  # Characters. A pasted page names sections in passing.

_ACT_NUMBER = r"(?:,?\s?(?:no|number)\b\.?\s?|,?\s)(?P<number>\d{1,3})(?:\sof\s|/)(?P<year>\d{4})\b"
_ONE = r"\d{1,3}(?!\d)(?:(?!st|nd|rd|th)[a-z]{1,5}\b|\s[a-z]\b(?=\s?\(|\sof\b|$))?(?:\s?\(\s?\w{1,4}\s?\))*"
_SECTIONS = re.compile(
    r"(?<![\w/])(?:(?P<unit>sections?|secs?|ss?|u/s|articles?|arts?|§)[.:]?\s?(?:no\.?\s?)?)?"
    rf"(?P<numbers>{_ONE}(?:\s?(?:,|and|&|read\swith)\s?(?:section\s)?{_ONE}){{0,3}})(?![\w/])",
    re.IGNORECASE,
)
_NUMBERED = re.compile(_ACT_NUMBER, re.IGNORECASE)
_DATED = re.compile(r"(?P<title>\D+?),?\s(?:of\s)?(?P<year>\d{4})")
_BEFORE_A_TITLE = re.compile(r"(?i)[\s,]*(?:(?:of|in|under)\s)?(?:(?:the|our)\s)?")
_AMENDING = re.compile(r"(?i)\(?\s?\bamend(?:ment|ing|ed)\b\s?\)?")
_A_QUANTITY = re.compile(r"(?i)\s?(?:%|(?:hours?|days?|weeks?|months?|years?|rupees|under|in)\b)")
_A_YEAR = re.compile(r"(?i),?\s(?:of\s)?\d{4}\b|,?\sno\b\.?\s?\d")
_FOREIGN = re.compile(r"(?i)\b(?:indian?|english|british|uk|singapore|malaysian)\s$")
_KIND_WORDS = {kind.lower() for kind in KINDS}
_LINKS = {"of", "the", "and", "to"}


class NamedSection(NamedTuple):
    """A section of a held law that a query names."""

    law: Law
    cited: str
    doubt: str | None = None  # That the query's abbreviation is also another statute's.


def named_sections(book: StatuteBook, query: str) -> tuple[list[NamedSection], str]:
    """Give the sections that a query names, and its other words."""
    if len(query) > LONGEST_READ or not any(map(str.isdigit, query)):
        return [], query
    query = " ".join(re.sub(r"[\"“”?]", " ", query).split())
    masked = _NUMBERED.sub(lambda number: "_" * len(number[0]), query)  # An Act's number is no section's.
    named, rest = [], query
    for found in list(_SECTIONS.finditer(masked))[:MOST_NAMED]:
        for statutes, start, end in _statutes_beside(book, query, found):
            meant = [
                NamedSection(*each, _other_meaning(query[start:end], each[0]))
                for statute in statutes
                for number in re.findall(_ONE, found["numbers"], re.IGNORECASE)
                if (cited := typed_section(number, statute.title or ""))
                for each in _meant(book, statute, cited)
            ]
            if meant:
                named += meant
                rest = rest[:start] + " " * (end - start) + rest[end:]
                break
    distinct = {(each.law.name, each.cited): each for each in named}
    return list(distinct.values())[:MOST_NAMED], rest


def law_named(book: StatuteBook, typed: str, loosely: bool = False) -> Law | None:
    """Give the held law that a name, an abbreviation or a number means, or `loosely` a few of its words."""
    if law := book.names.by_name.get(typed):
        return law
    for title, number, is_amending in _as_statutes(book, " ".join(typed.split()), loosely):
        numbered = book.names.numbered(number) if number and (is_amending or not title) else None
        if law := numbered or (book.names.meant(title, [number] if number else (), None) if title else None):
            return law
    return None


def typed_section(typed: str, title: str) -> str:
    """Give the canonical form of a section typed in any case. Drafters go as far as 31DDDDD."""
    if not (found := re.search(r"(?i)([1-9]\d{0,3})(?:([a-z]{1,5})\b|\s([a-z])\b)?(.{0,60})", typed)):
        return ""
    if not (letters := found[2] or found[3]):
        return canonical_section(found[0], title)
    return found[1] + letters.upper() + "".join(f"({part})" for part in re.findall(r"\w+", found[4].lower()))


def _other_meaning(typed: str, law: Law) -> str | None:
    for word in re.findall(r"[A-Za-z](?:\.?[A-Za-z])+", typed):
        if law.title in (titles := abbreviated_titles(word)) and len(titles) > 1:
            return f"“{word}” also stands for the {' and the '.join(sorted(titles - {law.title}))}."
    return None


def _meant(book: StatuteBook, statute: NamedStatute, cited: str) -> list[tuple[Law, str]]:
    if statute.number or statute.is_amending:
        return book.resolver.meant(SectionReference(statute, cited, 0, 0), {}, None)
    law = book.names.meant(statute.title or "", (), None)
    return [(law, cited)] if law else []


def _statutes_beside(
    book: StatuteBook, query: str, found: re.Match[str]
) -> Iterator[tuple[list[NamedStatute], int, int]]:
    """Yield the readings of the words after a number and before it, longest first, each with its span."""
    link = _BEFORE_A_TITLE.match(query, found.end())
    after = link.end() if link else found.end()
    ends = [word.end() for word in re.finditer(r"\S+", query) if word.start() >= after][:MOST_TITLE_WORDS]
    starts = [word.start() for word in re.finditer(r"\S+", query[: found.start()])][-MOST_TITLE_WORDS:]
    is_a_quantity = not found["unit"] and _A_QUANTITY.match(query, found.end())
    for end in [] if is_a_quantity else reversed(ends):
        if _A_YEAR.match(query, end):  # A title that a year follows may be a namesake's.
            continue
        is_all = not starts and end == len(query)
        yield _as_statutes(book, query[after:end], is_all), found.start(), end
    is_of_another = bool(link and re.search(r"(?i)\bof\b", link[0]))
    for start in [] if is_of_another or is_a_quantity else starts:
        if not _FOREIGN.search(query, 0, start):
            yield _as_statutes(book, query[start : found.start()], not (start or ends)), start, found.end()
    if (found["unit"] or "s")[0] in "Aa" and not is_of_another:
        yield [NamedStatute(CONSTITUTION)], *found.span()


def _as_statutes(book: StatuteBook, typed: str, loosely: bool) -> list[NamedStatute]:
    """Read words that are a statute's name and nothing more. `loosely`, a few words of a title will do."""
    typed, number = typed.strip(" ,.:;-"), None
    if numbered := _NUMBERED.search(typed):
        if numbered.end() < len(typed):
            return []
        typed, number = typed[: numbered.start()], (int(numbered["number"]), int(numbered["year"]))
    if dated := _DATED.fullmatch(typed):
        laws = [law for law in book.names.titled(dated["title"]) if law.year == int(dated["year"])]
        return [_as_named(laws[0])] if len(laws) == 1 else []
    if any(map(str.isdigit, typed)):
        return []
    if own := book.names.titled(typed):
        if not own[0].is_amending:
            return [NamedStatute(own[0].title, number)]
        if not number and len(own) == 1:
            return [_as_named(own[0])]
    is_amending = bool(_AMENDING.search(typed))
    name = " ".join(_AMENDING.sub(" ", typed).split())
    if number and (name.title() in ("", *KINDS) or (is_amending and book.names.numbered(number))):
        return [NamedStatute(None, number, is_amending)]
    words = set(re.findall(r"[a-z]+", name.lower())) - _LINKS
    # A title is found within other words too, so it counts only if it accounts for all of them.
    titles = [
        title
        for title in (sorted(titles_meant(name)) if name else [])
        if book.names.titled(title)
        and (len(words - _KIND_WORDS) == 1 or not words - _words(title) - _KIND_WORDS or "." in name)
    ]
    if not titles and loosely and words - _KIND_WORDS:
        fitting = {
            law.title
            for law in book.laws
            if not law.is_amending and (_fits(words, law.title) or title_key(name) == _initials(law.title))
        }
        titles = list(fitting) if len(fitting) == 1 else []
    return [NamedStatute(title, number, is_amending) for title in titles]


def _as_named(law: Law) -> NamedStatute:
    if law.number and law.year:
        return NamedStatute(None if law.is_amending else law.title, (law.number, law.year), law.is_amending)
    return NamedStatute(law.title)


def _fits(words: set[str], title: str) -> bool:
    """Whether some words are a title's, and either several or its first, as in "Poisons Ordinance"."""
    is_telling = len(words - _KIND_WORDS) > 2 or title.split()[0].lower().strip(",") in words
    return words <= _words(title) and is_telling


def _words(title: str) -> set[str]:
    return set(re.findall(r"[a-z]+", title.lower()))


def _initials(title: str) -> str:
    return "".join(word[0] for word in title.split() if word[0].isupper()).lower()
