"""Recognises what one sentence orders. Only the present tense orders: "dismissed the appeal" is history."""

import re
from enum import Enum, auto

from scaleqa_dagster.law.patterns import any_case, clause, either, phrases, words
from scaleqa_dagster.law.voices.cues import SUBMISSION


class Order(Enum):
    """What a sentence of the operative part does to the case."""

    ALLOWS = auto()
    DISMISSES = auto()
    ALLOWS_IN_PART = auto()
    VARIES = auto()
    ENHANCES = auto()
    GIVES_RELIEF = auto()
    RELIEVES_ACCUSED = auto()  # Acquits, or sets aside a conviction or a sentence.
    AFFIRMS = auto()
    OTHER = auto()


_GAP = r"[\s,]{0,2}"  # It may be empty, because OCR runs words together.
_ADVERB = phrases(
    "hereby, therefore, accordingly, thus, also, partly, partially, consequently, both, all, now"
)
_IS = rf"(?:is|are|stands?|(?<!not\s)be){_GAP}(?:{_ADVERB}{_GAP}){{0,3}}"
_INTENDS = phrases("proceeds? to, decides? to, inclined to, compelled to, order to, has decided to")
_SPEAKER = r"(?:\b(?:I|we|court)\b|(?<![\w.(])1(?=\s))"  # OCR reads "I" as "1".
_AUXILIARY = either(_ADVERB, _INTENDS, phrases("would, will, must, shall, do, am, are, is"))
_WE = either(
    rf"{_SPEAKER}[\s,]{{1,2}}(?:{_AUXILIARY}{_GAP}){{0,5}}",
    rf"\b(?:and|but|hereby|accordingly|therefore|hence)[\s,]{{1,2}}(?:{_INTENDS}\s)?",
)
_SAME_OBJECT = r"(?:(?!\b(?:objections?|grounds?|action|plaint)\b)[^;]){0,110}?"

_PRAYER = phrases("appeals?, applications?, petitions?, revision, bail, writs?")
_MATTER = either(_PRAYER, phrases("leave, notice, motion, instant matter"))
_DECISION = phrases(
    "convictions?, judge?ments?, orders?, decrees?, sentences?, decisions?, determinations?, verdict",
    "assessment, awards?, certificates?, certiorari",
)
_PENALTY = phrases("sentence, conviction, imprisonment, term, fine, decree")
_SUBJECT_TO_CHANGE = either(
    rf"\bsubject(?:ed)?\sto\s{clause(70)}(?:vari[ae]|alter|modif|amend|change|adjust|reduc)",
    rf"\b(?:with|except\sfor)\s(?:the|this|that|these)\s{words(2)}(?:variation|modification|alteration)",
)


def _order_pattern(active: str, passive: str, thing: str) -> str:
    """A pattern for "I allow the appeal", "the appeal is allowed", and the same without "is"."""
    done = phrases(passive)
    return either(
        rf"{_WE}{phrases(active)}(?:e?s)?(?:\b|(?=the|this)){_SAME_OBJECT}{thing}",
        rf"{thing}{_SAME_OBJECT}{_IS}{done}",
        rf"^\W{{0,3}}(?:[\w,]{{1,14}}\s){{0,3}}{thing}\s?(?:{_ADVERB}\s){{0,2}}{done}",
        rf"^(?:the\s)?{thing}\s(?:of|by)\s{clause(70)}(?:appellants?|petitioners?|accused)\s{done}\W{{0,2}}$",
        rf"(?:,|therefore)\s(?:the\s)?{thing}\s{done}(?:\swith(?:out)?\scosts?)?\W{{0,2}}$",
    )


def _closing_line_pattern(pattern: str) -> str:
    """As the whole of a reporter's closing line."""
    return rf"^\W{{0,3}}{pattern}\W{{0,3}}$"


