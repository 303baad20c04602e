"""Compares case names, whatever their initials, titles, spelling and "and others"."""

import re
from functools import lru_cache

from rapidfuzz import fuzz

from scaleqa_dagster.law.patterns import word_set

_STOP_WORDS = word_set(
    "the of and for de others other another anr ors et al hon honourable dr mr mrs ltd limited co company",
    "pvt private plc two three four five six in re alias",
)
_THE_STATE = re.compile(
    r"\b(?:attor?ney\W{0,3}general|a\W{0,2}g|(?:democratic socialist )?republic(?: of sri\W{0,2}lanka)?)\b"
)
_THE_CROWN = re.compile(r"^(?:the )?(?:king|queen|rex|regina|reg|r)\.?$")
_STATE, _CROWN = "state", "crown"
# Sinhala and Tamil names have no settled spelling: Wijesinghe and Vijesinha, Gooneratne and Gunaratna.
_PHONETIC_RULES = [("oo", "u"), ("ee", "i"), ("w", "v"), ("ck", "k"), ("c", "k"), ("y", "i"), ("h", "")]

PartyTokens = tuple[tuple[str, ...], ...]


@lru_cache(maxsize=65536)
def party_tokens(name: str) -> PartyTokens:
    """The distinctive words of each party in a case name, as phonetic keys."""
    return tuple(_words(side) for side in name.lower().split(" v. ", 1))


def name_key(name: str) -> str:
    """A key that is equal for two spellings of one case name."""
    return " v ".join(party_keys(name))


def party_keys(name: str) -> tuple[str, ...]:
    """A key for each party, equal for two spellings of it."""
    return tuple("".join(side) for side in party_tokens(name))


def is_the_state(party: str) -> bool:
    """Whether a party's key is that of the Crown, the Republic or the Attorney General."""
    return party in (_STATE, _CROWN)


def same_case_name(one: str, other: str) -> bool:
    """Whether both parties agree, where one name may be the other's short form."""
    first, second = party_tokens(one), party_tokens(other)
    return len(first) == len(second) and all(map(_same_party, first, second))


def similar_case_name(one: str, other: str) -> bool:
    """Whether two case names agree loosely enough to allow for OCR errors."""
    if same_case_name(one, other):
        return True
    # That the Crown prosecuted both makes no two names alike.
    first, second = (re.sub(rf"\b(?:{_CROWN}|{_STATE})\b", "", name_key(name)) for name in (one, other))
    return fuzz.ratio(first, second) >= 72


def share_a_party(one: str, other: str) -> bool:
    """Whether some telling word is in both names. The State and its offices are in too many to count."""
    words = [word for side in party_tokens(other) for word in side]
    return any(
        _has_similar_word(words, word)
        for side in party_tokens(one)
        for word in side
        if word not in _UNTELLING
    )


def _words(party: str) -> tuple[str, ...]:
    if _THE_CROWN.match(party.strip()):
        return (_CROWN,)
    if _THE_STATE.search(party):
        return (_STATE,)
    words = re.findall(r"[^\W\d_]{2,}", re.sub(r"(?<=[a-z])-\s?(?=[a-z])", "", party))
    return tuple(phonetic_key(word) for word in words if word not in _STOP_WORDS)


def phonetic_key(word: str) -> str:
    """A key that is equal for the usual spellings of a lower-case Sinhala or Tamil name."""
    for spelling, sound in _PHONETIC_RULES:
        word = word.replace(spelling, sound)
    return re.sub(r"(.)\1+", r"\1", word[:1] + word[1:].replace("e", "a"))


_UNTELLING = {_STATE, _CROWN} | {
    phonetic_key(word)
    for word in word_set(
        "state council board commissioner commission general director minister secretary officer",
        "police station inspector district municipal urban corporation authority bank department",
        "sri lanka ceylon india",
    )
}


def _has_similar_word(words: list[str] | tuple[str, ...], wanted: str) -> bool:
    return any(fuzz.ratio(word, wanted) >= 80 for word in words)


def _same_party(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    short, long = sorted((one, other), key=len)
    if fuzz.ratio("".join(one), "".join(other)) >= 85:
        return True
    return bool(short) and all(_has_similar_word(long, word) for word in short)
