"""Turns the words before "Act" or "Ordinance" into one short title for each statute."""

import re
from collections.abc import Iterable
from functools import lru_cache
from importlib.resources import files

from rapidfuzz import fuzz, process

from scaleqa_dagster.law.patterns import word_set

KINDS = ("Act", "Ordinance", "Code", "Law")
_LINKS = {"of", "and", "the", "for", "to", "or", "on", "by", "in", "against", "from", "&"}
# Words that start a sentence or point at a statute, and so come before its title.
_BEFORE_A_TITLE = word_set(
    "section sections schedule chapter part article articles provision provisions under if this that an a",
    "as see vide whereas when since said our thus hence therefore however further accordingly but both also",
    "with amendment amending amended principal present new old former english every any such no act",
    "ordinance constitution read terms while although whether does did is was it per even similarly",
    "hereinafter",
)
_NO_TITLE = {
    "indian",
    "ceylon",
    "english",
    "british",
    "imperial",
    "local",
    "this",
    "order in",
    "principle",
    "high court",
}
_NOT_LEGISLATION = re.compile(
    r"Establishments? Code|(?:HS|Dress|Postal|Bar|Swift|Sullivan|Indian) Code|^\S+ Code$"
)
_AMENDMENT = re.compile(r"\(? ?\bAmend?(?:ment|ed|ing)\b ?\)?", re.IGNORECASE)
_FOREIGN = re.compile(r"\b(?:Indian|English|British)$")


def _letters(title: str) -> str:
    return re.sub(r"\b(?:the|of|and)\b|[^a-z]", "", title.lower())


def _read_known() -> dict[str, str]:
    lines = files(__package__).joinpath("statute_titles.txt").read_text(encoding="utf-8").splitlines()
    entries = [line.split(" | ") for line in lines if not line.startswith("#")]
    return {_letters(spelling): entry[0] for entry in entries for spelling in entry}


def _by_initials(titles: Iterable[str]) -> dict[str, str]:
    initials = {title: "".join(word[0] for word in title.split() if word[0].isupper()) for title in titles}
    return {
        short: title for title, letters in reversed(initials.items()) for short in (letters, letters[:-1])
    }


_KNOWN = _read_known()
_KNOWN_BY_INITIALS = _by_initials(_KNOWN.values())


@lru_cache(maxsize=8192)
def short_title(written: str, numbered: bool) -> str | None:
    """The title that ends the words, or None. An amending Act counts as the statute that it amends."""
    words = _AMENDMENT.sub(" ", written).replace("’", "'").replace("Code Act", "Code").split()
    if words[-2:] == ["Code", "Act"]:
        words.pop()
    own = _own_words(words)
    amends = bool(_AMENDMENT.search(written))
    for first in range(len(words) - 1):
        if words[first] in _LINKS or not (known := _known(" ".join(words[first:]), amends)):
            continue
        before = words[len(words) - len(own) : first]
        if _FOREIGN.search(" ".join(before)):
            return f"{before[-1]} {' '.join(words[first:])}"
        # "Finance Companies Act" is not the Companies Act, but "Powers of the Bail Act" is the Bail Act.
        if not before or before[-1] in ("the", "and") or len(words) - first > 3 or known == "Penal Code":
            return known
    title = " ".join(word.capitalize() if word.isupper() and own[-1].isupper() else word for word in own)
    if (
        len(own) < 2
        or own[-2] in _LINKS - {"in"}
        or " ".join(own[:-1]).lower() in _NO_TITLE
        or ("-in-" in own[-1] and len(own) < 3)
    ):
        return None
    if not numbered and (own[-1] == "Law" or _NOT_LEGISLATION.search(title)):
        return None
    return title


def expand_initials(titles: list[str]) -> dict[str, str | None]:
    """Each title in full. "TAC Act" is looked for among the other titles, then among the well known."""
    by_initials = _KNOWN_BY_INITIALS | _by_initials(title for title in titles if not _initialism(title))
    return {title: by_initials.get(short) if (short := _initialism(title)) else title for title in titles}


def _initialism(title: str) -> str | None:
    short, _, kind = title.partition(" ")
    return short if short.isupper() and kind in KINDS else None


def _known(title: str, amends: bool) -> str | None:
    if match := process.extractOne(_letters(title), _KNOWN.keys(), scorer=fuzz.ratio, score_cutoff=93):
        return _KNOWN[match[0]]
    # An Ordinance is amended by Acts, and a long title is plain whatever it is called.
    stem = title.rpartition(" ")[0]
    if amends or len(stem.split()) > 3:
        for kind in KINDS:
            key = _letters(f"{stem} {kind}")
            if match := process.extractOne(key, _KNOWN.keys(), scorer=fuzz.ratio, score_cutoff=95):
                return _KNOWN[match[0]]
    return None


def _own_words(words: list[str]) -> list[str]:
    first, depth = len(words) - 1, 0
    for at in reversed(range(len(words) - 1)):
        word = words[at]
        depth += word.count(")") - word.count("(")
        if depth < 0:
            return (
                [word.lstrip("("), *words[at + 1 :]]
                if word[1:2].isupper() and len(word) > 4
                else words[first:]
            )
        if depth or word.startswith("("):
            continue
        plain = word.lower().strip(",")
        if words[at : at + 2] == ["New", "Zealand"]:
            return words[at:]
        if plain in _BEFORE_A_TITLE or word in ("The", "In", "By", "Code") or word.endswith(","):
            break
        if plain == "the" and words[at - 2 : at] != ["Representation", "of"]:
            break
        if plain not in _LINKS:
            first = at
    return words[first:]
