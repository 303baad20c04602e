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
    "hereinafter same principle enactment volume",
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
_MOST_TITLES = 200
_FOREIGN = re.compile(r"\b(?:Indian|English|British)$")


def title_key(title: str) -> str:
    """A form of a title in which case, punctuation and "the" make no difference."""
    return re.sub(r"\b(?:the|of|and)\b|[^a-z]", "", title.lower())


def _read_entries() -> list[list[str]]:
    lines = files(__package__).joinpath("statute_titles.txt").read_text(encoding="utf-8").splitlines()
    return [line.split(" | ") for line in lines if not line.startswith("#")]


def _by_initials(titles: Iterable[str]) -> dict[str, str]:
    initials = {title: "".join(word[0] for word in title.split() if word[0].isupper()) for title in titles}
    return {
        short: title for title, letters in reversed(initials.items()) for short in (letters, letters[:-1])
    }


_ENTRIES = _read_entries()
_KNOWN = {
    title_key(name): entry[0]
    for entry in _ENTRIES
    for name in entry
    if not name.isupper() and " No. " not in name
}
_KNOWN_BY_INITIALS = _by_initials(_KNOWN.values())


@lru_cache(maxsize=1024)
def known_number(title: str) -> tuple[int, int] | None:
    """The number and year of a listed statute, if the list has them."""
    names = next((entry for entry in _ENTRIES if entry[0] == title), [])
    numbered = next(filter(None, (re.search(r" No\. (\d+) of (\d{4})", name) for name in names)), None)
    return (int(numbered[1]), int(numbered[2])) if numbered else None


def abbreviated_titles(abbreviation: str) -> set[str]:
    """The listed statutes that go by an abbreviation. "CPC" is both a civil and a criminal code."""
    letters = re.sub(r"[\s.]", "", abbreviation.upper().removeprefix("THE ").removesuffix(" ACT"))
    return {entry[0] for entry in _ENTRIES if letters in entry}


def title_by_number(number: str) -> str | None:
    """The title of a listed statute, given as "Act No. 7 of 2007"."""
    return next((entry[0] for entry in _ENTRIES if number in entry), None)


@lru_cache(maxsize=8192)
def short_title(written: str, numbered: bool) -> str | None:
    """The title that ends the words, or None. An amending Act counts as the statute that it amends."""
    words = _AMENDMENT.sub(" ", written).replace("’", "'").replace("Code Act", "Code").split()
    if words[-2:] == ["Code", "Act"]:
        words.pop()
    # What stands before an abbreviation is no part of the title, as in "Section 15 B of PTA Act".
    if len(words) > 2 and words[-2].isupper() and not words[-1].isupper() and words[-3] in _LINKS:
        words = words[-2:]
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
    distinct = list(dict.fromkeys(titles))
    return {
        title: by_initials.get(short) if (short := _initialism(title)) else _completed(title, distinct)
        for title in distinct
    }


def _completed(title: str, titles: list[str]) -> str:
    """The one longer title that ends with this one, where a line break or the judge has cut it short."""
    if title_key(title) in _KNOWN:
        return title
    longer = [
        other for other in titles[:_MOST_TITLES] if other.endswith(f" {title}") and title_key(other) in _KNOWN
    ]
    return longer[0] if len(longer) == 1 else title


def _initialism(title: str) -> str | None:
    short, _, kind = title.partition(" ")
    return short if short.isupper() and kind in KINDS else None


def _known(title: str, amends: bool) -> str | None:
    if match := process.extractOne(title_key(title), _KNOWN.keys(), scorer=fuzz.ratio, score_cutoff=93):
        return _KNOWN[match[0]]
    # An Ordinance is amended by Acts, and a long title is plain whatever it is called.
    stem = title.rpartition(" ")[0]
    if amends or len(stem.split()) > 3:
        for kind in KINDS:
            key = title_key(f"{stem} {kind}")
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
        if len(word) == 1 and word != "&" and words[at + 1] in _LINKS:  # The letter of a section.
            break
        if plain == "the" and words[at - 2 : at] != ["Representation", "of"]:
            break
        if plain not in _LINKS:
            first = at
    return words[first:]
