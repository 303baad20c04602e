"""Finds the statutes that a text names, with the sections that it cites from each."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from scaleqa_dagster.law.first_letters import with_first_letters
from scaleqa_dagster.law.located import Located, one_line
from scaleqa_dagster.law.models import Statute
from scaleqa_dagster.law.statutes.sections import NUMBERS, UNIT, sections_in
from scaleqa_dagster.law.statutes.titles import (
    abbreviated_titles,
    expand_initials,
    short_title,
    title_by_number,
)

CONSTITUTION = "Constitution"
_OLD_CODE, _NEW_CODE = "Criminal Procedure Code", "Code of Criminal Procedure Act"
_NEW_CODE_YEAR = 1979

_KIND = re.compile(
    with_first_letters(
        r"(?:(?P<constitution>(?:Constitution|CONSTITUTION|(?<=of the )constitution)\b(?!\)))"
        r"|(?P<code>(?i:Code\sof\s(?:Criminal|Civil)\sProcedure(?!\s?\((?:Sp|Am))(?:\s(?:Code|Act)){0,2}"
        r"|penal\scode|evidence\sordinance|(?:civil|criminal)\sprocedure\s(?:code|act)"
        r"|dangerous\sdrugs?\s(?:act|ordinance)))"
        r"|(?:Act|ACT|Ordinance|ORDINANCE|Code(?!\s(?:of|Act|\(?Amend))"
        r"|Law(?!\s(?:Act|Ord))|Order[- ]in[- ]Council)\b)"
    )
)
_TITLE_WORD = (
    r"\(?[A-Z][A-Za-z'’-]{0,25}\)?,?|\([a-z]{3,10}|[a-z]{3,10}\)|of|and|the|for|to|or|on|by|against|from|&"
)
_IS_TITLE_WORD = re.compile(_TITLE_WORD)
_RUN_TOGETHER = re.compile(r"(?<=[a-z]{2})(?=[A-Z(])|(?<=\))(?=[A-Za-z])")
NUMBERED = re.compile(
    r",?\s?\(?(?:No|number)[.:-]?\s{0,2}(?P<number>\d{1,3}),?\sof\s(?P<year>\d{4})", re.IGNORECASE
)
_REPEALED = re.compile(r"(?i)\b(?:old|former|repealed|previous|earlier|1898)\b")
_REACH = 130
_MOST_MENTIONS = 300
_AMENDMENT_REACH = 50_000  # Amid talk of amendment, an Act with no title is as a rule the amending one.

_PROVISIONS = re.compile(
    rf"(?P<unit>{UNIT})\s{{0,2}}(?P<numbers>{NUMBERS})|under\s(?P<bare>{NUMBERS})(?=\sof\s)"
)
_AFTER_A_TITLE = re.compile(
    rf"[,\s]{{1,2}}(?P<unit>{UNIT})?\s{{0,2}}(?P<numbers>{NUMBERS})(?!\w|,?\s?(?:of|in|under)\b)"
)
_UNDER = re.compile(r"\bunder\s(?:the\s)?$")
_THEREOF = re.compile(r"\s?there(?:of|in)\b")
_BY_NUMBER = re.compile(
    r"(?P<kind>Act|Ordinance|Law),?\s?No[.:]?\s{0,2}0?(?P<number>\d{1,3}),?\sof\s(?P<year>\d{4})"
)
_AMENDS = re.compile(r"(?i)amend")
_ABBREVIATION = re.compile(r"[A-Z](?:r?\.?\s?[A-Z]){2,5}\b")
_OF = re.compile(
    r",?\s?(?:of|in|under)\s?(?:the|our|this|that)?\s?(?:said|same|aforesaid|above|1978)?\s?", re.IGNORECASE
)
_BARE_KIND = re.compile(r"(?:[Aa]ct|[Oo]rdinance|Code|Law)\b(?!,?\s?[Nn][ou])")
_AS_AMENDED_BY_AN_ACT = re.compile(r"(?i)[^.;]{0,12}(?:\.[^.;]{0,20})?\bas\samended\sby\s(?:the\s)?act\b")


class Provisions(NamedTuple):
    """A list of sections or Articles as it is written, such as "sections 12(1) and 13"."""

    statute: Located[str] | None  # None if the text ties them to no statute.
    numbers: Located[str]
    start: int  # Where the word "section" starts, or else the numbers.
    is_article: bool


def find_statutes(text: str, year: int | None = None) -> list[Statute]:
    """The statutes in order of first mention. Given the judgment's year, loose titles are read by it."""
    return [found.value for found in locate_statutes(text, year)]


