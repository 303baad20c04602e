"""Reads how the court disposed of the case, from the closing sentences of one opinion."""

import re
from dataclasses import dataclass

from scaleqa_dagster.law.models import Outcome
from scaleqa_dagster.law.voice import SUBMISSION
from scaleqa_dagster.text.models import Sentence

_MATTER = r"(?:appeals?|applications?|petitions?|revision|bail|leave|notice|writs?|motion|instant\smatter)"
_ADVERB = r"(?:hereby|therefore|accordingly|thus|also|partly|partially|consequently|both|all|now)"
_IS = rf"(?:is|are|stands?|be)[\s,]{{0,2}}(?:{_ADVERB}[\s,]{{0,2}}){{0,3}}"
# Only the present tense orders: "the High Court dismissed the appeal" is history.
_INTENDS = r"(?:proceeds?|decides?|inclined|compelled|order|has\sdecided)\sto"
_WE = (
    rf"(?:(?:\b(?:I|we|court)\b|(?<![\w.(])1(?=\s))[\s,]{{1,2}}(?:(?:{_ADVERB}|would|will|must|shall|do|am|are|is|{_INTENDS})"
    rf"[\s,]{{0,2}}){{0,5}}|\b(?:and|but|hereby|accordingly|therefore|hence)[\s,]{{1,2}}(?:{_INTENDS}\s)?)"
)
_NEAR = r"(?:(?!\b(?:objections?|grounds?|action|plaint)\b)[^;]){0,110}?"


def _order(active: str, passive: str, of: str = _MATTER) -> re.Pattern[str]:
    return re.compile(
        rf"{_WE}(?:{active})(?:e?s)?(?:\b|(?=the|this)){_NEAR}{of}|{of}{_NEAR}{_IS}(?:{passive})"
        rf"|^\W{{0,3}}(?:[\w,]{{1,14}}\s){{0,3}}{of}\s?(?:{_ADVERB}\s){{0,2}}(?:{passive})"
        rf"|(?:,|therefore)\s(?:the\s)?{of}\s(?:{passive})(?:\swith(?:out)?\scosts?)?\W{{0,2}}$",
        re.IGNORECASE,
    )


