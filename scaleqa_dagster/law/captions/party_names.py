"""Tells a party's name from the office and address that follow it in a caption."""

import re
from itertools import islice

from scaleqa_dagster.law.captions.name_words import (
    INCORPORATED,
    INSTITUTIONS,
    LINKS,
    OFFICES,
    Word,
    words_before_address,
)
from scaleqa_dagster.law.captions.party_column import is_recital
from scaleqa_dagster.law.citations.registries import TOWNS
from scaleqa_dagster.law.located import Located, one_line
from scaleqa_dagster.law.patterns import any_case, word_set

_HONORIFIC = r"(?:(?:the|hon\w{0,7}|hon['’]ble)\b[\s.:]{0,4}){0,3}"
_ATTORNEY_GENERAL = any_case(rf"{_HONORIFIC}att?[oe]r\w{{2,4}}[\s–-]{{0,9}}gen[ae]ral")
_REPUBLIC = any_case(
    r"(?:the\s+)?(?:democratic\s+)?(?:socialist\s+)?(?:democratic\s+)?republic(?:\s+of\s+sri\s*lanka)?"
)
_OFFICER_IN_CHARGE = any_case(r"(?:the?\s+)?(?:officer?[\s–-]{0,9}in[\s–-]{0,9}ch\w{2,4}|O\.?I\.?C\b\.?)")
# Offices of which every department has one, so that the name needs the department too.
_BARE_OFFICE = any_case(
    r"(?:the\s)?(?:officer-in-charge|director(?:[\s–-]{1,3}general)?|secretary|manager|commander|chairman"
    r"|registrar|principal|commissioner(?:\sgeneral)?|minister|head\s?quarters\sinspector)"
)
_BEFORE_A_DEPARTMENT = re.compile(r"[\s,.–-]{0,300}+(?:of\s(?:the\s)?)?(?=[A-Z])")
_POLICE_STATION = re.compile(
    r"(?i:police\s+station)\W{1,200}?(?!Police)"
    r"(?P<town>[A-Z][A-Za-z]{3,20}\b(?: (?:Street|Road|South|North|Eliya|Lavinia)\b)?)"
)
_DEPARTMENTS = INSTITUTIONS | OFFICES | INCORPORATED | {"force"}
_HEAD_NOUNS = INSTITUTIONS | (OFFICES - word_set("assistant deputy police head provincial divisional"))
_HEADS_OF_DEPARTMENT = ("general", "commissioner", "director", "secretary")
_NEVER_LAST = LINKS | word_set("hon sri inland investigate")
_LINE = re.compile(r"[^\n]+")
_FIRST_WORD = re.compile(
    r"(?:(?<![\w/])|(?<=V[sS]))(?!Nos?\b|[A-Z]\)|[A-Z] The\b)"
    r"(?:[A-Z](?![\w.]{0,9}/)|[a-z]{4,20}(?= [A-Z]\w{3,20}ge\b)|de [A-Z])"
)
_HOUSE_NUMBER = re.compile(
    r"\s?(?:No\W{1,3})?\d[\w/]{0,9}(?:,| [A-Z][a-z]{2,20} (?:Road|Mawatha|Street|Lane))"
)
_LONGEST_PRINTED_LINE = 120
_MOST_SCRAPS = 8
_LONGEST_ENTRY = 400


def read_party_name(text: str, start: int, end: int) -> Located[str] | None:
    """The name that opens one party's entry in a caption, or None if the entry opens with no name."""
    if (first := _start_of_name(text, start, end)) is None:
        return None
    start = first
    end = min(end, start + _LONGEST_ENTRY)
    if state := _ATTORNEY_GENERAL.match(text, start, end):
        article = "The " if state[0].lower().startswith("the") else ""
        return Located(f"{article}Attorney General", *state.span())
    if state := _REPUBLIC.match(text, start, end):
        return Located(one_line(state[0]), *state.span())
    if officer := _OFFICER_IN_CHARGE.match(text, start, end):
        name = Located("Officer-in-Charge", *officer.span())
    elif words := _name(text, start, end):
        name = Located(_spelt(words), start, words[-1].end)
    else:
        return None
    return _with_department(name, text, end) if _BARE_OFFICE.fullmatch(name.value) else name


def _start_of_name(text: str, start: int, end: int) -> int | None:
    """Passes over what is left of the recital and the case numbers, but not over an address."""
    for line in islice(_LINE.finditer(text, start, end), _MOST_SCRAPS):
        first = _FIRST_WORD.search(text, *line.span())
        if not first or (is_recital(line[0][:80]) and len(line[0]) < 80):
            continue
        before, rest = text[line.start() : first.start()], text[first.start() : line.end()].strip(" .-")
        if _HOUSE_NUMBER.match(line[0]):
            return None
        if not (re.search(r"\b[a-z]{2,}\s$", before) and len(rest) < 40) and rest.upper() not in TOWNS:
            return first.start()
    return None


def _with_department(office: Located[str], text: str, end: int) -> Located[str]:
    """Adds the department to a bare office, and the town to a police station."""
    name = office
    while gap := _BEFORE_A_DEPARTMENT.match(text, name.end, end):
        if station := _POLICE_STATION.match(text, gap.end(), end):
            return Located(f"{name.value}, Police Station, {station['town']}", name.start, station.end())
        words = _trimmed(_of_institution(words_before_address(text, gap.end(), end)[0]))
        is_one_word = office.value.removeprefix("The ").isalpha()
        is_department = is_one_word or any(word.plain in _DEPARTMENTS for word in words)
        if name != office or len(words) < 2 or not is_department:
            break
        name = Located(f"{name.value}, {_spelt(words)}", name.start, words[-1].end)
    return name


