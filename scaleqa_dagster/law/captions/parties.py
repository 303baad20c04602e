"""Reads a caption's parties and their roles, and makes the case's title from them."""

import re
from dataclasses import dataclass, field

from rapidfuzz import fuzz

from scaleqa_dagster.law.captions.party_column import party_column
from scaleqa_dagster.law.captions.party_names import read_party_name
from scaleqa_dagster.law.located import Located
from scaleqa_dagster.law.models import Party
from scaleqa_dagster.law.patterns import any_case, either, phrases

# Each role with its usual misspellings.
_ROLES = {
    "Appellant": "app?ell?[a-z]{0,2}?nt",
    "Respondent": "res?p[a-z]{1,5}?nt",
    "Petitioner": "peti[a-z]{2,6}?r",
    "Plaintiff": "plai?n?tiff?",
    "Defendant": "def[ea]nd[ae]nt",
    "Accused": "acc?used",
    "Complainant": "compl[a-z]{2,5}?nt",
    "Party": "part(?:y|ie)",
} | {
    role: role
    for role in (
        "Applicant",
        "Claimant",
        "Suspect",
        "Intervenient",
        "Creditor",
        "Debtor",
        "Informant",
        "Prosecutor",
        "Assessee",
        "Convict",
    )
}
_ROLE = either(*_ROLES.values()) + "s?"
_NAMED_ROLE = any_case(*(f"(?P<{role}>{spellings})" for role, spellings in _ROLES.items()))
_QUALIFIER = either(
    phrases("substituted, added, deceased, virtual, aggrieved, original, judgment, employer, employee"),
    phrases(
        "registered\\Wowner, absolute owner, owner, witness, disabled, first, second, third, intervening"
    ),
    r"\d{1,3}\s?(?:st|nd|rd|th)(?:[\s,]{0,3}(?:and|to|&))?",
)
_JOINT = r"[-–—\s,/&()]{0,200}+"
_ROLE_RUN = rf"(?:(?:{_QUALIFIER}{_JOINT}){{0,6}}{_ROLE}(?:{_JOINT}(?={_QUALIFIER}|{_ROLE}))?){{1,12}}"
_BETWEEN = r"be[tw]{1,3} ?e{1,3}n\b"
_MARKER = re.compile(
    r"(?<![^\W_])(?=[\w(])"
    + either(
        rf"(?P<role>(?<!the\s)(?<!of\s)(?i:{_ROLE_RUN})(?![a-z’']))",
        r"(?P<versus>(?:V[Ss]|vs|(?i:versus))(?![a-z])|(?<![A-Z]\.\s)(?<![A-Z]\.)v(?=\.?\s)|(?m:^(?:V|Against|AGAINST)(?=\W{0,2}$)|(?<=-)V(?=-)))",
        rf"(?P<round>(?i:(?:(?:and|now|then|presently|by|in)\s*){{0,4}}{_BETWEEN}|and\s+now\b(?!\s(?:at|of))|now\s+and\b"
        r"|(?:and\s+thereafter|now)\s+in\s+the\b))",
        r"(?P<also>(?m:^(?:And|AND)(?=\W{0,2}$))|(?<=[a-z] )AND\b)",
        r"(?P<behalf>(?i:(?:for\s+and\s+)?on\s+behalf\s+of))",
        r"(?P<item>(?<![/.,&-])(?<!No\s)(?<!No\.\s)(?<!No:\s)(?<!(?i:colombo)\s)(?<![-–] )"
        r"(?:\(?\d{1,3}\s?[A-Za-z]?[.)]{1,2}(?=\s*[A-Z])|(?m:^0\d(?= [A-Z]))))",
    )
)
_HONORIFICS = any_case(
    rf"^(?:{phrases('(?:the )?hon(?:ourable)?, mrs?, ms, dr, prof(?:essor)?, his lordship')}[.: ]{{1,3}})+"
)
_MOVING_ROLES = ("Appellant", "Petitioner")
_ACCUSED_APPEALS = any_case(r"accused\W{0,4}(?:appellant|petitioner)")


@dataclass
class _Side:
    """The parties between two of "and now between" and "vs."."""

    follows_versus: bool = False
    parties: list[Located[Party]] = field(default_factory=list)