def titles_meant(typed: str) -> set[str]:
    """The short titles that a person may mean by a statute's name, abbreviation or number."""
    titles = {typed, *abbreviated_titles(typed)}
    if numbered := _BY_NUMBER.fullmatch(typed.title().replace(" Of ", " of ")):
        title = f"{numbered['kind']} No. {int(numbered['number'])} of {numbered['year']}"
        return titles | {title_by_number(title) or title}
    for written in (typed, re.sub(r"\b(?:Of|And|The|To)\b", lambda word: word[0].lower(), typed.title())):
        titles |= {statute.title for statute in find_statutes(written)}
    # Lawyers call both the Code of 1898 and the Act of 1979 by the older name.
    return titles | {_NEW_CODE} if _OLD_CODE in titles and not _REPEALED.search(typed) else titles


def locate_statutes(text: str, year: int | None = None) -> list[Located[Statute]]:
    """The statutes of `find_statutes`, each with the span of its first mention."""
    mentions = locate_titles(text, year)
    sections: dict[str, dict[str, None]] = {mention.value: {} for mention in mentions}
    first = {mention.value: mention for mention in reversed(mentions)}
    for statute, numbers, *_ in locate_provisions(text, mentions):
        if statute:
            listed = sections_in(numbers.value, statute.value)
            sections.setdefault(statute.value, {}).update(dict.fromkeys(listed))
            first.setdefault(statute.value, statute)
    return [
        Located(Statute(title=title, sections=list(numbers)), first[title].start, first[title].end)
        for title, numbers in sections.items()
    ]


def locate_titles(text: str, year: int | None) -> list[Located[str]]:
    """Every place at which the text names a statute, with its short title."""
    written = list(_titles(text))
    titles = expand_initials([mention.value for mention in written])
    has_new_code = _NEW_CODE in titles or (year or 0) > _NEW_CODE_YEAR
    mentions = []
    for title, start, end in written:
        nearby = text[max(start - 20, 0) : end + 25]
        # Courts still call the Act of 1979 by the name of the Code that it replaced.
        if title == _OLD_CODE and (has_new_code or "1979" in nearby) and not _REPEALED.search(nearby):
            mentions.append(Located(_NEW_CODE, start, end))
        elif title == _NEW_CODE and year and year < _NEW_CODE_YEAR:
            mentions.append(Located(_OLD_CODE, start, end))
        elif full := titles[title]:
            mentions.append(Located(full, start, end))
    return mentions


def _titles(text: str) -> Iterator[Located[str]]:
    for match in _KIND.finditer(text):
        if match["constitution"]:
            if not re.search(
                r"(?:Indian|States|US|American|African)\s$", text[max(match.start() - 9, 0) : match.start()]
            ):
                yield Located(CONSTITUTION, *match.span())
            continue
        words = _words_before(text, match.start())
        kind = one_line(match[0])
        if match["code"]:
            words, kind = (
                [word for word in words[-1:] if word == "Indian"],
                kind.title().replace(" Of ", " of "),
            )
        title = short_title(" ".join([*words, kind]), bool(NUMBERED.match(text, match.end())))
        if title:
            yield Located(title, _title_start(text, match, title), match.end())


def _words_before(text: str, end: int) -> list[str]:
    window = text[max(end - _REACH, 0) : end].rpartition("\n\n")[2]
    words: list[str] = []
    for word in reversed(_RUN_TOGETHER.sub(" ", window).replace("( ", "(").replace(" )", ")").split()):
        if word in ("Act", "Ordinance") or not _IS_TITLE_WORD.fullmatch(word):
            break
        words.append(word)
    return words[::-1]


