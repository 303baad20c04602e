"""Reuse, with a language model: claims, each shown only if it follows from a quote of the court's."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from scaleqa_dagster.answering.context import grow
from scaleqa_dagster.answering.entailment import EntailmentModel, follows, load_entailment_model
from scaleqa_dagster.answering.models import Claim, Source
from scaleqa_dagster.answering.quotes import source_at
from scaleqa_dagster.answering.sentence_scores import Candidate
from scaleqa_dagster.answering.sentences import sentences_around
from scaleqa_dagster.answering.writers import Writer
from scaleqa_dagster.casebase.prompts import AnswerReply, ClaimReply, Unanswered, estimate_tokens
from scaleqa_dagster.casebase.wording import locate
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.retrieval.excerpts import excerpts
from scaleqa_dagster.retrieval.index import Index

MOST_PASSAGES = 6
MOST_CLAIMS = 12
FEWEST_QUOTED_WORDS = 5
PROMPT_TOKENS = 600

_MARK = re.compile(r" ?\[\d{1,2}\]")
# The source says which court spoke. A quote's "I hold" does not, so no check could bear this out.
_ATTRIBUTION = re.compile(
    r"^(?:The (?:Supreme |High )?Court(?: of Appeal)?|It was) (?:has |also )?"
    r"(?:held|found|ruled|decided|stated|said|concluded|observed) that ",
    re.IGNORECASE,
)


class Prose:
    """The language model's answer to one question. Iterating gives each claim as soon as it is checked."""

    def __init__(self, writer: Writer, index: Index, question: str, candidates: Sequence[Candidate]) -> None:
        self._writer, self._index, self._question = writer, index, question
        self._quotable = {(each.case.judgment, each.sentence.start) for each in candidates}
        self._given = _passages_that_fit(writer, index, question, candidates)
        self._checker: EntailmentModel | None = None
        self.claims: list[Claim] = []
        self.notes: list[str] = []  # Whole once the last claim has been given.

    def __iter__(self) -> Iterator[Claim]:
        unsourced = unproven = 0
        try:
            for written in self._written():
                if not (found := self._source(written)):
                    unsourced += 1
                    continue
                source, is_qualified = found
                text, quote = claim_as_shown(written.claim), " ".join(source.quote.split())
                if text != quote and (is_qualified or not self._follows(text, source)):
                    text, unproven = quote, unproven + 1
                if not any(each.source == source and text in (each.text, quote) for each in self.claims):
                    self.claims.append(Claim(text=text, source=source))
                    yield self.claims[-1]
        except (Unanswered, UserError) as error:
            self.notes.append(f"The language model did not finish: {str(error).rstrip('.')}.")
        if unsourced:
            self.notes.append(
                f"Left out, for want of a real source: {unsourced} of the language model's claims."
            )
        if unproven:
            self.notes.append(
                f"Quotes stand alone for {unproven} of the language model's claims, which they were not "
                "found to bear out."
            )
        if not self.claims:
            self.notes.append("The answer is therefore quoted from the judgments.")

    def _follows(self, claim: str, source: Source) -> bool:
        premise = f"{source.lead_in or ''} {source.quote}"
        return self._checker is not None and follows(claim, premise, self._checker)

    def _load_checker(self) -> None:
        try:
            self._checker = load_entailment_model(self._writer.settings.entailment_model)
        except UserError as error:
            self.notes.append(f"No claim could be checked. {error}")

    def _written(self) -> Iterator[ClaimReply]:
        """Yield each of the model's claims as soon as it is whole."""
        if not self._given:
            raise Unanswered("the question leaves no room for a passage in llm.context_tokens")
        passages = []
        for place, (judgment, number) in enumerate(self._given, start=1):
            passage = self._index.passage(number)
            heading = self._index.heading(judgment, passage["start"], passage["end"])
            passages.append(
                {
                    "number": place,
                    "case": heading.citation,
                    "cautions": heading.cautions,
                    "text": passage["text"],
                }
            )
        done, reply = 0, ""
        for reply in self._writer.reply(
            {"question": self._question, "passages": passages}, self._load_checker
        ):
            for claim in _whole_claims(reply)[done:]:
                yield claim
                if (done := done + 1) == MOST_CLAIMS:
                    return
        try:
            AnswerReply.model_validate_json(reply)
        except ValidationError:
            raise Unanswered("the reply was cut off, or was not the JSON asked for") from None
        if not done:
            self.notes.append("The language model found no answer in the passages that it was given.")

    def _source(self, claim: ClaimReply) -> tuple[Source, bool] | None:
        """Find the claim's quote as whole sentences, if each could stand in a quoted answer.

        So a quote cannot drop a "not", nor be counsel's argument or a question of law. It gains what
        it needs to be read alone. Also say whether that includes a later sentence, such as a "However".
        """
        if not 1 <= claim.source <= len(self._given) or len(claim.quote.split()) < FEWEST_QUOTED_WORDS:
            return None
        judgment, number = self._given[claim.source - 1]
        passage = self._index.passage(number)
        if not (span := locate(claim.quote, passage["text"])):
            return None
        start, end = passage["start"] + span.start, passage["start"] + span.end
        run = [each for each in excerpts(self._index, [number]) if each.start < end and start < each.end]
        if not run or start < run[0].start or run[-1].end < end:
            return None
        if any((judgment, each.start) not in self._quotable for each in run):
            return None
        near = sentences_around(self._index, judgment, number)
        places = {each.voice.start: at for at, each in enumerate(near)}
        opening, closing = (places[each.start] for each in (run[0], run[-1]))
        start = near[grow(near, opening, 0, {})[0]].voice.start
        end = near[grow(near, closing, 0, {})[-1]].voice.end
        return source_at(self._index, judgment, start, end, near[opening].voice), end > run[-1].end


def _passages_that_fit(
    writer: Writer, index: Index, question: str, candidates: Sequence[Candidate]
) -> list[tuple[int, int]]:
    """Choose the best passages that the model's context holds, each after its judgment's number."""
    settings, given = writer.settings, []
    room = settings.context_tokens - settings.reply_tokens - PROMPT_TOKENS - estimate_tokens(question)
    for judgment, number in list(dict.fromkeys(each.case[:2] for each in candidates))[:MOST_PASSAGES]:
        if (room := room - estimate_tokens(index.passage(number)["text"])) < 0:
            break
        given.append((judgment, number))
    return given


def _whole_claims(reply: str) -> list[ClaimReply]:
    claims = []
    with suppress(ValueError, TypeError, KeyError):
        # Up to the last closing brace, so that no half-written number is read.
        parsed: Any = from_json(reply[: reply.rfind("}") + 1], allow_partial=True)
        for claim in parsed["claims"]:
            claims.append(ClaimReply.model_validate(claim))
    return claims


def claim_as_shown(claim: str) -> str:
    """Give the claim's words without the model's own `[n]` marks or its "The court held that"."""
    text = _ATTRIBUTION.sub("", _MARK.sub("", " ".join(claim.split())).strip())
    return text[:1].upper() + text[1:]
