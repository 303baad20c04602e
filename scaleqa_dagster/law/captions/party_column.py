"""Blanks what is not about the parties in a caption: the column of case numbers, and the recital.

It works on words rather than lines, since a text may have a word a line or no line breaks at all.
Blanked characters become line breaks, so that every offset stays as it was.
"""

import re
from collections.abc import Iterable, Iterator

from scaleqa_dagster.law.citations.case_numbers import find_case_numbers
from scaleqa_dagster.law.citations.registries import TOWNS, split_registry_words
from scaleqa_dagster.law.patterns import any_case, either, phrases, word_set

_COURT = phrases(
    "(?:provincial\\s)?(?:commercial\\s|civil\\sappell?ate\\s)?high court(?: of civil appeals?)?",
    "court of (?:the )?app[eal][eal]l?, supreme court, district court, primary court, labou?r tribunal",
    "magist[a-z]{3}e?\\W?s?\\W? court",
)
_SEAT = (
    r"(?:\s(?:holden\s)?(?:of|in|at)\s{1,2}(?!the\b|case\b)(?-i:[A-Z])[a-z]{3,20}\b(?:\s(?:Eliya|Lavinia))?)?"
)
_NUMBER_LABEL = r"(?:nos?|number)\b"
_KIND_OF_CASE = phrases("case, application, appeal, revision, action")
_KIND_OF_FILE = phrases("inquiry, file, ref(?:erence|\\.)?, complaint, assessment, arbitration, indictment")
_ABBREVIATED_COURT = r"(?-i:(?:P?H|[MDS])[. ]{0,2}C\b|C[. ]{0,2}A\b|L\.?T\b)"
_TOWN = either(*TOWNS, phrases("mount lavinia, nuwara eliya"))
# "M.C." and "C.A." are also initials, so what follows must show that they are a court.
_COURT_IN_SHORT = rf"(?<![\w.])(?<!\b[A-Z]\. ){_ABBREVIATED_COURT}" + either(
    rf"[.,/ -]{{0,3}}{_TOWN}\b",
    rf"(?=[.,/ -]{{0,3}}(?:[(\[\d]|{_KIND_OF_CASE}|writ|bail|presidential|{_NUMBER_LABEL}|of\b))",
    rf"[.,/ -]{{1,3}}(?:of\s)?[a-z]{{4,20}}\s(?=case\b|{_NUMBER_LABEL}[.: ]{{1,3}}\d{{4}})",
)
_REGISTRY_CODES = either(
    r"(?-i:\b(?!NO)[A-Z]{2,6}(?: ?/ ?[A-Z]{1,12}){0,4})[ /.-]{0,3}\d{1,6} ?/ ?\d{2,4}\b",
    r"(?-i:\b[A-Z]{2,6}(?:/[A-Z]{2,12}){2,4}\b)",
)
_PAGE_HEADER = either(
    r"\bpage\s\d{1,3}(?:\sof\s\d{1,3})?|\d{1,3}\s?\|\s?p\s?a\s?g\s?e",
    r"(?-i:\bJUDGE?MENT\b(?!\W(?:CRE|DEB)))",
)
_MARGIN = any_case(
    rf"\b{_COURT}\b{_SEAT}",
    r"\bholden\s(?:at|in)\s\w{3,20}(?:\sin\b)?",
    rf"\b{_KIND_OF_CASE}\s{{0,2}}{_NUMBER_LABEL}",
    rf"\b{_KIND_OF_FILE}\s{{0,2}}{_NUMBER_LABEL}",
    rf"\btax\sappeals?\scommission(?=\s{{1,3}}(?:{_KIND_OF_CASE}|no\b|TAC))",
    _COURT_IN_SHORT,
    _REGISTRY_CODES,
    _PAGE_HEADER,
)
_LABEL_WORDS = word_set(
    "case no nos number application appeal revision court bail writ leave to special",
    "presidential election petition",
)
_PIECE = re.compile(
    r"[ \t.:;/()\[\]&–-]{0,6}+(?P<word>[^\W\d_]{1,30}+|\d{1,8}+(?![.)] ?[A-Z][a-z.]|st|nd|rd|th))"
)
_NUMBER_OF_ANY_REGISTRY = re.compile(
    r"[ .:/]{0,3}(?!NO)[A-Z][A-Z()/. ]{0,15}(?:No\W{0,3}|\d{1,6}(?:/\w{1,4}){1,3}|/\d{1,6})"
)
_LETTERS = re.compile(r"[^\W\d_]+")
_OPENS_A_REMARK = phrases(
    r"presently, currently, now, formerly, previously, before, on behalf, appearing, duly, deceased, dead",
    r"minor, ceased, registered, substituted, civil appell, in\s, at\s, the\s, \w+ of\s, \d+[a-z]+\s",
)
_REMARK = any_case(rf"\(\s?{_OPENS_A_REMARK}(?:[^()]{{0,160}}\)|[^()\n]{{0,40}})")