_DECISION = r"(?:convictions?|judge?ments?|orders?|decrees?|sentences?|decisions?|determinations?|verdict|assessment|awards?|certificates?|certiorari)"
_DISMISSES = _order("dismiss|refuse|reject|disallow", "dismissed|refused|rejected|disallowed")
_ALLOWS = _order(
    "allow|grant|issue",
    "allowed|granted|issued(?<!notice is issued)",
    r"(?:appeals?|applications?|petitions?|revision|bail|writs?)",
)
_FAILS = re.compile(
    rf"(?i)\b(?:this|the)\s?(?:appeal|application)s?[\s,]{{1,2}}(?:{_ADVERB}[\s,]{{1,2}})?(?:fails?|must\s?fail)\b"
)
_SETS_ASIDE = _order(
    r"set\s?-?aside|quash|reverse|annul|vacate", r"set\s?-?aside|quashed|reversed|annulled|vacated", _DECISION
)
_RELIEVES = re.compile(
    rf"(?i){_WE}(?:acquit|enlarge|release)\b(?![^;]{{0,40}}\sis\s(?:dismissed|refused))|{_IS}(?:acquitted|(?:enlarged|released)\son\sbail)|{_WE}set\s[^;]{{0,40}}aside|{_WE}grant\s[^;]{{0,40}}relief|rule\s(?:\w{{1,6}}\s){{0,3}}(?:made\s?)?absolute"
    r"|(?<!not\s)(?:inclined|decides?)\sto\sgrant\sbail|petitioners?\s(?:is|are)\sentitled\sto\sthe\srelief|(?:suspect|accused|petitioner)\s(?:shall|should)\sbe\sreleased"
    r"|\b(?:I|we)\s(?:hold|declare)\sthat[^;]{0,200}(?:ha(?:ve|s)\s(?:been\s)?|were\s)(?:violated|infringed)"
    r"|^\W{0,3}(?:set\s?aside|reversed|sent\s?back|rule\s(?:made\s)?absolute)\W{0,3}$"
)
_AFFIRMS = _order("affirm|confirm|uphold", "affirmed|confirmed|upheld", _DECISION)
_LEAVES_ALONE = re.compile(
    r"(?i)\bno\s(?:reason|basis|ground)s?\s(?:for\s(?:us|me)\s)?to\s?(?:interfere|intervene|disturb)|\bno\smerit\sin\sth(?:e|is)\s(?:appeal|application)|^\W{0,3}affirmed\W{0,3}$|\bI\swould\s?affirm|\brule,?\s(?:\w{1,6}\s){0,3}discharged"
)
_IN_PART = re.compile(
    r"(?i)\b(?:partly|partially)\s(?:allow|succeed)|allow\w{0,2}\s(?:\w{1,12}\s){0,2}(?:in\spart|partly|partially)"
    r"|\bsubject(?:ed)?\sto\s[^;]{0,70}?(?:vari[ae]|alter|modif|amend|change|adjust|reduc)(?=.{0,300}(?:dismiss|affirm|allow))"
    r"|(?:dismiss|affirm)[^;]{0,200}subject(?:ed)?\sto\s[^;]{0,70}?(?:vari[ae]|alter|modif|amend|change|adjust|reduc)"
    r"|\b(?:with|except\sfor)\s(?:the|this|that|these)\s(?:\w{1,12}\s){0,2}(?:variation|modification|alteration)(?=.{0,300}(?:dismiss|affirm))"
    r"|^\W{0,3}(?:(?:sentences?|conviction|decree|judgment)\s)?(?:varied|altered|reduced|modified)\W{0,3}$"
)
_VARIES = _order(
    "reduce|vary|alter|substitute|replace|modify",
    "reduced|varied|altered|substituted|replaced|modified",
    r"(?:sentence|conviction|imprisonment|term|fine|decree)",
)
_LESSER_OFFENCE = re.compile(
    rf"(?i)(?:{_WE}convict\b|{_IS}convicted|substitute\sa\s(?:conviction|verdict))[^;]{{0,120}}(?:culpable|section|lesser)"
    r"|\b(?:I|we)\sdecide\sto\simpose\s[^;]{0,60}imprisonment"
)
_ANSWERS = re.compile(
    rf"(?i){_WE}answer\b[^;]{{0,60}}question|question[^;]{{0,80}}{_IS}answered|{_IS}(?:withdrawn|terminated|abated|remitted|sent\s?back)|{_WE}(?:remit|send)\sthe\scase"
    rf"|\b(?:overrule|reject)s?\s[^;]{{0,30}}objection|objections?[^;]{{0,150}}{_IS}(?:overruled|rejected)"
    r"|(?<!not\sinclined\s)\bto\sissue\s(?:formal\s)?notice|notices?\s(?:is\s|are\s|should\sbe\s)?issued|\b(?:find|hold)\s[^;]{0,20}guilty"
)
_CUE = re.compile(
    r"missed|merit|entitled|intervene|overrul|guilty|impose|dismiss|refus|reject|allow|grant|issue|fail|aside|quash|revers|annul|vacat|acquit|enlarg|releas|violat|infring|"
    r"back|absolute|affirm|confirm|uph[eo]ld|interfere|disturb|discharged|part|vari|vary|alter|modif|subject|reduc|substitut|"
    r"replac|convict|answer|withdrawn|terminat|abate|remit|send"
)
_HYPOTHETICAL = re.compile(r"(?i)\b(?:if|whether|unless|when|where|sought|seek(?:s|ing)?|held\sthat)\b")
_COURT_SPEAKS = re.compile(r"\b(?:I|[Ww]e|hereby|[Aa]ccordingly|[Tt]herefore|[Hh]ence|as such)\b")
_APPEAL = re.compile(r"(?i)(?<!of\s)(?<!civil\s)(?<!cross)(?<!cross.)appeals?\b")
_KINDS = {
    "dismissed": (_DISMISSES, _FAILS),
    "allowed": (_ALLOWS,),
    "in part": (_IN_PART,),
    "varied": (_VARIES, _LESSER_OFFENCE),
    "set aside": (_SETS_ASIDE, _RELIEVES),
    "affirmed": (_AFFIRMS, _LEAVES_ALONE),
    "other": (_ANSWERS,),
}
_CLOSING_SENTENCES = 60
_GAP = 5  # Sentences that order nothing, such as the terms of a sentence, between two that do.
_LONGEST_SENTENCE = 1200