def _title_start(text: str, kind: re.Match[str], title: str) -> int:
    floor = max(kind.start() - len(title) - 20, 0)
    found = text[floor : kind.end()].lower().rfind(title[:4].lower(), 0, kind.end() - floor - len(title) // 2)
    return min(floor + found, kind.start()) if found >= 0 else kind.start()


def locate_provisions(text: str, mentions: list[Located[str]]) -> Iterator[Provisions]:
    """Every list of sections. It goes to a statute only where the text ties it to one, unlike "section 5"."""
    constitution = next((mention for mention in mentions if mention.value == CONSTITUTION), None)
    for match in _PROVISIONS.finditer(text):
        is_article = (match["unit"] or "s")[0] in "Aa"
        if link := _OF.match(text, match.end()):
            title = _title_at(text, link.end(), mentions) or _title_in_short(text, link.end(), mentions)
            statute = Located(title, *match.span()) if title else None
        elif _THEREOF.match(text, match.end()):
            following = bisect_left(mentions, match.start(), key=lambda mention: mention.end)
            earlier = mentions[max(following - 1, 0) : following]
            statute = next((each for each in earlier if match.start() - each.end < 2 * _REACH), None)
        else:
            statute = constitution if is_article else None
        if not statute or (statute.value == CONSTITUTION) == is_article:
            numbers = _numbers_of(match, "numbers" if match["unit"] else "bare")
            yield Provisions(statute, numbers, match.start() if match["unit"] else numbers.start, is_article)
    for mention in mentions:
        # "Penal Code, section 296"; with no "section", the number may be a footnote's mark.
        after = _AFTER_A_TITLE.match(text, mention.end)
        if after and mention.value != CONSTITUTION and _follows_its_title(after, mention):
            start = after.start("unit" if after["unit"] else "numbers")
            yield Provisions(mention, _numbers_of(after, "numbers"), start, False)


def _numbers_of(match: re.Match[str], group: str) -> Located[str]:
    return Located(match[group], *match.span(group))


def _follows_its_title(after: re.Match[str], mention: Located[str]) -> bool:
    text = after.string
    if after["unit"]:
        is_tied_before = re.search(r"\bof\s(?:the\s)?$", text[max(mention.start - 8, 0) : mention.start])
        return after["unit"][0] not in "Aa" and "\n" not in after[0] and not is_tied_before
    return (
        after[0][0] == " "
        and len(after["numbers"]) > 2
        and bool(_UNDER.search(text, max(mention.start - 12, 0), mention.start))
    )


def _title_in_short(text: str, at: int, mentions: list[Located[str]]) -> str | None:
    """The statute called "the PTA", or "Act No. 7 of 2007" with no title."""
    if short := _ABBREVIATION.match(text, at):
        titles = abbreviated_titles(short[0])
        named = titles & {mention.value for mention in mentions} or titles
        return next(iter(named)) if len(named) == 1 else None
    if not (cited := _BY_NUMBER.match(text, at)):
        return None
    for mention in mentions[:_MOST_MENTIONS]:
        numbered = NUMBERED.match(text, mention.end)
        if numbered and (int(numbered["number"]), numbered["year"]) == (int(cited["number"]), cited["year"]):
            # An amending Act numbers its sections afresh.
            return None if _AMENDS.search(text, max(mention.start - 20, 0), mention.end) else mention.value
    title = f"{cited['kind']} No. {int(cited['number'])} of {cited['year']}"
    is_amending = _AMENDS.search(text, max(at - _AMENDMENT_REACH, 0), at + _AMENDMENT_REACH)
    return title_by_number(title) or (None if is_amending and cited["kind"] != "Ordinance" else title)


def _title_at(text: str, at: int, mentions: list[Located[str]]) -> str | None:
    following = bisect_left(mentions, at, key=lambda mention: mention.end)
    if kind := _BARE_KIND.match(text, at):
        if following < len(mentions) and mentions[following].start <= at:
            return mentions[following].value
        # "of the said Act" means the last Act named.
        earlier = reversed(mentions[max(following - 10, 0) : following])
        return next((each.value for each in earlier if _is_called(text, each, kind[0].title())), None)
    if following == len(mentions) or mentions[following].start - at > _REACH:
        return None
    between = text[at : mentions[following].start].split()
    return (
        mentions[following].value
        if all(map(_IS_TITLE_WORD.fullmatch, between)) and "and" not in between[-2:]
        else None
    )


def _is_called(text: str, mention: Located[str], kind: str) -> bool:
    """Judges call an Ordinance "the Act" once they have named it so, or with the Act that amended it."""
    if mention.value.endswith(kind) or text[mention.start : mention.end].title().endswith(kind):
        return True
    is_amended = mention.value.endswith("Ordinance") and _AS_AMENDED_BY_AN_ACT.match(text, mention.end)
    return kind == "Act" and bool(is_amended)