_RECITAL_START = any_case(
    phrases(
        "in (?:the|a) matter, an? (?:appeal|application) (?:for|under|in|from|made|against), case stated"
    ),
    phrases("(?:appeal|application) (?:under|in terms|against), in terms of, election for"),
)
_RECITAL_WORD = any_case(
    phrases(
        r"sec(?:tions?)?, art(?:icles?)?, act, ordinance, code, constitution, chapter, rules?, amend\w+",
        "terms?, provisions?, provinces?, procedure, witness(?:es)?, matter, jurisdiction, stated, opinion",
        "appeals?, applications?, revision, bail, leave, restitutio, integrum, habeas, corpus",
        "writs?, mandates?, mandamus, certiorari, prohibition, warranto",
        r"judge?ments?, orders?, sentence, conviction, dated, (?:19|20)\d\d",
        "january, february, march, april, june, july, august, september, october, november, december",
    )
)
_REPUBLIC = phrases(r"(?:the )?(?:democratic )?(?:socialist )?(?:republic (?:of )?)?sri\s*lanka")
_CONSTITUTION = any_case(rf"constitution\s{{1,9}}of\s{{1,9}}{_REPUBLIC}")
_RECITAL_TOKEN = re.compile(
    either(rf"(?P<republic>(?i:(?:of|constitution)\s{{1,9}}{_REPUBLIC}))", r"\w+", r"[.]")
)
_PLAINLY_RECITAL = any_case(r"\b(?:act|ordinance|section|article|constitution|certiorari|mandamus)\b")
_STRAYS = re.compile(r"\d{4}|Appeal|Application|Bail")
_ABBREVIATIONS = word_set("no nos sec art s hon")
_LONGEST_RECITAL = 900
_MOST_OTHER_WORDS = 7  # Capitalised words in a row that may still be a statute's title.


def party_column(caption: str, start: int) -> str:
    """The caption with only the parties' names, addresses and roles left in it, from `start` on."""
    text = _blank(caption, [(0, start)])
    numbers = [
        (number.start, number.end)
        for number in find_case_numbers(text)
        if "\n" not in text[number.start : number.end]
    ]
    margin = [*numbers, *(match.span() for match in _MARGIN.finditer(text))]
    text = _blank(
        text,
        [match.span() for match in _REMARK.finditer(text)]
        + [(begins, _end_of_label(text, ends)) for begins, ends in margin],
    )
    text = _blank(text, [*_recitals(text), *(match.span() for match in _CONSTITUTION.finditer(text))])
    return _blank(text, (line.span() for line in re.finditer(r"[^\n]+", text) if _is_label(line[0])))


def _blank(text: str, spans: Iterable[tuple[int, int]]) -> str:
    pieces, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            pieces += [text[done:start], "\n" * (end - max(start, done))]
            done = end
    return "".join(pieces) + text[done:]


def _is_registry_word(word: str) -> bool:
    return (
        word.lower() in _LABEL_WORDS
        or word.upper() in TOWNS
        or (word.isupper() and len(word) > 1 and bool(split_registry_words(word)))
    )


def _end_of_label(text: str, end: int) -> int:
    """Takes in the codes, town and figures that follow on the same line, up to a house number."""
    after_figures = text[end - 1].isdigit()
    for _ in range(16):
        if not (piece := _PIECE.match(text, end)):
            break
        word, is_attached = piece["word"], piece[0][0] in "/-" or piece[0].startswith(" (")
        if not (is_attached and (word.isupper() or word.isdigit())) and (
            after_figures or not (word.isdigit() or _is_registry_word(word))
        ):
            break
        end, after_figures = (
            piece.end(),
            after_figures or (word.isdigit() and not text.startswith((" /", "/"), piece.end())),
        )
    return end


def _is_label(line: str) -> bool:
    """Whether a line is a scrap of the other column, such as "Case", "No:" or "6130/2012"."""
    words = _LETTERS.findall(line)
    if not words:
        return not re.search(r"\d", line) or bool(re.fullmatch(r"\W{0,3}\d{1,6} ?/ ?\d{4}\W{0,2}", line))
    if (words[-1].lower() == "case" and len(words) < 4) or _NUMBER_OF_ANY_REGISTRY.fullmatch(line):
        return True
    is_address = all(word.upper() in TOWNS or word.lower() == "no" for word in words) and not re.fullmatch(
        r"\s?No\W{0,3}|No\W{1,3}\d{1,6} ?/ ?\d{4}\W?", line
    )
    return not is_address and all(map(_is_registry_word, words)) and line.strip() != "to"


def is_recital(line: str) -> bool:
    """Whether a line has the legal words of a recital, which no party's name has."""
    return bool(_PLAINLY_RECITAL.search(line))


def _recitals(text: str) -> Iterator[tuple[int, int]]:
    """Each "In the matter of ...", as far as its last legal word."""
    end = 0
    for opening in _RECITAL_START.finditer(text):
        if opening.start() < end:
            continue
        end, others, previous, is_linked = opening.end(), 0, "", False
        for token in _RECITAL_TOKEN.finditer(text, end, end + _LONGEST_RECITAL):
            word = token[0]
            if word == ".":
                following = text[token.end() : token.end() + 80].lstrip()
                goes_on = (
                    following[:1].islower()
                    or (previous.isdigit() and len(previous) < 3)
                    or len(previous) == 1
                )
                if not goes_on and previous.lower() not in _ABBREVIATIONS:
                    end = token.end() if others == 0 or (is_linked and others < 3) else end
                    break
            # After a name, a year or "Appeal" has strayed from the other column.
            elif token["republic"] or (
                _RECITAL_WORD.fullmatch(word)
                and not (others and previous != "of" and _STRAYS.fullmatch(word))
            ):
                end, others = token.end(), 0
            elif word[0].isupper():
                is_linked = is_linked if others else previous in ("of", "the", "learned")
                others += 1
                if others > _MOST_OTHER_WORDS or word.lower() in (
                    "vs",
                    "between",
                    "petitioner",
                    "complainant",
                ):
                    break
            previous = word
        yield opening.start(), end
