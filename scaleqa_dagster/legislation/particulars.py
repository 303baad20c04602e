"""A statute's title, number, dates and edition, and whether a file is a statute at all."""

import re
from collections import Counter
from datetime import date

from scaleqa_dagster.errors import DocumentError
from scaleqa_dagster.law.dates import find_dates
from scaleqa_dagster.law.statutes.extraction import CONSTITUTION
from scaleqa_dagster.law.statutes.titles import short_title
from scaleqa_dagster.legislation.models import AmendmentTag, Edition, Enactment
from scaleqa_dagster.legislation.patterns import NUMBER_AND_YEAR
from scaleqa_dagster.legislation.sections import Body

_AFTER_TITLE = r",? ?No\b|, \d{4}|,? and (?:shall|is|it)\b| ?\(herein|[\"”]|(?<![A-Z])(?<!St|Dr)(?<!Rev)\.|$"
SHORT_TITLE = re.compile(
    r"(?:may|shall) be (?:cited|called|known)(?: for all purposes)?(?: \S{2,3})? [\"“]? ?(?:[Tt]he )?"
    rf"(?P<title>[A-Z].{{2,250}}?)(?:[,.]? ?{NUMBER_AND_YEAR}|{_AFTER_TITLE})"
)
THIS_ACT = re.compile(r"\W*(?:1\) ?)?Th\w\w ?(?:A\w\w|Ordinance|Law|Code)")
WELL_READ_TITLE = re.compile(r"(?:[A-Za-z ,.()'’*&/–-]|\b\d+\b)*(?:Act|Ordinance|Law|Code|Constitution)\W*")
STRAY_NOTE = re.compile(r"Sh\w{2,3} [Tt]itle(?: and(?= [A-Z]))?[.,]? |Short |\btitle\.? ")
ENACTING = re.compile(r"(?i)\bbe\W{0,2}it\W{1,2}(?:therefore )?enacted")
LONG_TITLE = re.compile(
    r"(?m)(?:\bAN? ?|^An? )(?:ACT|ORDINANCE|LAW|Act|Ordinance|Law) (?i:to|for|relating).*"
)
IN_CAPITALS = re.compile(
    rf"(?m)^(?P<title>(?!.*(?:PARLIAMENT OF|REPUBLIC OF|SRI LANKA$))"
    rf"(?:[A-Z(][A-Z ,()'’&-]{{3,200}}\n){{0,3}}?"
    rf"[A-Z ,()'’&-]{{0,200}}\b(?:ACT|ORDINANCE|LAW|CODE))(?:,? ?(?i:{NUMBER_AND_YEAR})|$)"
)
THE_CONSTITUTION = re.compile(
    r"(?i)\W*(?:\S+\s+){0,30}?(?<!to the )(?<!amend the )Constitution\s+of\s+(?:the\s+Democratic|Sri\s+Lanka)"
)
NUMBERED = re.compile(rf"(?i){NUMBER_AND_YEAR}")
CERTIFIED = re.compile(r"(?i)(?:\bC[ea]rt\w{3,6}(?:\s+on)?|Date of Assent)[\s:]+(.{6,45})")
BRACKETED = re.compile(r"\[([^\[\]]{8,35})\]")
LIST_OF_LAWS = re.compile(r"\b(?:Act|Ordinance|Law)s?[,.]?\s+Nos\b")
LISTED_LAW = re.compile(r"\b(?P<number>\d{1,3})\s+of\s+(?P<year>(?:1[89]|20)\d\d)\b")
EDITION = re.compile(
    r"(?i)(?:as amended|incorporating (?:all )?amendments|updated|consolidated)\s+(?:up\s?to|as at|as of)"
    r"[^\n]{0,30}?(\d{4})|(?:Revised|Consolidated) (?:Edition|Version)\W{1,4}(\d{4})"
    r"|(\d{4}) Revis(?:ion|ed Edition)"
)
BILL = re.compile(r"(?m)^(?:A\s+)?BILL\b|\bA\s+BILL\b|Ordered by Parliament to be [Pp]rinted")
JUDGMENT = re.compile(r"(?i)^\W*(?:.*\n){0,5}?.{0,20}IN THE (?:SUPREME COURT|COURT OF APPEAL|HIGH COURT)")
SUBORDINATE = re.compile(r"(?i)Th(?:ese|is) (regulations|rules|by-laws|order) may be cited")
AMENDING = re.compile(r"(?i)amendment|\(repeal\)")
SMALL_WORDS = re.compile(r"(?<= )(?:Of|And|The|To|For|On|In|Or|By)\b|(?<=['’])S\b")
CHARACTERS_OF_FRONT_MATTER = 6000


def find_running_title(opening: str) -> str:
    """Return the title as a page's header would give it, from the unsorted words of the first pages."""
    found = SHORT_TITLE.search(STRAY_NOTE.sub("", opening))
    return f"{found['title']}{' No of' if found['number'] else ''}" if found else ""


def tidy_title(title: str) -> str:
    """Mend the spaces and apostrophes that a PDF or OCR has spoilt in a title."""
    title = re.sub(
        r"(?<=[a-z])(?=[A-Z][a-z]{2}|\()|(?<=\))(?=[A-Z(])", " ", re.sub(r"(?<=[a-z]s)\*", "'", title)
    )
    return re.sub(r"(?<=\() | (?=\))|(?<= )['‘]", "", title).strip(" ,")


