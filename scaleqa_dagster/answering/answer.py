"""One question, from the ranking to its answer."""

from collections.abc import Generator, Sequence

from scaleqa_dagster.answering.abstention import is_answered
from scaleqa_dagster.answering.case_retrieval import retrieve_cases
from scaleqa_dagster.answering.models import Answer, Claim, Retained
from scaleqa_dagster.answering.prose import Prose
from scaleqa_dagster.answering.quotes import select_quotes
from scaleqa_dagster.answering.sentence_scores import Candidate, score_sentences
from scaleqa_dagster.answering.writers import Writer
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.search import Ranking, top_results

NEAREST = 5
RETAINED = "retained"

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
    prose = Prose(writer, index, question, candidates)
    yield from prose
    result = result.model_copy(update={"notes": result.notes + prose.notes})
    if not prose.claims:
        return result, False
    return _with_claims(result.model_copy(update={"generator": writer.settings.model}), prose.claims), True


def _with_claims(result: Answer, claims: list[Claim]) -> Answer:
    """Join the claims into the answer's text, with their cautions, since the text is what gets copied."""
    parts = [
        " ".join([claim.text, f"[{number}]", *(f"({caution})" for caution in claim.source.cautions)])
        for number, claim in enumerate(claims, start=1)
    ]
    sources = [claim.source for claim in claims]
    return result.model_copy(update={"answer": " ".join(parts) or None, "claims": claims, "sources": sources})
