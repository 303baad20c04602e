"""Finds "A v. B" in running text, by walking outwards from the "v." for as long as the words are a name."""

import re
from collections.abc import Iterator
from itertools import pairwise

from scaleqa_dagster.law.first_letters import with_first_letters
from scaleqa_dagster.law.located import Located, one_line
from scaleqa_dagster.law.patterns import LETTER, either, word_set

_VERSUS = re.compile(
    with_first_letters(
        r"(?:(?<=[\s.,)^])|(?<=\w-))(?:[vV]/?[sS]|[vV]ersus|v|V)"
        r"(?:\s?\.(?:-|\s?\.)?\s{0,3}|-\s?|\s{1,3}|(?:(?<!V)[,:*■]|,)\s{1,3}(?=[A-Z]))(?=[\w(])"
    )
)
# What OCR makes of an italic "v.", and a "v." run into the name before it. These need more proof.
_MISREAD_VERSUS = re.compile(r"(?<=[a-z]{2})(?: (?:[uoryeaw«»]|[tvi]>)[.,]|v\.) ?(?=[A-Z][a-z])")
_IN_RE = re.compile(with_first_letters(r"\b(?:[Ii]n [Rr]e|Re|[Ee]x [Pp]arte):? (?=[A-Z])"))
_FIXED_PHRASE = r"(?i:officer[- ]{1,3}in[- ]{1,3}charge)|et\.? al\b\.?|\bM/[sS]\b\.?"
# A lower-case run is cut from the capital after it, because OCR runs words together: "ofBartley".
_RUN_IN = r"(?:See|In|Vide|Per)(?=[A-Z][a-z]|-)|[a-z]+"
_BRACKETED = r"\((?!(?i:supra|ibid|vide|see))[A-Za-z][A-Za-z.&' ]{1,38}\)"
_HYPHEN = rf"-\s?(?={LETTER})(?!(?i:decided|reported|supra))"
_WORD = rf"{LETTER}(?:{LETTER}|['’](?=\w)|{_HYPHEN})*(?:(?<=s)['’](?= [A-Z]))?\.?"
_TOKEN = re.compile(either(_FIXED_PHRASE, r"A\.-G\.", _RUN_IN, _BRACKETED, _WORD, r"\d+", r"\n\n", r"\S"))
_REACH = 150
_LINKS = {"of", "and", "&", "the", "for", "de", "da", "van", "der", "alias", "to", "by", "nee", "bin", "or"}
_COMPANIONS = {"others", "other", "another", "anr", "ors", "etal", "etc"}
_COUNTS = {"two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"}
_COMPANY = {"ltd", "limited", "co", "plc", "inc", "bros", "pvt", "corp"}
_TITLES = {"dr", "mr", "mrs", "ms", "hon", "rev", "ven", "prof", "st", "rep", "govt", "messrs", "mt"}
_ABBREVIATIONS = _COMPANY | _TITLES | {"etc", "anr", "ors", "etal"}
_OFFICES = {
    "oic",
    "officerincharge",
    "station",
    "police",
    "inspector",
    "secretary",
    "commissioner",
    "council",
}
_NEVER_IN_A_NAME = word_set(
    "in see vide also cf eg ie viz per case cases judgment judgement decision as but thus hence further",
    "furthermore similarly however therefore accordingly moreover it this that these there then when where",
    "while whereas if although though since following held decided reported supra ibid at on from with like",
    "citing his her he she we they lordship lordships ladyship cj lj jj acj dated page vol volume no",
    "unreported both under unlike even again here is was has had which minutes revision criminal writ",
    "appeal application",
)
_CITATION_OPENERS = {"SC", "CA", "AIR"}  # Left standing where the rest is in a form that is not read.
_JUDGE = re.compile(r",?\s?(?:P\.?C\.?,?\s?)?(?:[ACL]\.?\s?){0,2}J{1,2}\b(?!\.\s?[A-Z])")
_INTRODUCED = re.compile(
    r"(?i)(?:\bin|cases? ?of|\bsee|vide|cited|(?:decision|judge?ment|authority) ?of)[\s,:‘“(-]{0,4}(?:the )?$"
)
_CITED = re.compile(r"[\s,(\[]{0,4}(?:\d|(?i:supra)|S\.?C|C\.?A|AIR)")
_FOOTNOTE_MARK = re.compile(r"[,.]? ?(?:\*|\(?\d\d?(?![\d,.]\d|\d|st|nd|rd|th)|\(supra)")
_RUN_TOGETHER = re.compile(r"(?<=[a-z]{2})(?<!Mac)(?<!Fitz)(?=[A-Z][a-z]{2})|(?<=\bDe)(?=[A-Z][a-z]{2})")
_PARTY_ROLE = re.compile(
    r"(?i)\b(?:appellants?|respondents?|petitioners?|plaintiffs?|defendants?|accused|complainant)\b"
)


