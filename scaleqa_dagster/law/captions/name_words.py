"""The words of a party's entry in a caption, as far as the first sign of an address."""

import re
from typing import NamedTuple

from scaleqa_dagster.law.patterns import any_case, either, phrases, word_set

OFFICES = word_set(
    "officer secretary director commissioner minister chairman chairperson inspector superintendent manager",
    "principal registrar commander controller governor president magistrate judge attorney assistant deputy",
    "chief former acting senior divisional provincial sub member mayor proprietor liquidator headquarters",
    "head police ministry department managing additional retired arbitrator conservator solicitor",
    "auditor surveyor postmaster vice chancellor executive assessor accountant constable sergeant",
)
INSTITUTIONS = word_set(
    "bank company co corporation authority board council commission society university union sabha bureau",
    "sabhawa tribunal hospital division unit branch station fund trust institute agency federation",
    "association church department",
)
INCORPORATED = word_set("ltd limited plc inc llc")
LINKS = word_set("of and & for to the or on in alias de nee known as also")

_STREETS = word_set(
    "road rd street mawatha mw lane place avenue floor building estate gardens garden watta watte square",
    "junction village terrace tower towers colony scheme veediya prison prisons house hall",
)
_FAMILY_NAME = re.compile(r"[a-z]{3}ge$|^(?:gedara|gedera|don|dona|wasam|arachchi|mudiyanse)$")
_SURNAME = re.compile(
    r"(?:si[nm]g?h[ae]|ra?th?n[ae]|nayak[ae]|sena|ward?h?[ae]n[ae]|kumar[ai]?|sek[ae]ra|siri|dasa|wath?ie?"
    r"|bandara|perera|fernando|silva|thero)$"
)
_PLACE = re.compile(r"(?:gama|pitiya|watth?[ae]|goda|deniya|wewa|pura|mulla|kanda|tenna|thota|pola|hena)$")
_WORD = re.compile(r"\([^()]{1,40}\)|[^\s,;:(]+|[,;:(]")
_ENDS_A_NAME = any_case(
    phrases(
        r"nos?\b, p\.?\s?o\b\.?\s?box, c/o, at\b, near\b, in front, residing, remand, both\b, all\b",
        r"presently, currently, now\b, formerly, previously, deceased, late of, more correctly, being",
        r"having, carrying, appearing, represented, by (?:his|her|its), through, on behalf",
        r"(?<=[a-z)]\s)hon\b, attorneys?\Wat\Wlaw",
    )
)
_GOES_ON_AFTER_A_COMMA = any_case(r"(?:alias|ltd|limited|plc)\b")
_HOUSE_NUMBER_NEXT = re.compile(r"(?:of\s)?(?:No\b|\d)|$")
_OF_A_COMPANY = any_case(r"[^,\d]{0,45}\b(?:ltd|limited|plc|authority|corporation|board)\b")
_ABBREVIATION = re.compile(
    either(r"(?:^|\.)[A-Za-z][A-Z]?", r"^(?i:mrs|hon|rev|ven|prof|pvt|rtd|[a-z]{1,2})") + r"\.$"
)
_MOST_WORDS = 20


class Word(NamedTuple):
    """One word of an entry, as written and in plain lower case."""

    text: str
    plain: str
    end: int
    opens_line: bool

    @property
    def is_family_name(self) -> bool:
        """Whether it is the kind that opens a Sinhala name, such as "Arachchige"."""
        return bool(_FAMILY_NAME.search(self.plain))

    @property
    def is_surname(self) -> bool:
        """Whether it ends as personal names do, and places do not."""
        return bool(_SURNAME.search(self.plain))

    @property
    def is_place(self) -> bool:
        """Whether it ends as the names of villages do."""
        return bool(_PLACE.search(self.plain))


def words_before_address(text: str, start: int, end: int) -> tuple[list[Word], bool]:
    """The words before the first sign of an address, and whether the address only begins after them.

    A comma alone does not tell: the words before it may end with a village.
    """
    words: list[Word] = []
    for match in _WORD.finditer(text, start, end):
        written, rest = match[0], text[match.end() : end].lstrip()
        if written == "," and _GOES_ON_AFTER_A_COMMA.match(rest):
            continue
        is_house_name = written[0] in "‘“\"'" and not (words and words[-1].plain in ("alias", "as"))
        is_stop = written in ",;:(" or re.search(r"\d", written) or _ENDS_A_NAME.match(text, match.start())
        if is_stop or is_house_name:
            return words, written != "," or bool(_HOUSE_NUMBER_NEXT.match(rest))
        opens_line = bool(words) and "\n" in text[words[-1].end : match.start()]
        words.append(Word(written, written.lower().strip(".()-"), match.end(), opens_line))
        if (street := _start_of_street(words, rest)) is not None:
            return words[:street], True
        if len(words) > _MOST_WORDS or (len(words) > 1 and _has_full_stop(words[-1], text, rest)):
            return words, bool(_HOUSE_NUMBER_NEXT.match(rest))
    return words, True


def _start_of_street(words: list[Word], rest: str) -> int | None:
    """Where a street's name starts, if the last word ends one: with its line, or else a word earlier."""
    if words[-1].plain not in _STREETS or _OF_A_COMPANY.match(rest) or words[-2:][0].plain == "of":
        return None
    line = max((at for at, word in enumerate(words) if word.opens_line), default=0)
    may_be_surname = len(words) > 2 and words[-1].plain in ("watta", "watte")
    return line or (None if may_be_surname else max(len(words) - 2, 0))


def _has_full_stop(word: Word, text: str, rest: str) -> bool:
    if not word.text.endswith(".") or _ABBREVIATION.search(word.text) or rest.lower().startswith("alias"):
        return False
    is_rank = len(word.text) <= 5 and re.match(r" [A-Z]", text[word.end : word.end + 2])  # "Capt. Silva"
    return not is_rank
