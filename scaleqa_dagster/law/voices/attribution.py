"""Gives each sentence of a judgment its voice, from its own words and from what surrounds it."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scaleqa_dagster.law.models import CaseRecord
from scaleqa_dagster.law.patterns import any_case, glued
from scaleqa_dagster.law.voices.blocks import Block, Cued, item_mark
from scaleqa_dagster.law.voices.cues import COUNSEL, Role, Speaker, speaker_of, subject_of
from scaleqa_dagster.law.voices.holdings import holding_log_odds, is_question
from scaleqa_dagster.law.voices.lead_ins import (
    Origin,
    cites_a_case,
    is_lead_in,
    is_left_open,
    origin_of_block,
    origin_of_quotation,
)
from scaleqa_dagster.law.voices.models import Basis, SentenceVoice
from scaleqa_dagster.law.voices.quotations import find_quotations, share_within
from scaleqa_dagster.law.voices.speeches import find_speeches
from scaleqa_dagster.text.line_patterns import LIST_ITEM, TESTIMONY
from scaleqa_dagster.text.models import JudgmentText, Sentence, Span

COURT, PARTY, QUOTED = Origin("court"), Origin("party"), Origin("quoted")
STATUTE = Origin("quoted", "statute")
_MOSTLY = 0.45  # Of a sentence, so that "In A v. B it was held that" leaves it to its quotation.
_LONGEST_RUN = 2  # Sentences that carry on a submission with nothing to confirm it.
_LONGEST_GAP = 4  # Sentences between two that name one speaker.
_LONGEST_ITEM = 10
_SHORTEST_GROUND = 30
_QUOTED_ARGUMENT_PENALTY = 2  # On the holding, where a quoted judgment is itself reporting counsel.

_OPENS_A_SECTION = re.compile(r"\d{1,3}\s?[A-Z]{0,2}\.?\s?\(\d\)\.?\s[A-Z]")  # "422 (1) Whenever"
_SUBSECTION = re.compile(r"\(\w{1,4}\)|[a-z]{1,4}[.)]|Provided")
_OPENS = r"\W{0,3}"
_TURNS = any_case(
    _OPENS
    + glued(
        r"however, but\b, nevertheless, yet\b, on the (?:other hand|contrary), in fact, admittedly, now\b"
    )
)
_INFERS = any_case(
    _OPENS + glued(r"therefore, hence, thus, accordingly, as such, in (?:the|these) circumstances, this\b")
)
_ADDS = any_case(_OPENS + glued(r"further, moreover, in addition, additionally, also\b, secondly, thirdly"))
_APPRAISES = any_case(
    glued(r"evidence, testimony, corroborat, contradict, credib, prosecution, \bcourt\b, \bjudge\b, section"),
    r"\b(?:may|possible|probable)\b",
)
_BY_THE_WAY = any_case(r"no doubt|\bonly\s(?:ground|argument|point)")  # A point named only to be met.
_COMMENTS = any_case(
    r"counsel|\bvs?\.\s?[A-Z]|\bsupra\b",
    r"^(?:no|even\sthough|although|it\sis\sadmitted|this\s(?:position|is\sa))\b",
    r"contention|submission|argument|\bit\sis\s(?:\w+\s){1,2}to\s(?:examine|consider|look)|^the\sforegoing",
    r"^these\sare\b|^on\s?(?:\d|\w+\s\d)|^it\sis\sin\sthese",
    r"^that\s(?:\w+\s){1,2}(?:may|is|cannot)\b",
)
_ARGUES = any_case(COUNSEL, glued("submi, conten, argu, urge, position, ground, objection, according"))
# The court reports a step in the proceedings, or names the submission only on the way to its own point.
_IN_PASSING = any_case(
    r"^(?:even\sif|this\s(?:cannot|is\snot))|\bas\s[^,.;]{0,50}ed\.$|^[^,]{0,50}\bon\s\d[^,]{5,20},"
)
_CONCLUDES = any_case(_OPENS + glued("as such, therefore, hence, thus, on (?:that|this) basis"))
# The court weighs what it has just reported, or says what became of it.
_TAKES_IT_UP = any_case(
    r"^(?:if\sso\b|this\s(?:\w+\s)?(?:was|has\sbeen)\s(?:upheld|overruled|rejected|accepted))",
    r"^this\s(?:point|fact|aspect|evidence|answer|position)\s(?:need|does|cannot|shows|is\s(?:not|of))",
)
_QUOTES_AGAIN = any_case(r"\b(?:further|also|went on|goes on|continued|again)\b")


class _Attribution(NamedTuple):
    origin: Origin
    basis: Basis
    lead_in: Sentence | None = None


class _Reader:
    """Reads a judgment from first to last, and remembers who is speaking."""

    def __init__(self, text: JudgmentText, record: CaseRecord, first: Cued) -> None:
        self.quotations = find_quotations(text.text, text.body.start, len(text.text))
        self.speeches = find_speeches(text.text, text.body.start, text.body.end)
        issues = (place for place in record.evidence if place.field == "questions_of_law")
        self.issues = sorted((Span(start=i.start, end=i.end) for i in issues), key=lambda span: span.start)
        self.previous, self.last = first, _Attribution(COURT, "default")
        self.last_quoted = QUOTED
        self.run = 0  # Sentences since a speaker was last named.
        self.block: Block | None = None
        self.stem: Sentence | None = None  # The unfinished sentence that the next items complete.
        self.grounds: set[str] = set()  # A court repeats each ground as the heading of its answer.

    def read(self, cued: Cued) -> SentenceVoice:
        """Give the next sentence its voice."""
        sentence = cued.sentence
        if self.block and not self._block_goes_on(self.block, cued):
            self.block = None
            if not cued.opens_paragraph:  # The record's last question may run on in the same way.
                self.issues = [each for each in self.issues if not each.start < sentence.start < each.end]
        found = self._attribute(cued)
        lead_in = self._stem_of(cued, found.origin) or found.lead_in
        self._remember(cued, found)
        is_argument = found.origin.kind == "case" and cued.speaker == "party"
        return SentenceVoice(
            start=sentence.start,
            end=sentence.end,
            voice=found.origin.voice,
            basis=found.basis,
            quoted_kind=found.origin.kind,
            quoted_from=found.origin.name,
            lead_in=lead_in and Span(start=lead_in.start, end=lead_in.end),
            asks=found.basis == "issue" or is_question(sentence.text),
            holding=holding_log_odds(sentence.text) - _QUOTED_ARGUMENT_PENALTY * is_argument,
        )

    def _block_goes_on(self, block: Block, cued: Cued) -> bool:
        previous = self.previous.sentence
        if self._closes_a_quotation(previous) and self.last.basis in ("quotation marks", "lead-in"):
            return bool(_SUBSECTION.match(cued.sentence.text))
        return block.takes(cued, previous)

    def _closes_a_quotation(self, sentence: Sentence) -> bool:
        """Say whether a quotation's closing mark is in the sentence, unless it quotes within a list item."""
        if self.last.basis != "quotation marks" and self.block and self.block.mark:
            return False
        at = bisect_right(self.quotations, sentence.end, key=lambda span: span.end) - 1
        end = self.quotations[at].end - sentence.start if at >= 0 else 0
        return _ends_a_quotation(sentence) or 0 < end < len(sentence.text)

    def _attribute(self, cued: Cued) -> _Attribution:
        """Try the signs from the surest to the weakest."""
        sentence = cued.sentence
        if share_within(self.speeches, sentence) >= _MOSTLY:
            return _Attribution(PARTY, "counsel's speech")
        if share_within(self.issues, sentence) >= _MOSTLY or _wording(sentence) in self.grounds:
            return _Attribution(PARTY, "issue")
        if TESTIMONY.match(sentence.text):
            return _Attribution(Origin("witness"), "cue")
        if share_within(self.quotations, sentence) >= _MOSTLY:
            return self._quotation(sentence)
        if self.block and self.block.origin != COURT and self.block.paragraphs:
            return _Attribution(self.block.origin, "lead-in", self.block.lead_in)
        if cued.opens_paragraph and _OPENS_A_SECTION.match(sentence.text):
            self.block = Block(STATUTE, None, paragraphs=1)
            return _Attribution(STATUTE, "cue")
        if cued.speaker:
            return _Attribution(Origin(cued.speaker), "cue")
        if cued.is_pleaded_next:
            return _Attribution(PARTY, "runs on")
        if self._runs_on(cued):
            return _Attribution(self.last.origin, "runs on")
        return _Attribution(COURT, "default")

    def _quotation(self, sentence: Sentence) -> _Attribution:
        """Say whose a quotation is, by the words before its mark or by the sentence before it."""
        previous = self.previous.sentence
        begins_inside = share_within(self.quotations, Span(start=sentence.start + 4, end=sentence.start + 5))
        own_words = "" if begins_inside else re.split('[“"‘]', sentence.text)[0]
        if own_words and (origin := origin_of_quotation(own_words, speaker_of(f"{own_words} that"))):
            return _Attribution(self._named_again(origin, own_words), "quotation marks")
        if self.last.basis == "quotation marks" and (begins_inside or not _ends_a_quotation(previous)):
            return self.last
        if self.block and self.block.paragraphs > 1:
            origin = QUOTED if self.block.origin == COURT else self.block.origin
            return _Attribution(origin, "quotation marks", self.block.lead_in)
        origin = origin_of_quotation(previous.text, self.previous.speaker)
        if is_lead_in(previous.text) and previous != sentence:
            return _Attribution(
                self._named_again(origin or QUOTED, previous.text), "quotation marks", previous
            )
        # With no lead-in, the sentence before shows the kind of text at most, and not its name.
        is_quoted = origin and origin.voice == "quoted" and not own_words
        return _Attribution(
            Origin("quoted", origin.kind) if origin and is_quoted else QUOTED, "quotation marks"
        )

    def _named_again(self, origin: Origin, lead_in: str) -> Origin:
        """After "It was further held", a quotation is from the same text as the last."""
        is_same = origin.kind == self.last_quoted.kind and not origin.name and origin.voice == "quoted"
        return self.last_quoted if is_same and len(lead_in) < 60 and _QUOTES_AGAIN.search(lead_in) else origin

    def _runs_on(self, cued: Cued) -> bool:
        """Say whether a sentence that names no speaker carries on what the last one reported."""
        voice, words, opens = self.last.origin.voice, cued.sentence.text, cued.opens_paragraph
        if voice in ("court", "quoted") or self.last.basis not in ("cue", "runs on") or _TURNS.match(words):
            return False
        if _TAKES_IT_UP.search(words):
            return False
        if voice == "lower court":
            return not opens and bool(_ADDS.match(words))
        if cued.next_speaker == voice and not opens:
            return True
        if voice == "witness":
            return not (opens or _APPRAISES.search(words) or _INFERS.match(words))
        before = self.previous.sentence.text
        is_over = self.run >= _LONGEST_RUN or _BY_THE_WAY.search(before)
        if self.previous.speaker and _IN_PASSING.search(before):
            return False
        if not (self.run or _ARGUES.search(before) or _ADDS.match(words) or _CONCLUDES.match(words)):
            return False  # What a litigant "states" is mostly one step of the court's own narrative.
        if is_over or is_question(words) or is_lead_in(words) or _COMMENTS.search(words):
            return False
        return not opens or bool(_ADDS.match(words))

    def _stem_of(self, cued: Cued, origin: Origin) -> Sentence | None:
        """Give the unfinished sentence that this list item completes."""
        words = cued.sentence.text
        is_item = bool(LIST_ITEM.match(words) or words[0].islower())
        is_numbered = bool(re.match(r"\W{0,2}\d", words))
        # A numbered subsection or paragraph stands on its own.
        if cued.opens_paragraph and (
            not is_item or (is_numbered and (origin.kind == "statute" or not self.block))
        ):
            self.stem = None
        stem = self.stem if is_item else None
        if is_left_open(words) and is_lead_in(words) and not (stem and words[-1] in ";,"):
            self.stem = cued.sentence
        return stem

    def _remember(self, cued: Cued, found: _Attribution) -> None:
        sentence, (origin, basis, _) = cued.sentence, found
        self.previous, self.last = cued, found
        self.run = self.run + 1 if basis == "runs on" else 0
        if origin.voice == "quoted":
            self.last_quoted = origin
        if origin == PARTY and basis in ("lead-in", "issue") and len(_wording(sentence)) >= _SHORTEST_GROUND:
            self.grounds.add(_wording(sentence))
        if basis in ("cue", "runs on", "default") and origin != STATUTE and is_lead_in(sentence.text):
            announced = origin_of_block(sentence.text, cued.speaker)
            self.block = Block(self._named_again(announced, sentence.text) if announced else origin, sentence)


