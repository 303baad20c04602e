"""Finds the statutes that a text names, with the sections that it cites from each."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from scaleqa_dagster.law.located import Located, one_line
from scaleqa_dagster.law.models import Statute
from scaleqa_dagster.law.statutes.titles import expand_initials, short_title

CONSTITUTION = "Constitution"
_OLD_CODE, _NEW_CODE = "Criminal Procedure Code", "Code of Criminal Procedure Act"
_NEW_CODE_YEAR = 1979

# The first lookahead is for speed: widen it when a new alternative starts with another letter.
_KIND = re.compile(
    r"(?=[ACELOPcep])(?:(?P<constitution>(?:Constitution|CONSTITUTION|(?<=of the )constitution)\b(?!\)))"
    r"|(?P<code>(?i:Code\sof\s(?:Criminal|Civil)\sProcedure(?!\s?\((?:Sp|Am))(?:\s(?:Code|Act)){0,2}"
    r"|penal\scode|evidence\sordinance|(?:civil|criminal)\sprocedure\s(?:code|act)))"
    r"|(?:Act|ACT|Ordinance|ORDINANCE|Code(?!\s(?:of|Act|\(?Amend))"
    r"|Law(?!\s(?:Act|Ord))|Order[- ]in[- ]Council)\b)"
)
_TITLE_WORD = (
    r"\(?[A-Z][A-Za-z'’-]{0,25}\)?,?|\([a-z]{3,10}|[a-z]{3,10}\)|of|and|the|for|to|or|on|by|against|from|&"
)
_IS_TITLE_WORD = re.compile(_TITLE_WORD)
_RUN_TOGETHER = re.compile(r"(?<=[a-z]{2})(?=[A-Z(])|(?<=\))(?=[A-Za-z])")
_NUMBERED = re.compile(r",?\s?\(?(?:No|number)[.:-]?\s{0,2}\d{1,3},?\sof\s(?P<year>\d{4})", re.IGNORECASE)
_REPEALED = re.compile(r"(?i)\b(?:old|former|repealed|previous|earlier|1898)\b")
_REACH = 130

_CLAUSE = r"\s?\(\s?(?:\d{1,2}[A-Za-z]?|[A-Za-z]{1,2}|[ivx]{1,4})\s?\)"
_NUMBER = rf"\d{{1,3}}(?!\d|\.\d)(?:[A-Z]{{1,2}}\b|\s[A-Z](?=\s?\(|\sof))?(?:{_CLAUSE}){{0,4}}"
# The first lookahead is for speed: widen it when a new alternative starts with another letter.
_UNIT = r"(?=[SsAa])(?:[Ss]ections?|SECTIONS?|[Ss]ecs?\.?|(?<![\w.'’])[Ss]s?\.|[Aa]rticles?|ARTICLES?|Art\.)"
_AND = rf"\s?(?:,\s?and|,|and|or|&|/|read\s(?:together\s|along\s)?with)\s?(?:{_UNIT}\s?)?"
_PROVISIONS = re.compile(rf"(?P<unit>{_UNIT})\s{{0,2}}(?P<numbers>{_NUMBER}(?:{_AND}{_NUMBER}){{0,12}})")
_OF = re.compile(
    r",?\s?(?:of|in|under)\s?(?:the|our|this|that)?\s?(?:said|same|aforesaid|above|1978)?\s?", re.IGNORECASE
)
_BARE_KIND = re.compile(r"(?:Act|Ordinance|Code|Law)\b(?!,?\s?No)")


def find_statutes(text: str, year: int | None = None) -> list[Statute]:
    """The statutes in order of first mention. Given the judgment's year, loose titles are read by it."""
    return [found.value for found in locate_statutes(text, year)]


def locate_statutes(text: str, year: int | None = None) -> list[Located[Statute]]:
    """The statutes of `find_statutes`, each with the span of its first mention."""
    mentions = _mentions(text, year)
    sections: dict[str, dict[str, None]] = {mention.value: {} for mention in mentions}
    for title, numbers in _provisions(text, mentions):
        sections[title] |= dict.fromkeys(numbers)
    first = {mention.value: mention for mention in reversed(mentions)}
    return [
        Located(Statute(title=title, sections=list(numbers)), first[title].start, first[title].end)
        for title, numbers in sections.items()
    ]


def _mentions(text: str, year: int | None) -> list[Located[str]]:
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
        title = short_title(" ".join([*words, kind]), bool(_NUMBERED.match(text, match.end())))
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


def _provisions(text: str, mentions: list[Located[str]]) -> Iterator[tuple[str, list[str]]]:
    """Sections go to a statute only where the text ties them to it; a bare "section 5" goes to none."""
    has_constitution = any(mention.value == CONSTITUTION for mention in mentions)
    for match in _PROVISIONS.finditer(text):
        numbers = [re.sub(r"\s", "", number).lstrip("0") for number in re.findall(_NUMBER, match["numbers"])]
        is_article = match["unit"][0] in "Aa"
        if link := _OF.match(text, match.end()):
            title = _title_at(text, link.end(), mentions)
        else:
            title = CONSTITUTION if is_article and has_constitution else None
        if title and (title == CONSTITUTION) == is_article:
            yield title, [number for number in numbers if number]


def _title_at(text: str, at: int, mentions: list[Located[str]]) -> str | None:
    following = bisect_left(mentions, at, key=lambda mention: mention.end)
    if kind := _BARE_KIND.match(text, at):
        if following < len(mentions) and mentions[following].start <= at:
            return mentions[following].value
        # "of the said Act" means the last Act named.
        earlier = reversed(mentions[max(following - 10, 0) : following])
        return next((mention.value for mention in earlier if mention.value.endswith(kind[0])), None)
    if following == len(mentions) or mentions[following].start - at > _REACH:
        return None
    between = text[at : mentions[following].start].split()
    return (
        mentions[following].value
        if all(map(_IS_TITLE_WORD.fullmatch, between)) and "and" not in between[-2:]
        else None
    )
