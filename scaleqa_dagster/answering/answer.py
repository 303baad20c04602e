"""One question, from the ranking to its answer."""

import threading
from collections.abc import Generator, Sequence

import numpy as np

from scaleqa_dagster.answering.abstention import Support, weigh_support
from scaleqa_dagster.answering.case_retrieval import retrieve_cases
from scaleqa_dagster.answering.decisions import CLOSING_WORDS_ONLY, decision_asked_for
from scaleqa_dagster.answering.missing_words import any_of
from scaleqa_dagster.answering.models import Answer, Claim, Retained, Source
from scaleqa_dagster.answering.precedence import disagreements, fallen_sources
from scaleqa_dagster.answering.prose import Prose
from scaleqa_dagster.answering.quotes import is_in_doubt, select_quotes, still_standing
from scaleqa_dagster.answering.scope import scope_of
from scaleqa_dagster.answering.sentence_scores import score_sentences
from scaleqa_dagster.answering.writers import Writer
from scaleqa_dagster.devices import usable_cores
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.search import Ranking, top_results

NEAREST = 5
RETAINED = "retained"
CLEAR_MARGIN = 0.08  # With less support than this, an answer is given with a warning.
NO_SOUND_QUOTE = "No passage was found that clearly answers this. These are the nearest."
NO_VOICES = (
    "This index does not know whose words a quote gives, so one may be a party's. `scaleqa run` adds that."
)

Claims = Generator[Claim, None, Answer]

# More answers at once would finish no sooner, and would take the cores from searches.
_at_work = threading.Semaphore(usable_cores())


def answer(
    index: Index, question: str, ranking: Ranking, writer: Writer | None, kept: Retained | None
) -> Claims:
    """Answer the question: yield each claim as it is ready, and return the whole.

    An answer that a person kept is returned as it is.
    """
    found = top_results(index, ranking, NEAREST)
    if kept:
        return _as_answer(kept).model_copy(update={"nearest": found.results})
    result = Answer(answer=None, nearest=found.results, notes=found.notes)
    question = ranking.reading.text
    scope = scope_of(index, question, ranking.named)
    if scope.absent_cases:  # Search's notes say so already.
        return result.model_copy(update={"lacking": scope.absent_cases})
    if scope.absent_laws:
        return _declined(result, scope.absent_laws)
    if decision := decision_asked_for(index, question, ranking.named):
        claims = _as_claims(decision)
        yield from claims
        return _quoted(question, result, claims, [], [CLOSING_WORDS_ONLY])
    ranking = ranking._replace(judgments=np.where(scope.admitted, ranking.judgments, -np.inf))
    with _at_work:
        candidates = score_sentences(index, question, ranking, retrieve_cases(index, question, ranking))
        support = weigh_support(index, question, ranking, candidates)
    if support.margin < 0:
        return _declined(result, support.unknown, support.missing if candidates else [])
    no_voices = [NO_VOICES] * (not index.voices)
    if writer:
        prose = Prose(writer, index, question, still_standing(index, candidates) or candidates)
        yield from prose
        result = result.model_copy(update={"notes": result.notes + prose.notes})
        if prose.claims:
            result = result.model_copy(update={"generator": writer.settings.model})
            return _quoted(question, result, prose.claims, _doubts(support), no_voices)
    with _at_work:
        sources = select_quotes(index, question, candidates)
    if not sources:
        return _declined(result, support.unknown, support.missing)
    claims = _as_claims(sources)
    yield from claims
    doubts = _doubts(support) or [NO_SOUND_QUOTE] * all(map(is_in_doubt, sources))
    return _quoted(question, result, claims, doubts, no_voices)


def _as_claims(sources: Sequence[Source]) -> list[Claim]:
    return [Claim(text=" ".join(each.quote.split()), source=each) for each in sources]


def _declined(result: Answer, unknown: list[str], missing: Sequence[str] = ()) -> Answer:
    """Decline, and name what the collection lacks."""
    notes = [f"No judgment here mentions {any_of(unknown)}."] if unknown else []
    notes += [f"The nearest judgments do not mention {any_of(missing)}."] if missing and not unknown else []
    return result.model_copy(update={"lacking": unknown, "notes": result.notes + notes})


def _doubts(support: Support) -> list[str]:
    if support.margin >= CLEAR_MARGIN:
        return []
    lacked = [*support.unknown, *support.missing]
    reason = f": the judgments quoted do not mention {any_of(lacked)}" if lacked else ""
    return [f"This may be a neighbouring point, and not the one asked{reason}."]


def _quoted(
    question: str, result: Answer, claims: list[Claim], doubts: list[str], notes: list[str]
) -> Answer:
    """Join the claims into the answer's text, each with who spoke, since the text is what gets copied."""
    sources = [claim.source for claim in claims]
    warnings = [*fallen_sources(sources), *doubts, *disagreements(question, sources)]
    parts = [
        f"{_with_lead_in(each)} [{number}] {_provenance(each.source)}"
        for number, each in enumerate(claims, start=1)
    ]
    text = " ".join(" ".join([*warnings, *parts]).split())
    return result.model_copy(
        update={
            "answer": text,
            "claims": claims,
            "sources": sources,
            "notes": result.notes + warnings + notes,
        }
    )


def _with_lead_in(claim: Claim) -> str:
    is_quote = claim.text.split() == claim.source.quote.split()
    return f"{claim.source.lead_in} … {claim.text}" if is_quote and claim.source.lead_in else claim.text


def _provenance(source: Source) -> str:
    """Say which court spoke, how the case ended, and what a reader must beware of."""
    court = ", ".join(map(str, filter(None, [source.court, source.decided and source.decided.year])))
    facts = [
        court,
        source.outcome != "other" and source.outcome,
        source.voice == "quoted" and source.whose_words,
    ]
    said = "; ".join(
        each[0].lower() + each[1:] if each == source.whose_words else each for each in facts if each
    )
    return " ".join(f"({each})" for each in [said, *source.cautions] if each)


def _as_answer(kept: Retained) -> Answer:
    return Answer(answer=kept.answer, sources=kept.sources, generator=RETAINED, author=kept.author)
