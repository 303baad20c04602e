"""Reads the parties from a caption, where names, addresses, roles and case numbers share the lines."""

import re
from collections.abc import Iterator

from scaleqa_dagster.law.citations.case_numbers import find_case_numbers
from scaleqa_dagster.law.citations.registries import split_registry_words
from scaleqa_dagster.law.located import Located, one_line
from scaleqa_dagster.law.models import Party
from scaleqa_dagster.law.patterns import any_case, phrases

_ROLE = (
    r"(?:appell?ant|respondent|petitioner|plaintiff|defendant|accused|complain?ant|applicant|claimant|suspect"
    r"|intervenient|creditor|debtor|party|informant|prosecutor|assessee|convict)s?"
)
_QUALIFIER = phrases(
    "substituted, added, deceased, virtual, aggrieved, original, judgment, employer, employee",
    "registered, absolute, owner, the, of, and, to, part, first, second",
)
_ROLE_WORD = rf"(?:{_ROLE}|{_QUALIFIER}|\d{{1,3}}(?:st|nd|rd|th|[A-Z])?|[-–—\s,.&()])"
_ROLE_LINE = re.compile(rf"(?i)(?=.*{_ROLE}){_ROLE_WORD}++")
_ROLE_AT_END = re.compile(rf"(?i)\s({_ROLE}(?:[-–\s]{{1,3}}{_ROLE}){{0,5}})[.\s-]{{0,3}}$")
_VERSUS = re.compile(r"(?i)[-–\s]{0,4}(?:vs?|versus)[-–.,:\s]{0,5}")
_VERSUS_THEN_NAME = re.compile(r"[-–]? ?(?:Vs|VS|vs)[-–. ]{0,3}(?=[A-Z\d].{3})")
_NEW_ROUND = re.compile(r"(?i)(?:(?:and|now|then|presently|by|in|between)\b[\s:,.-]{0,3}){1,5}")
_NUMBERED = re.compile(r"\(?\d{1,3} ?[A-Za-z]?[.)]{1,2}(?:\s+|$|(?=[A-Z]))")
_RECITAL = re.compile(r"(?i)in\sthe\smatter|an?\s(?:appeal|application)\b|case\s(?:stated|on)\b")
_LEGAL_WORD = phrases(
    "sections?, articles?, act, terms, constitution, under, read, procedure, code, appeal, application",
    "writs?, mandamus, certiorari, revision, judge?ment, order, dated, provisions?, provinces?, against",
    r"amended, question, opinion, \d{4}",
)
_RECITAL_WORD = any_case(rf"\b{_LEGAL_WORD}\b")
_COURT_COLUMN = any_case(
    phrases("(?:provincial |commercial |civil appellate )?high court, court of appeal, magistrate"),
    phrases("district court, supreme court, (?:case|application|appeal|revision) n"),
    r"no[.: ]{0,3}$|page \d|\d{1,3} ?\|",
    r"(?-i:[HMD]\.? ?C\b|C\.? ?A\.? (?:Case|No|App|Writ|Rev|\())",
)
_ADDRESS = re.compile(
    r"(?i)\d|\b(?:no|road|street|mawatha|lane|place|avenue|floor|building|department|colombo|station|both|"
    r"all of|presently|deceased|prisons?|having|carrying|formerly|appearing|headquarters|secretariat)\b"
)
_UNFINISHED = any_case(
    r"\b(?:alias|of|and|the|to|for|de|or|socialist|democratic|sri|don|dona|inland)$", "[a-z]{3}ge$", "[&-]$"
)
_COMPLETES = re.compile(
    r"(?i)alias\b|of\s[A-Z]|\(?(?:pvt|private|ltd|limited|plc|company)\b|lanka\b|republic\b"
)
_ADDRESS_FOLLOWS = re.compile(
    r",(?!\s?(?:Ltd|Limited))|\s(?:of\s)?No[.\s]|\s\d|\s\((?i:presently|deceased|now|formerly)"
)
_LONGEST_LINE = 300
_LONGEST_NAME = 200


