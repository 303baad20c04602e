"""Reads the judges' names, without their honours and offices."""

import re
from itertools import islice

from rapidfuzz import fuzz

from scaleqa_dagster.law.located import Located, one_line
from scaleqa_dagster.law.patterns import LETTER, any_case, either, phrases

BENCH_LABEL = re.compile(
    r"\b(?:BEFORE|Before|B E F O R E|CORAM|Coram)\b(?=\s{0,40}[:;–-]|[ \t]{0,40}\n|\s{1,40}[A-Z])"
    r"|\b(?:PRESENT|Present|BENCH|Bench)(?=\s{0,40}:)"
)
_LABELS = phrases(
    "counsels?, councel, argued, argument, decided, written, supported, heard, inquiry",
    "appearances?, with, for",
)
_NEXT_LABEL = any_case(rf"\b{_LABELS}\b")
JUDICIAL_OFFICE = (
    either(r"(?<= )[PQ]CJ", r"(?:[AD]\.? ?)?C\.? ?J", r"[AS]\.? ?(?:P\.? ?)?J", r"J\.?J", "J") + r"\b"
)
SILK_SUFFIX = r"[PQK]\.? ?C\b"  # President's, Queen's or King's Counsel.
_PRESIDENCY = either(
    r"\((?i:act|p ?/|p\.? ?c|president)[^()\n]{0,45}\)",
    r"(?:(?i:act\w{0,3})\.? )?P ?/ ?C\.?A\b",
    r"(?i:\bact(?:ing|g)\b)",
    r"\((?i:as s?he (?:was then|then was))\)",
)
_STOPS = r"[\s,.–-]{0,4}"
# A "J" is an office after a surname, and an initial before one.
_AFTER_A_SURNAME = rf"(?:(?<={LETTER}{{3}})|(?<={LETTER}{{3}}\.)){_STOPS}+(?:(?<!{LETTER})|(?<=[a-z]))"
# "Nimal J. de Silva" and "Nimal J. Silva, J." are each one judge.
_IS_AN_INITIAL = rf"(?<=[a-z] )J[. ]{{1,2}}(?:[Dd][Ee] [A-Z]|{LETTER}{{3,24}}, ?(?:{SILK_SUFFIX}|J\b))"
_TITLES = rf"(?!{_IS_AN_INITIAL})" + either(
    rf"{SILK_SUFFIX}[ ,.]{{0,4}}(?:{JUDICIAL_OFFICE})?",
    rf"(?<!\n){JUDICIAL_OFFICE}",
    rf"{JUDICIAL_OFFICE}(?!\. ?[A-Z])",
)
_AFTER_NAME = re.compile(
    either(
        _AFTER_A_SURNAME + _TITLES,
        _PRESIDENCY,
        r"[\n:;&,]",
        r"\s(?:and|AND)\s",
        r"(?<=[a-z]) (?=(?:Hon\.? )?(?:Chief )?Justice [A-Z])",
    )
)
_HONOUR = phrases(
    "the, hon, honou?rable, chief, dr, mrs?, ms, his, her, lordship, ladyship, judge, president",
    "court, of, appeal, supreme, before",
)
_HONOURS = any_case(r"\bjustice", rf"\b{_HONOUR}\b\.?", rf"\b{SILK_SUFFIX}\W{{0,3}}$")
_NAME = re.compile(r"(?:(?:[A-Z][\w'’-]{0,24}|de|De)[. ]{0,3}){1,9}+")
_TITLED = re.compile(
    either(
        rf"{LETTER}{{3}}{_STOPS}(?:{SILK_SUFFIX}[ ,.]{{0,4}})?{JUDICIAL_OFFICE}",
        "P ?/ ?C",
        r"(?i:justice|president|\(act)",
    )
)
_SIGNS = r"[\s,.–-]{0,4}(?:p\.? ?c[ ,.]{0,4})?(?:(?:c\.? ?)?j\b|\(|i agree|judge of|chief justice)"
_REACH = 1500
_MOST_LABELS = 5
_MOST_BETWEEN_JUDGES = 150  # Characters: offices, or a page's header.
_LARGEST_BENCH = 11


def read_bench(heading: str, closing: str) -> list[Located[str]]:
    """The judges named after "Before". `closing` is the end of the judgment, where they sign."""
    for label in islice(BENCH_LABEL.finditer(heading), _MOST_LABELS):
        start, limit = label.end(), min(label.end() + _REACH, len(heading))
        stop = _NEXT_LABEL.search(heading, start, limit)
        # Some files give all the labels first and all their values after.
        for end in (stop.start() if stop else min(start + 300, limit), limit):
            if judges := _judges(heading, start, end, closing.lower() if end < limit else ""):
                return judges
    return []


def _judges(heading: str, start: int, end: int, closing: str) -> list[Located[str]]:
    judges: list[Located[str]] = []
    cuts = [cut.span() for cut in _AFTER_NAME.finditer(heading, start, end)]
    for cut_start, cut_end in [*cuts, (end, end)]:
        if judges and start - judges[-1].end > _MOST_BETWEEN_JUDGES:
            break
        written = heading[start:cut_start]
        name = judge_name(written)
        if name and not any(same_judge(name, judge.value) for judge in judges):
            titled = _TITLED.search(
                heading, start, min(cut_end + 25, end) if heading[cut_start:cut_end] == "," else cut_end
            )
            # A name without "J." may be counsel's or a party's, unless its bearer signs.
            if titled or re.search(rf"\b{re.escape(surname(name))}{_SIGNS}", closing):
                judges.append(Located(name, start + len(written) - len(written.lstrip()), cut_start))
        start = cut_end
    return judges[:_LARGEST_BENCH]


def judge_name(written: str) -> str | None:
    """The name without honorifics and in normal capitals, or None if the words are not a name."""
    name = one_line(_HONOURS.sub(" ", written)).strip(" .,-–()")
    name = re.sub(r"^[a-z](?=\. ?[A-Z])", lambda initial: initial[0].upper(), name)
    if not _NAME.fullmatch(name) or len(surname(name)) < 3 or re.search(r"\d|\bPage\b", name):
        return None
    name = re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z]{2})", " ", re.sub(r" ?\.(?: |(?=\w))", ". ", name))
    return " ".join(word.title() if word.isupper() and len(word) > 1 else word for word in name.split())


def surname(name: str) -> str:
    """The last word of a name, in lower case."""
    return re.split(r"[\s.]+", name.strip(" ."))[-1].lower()


def same_judge(one: str, other: str) -> bool:
    """Whether two names on one bench are one judge: similar surnames, and a shared initial if any."""
    if fuzz.ratio(surname(one), surname(other)) < 80:
        return False
    first, second = ({word[0] for word in name.lower().split()[:-1] if word != "de"} for name in (one, other))
    return not first or not second or bool(first & second)