def find_case_names(text: str, taken: list[tuple[int, int]]) -> list[Located[str]]:
    """The case names in the text, in order. None overlaps the spans in `taken`."""
    text = _blank_out(text, taken)
    misread = {match.span() for match in _MISREAD_VERSUS.finditer(text) if _is_misread_versus(text, match)}
    clear = [match.span() for match in _VERSUS.finditer(text) if _separates_parties(text, match)]
    marks = sorted([*clear, *misread])
    names: list[Located[str]] = []
    for (start, end), (following, _) in pairwise([*marks, (len(text) + _REACH, 0)]):
        floor = max(start - _REACH, names[-1].end if names else 0)
        first = _first_party(text, floor, start)
        second = _second_party(
            text, end, min(end + _REACH, following), runs_into_next=following < end + _REACH
        )
        if first is None or second is None:
            continue
        if text[start:end].strip(" .,\n") == "V" and not _is_cited(text, first, second):
            continue
        party = one_line(text[first:start]).strip(" ,-^:")
        party = party[:-1] if _ends_sentence(re.split(r"[ .](?=\w)", party)[-1]) else party
        party = "R." if party == "B." else party  # OCR's commonest slip, in the Crown's initial.
        name = _RUN_TOGETHER.sub(" ", f"{party} v. {one_line(text[end:second])}")
        if not _PARTY_ROLE.search(name):
            names.append(Located(name, first, second))
    return sorted([*names, *_one_party_names(text)], key=lambda name: name.start)


def _blank_out(text: str, spans: list[tuple[int, int]]) -> str:
    pieces, done = [], 0
    for start, end in spans:
        pieces += [text[done:start], "0" * (end - start)]
        done = end
    return "".join(pieces) + text[done:]


def _separates_parties(text: str, match: re.Match[str]) -> bool:
    """A capital V among initials, as in "D. V. P. Silva", does not."""
    if match[0].strip(" .,\n") != "V":
        return True
    if re.match(r"-?C\.", text[match.end() : match.end() + 3]):  # A Vice-Chancellor.
        return False
    return bool(re.search(r"(?:[^\W\d_]{3}|\bR|Ltd\.)\s$", text[max(match.start() - 5, 0) : match.start()]))


def _is_misread_versus(text: str, match: re.Match[str]) -> bool:
    """Only between two names that are brought in as a case, or that carry a footnote's mark or a citation."""
    first = _first_party(text, max(match.start() - _REACH, 0), match.start())
    second = _second_party(text, match.end(), match.end() + _REACH, runs_into_next=False)
    if first is None or second is None or _VERSUS.search(text, max(first - 5, 0), second + 4):
        return False
    is_marked = bool(
        _FOOTNOTE_MARK.match(text, second) or text[second : second + 4].strip(" ,([")[:2] == "00"
    )
    is_introduced = bool(_INTRODUCED.search(text, max(first - 25, 0), first))
    # "Rev. Silva" and "Gov. Gordon" end in a "v." too.
    if match[0].startswith("v"):
        return is_marked and match.start() - first > 4 and not text.endswith(("Re", "Di"), 0, match.start())
    return is_marked or is_introduced


def _is_cited(text: str, start: int, end: int) -> bool:
    return bool(_INTRODUCED.search(text, max(start - 25, 0), start) or _CITED.match(text, end))


def _one_party_names(text: str) -> Iterator[Located[str]]:
    for match in _IN_RE.finditer(text):
        end = _second_party(text, match.end(), match.end() + _REACH, runs_into_next=False)
        if end and (match[0].lower().startswith("in") or _CITED.match(text, end)):
            kind = "Ex parte" if match[0][0] in "Ee" else "In re"
            yield Located(f"{kind} {one_line(text[match.end() : end])}", match.start(), end)


def _plain(token: str) -> str:
    return token.lower() if len(token) == 1 else re.sub(r"[\W_]", "", token.lower())