def read_parties(caption: str, start: int) -> list[Located[Party]]:
    """The parties before this court: those of the last "between", each with the role written under them."""
    rounds: list[list[Located[Party]]] = [[]]
    waiting: list[Located[str]] = []
    expects_name, may_continue = True, False

    def settle(role: str | None) -> None:
        rounds[-1] += [Located(Party(name=_tidy(name), role=role), *span) for name, *span in waiting]
        waiting.clear()

    for line, line_start, line_end in _lines(caption, start):
        if _ROLE_LINE.fullmatch(line):
            if waiting:
                settle(_role(line))
            elif rounds[-1] and not may_continue:
                _extend_role(rounds[-1], _role(line))
            expects_name, may_continue = True, False
        elif _VERSUS.fullmatch(line) or _NEW_ROUND.fullmatch(line):
            settle(None)
            if _NEW_ROUND.fullmatch(line) and (len(line) > 4 or len({p.value.role for p in rounds[-1]}) > 1):
                rounds.append([])
            expects_name, may_continue = True, False
        else:
            number = _NUMBERED.match(line)
            rest = line[number.end() :] if number else line
            role = _ROLE_AT_END.search(rest)
            rest = rest[: role.start()] if role else rest
            name, *address = _ADDRESS_FOLLOWS.split(rest, maxsplit=1)
            if (number or expects_name) and _is_name(name):
                waiting.append(Located(name, line_start, line_end))
                expects_name, may_continue = False, not address
            elif may_continue and waiting and not number and _continues(waiting[-1].value, name):
                waiting[-1] = Located(f"{waiting[-1].value} {name}", waiting[-1].start, line_end)
                may_continue = not address
            else:
                expects_name, may_continue = expects_name or (bool(number) and not rest), False
            if role:
                settle(_role(role[1]))
                expects_name = True
    settle(None)
    last = next((parties for parties in reversed(rounds) if len(parties) > 1), rounds[-1])
    return list({party.value: party for party in last if party.value.role or len(last) < 4}.values())


def title_of(parties: list[Party]) -> str | None:
    """The party that moves the court against the first that answers, by the last word of their roles."""
    standing = [(party.name, (party.role or "").rpartition("-")[2]) for party in parties]
    if not standing:
        return None
    mover = next((party for party in standing if party[1].startswith(("App", "Petitioner"))), standing[0])
    others = [party for party in standing if party[1] != mover[1]]
    answering = [party for party in others if party[1] == "Respondent"]
    return f"{mover[0]} v. {(answering or others)[0][0]}" if others else None


def _lines(caption: str, start: int) -> Iterator[Located[str]]:
    """The lines of the parties' column, without the recital and the column of case numbers."""
    in_recital = True  # The court's own name may run on to the next line.
    for match in re.compile(r"[^\n]+").finditer(caption, start):
        line = one_line(_without_numbers(match[0][:_LONGEST_LINE]))
        if versus := _VERSUS_THEN_NAME.match(line):
            yield Located("Vs.", *match.span())
            line = line[versus.end() :]
        if not line or (_COURT_COLUMN.match(line) and not (in_recital and _RECITAL_WORD.search(line[12:]))):
            continue
        if _RECITAL.match(line) or (in_recital and _goes_on_reciting(line)):
            in_recital = not re.search(r"(?:\d{4}|Lanka|LANKA|Constitution|\))\.$", line)
        elif re.search(r"\w", line) and not line.isdigit():
            in_recital = False
            yield Located(line, *match.span())


def _goes_on_reciting(line: str) -> bool:
    if re.fullmatch(r"(?:The )?Democratic Socialist Republic of Sri Lanka", line):
        return False
    return line[0].islower() or bool(
        _RECITAL_WORD.search(line)
        or re.search(r"(?i)democratic|socialist|republic|^(?:of )?(?:sri ?)?lanka\W?$", line)
    )


def _without_numbers(line: str) -> str:
    numbers = find_case_numbers(line)
    if not numbers:
        return line
    before, after = line[: numbers[0].start], line[numbers[-1].end :]
    return after if len(after.strip()) > 3 else before if len(before.split()) > 2 else ""


def _is_name(name: str) -> bool:
    if len(name) < 12 and split_registry_words(name):  # A registry's code, strayed from the other column.
        return False
    return (
        name[:1].isupper() and len(name) > 2 and not _ADDRESS.search(name) and not _RECITAL_WORD.search(name)
    )


def _continues(name: str, line: str) -> bool:
    if len(name) > _LONGEST_NAME:
        return False
    if not line or _ADDRESS.search(line) or re.search(r"\bAct\b|^Near\b", line):
        return False
    # Sinhala names open with a family name in "-ge" and are long, so a short line after one is its end.
    is_long_name = (
        bool(re.search(r"[a-z]{3}ge\b|alias", name)) and len(name.split()) < 5 and not line.endswith(".")
    )
    return bool(_UNFINISHED.search(name) or _COMPLETES.match(line)) or (
        is_long_name and len(line.split()) < 4
    )


def _tidy(name: str) -> str:
    name = re.sub(r"(?i)(?: (?:of|the|and|alias)){1,3}$| \([^)]*$", "", name)
    return name if re.search(r"(?:Ltd|Co|\b\w)\.$", name) else name.rstrip(" .,:;-")


def _role(line: str) -> str:
    return "-".join(role.title().removesuffix("s") for role in re.findall(_ROLE, line, re.IGNORECASE))


def _extend_role(parties: list[Located[Party]], more: str) -> None:
    """A role such as "Plaintiff-Respondent-Appellant" often runs over two lines."""
    role = parties[-1].value.role
    for at in reversed(range(len(parties))):
        party, start, end = parties[at]
        if party.role != role or len(role or "") > 100:
            break
        parties[at] = Located(Party(name=party.name, role=f"{role}-{more}" if role else more), start, end)
