"""Finds references to sections and Articles, and gives each one canonical form, such as 365B(2)(b)."""

import re

from scaleqa_dagster.law.first_letters import with_first_letters
from scaleqa_dagster.law.located import Located
from scaleqa_dagster.law.patterns import either

_BRACKETED = r"\s?\(\s?(?:\d{1,2}[A-Za-z]?|[A-Za-z]{1,2}|[ivx]{1,4})\s?\)"
_ENDS_A_PART = r"(?=\s?\(|\s(?:of|and|or|read)\b|[,.;]|$)"
_LETTER = either(
    r"[A-Z]{1,2}\b", r"[A-Za-z](?=\d|\s?\(|\sof\b|$)", rf"\s[A-Za-z](?:{_ENDS_A_PART}|(?=\s\d\s?\())"
)
# Brackets are often left off one part: "365B 2 (b)", "365B (2) b".
_UNBRACKETED = either(r"(?<=[A-Za-z)])\s?\d(?=\s?\([a-z]\))", rf"(?<=\))\s?[A-Ha-h]{_ENDS_A_PART}")
NUMBER = rf"(?<![\d/])\d{{1,3}}(?!\d|\.\d|/\d{{4}}){_LETTER}?{either(_BRACKETED, _UNBRACKETED)}{{0,5}}"
UNIT = with_first_letters(
    either(
        r"[Ss]ections?|SECTIONS?|[Ss]ecs?\.?|(?<![\w.'’/])[Ss]s?\.|(?<![\w.'’/])ss?(?= \d)",
        r"\b[Uu]/[Ss]\.?|§§?|[Aa]rticles?|ARTICLES?|Art\.",
    )
)
A_NUMBERED_SECTION = re.compile(rf"{UNIT}\s?\d")
_AND = rf"\s?(?:,\s?and|,|and|or|&|/|to|read\s(?:together\s|along\s)?with)\s?(?:{UNIT}\s?)?"
NUMBERS = rf"{NUMBER}(?:{_AND}{NUMBER}){{0,12}}"
_LISTED = re.compile(rf"(?P<range>\bto\s(?:{UNIT}\s?)?)?(?P<number>{NUMBER})")
_PARTS = re.compile(r"\d{1,3}[A-Za-z]?(?=\s?\))|\d{1,3}|[A-Za-z]{1,4}")
_LONGEST_RANGE = 20
# Inserted sections whose letter is often typed like a paragraph's, as in "365(b)". The sections that they
# follow have no lettered paragraphs.
_INSERTED = {
    "Penal Code": {"113A", "113B", "286A", "308A", "360A", "360B", "360C", "362B", "364A", "365A", "365B"},
    "Poisons, Opium and Dangerous Drugs Ordinance": {"54A", "54B"},
}


def sections_in(numbers: str, statute: str) -> list[str]:
    """The canonical sections in a list such as "12 (1), 13 and 66 to 69"."""
    return [each.value for each in locate_sections(Located(numbers, 0, len(numbers)), statute)]


def locate_sections(numbers: Located[str], statute: str) -> list[Located[str]]:
    """The sections of `sections_in`, each with its span. Those inside a range have an empty one."""
    sections: list[Located[str]] = []
    for listed in _LISTED.finditer(numbers.value):
        section = canonical_section(listed["number"], statute)
        start, end = (numbers.start + edge for edge in listed.span("number"))
        if listed["range"] and sections and sections[-1].value.isdigit() and section.isdigit():
            between = range(int(sections[-1].value) + 1, int(section))
            sections += [
                Located(str(each), start, start) for each in between if len(between) <= _LONGEST_RANGE
            ]
        sections += [Located(section, start, end)] if section else []
    return sections


def whole_section(section: str) -> str:
    """The section that a canonical part belongs to: 365B for 365B(2)(b)."""
    return section.partition("(")[0]


def section_order(section: str) -> tuple[int, str]:
    """A key that sorts sections as a statute does: 9, 10, 10A, 11."""
    return int(re.sub(r"(?s)\D.*", "", section) or 0), section


def canonical_section(written: str, statute: str = "") -> str:
    """The one spelling of a section: "365(B)(2)(b)" and "365 B (2) b" are both 365B(2)(b)."""
    if not (found := re.search(r"(?s)0*([1-9]\d{0,3})(.{0,60})", written)):
        return ""
    number, rest = found.groups()
    parts = _PARTS.findall(rest)
    if parts and parts[0].isalpha() and _is_inserted(number, parts, rest.lstrip().startswith("("), statute):
        letter = parts.pop(0).upper()
        number += letter
        if len(parts) > 1 and parts[0].upper() == letter and parts[1].isdigit():  # "365B (b) (2)"
            parts.pop(0)
    return number + "".join(f"({part.lower() if part.isalpha() else part})" for part in parts)


def _is_inserted(number: str, parts: list[str], is_bracketed: bool, statute: str) -> bool:
    """Whether the letter after a number makes another section, rather than a paragraph of the same."""
    letter = parts[0]
    if number + letter.upper() in _INSERTED.get(statute, ()):
        return True
    if not is_bracketed:
        return letter.isupper() or len(parts) > 1
    if len(letter) > 1 or letter in "IiVvXx":
        return False
    # A sub-section or a paragraph belongs to a section, and a capital as late as "(F)" is a slip for "(f)".
    is_divided = len(parts) > 1 and not re.fullmatch(r"[ivx]+", parts[1])
    return (is_divided or letter < "C") if letter.isupper() else (len(parts) > 2 and parts[1].isdigit())