def read_voices(text: JudgmentText, sentences: list[Sentence], record: CaseRecord) -> list[SentenceVoice]:
    """Give the voice of each sentence of a judgment's body and footnotes."""
    cued = list(_with_cues(text.text, [each for each in sentences if each.part != "caption"]))
    return list(map(_Reader(text, record, cued[0]).read, cued)) if cued else []


def _with_cues(text: str, sentences: list[Sentence]) -> Iterator[Cued]:
    speakers = list(_speakers(sentences))
    opens = [not at or "\n" in text[sentences[at - 1].end : each.start] for at, each in enumerate(sentences)]
    marks = ["", *map(item_mark, sentences[1:], sentences)]

    def first_after(at: int, reach: int, has: Sequence[object]) -> int | None:
        ahead = range(at + 1, min(at + reach, len(sentences)))
        return next((place for place in ahead if opens[place] or has[place]), None)

    for at, sentence in enumerate(sentences):
        named, item = first_after(at, _LONGEST_GAP, speakers), first_after(at, _LONGEST_ITEM, marks)
        following = speakers[named] if named and not opens[named] else None
        is_pleaded = bool(named and following == "party" and _CONCLUDES.match(sentences[named].text))
        yield Cued(sentence, opens[at], speakers[at], following, is_pleaded, marks[item] if item else "")


def _speakers(sentences: list[Sentence]) -> Iterator[Speaker | None]:
    antecedent: Role | None = None
    for sentence in sentences:
        speaker = speaker_of(sentence.text, antecedent)
        antecedent = (
            "witness" if speaker == "witness" else subject_of(sentence.text, antecedent) or antecedent
        )
        if (speaker == "lower court" or antecedent == "judge") and cites_a_case(sentence.text):
            antecedent, speaker = None, "court" if speaker == "lower court" else speaker
        yield speaker


def _ends_a_quotation(sentence: Sentence) -> bool:
    return sentence.text.rstrip(".").endswith(("”", '"', "’", "''", "**"))


def _wording(sentence: Sentence) -> str:
    item = LIST_ITEM.match(sentence.text)
    return re.sub(r"\W", "", sentence.text[item.end() if item else 0 :]).lower()