def _spelt(words: list[Word]) -> str:
    name = one_line(" ".join(word.text for word in words)).replace(" .", ".")
    return name if re.search(r"(?:Ltd|Co|\b\w)\.$", name) else name.rstrip(" .–-")


def _trimmed(words: list[Word]) -> list[Word]:
    while words and (words[-1].plain in LINKS | {"pc", "p.c"} or not re.search(r"\w", words[-1].text)):
        words = words[:-1]
    return words if sum(len(word.text) for word in words) > 2 else []


def _name(text: str, start: int, end: int) -> list[Word]:
    """The words of a person's name or of an institution's, whichever opens the entry."""
    words, address_follows = words_before_address(text, start, end)
    near = text[max(start - _LONGEST_ENTRY, 0) : start + _LONGEST_ENTRY]
    has_lost_breaks = max(map(len, near.split("\n"))) > _LONGEST_PRINTED_LINE
    if not any(
        word.plain.split("-")[0] in OFFICES or word.plain in _DEPARTMENTS - {"force"} for word in words
    ):
        return _trimmed(_of_person(words, address_follows, has_lost_breaks))
    if post := _start_of_post(words):
        return _trimmed(_of_person(words[:post], True, has_lost_breaks))
    return _trimmed(_of_institution(words))


def _start_of_post(words: list[Word]) -> int | None:
    """Where a person's office or employer starts, or None if the words are all an institution's name."""
    plain = [word.plain for word in words]
    if OFFICES & set(plain[: 2 if plain[0] in ("the", "hon") else 1]):
        return None
    lines = [at for at in range(2, len(words)) if words[at].opens_line]
    second_line = next((at for at in lines if plain[at - 1] not in LINKS), len(words))
    office = next((at for at, word in enumerate(plain) if word.split("-")[0] in OFFICES), len(words))
    body = next((at for at, word in enumerate(plain) if word in INSTITUTIONS | INCORPORATED), len(words))
    has_initial = len(plain[0].partition(".")[0]) == 1
    is_person = has_initial or any(word.is_family_name or word.is_surname for word in words[:second_line])
    if is_person and second_line <= body < office and not INCORPORATED & set(plain):
        return max(at for at in lines if at <= body)
    if not 2 <= office < body:
        return None
    if office >= second_line:
        return max(at for at in lines if at <= office)
    return None if plain[office] in ("officer", "inspector") else office  # As in "Range Forest Officer".


def _of_institution(words: list[Word]) -> list[Word]:
    """A company's name runs to its "Ltd". Any other ends with a line or a head noun that no link follows."""
    if ends := [at for at, word in enumerate(words) if word.plain in INCORPORATED]:
        return words[: ends[0] + 1]
    return words[
        : next((at for at in range(1, len(words)) if _ends_institution(words[:at], words[at])), None)
    ]


def _ends_institution(name: list[Word], word: Word) -> bool:
    last, earlier = name[-1].plain, {each.plain for each in name}
    if word.plain in LINKS or last in _NEVER_LAST or word.plain in ("general", "hospital"):
        return False
    if last.endswith(_HEADS_OF_DEPARTMENT) and (word.opens_line or word.plain == "commission"):
        return True
    if word.plain in INSTITUTIONS - {"department"}:
        return False
    # An address often repeats the name: "Director of Customs, Customs House".
    if word.plain in ("department", "ministry") or (len(word.plain) > 2 and word.plain in earlier):
        return True
    if _HEAD_NOUNS & earlier and (word.opens_line or word.plain.upper() in TOWNS):
        return True
    return len(name) > 1 and last in INSTITUTIONS - {"co", "trust"}


def _of_person(words: list[Word], address_follows: bool, has_lost_breaks: bool) -> list[Word]:
    """A name runs on while it is unfinished, or while no address can have begun."""
    for at in range(1, len(words)):
        name, word, rest = words[:at], words[at], words[at:]
        spelt_out = sum(len(each.plain) > 2 for each in name)
        has_initials = spelt_out < at or "." in name[0].text[:-1]
        is_enough = spelt_out > 1 or (spelt_out and has_initials)
        if (word.plain == "of" and at > 1) or (is_enough and word.opens_line and _is_next_party(name, rest)):
            return name
        is_unfinished = not is_enough or name[-1].plain in LINKS or name[-1].is_family_name
        if is_unfinished or word.plain in LINKS or word.is_surname:
            continue
        # pdftotext gives a widely spaced line as a word a line, and such breaks say nothing.
        one_a_line = at == 1 or name[-1].opens_line
        more_names = any(each.is_surname or each.plain == "alias" for each in rest)
        if word.plain.upper() in TOWNS:
            return name
        if spelt_out > 2 and (word.opens_line or has_lost_breaks):
            is_complete = name[-1].is_surname and (len(rest) > 1 or not address_follows)
            is_long_tail = word.opens_line and len(rest) > 3 and not one_a_line
            if word.is_place or ((is_complete or is_long_tail) and not more_names):
                return name
        is_last_line = not any(each.opens_line for each in rest[1:])
        if word.opens_line and not address_follows and (is_last_line or not one_a_line):
            return name
    return words


def _is_next_party(name: list[Word], rest: list[Word]) -> bool:
    """Whether a line is another party's, in a list whose numbers stand elsewhere."""
    if re.match(r"(?:\w\.){2}", rest[0].text):
        return True
    if len(rest) < 2 or rest[1].opens_line or name[-1].is_family_name:
        return False
    if LINKS & {name[-1].plain, rest[0].plain, rest[1].plain}:
        return False
    if any(word.is_family_name for word in name):
        return rest[0].is_family_name or rest[1].is_family_name
    return name[-1].is_surname