@dataclass(frozen=True)
class Disposition:
    outcome: Outcome
    sentences: list[Sentence]


def read_disposition(sentences: list[Sentence]) -> Disposition | None:
    """Works back from the end to the last run of orders."""
    run: list[tuple[Sentence, set[str]]] = []
    since = 0
    for sentence in reversed(sentences[-_CLOSING_SENTENCES:]):
        since += 1
        if kinds := _orders_in(sentence.text[-_LONGEST_SENTENCE:]):
            run.append((sentence, kinds))
            since = 0
        elif since > _GAP and any(kinds != {"other"} for _, kinds in run):
            break
    if not run:
        return None
    return Disposition(_weigh(run), [sentence for sentence, _ in reversed(run)])


def is_closing_line(sentence: Sentence) -> bool:
    """A reporter's "Appeal allowed." follows the last opinion, but gives the order of the whole court."""
    return len(sentence.text) < 45 and not re.search(r"\b(?:I|[Ww]e|is|be)\b", sentence.text)


def _orders_in(sentence: str) -> set[str]:
    if not _CUE.search(sentence.lower()):
        return set()
    sentence = " ".join(sentence.split()).replace("dis-miss", "dismiss")
    return {
        kind
        for kind, patterns in _KINDS.items()
        for pattern in patterns
        if any(_is_ordered(sentence, match) for match in pattern.finditer(sentence))
    }


def _is_ordered(sentence: str, match: re.Match[str]) -> bool:
    """Not what counsel asks for, nor what would follow if things were otherwise."""
    before = sentence[: match.start()]
    clause = re.split(r"[,;]|\b(?:and|therefore|hence|accordingly)\b", before)[-1]
    if re.match(r"(?i)(?:I|we)\b", match[0]):
        return not re.search(r"(?i)\b(?:if|whether|unless|should)\s$", clause)
    counsels = SUBMISSION.search(before) and not _COURT_SPEAKS.search(sentence[: match.end()])
    return not counsels and not _HYPOTHETICAL.search(clause)


def _weigh(run: list[tuple[Sentence, set[str]]]) -> Outcome:
    """The run is in reverse order: the court's last word comes first."""
    kinds = set().union(*(kinds for _, kinds in run))
    verdicts = [(sentence, found) for sentence, found in run if found & {"allowed", "dismissed"}]
    if "in part" in kinds or _splits(verdicts):
        return "partly allowed"
    # An order on the appeal outranks one on the application that began the case below.
    verdicts.sort(key=lambda verdict: not _APPEAL.search(verdict[0].text))
    if verdicts and "allowed" in verdicts[0][1]:
        return "allowed"
    if "varied" in kinds:
        return "partly allowed"
    if verdicts:
        return "dismissed"
    if "set aside" in kinds:
        affirms_conviction = any("affirmed" in found and "conviction" in s.text for s, found in run)
        return "partly allowed" if affirms_conviction else "allowed"
    return "dismissed" if "affirmed" in kinds else "other"


def _splits(verdicts: list[tuple[Sentence, set[str]]]) -> bool:
    """One appeal allowed and another dismissed. Dismissing the application below is no split."""
    appeals = [found for sentence, found in verdicts if _APPEAL.search(sentence.text)]
    dismissed = any(
        _APPEAL.search(match[0])
        for sentence, _ in verdicts
        for match in _DISMISSES.finditer(sentence.text[-_LONGEST_SENTENCE:])
    )
    return dismissed and {"allowed", "dismissed"} <= set().union(*appeals)