def _is_name_word(token: str) -> bool:
    plain = _plain(token)
    if plain in _NEVER_IN_A_NAME or plain in _LINKS:
        return False
    if token[0] == "(" and len(token) > 1:
        return token[1].isupper() or plain in _COMPANY or plain.startswith("onbehalf")
    return token[0].isupper() or plain in _COMPANIONS or plain in _COMPANY or plain == "officerincharge"


def _ends_sentence(token: str) -> bool:
    return token.endswith(".") and len(token.split("-")[-1]) > 2 and _plain(token) not in _ABBREVIATIONS


def _joins(words: list[str], at: int) -> bool:
    """Whether a word that is no name can stand between two that are."""
    word, before = _plain(words[at]), _plain(words[at - 1]) if at else ""
    after = _plain(words[at + 1]) if at + 1 < len(words) else ""
    if word == ",":
        return before in _OFFICES or after in _COMPANY
    if word in _COUNTS or (word.isdigit() and len(word) < 3):
        return after in _COMPANIONS
    if word == "or":
        return before == "bribery"
    if word in ("by", "to"):
        return before in ("rep", "represented", "commission", "secretary")
    return word in _LINKS


def _initials_lead_on(words: list[str], at: int) -> bool:
    """To a surname, that is. Otherwise they open a citation in some series that is not known here."""
    following = next((word for word in words[at:] if len(_plain(word)) > 1 or not word[0].isalpha()), "")
    return bool(following) and (_is_name_word(following) or following == "de")


def _first_party(text: str, floor: int, end: int) -> int | None:
    tokens = list(_TOKEN.finditer(text, floor, end))
    while tokens and tokens[-1][0] in (",", "-", ".", ":", "^", "\n\n"):
        tokens.pop()
    words = [token[0] for token in tokens]
    start = None
    for at in reversed(range(len(words))):
        word, last = words[at], at == len(words) - 1
        if _is_name_word(word) and (last or not _ends_sentence(word)):
            if word[0] != "(" and _plain(word) not in _COMPANIONS:
                start = tokens[at].start()
        elif last or not _joins(words, at):
            break
        elif word == "The":
            return tokens[at].start()
        elif word in ("De", "de", "Van"):
            start = tokens[at].start()
    return start


def _goes_on_to_a_citation(words: list[str], at: int) -> bool:
    """Whether a name runs over a break, as in a justified line, to a citation that has been blanked out."""
    for count, word in enumerate(words[at + 1 : at + 7]):
        if word.startswith("000"):
            return count > 0 and _plain(words[at + 1]).isalpha()
        if word not in ",([" and (_ends_sentence(word) or not (_is_name_word(word) or word in _LINKS)):
            return False
    return False


def _second_party(text: str, start: int, limit: int, runs_into_next: bool) -> int | None:
    tokens = list(_TOKEN.finditer(text, start, limit))
    words = [token[0] for token in tokens]
    end = before_last_and = None
    for at, word in enumerate(words):
        plain = _plain(word)
        if word == "\n\n" and _goes_on_to_a_citation(words, at):
            continue
        if not _is_name_word(word):
            opens_a_sentence = word == "The" and at and _plain(words[at - 1]) not in _TITLES
            if not _joins(words, at) or opens_a_sentence or (not at and plain in ("of", "and", "for")):
                return end
            if plain in ("and", "&", ",") and not _COMPANIONS & set(map(_plain, words[at + 1 : at + 3])):
                before_last_and = end
            continue
        # In a name that is all capitals, "AIR" may be a word.
        if end and word in _CITATION_OPENERS and not (words[at - 1].isupper() and len(words[at - 1]) > 4):
            return end
        # "Silva v. King Dias J. said": the judge's name follows the party's with no stop between.
        if (
            end
            and (word in ("Justice", "Lord") or _JUDGE.match(text, tokens[at].end()))
            and words[at - 1] != "Chief"
            and words[at - 1].lower() not in _LINKS
        ):
            return end
        if len(plain) == 1 and end and len(_plain(words[at - 1])) > 2 and not _initials_lead_on(words, at):
            return end
        end = tokens[at].end() - _ends_sentence(word)
        closes = plain in _COMPANIONS or (plain in ("ltd", "limited") and word.endswith("."))
        if _ends_sentence(word) or (closes and words[at + 1 : at + 2] not in (["and"], ["&"])):
            return end
        if plain in _COMPANIONS or (plain == "general" and words[at + 1 : at + 2] == ["the"]):
            return end
    # "A v. B and C v. D": the run reached the next "v.", so its last "and" parts the two cases.
    return before_last_and if runs_into_next and before_last_and else end
