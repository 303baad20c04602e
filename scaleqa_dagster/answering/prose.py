"""Reuse, with a language model: prose, of which only the claims with a real source are shown."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError
from pydantic_core import from_json

from scaleqa_dagster.answering.models import Claim
from scaleqa_dagster.answering.quotes import source_at
from scaleqa_dagster.answering.sentence_scores import Candidate
from scaleqa_dagster.casebase.prompts import ANSWER, AnswerReply, ClaimReply, Unanswered, estimate_tokens
from scaleqa_dagster.casebase.wording import locate
from scaleqa_dagster.law.citations.extraction import find_citations
from scaleqa_dagster.law.voices.cues import speaker_of
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.lexical import terms
from scaleqa_dagster.retrieval.query.marks import FUNCTION_WORDS
from scaleqa_dagster.retrieval.reranking import excerpts

if TYPE_CHECKING:
    from scaleqa_dagster.casebase.language_model import LanguageModel

MOST_PASSAGES = 6
MOST_CLAIMS = 12
FEWEST_QUOTED_WORDS = 5
LEAST_SHARED_TERMS = 0.25  # A claim with fewer of its words in the passage is about something else.
PROMPT_TOKENS = 600

Given = list[tuple[int, int]]  # The passages put before the model, each after its judgment.


def write_claims(
    model: "LanguageModel", index: Index, question: str, candidates: Sequence[Candidate]
) -> Iterator[Claim | None]:
    """Yield each of the model's claims as soon as it is whole, or None for one that fails its check."""
    room = (
        model.settings.context_tokens
        - model.settings.reply_tokens
        - PROMPT_TOKENS
        - estimate_tokens(question)
    )
    given: Given = []
    passages = []
    for judgment, number in list(dict.fromkeys(each.case[:2] for each in candidates))[:MOST_PASSAGES]:
        passage = index.passage(number)
        if (room := room - estimate_tokens(passage["text"])) < 0:
            break
        heading = index.judgments[judgment].heading(passage["start"], passage["end"])
        given.append((judgment, number))
        passages.append(
            {
                "number": len(given),
                "case": heading.citation,
                "cautions": heading.cautions,
                "text": passage["text"],
            }
        )
    if not given:
        raise Unanswered("the question leaves no room for a passage in llm.context_tokens")
    done, reply = 0, ""
    for reply in model.stream(ANSWER, {"question": question, "passages": passages}, AnswerReply):
        for claim in _whole_claims(reply)[done:]:
            yield _checked(index, claim, given)
            if (done := done + 1) == MOST_CLAIMS:
                return
    try:
        AnswerReply.model_validate_json(reply)
    except ValidationError:
        raise Unanswered("the reply was cut off, or was not the JSON asked for") from None


def _whole_claims(reply: str) -> list[ClaimReply]:
    claims = []
    with suppress(ValueError, TypeError, KeyError):
        # Up to the last closing brace, so that no half-written number is read.
        parsed: Any = from_json(reply[: reply.rfind("}") + 1], allow_partial=True)
        for claim in parsed["claims"]:
            claims.append(ClaimReply.model_validate(claim))
    return claims


def _checked(index: Index, claim: ClaimReply, given: Given) -> Claim | None:
    if not 1 <= claim.source <= len(given) or len(claim.quote.split()) < FEWEST_QUOTED_WORDS:
        return None
    judgment, number = given[claim.source - 1]
    passage = index.passage(number)
    if not (span := locate(claim.quote, passage["text"])):
        return None
    start, end = passage["start"] + span.start, passage["start"] + span.end
    # Whole sentences are shown, so that a quote cannot drop a "not" or a "counsel submitted that".
    around = [each for each in excerpts(index, [number]) if each.start < end and start < each.end]
    if around:
        start, end = min(start, around[0].start), max(end, around[-1].end)
    source = source_at(index, judgment, start, end)
    if (
        speaker_of(source.quote) == "party"
        or source.voice not in ("court", "quoted", None)
        or not _is_grounded(claim.claim, f"{source.citation} {passage['text']}")
    ):
        return None
    return Claim(text=" ".join(re.sub(r"\[\d{1,2}\]", "", claim.claim).split()), source=source)


def _is_grounded(claim: str, source: str) -> bool:
    """Say whether the source has every figure and case name of the claim, and enough of its words."""
    own, known = set(terms(re.sub(r"\[\d{1,2}\]", "", claim))) - FUNCTION_WORDS, set(terms(source))
    named = {term for citation in find_citations(claim) for term in terms(citation.name or "")}
    exact = named | {term for term in own if term[0].isdigit()}
    return bool(own) and exact - {"v", "vs"} <= known and len(own & known) >= LEAST_SHARED_TERMS * len(own)