def read_parties(front: str, start: int, end: int) -> tuple[list[Located[Party]], Located[str] | None]:
    """The parties before this court, and the title "appellant v. respondent".

    They stand between the two offsets. What follows, such as the list of counsel, may tell who appealed.
    """
    rounds = [
        sides for sides in _rounds(party_column(front[:end], start)) if any(side.parties for side in sides)
    ]
    if not rounds:
        return [], None
    # "And now" also introduces a party's new address.
    while len(rounds) > 1 and len(rounds[-1]) == 1 and not any(map(_moves, rounds[-1][0].parties)):
        rounds.pop()
    sides = rounds[-1]
    # Rounds may follow one another with no "between": the last side that moves the court opens the last.
    moving = [at for at, side in enumerate(sides[:-1]) if any(map(_moves, side.parties))]
    same_role = [at for at in moving if _mover(sides[at]).value.role == _mover(sides[moving[-1]]).value.role]
    sides = sides[same_role[0] if same_role else 0 :]
    parties = [party for side in sides for party in side.parties]
    mover = next(filter(_moves, parties), None)
    if not mover and _ACCUSED_APPEALS.search(front, end):
        mover = next((party for party in parties if (party.value.role or "").startswith("Accused")), None)
    mover = mover or parties[0]
    if _last_role(mover) == "Respondent" and not sides[0].parties:  # The first side's name was not read.
        return parties, None
    earlier = [party for each in rounds[-2:-1] for side in each for party in side.parties]
    opponent = _opponent(mover, sides, earlier)
    parties = [party for party in parties if party.start >= mover.start or not moving]
    parties += [opponent] if opponent and opponent not in parties else []
    listed = list({party.value: party for party in parties}.values())
    if not opponent:
        return listed, None
    title = f"{_in_a_title(mover.value.name)} v. {_in_a_title(opponent.value.name)}"
    return listed, Located(title, min(mover.start, opponent.start), max(mover.end, opponent.end))


def _last_role(party: Located[Party]) -> str:
    return (party.value.role or "").rpartition("-")[2]


def _moves(party: Located[Party]) -> bool:
    return _last_role(party) in _MOVING_ROLES


def _mover(side: _Side) -> Located[Party]:
    return next(filter(_moves, side.parties))


def _opponent(
    mover: Located[Party], sides: list[_Side], earlier: list[Located[Party]]
) -> Located[Party] | None:
    """The first party across the "vs.", or else the first respondent, or else the prosecutor or plaintiff."""
    own = next(at for at, side in enumerate(sides) if mover in side.parties)
    across = [party for side in sides[own + 1 :] if side.follows_versus for party in side.parties]
    others = [party for side in sides for party in side.parties if party.value.role != mover.value.role]
    answering = [party for party in others if _last_role(party) == "Respondent"]
    first_role = (mover.value.role or "").partition("-")[0]
    opposed = [
        party
        for party in others + earlier
        if not (party.value.role or "").startswith((first_role, "Suspect"))
    ]
    candidates = (
        [party for party in across if _last_role(party) not in ("Accused", "Suspect", *_MOVING_ROLES)]
        + across
        + answering
        + opposed
    )
    return next((party for party in candidates if fuzz.ratio(party.value.name, mover.value.name) < 95), None)


def _in_a_title(name: str) -> str:
    name = re.sub(_HONORIFICS, "", name)
    return re.sub(r"\b[A-Z]{2,}\b(?<!\bPLC)", lambda word: word[0].title(), name) if name.isupper() else name


def _rounds(text: str) -> list[list[_Side]]:
    """Each round of the litigation that the caption recites, as its sides."""
    rounds = [[_Side()]]
    waiting, start, is_named = 0, 0, True
    for marker in [*_MARKER.finditer(text), None]:
        parties = rounds[-1][-1].parties
        if is_named and (name := read_party_name(text, start, marker.start() if marker else len(text))):
            parties.append(Located(Party(name=name.value, role=None), name.start, name.end))
            waiting += 1
        if not marker:
            break
        start, is_named = marker.end(), not marker["behalf"]
        if marker["role"] and waiting:
            role = "-".join(str(word.lastgroup) for word in _NAMED_ROLE.finditer(marker["role"]))
            parties[-waiting:] = [
                party._replace(value=Party(name=party.value.name, role=role)) for party in parties[-waiting:]
            ]
        elif marker["versus"]:
            rounds[-1].append(_Side(follows_versus=True))
        elif marker["round"]:
            rounds.append([_Side()])
        elif marker["also"] and not waiting:
            rounds[-1].append(_Side())
        if not (marker["item"] or marker["behalf"] or marker["also"]):
            waiting = 0
    return rounds
