"""Reads the judges' names, without their honours and offices."""

import re

from rapidfuzz import fuzz

from scaleqa_dagster.law.located import Located, one_line

BEFORE = re.compile(
    r"\b(?:BEFORE|Before|B E F O R E|CORAM|Coram|PRESENT|Present|Bench)\b(?=\s{0,40}[:;-]|[ \t]{0,40}\n|\s{1,40}[A-Z])"
)
_NEXT_LABEL = re.compile(
    r"(?i)\b(?:counsels?|councel|argued|argument|decided|written|supported|heard|inquiry|appearances?|with|for)\b"
)
OFFICE = r"(?:(?:[AD]\.? ?)?C\.? ?J|[AS]\.? ?(?:P\.? ?)?J|J\.?J|J)\b"
_PRESIDENCY = r"\((?i:act|p ?/|p\.? ?c|president)[^()\n]{0,45}\)|(?:(?i:act\w{0,3})\.? )?P ?/ ?C\.?A\b|(?i:\bact(?:ing|g)\b)"
# A "J" is an office after a surname and an initial before one.
_AFTER_NAME = re.compile(
    rf"(?:(?<=[^\W\d_]{{3}})|(?<=[^\W\d_]{{3}}\.))[ ,.]{{0,4}}+(?:(?<![^\W\d_])|(?<=[a-z]))"
    rf"(?:[PQK]\.? ?C\b[ ,.]{{0,4}}(?:{OFFICE})?|{OFFICE}(?!\. ?[A-Z]\. ?[A-Z][a-z]))|{_PRESIDENCY}|[\n:;&,]|\s(?:and|AND)\s"
)
_HONOURS = re.compile(
    r"(?i)\b(?:the|hon|honou?rable|justice|chief|dr|mr|mrs|ms|his|her|lordship|ladyship|judge|president|"
    r"court|of|appeal|supreme|p\.? ?c(?=\W{0,3}$)|before)\b\.?"
)
_NAME = re.compile(r"(?:(?:[A-Z][\w'’-]{0,24}|de|De)[. ]{0,3}){1,9}+")
_REACH = 1500
_LARGEST_BENCH = 11


def read_bench(heading: str) -> list[Located[str]]:
    for label in BEFORE.finditer(heading):
        if judges := _judges_from(heading, label.end()):
            return judges
    return []


def _judges_from(heading: str, start: int) -> list[Located[str]]:
    limit = min(start + _REACH, len(heading))
    stop = _NEXT_LABEL.search(heading, start, limit)
    end = stop.start() if stop else min(start + 300, limit)
    if judges := _names(heading, start, end, titled_only=False):
        return judges
    # Some files give all the labels first and all their values after.
    return _names(heading, start, limit, titled_only=True)


def _names(heading: str, start: int, end: int, titled_only: bool) -> list[Located[str]]:
    judges: list[Located[str]] = []
    untitled: list[Located[str]] = []
    cuts = [cut.span() for cut in _AFTER_NAME.finditer(heading, start, end)]
    for cut_start, cut_end in [*cuts, (end, end)]:
        written = heading[start:cut_start]
        if name := judge_name(written):
            found = Located(name, start + len(written) - len(written.lstrip()), cut_start)
            titled = (
                re.search(r"J|P ?/|(?i:justice|president)", heading[cut_start:cut_end])
                or "justice" in written.lower()
            )
            if not any(same_judge(name, judge.value) for judge in judges + untitled):
                (judges if titled else untitled).append(found)
        start = cut_end
    # A line without "J." is a judge whose title strayed, if it has the initials that headers lack.
    strays = (
        [] if titled_only else [found for found in untitled if re.search(r"\w[. ] ?[A-Z]\w{3}", found.value)]
    )
    return sorted(judges + strays, key=lambda judge: judge.start)[:_LARGEST_BENCH]


def judge_name(written: str) -> str | None:
    name = one_line(_HONOURS.sub(" ", written)).strip(" .,-–()")
    if not _NAME.fullmatch(name) or len(surname(name)) < 3 or re.search(r"\d|\bPage\b", name):
        return None
    name = re.sub(r"\.(?=\w)", ". ", name)
    return " ".join(word.title() if word.isupper() and len(word) > 1 else word for word in name.split())


def surname(name: str) -> str:
    return re.split(r"[\s.]+", name.strip(" ."))[-1].lower()


def same_judge(one: str, other: str) -> bool:
    """By surname, allowing for misspelling; two full names must also share an initial."""
    if fuzz.ratio(surname(one), surname(other)) < 80:
        return False
    first, second = ({word[0] for word in name.lower().split()[:-1] if word != "de"} for name in (one, other))
    return not first or not second or bool(first & second)