DISMISSAL = any_case(
    _order_pattern("dismiss, refuse, reject, disallow", "dismissed, refused, rejected, disallowed", _MATTER),
    rf"\b(?:this|the)\s?(?:appeal|application)s?[\s,]{{1,2}}(?:{_ADVERB}{_GAP})?(?:fails?|must\s?fail)\b",
)
# Each order has a cheap test to pass first, since most sentences order nothing.
_ORDERS = {
    Order.DISMISSES: ("dismiss|refus|reject|disallow|fail", DISMISSAL),
    Order.ALLOWS: (
        "allow|grant|issue",
        any_case(
            _order_pattern("allow, grant, issue", "allowed, granted, issued(?<!notice.is.issued)", _PRAYER)
        ),
    ),
    Order.ALLOWS_IN_PART: (
        "part|subject|vari|alter|reduc|modif",
        any_case(
            r"\b(?:partly|partially)\s(?:allow|succeed)",
            rf"allow\w{{0,2}}\s{words(2)}(?:in\spart|partly|partially)",
            rf"{_SUBJECT_TO_CHANGE}(?=.{{0,300}}(?:dismiss|affirm|allow))",
            rf"(?:dismiss|affirm){clause(200)}{_SUBJECT_TO_CHANGE}",
            _closing_line_pattern(
                r"(?:(?:sentences?|conviction|decree|judgment)\s)?(?:varied|altered|reduced|modified)"
            ),
        ),
    ),
    Order.VARIES: (
        "reduc|var[iy]|alter|substitut|replac|modif|convict|impose",
        any_case(
            _order_pattern(
                "reduce, vary, alter, substitute, replace, modify",
                "reduced, varied, altered, substituted, replaced, modified",
                _PENALTY,
            ),
            rf"{_IS}convicted(?!\s(?:of|for)\s(?:under|in|by)\b){clause(120)}(?:culpable|section|lesser)",
            either(rf"{_WE}convict\b", r"substitute\sa\s(?:conviction|verdict)")
            + rf"{clause(120)}(?:culpable|section|lesser)",
            rf"\b(?:I|we)\sdecide\sto\simpose\s{clause(60)}imprisonment",
        ),
    ),
    Order.ENHANCES: (
        "enhanc|increas",
        any_case(
            _order_pattern("enhance, increase", "enhanced, increased", _PENALTY),
            rf"subject\sto\s{clause(70)}(?:enhance|increase)",
        ),
    ),
    Order.RELIEVES_ACCUSED: (
        "acquit|aside|quash",
        any_case(
            rf"{_SPEAKER}[\s,]{{1,2}}(?:{_AUXILIARY}{_GAP}){{0,5}}(?:acquit\b|(?:set\s?aside|quash)\s{words(2)}(?:conviction|sentence))",
            rf"\b(?:s?he|they|appellants?)\s{_IS}acquitted",
        ),
    ),
    Order.GIVES_RELIEF: (
        "aside|quash|revers|annul|vacat|acquit|enlarg|releas|relief|bail|absolute|violat|infring|back",
        any_case(
            _order_pattern(
                r"set\s?-?aside, quash, reverse, annul, vacate",
                r"set\s?-?aside, quashed, reversed, annulled, vacated",
                _DECISION,
            ),
            rf"{_WE}(?:acquit|enlarge|release)\b(?!{clause(40)}\sis\s(?:dismissed|refused))",
            rf"{_WE}(?:set\s{clause(40)}aside|grant\s{clause(40)}relief)",
            rf"{_IS}(?:acquitted|(?:enlarged|released)\son\sbail)",
            r"(?<!not\s)(?:inclined|decides?)\sto\sgrant\sbail",
            r"(?:suspect|accused|petitioner)\s(?:shall|should)\sbe\sreleased",
            r"petitioners?\s(?:is|are)\sentitled\sto\sthe\srelief",
            rf"\b(?:I|we)\s(?:hold|declare)\sthat{clause(200)}(?:have|has|were)\s(?:been\s)?(?:violated|infringed)",
            rf"rule\s{words(3)}(?:made)?absolute",
            _closing_line_pattern(r"(?:set\s?aside|reversed|sent\s?back)"),
        ),
    ),
    Order.AFFIRMS: (
        "affirm|confirm|uph[eo]ld|interfere|intervene|disturb|merit|discharged",
        any_case(
            _order_pattern("affirm, confirm, uphold", "affirmed, confirmed, upheld", _DECISION),
            r"\bno\s(?:reason|basis|ground)s?\s(?:for\s(?:us|me)\s)?to\s?(?:interfere|intervene|disturb)",
            r"\bno\smerit\sin\sth(?:e|is)\s(?:appeal|application)",
            r"\bI\swould\s?affirm",
            rf"\brule,?\s{words(3)}discharged",
            _closing_line_pattern("affirmed"),
        ),
    ),
    Order.OTHER: (
        "answer|withdrawn|terminat|abate|remit|sen[dt]|objection|notice|guilty",
        any_case(
            rf"{_WE}answer\b{clause(60)}question|question{clause(80)}{_IS}answered",
            rf"{_IS}(?:withdrawn|terminated|abated|remitted|sent\s?back)|{_WE}(?:remit|send)\sthe\scase",
            rf"\b(?:overrule|reject)s?\s{clause(30)}objection|objection{clause(150)}{_IS}(?:overruled|rejected)",
            r"(?<!not\sinclined\s)\bto\sissue\s(?:formal\s)?notice",
            r"notices?\s(?:is\s|are\s|should\sbe\s)?issued",
            rf"\b(?:find|hold)\s{clause(20)}guilty",
        ),
    ),
}
_HYPOTHETICAL = any_case(
    rf"\b{phrases('if, whether, unless, when, where, sought, seeks?, seeking, held that')}\b"
)
_COURT_SPEAKS = re.compile(r"\b(?:I|[Ww]e|hereby|[Aa]ccordingly|[Tt]herefore|[Hh]ence|as such)\b")
_NEW_CLAUSE = re.compile(r"[,;]|\b(?:and|therefore|hence|accordingly)\b")
_LONGEST_SENTENCE = 1200


def normalise_sentence(sentence: str) -> str:
    """The sentence on one line, cut to a bounded length from its end."""
    return " ".join(sentence[-_LONGEST_SENTENCE:].split()).replace("dis-miss", "dismiss")


def orders_in(sentence: str) -> set[Order]:
    """The orders that the court itself makes in a sentence."""
    sentence = normalise_sentence(sentence)
    lower = sentence.lower()
    return {
        order
        for order, (cue, pattern) in _ORDERS.items()
        if re.search(cue, lower) and any(_is_ordered(sentence, match) for match in pattern.finditer(sentence))
    }


def _is_ordered(sentence: str, match: re.Match[str]) -> bool:
    """Not what counsel asks for, nor what would follow if things were otherwise."""
    before = sentence[: match.start()]
    own_clause = _NEW_CLAUSE.split(before)[-1]
    if re.match(r"(?i)(?:I|we)\b", match[0]):
        return not re.search(r"(?i)\b(?:if|whether|unless|should)\s$", own_clause)
    is_counsels = SUBMISSION.search(before) and not _COURT_SPEAKS.search(sentence[: match.end()])
    return not is_counsels and not _HYPOTHETICAL.search(own_clause)