def casebase_title(title: str) -> str:
    """Return the title by which the casebase knows a statute. An amending Act keeps its own."""
    if AMENDING.search(title):
        return title
    known = short_title(title, numbered=True) or title
    # "Code of Intellectual Property Act" is not the Intellectual Property Act.
    is_cut_short = title.endswith(f" {known}") and "," not in title
    return title if is_cut_short else known


def refuse_a_bill(opening: str) -> None:
    """Raise DocumentError for a Bill, whose clauses read like sections but are not law."""
    front = opening[:CHARACTERS_OF_FRONT_MATTER]
    title = SHORT_TITLE.search(front)
    is_unnumbered = title and re.match(r"\W*of \d{4}", front[title.end() : title.end() + 30])
    cover = front[: title.start() if title else 1500]
    if (
        (is_unnumbered or BILL.search(cover))
        and not (title and title["number"])
        and not _certified(cover, None)
    ):
        raise DocumentError("it is a Bill, not an Act")


def read_particulars(body: Body) -> Enactment:
    """Return a statute without its amendments, or raise DocumentError if the text is no statute's."""
    front = body.preamble[:CHARACTERS_OF_FRONT_MATTER]
    title, cited = _title(body, front)
    long_title = LONG_TITLE.search(front)
    listed = _listed_laws(front)
    number, year = _number(cited, front[: long_title.start() if long_title else 600], listed)
    edition_year = next((int("".join(groups)) for groups in EDITION.findall(front)), None)
    certified = _certified(front, year)
    edition: Edition | None = "as enacted" if certified or (cited and ENACTING.search(front)) else None
    if listed or edition_year or any(section.tags or section.named_tags for section in body.sections):
        edition = "consolidation"
    return Enactment(
        title=title,
        cited_as=casebase_title(title),
        long_title=long_title[0].rstrip(". ") if long_title else None,
        number=number,
        year=year,
        certified=certified,
        commencement=_date_of_operation(front, year) if listed or title == CONSTITUTION else None,
        edition=edition,
        edition_year=edition_year,
        incorporates=[law for law in listed if (law.number, law.year) != (number, year)],
        unit="Article" if title == CONSTITUTION else "section",
        sections=body.sections,
        schedules=body.schedules,
    )


def _title(body: Body, front: str) -> tuple[str, re.Match[str] | None]:
    """The short title, and its match if that has the statute's number."""
    if not body.sections or JUDGMENT.match(front[:600]):
        raise DocumentError("it does not read as a statute, with a title and numbered sections")
    cited = _short_title(body)
    is_statute = cited or LONG_TITLE.search(front) or ENACTING.search(front)
    cover = IN_CAPITALS.search(LONG_TITLE.sub("", front)) if is_statute else None
    if cited and (WELL_READ_TITLE.fullmatch(cited["title"]) or not cover):
        return tidy_title(cited["title"]), cited if cited["number"] else None
    if cover:
        title = SMALL_WORDS.sub(lambda word: word[0].lower(), " ".join(cover["title"].split()).title())
        return tidy_title(title.removeprefix("The ")), cover if cover["number"] else None
    if THE_CONSTITUTION.match(front) and "Republic" in body.sections[0].text:
        return CONSTITUTION, None
    raise DocumentError("it does not read as a statute: it has no short title")


def _short_title(body: Body) -> re.Match[str] | None:
    for section in (*body.sections[:2], *body.sections[-3:]):
        words = STRAY_NOTE.sub("", body.own_words[section.number][:600].replace("\n", " "))
        if made := SUBORDINATE.search(words):
            raise DocumentError(f"it is subordinate legislation ({made[1].lower()}), not a statute")
        if THIS_ACT.match(words) and (found := SHORT_TITLE.search(words)):
            return found
    return None


def _listed_laws(front: str) -> list[AmendmentTag]:
    """The laws that a consolidation lists under its title."""
    if not (heading := LIST_OF_LAWS.search(front)):
        return []
    laws = {
        (int(law["number"]), int(law["year"])): " ".join(law[0].split())
        for law in LISTED_LAW.finditer(LONG_TITLE.sub("", front[heading.start() :]))
    }
    return [
        AmendmentTag(written=written, number=number, year=year) for (number, year), written in laws.items()
    ]


def _number(
    cited: re.Match[str] | None, cover: str, listed: list[AmendmentTag]
) -> tuple[int | None, int | None]:
    if not cited and listed:
        first = min(listed, key=lambda law: law.year)
        return first.number, first.year
    # OCR may misread one of the places that print the number.
    printed = [*filter(None, [cited]), *NUMBERED.finditer(cover)]
    votes = Counter((int(found["number"]), int(found["year"])) for found in printed)
    return votes.most_common(1)[0][0] if votes else (None, None)


def _certified(front: str, year: int | None) -> date | None:
    days = [day.value for line in CERTIFIED.findall(front) for day in find_dates(line)[:1]]
    return next((day for day in days if year in (None, day.year)), None)


def _date_of_operation(front: str, year: int | None) -> date | None:
    """The Legislative Enactments print it in brackets, after the dates of any amending laws."""
    days = [
        day.value
        for words in BRACKETED.findall(front)
        for day in find_dates(re.sub(r"\b[Il]st", "1st", words))
    ]
    return min((day for day in days if not year or year <= day.year < year + 10), default=None)
