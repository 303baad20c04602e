"""One question, from the ranking to its answer."""

from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from scaleqa_dagster.answering.abstention import is_answered
from scaleqa_dagster.answering.case_retrieval import retrieve_cases
from scaleqa_dagster.answering.models import Answer, Claim, Retained
from scaleqa_dagster.answering.quotes import select_quotes
from scaleqa_dagster.answering.sentence_scores import Candidate, score_sentences
from scaleqa_dagster.casebase.prompts import Unanswered
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.search import Ranking, top_results

if TYPE_CHECKING:
    from scaleqa_dagster.casebase.language_model import LanguageModel

NEAREST = 5
RETAINED = "retained"

Writer = Callable[[], AbstractContextManager["LanguageModel"]]
Claims = Generator[Claim, None, Answer]


def answer(
    index: Index, question: str, ranking: Ranking, writer: Writer | None, kept: Retained | None
) -> Claims:
    """Answer the question: yield each claim as it is ready, and return the whole.

    An answer that a person kept is returned as it is.
    """
    found = top_results(index, question, ranking, NEAREST)
    if kept:
        return _as_answer(kept).model_copy(update={"nearest": found.results})
    result = Answer(answer=None, nearest=found.results, notes=found.notes)
    candidates = score_sentences(index, question, ranking, retrieve_cases(index, question, ranking))
    if not is_answered(index, question, candidates):
        return result
    if writer:
        result, is_settled = yield from _write(index, question, candidates, writer, result)
        if is_settled:
            return result
    claims = [
        Claim(text=" ".join(each.quote.split()), source=each) for each in select_quotes(index, candidates)
    ]
    yield from claims
    return _with_claims(result, claims)


def _as_answer(kept: Retained) -> Answer:
    return Answer(answer=kept.answer, sources=kept.sources, generator=RETAINED, author=kept.author)


def _write(
    index: Index, question: str, candidates: Sequence[Candidate], writer: Writer, result: Answer
) -> Generator[Claim, None, tuple[Answer, bool]]:
    from scaleqa_dagster.answering.prose import write_claims

    claims, dropped, notes, name = [], 0, [], ""
    try:
        with writer() as model:
            name = model.name
            for claim in write_claims(model, index, question, candidates):
                if claim:
                    claims.append(claim)
                    yield claim
                dropped += not claim
    except (Unanswered, UserError) as error:
        notes.append(f"The language model did not finish: {str(error).rstrip('.')}.")
    if dropped:
        notes.append(f"Left out, for want of a real source: {dropped} of the language model's claims.")
    if notes and not claims:
        notes.append("The answer is therefore quoted from the judgments.")
        return result.model_copy(update={"notes": result.notes + notes}), False
    return _with_claims(
        result.model_copy(update={"notes": result.notes + notes, "generator": name}), claims
    ), True


def _with_claims(result: Answer, claims: list[Claim]) -> Answer:
    """Join the claims into the answer's text, with their cautions, since the text is what gets copied."""
    parts = [
        " ".join([claim.text, f"[{number}]", *(f"({caution})" for caution in claim.source.cautions)])
        for number, claim in enumerate(claims, start=1)
    ]
    sources = [claim.source for claim in claims]
    return result.model_copy(update={"answer": " ".join(parts) or None, "claims": claims, "sources": sources})
