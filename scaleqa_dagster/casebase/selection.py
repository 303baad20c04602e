"""Which questions make the test set, and which cases are ranked for them."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from scaleqa_dagster.casebase.cases import find_entities
from scaleqa_dagster.casebase.hybrid import without_sentences
from scaleqa_dagster.casebase.models import Case, Decision, HybridQuestion, Source
from scaleqa_dagster.casebase.wording import ngram_containment

SAME_PASSAGE = 0.3


def undecided(candidates: Sequence[HybridQuestion], decisions: Collection[Decision]) -> list[HybridQuestion]:
    """Give the fit candidates that nobody has decided on.

    They are matched by wording, since other chunks can give a decided question again under another id.
    """
    decided = {decision.question.query for decision in decisions}
    return [question for question in candidates if not question.problem and question.query not in decided]


def select_test_set(
    accepted: Sequence[HybridQuestion], others: Sequence[HybridQuestion], pool: Sequence[Case], wanted: int
) -> tuple[list[HybridQuestion], list[Case]]:
    """Choose every accepted question, then others up to the wanted size, and the cases to rank.

    An accepted question keeps the snippets that its reviewer saw. Where the judgment has been chunked again
    since, they take the place of the new cases that cover the same text. A sentence that a rewritten query
    no longer copies goes back into its snippet.
    """
    whole = {case.id: case for case in pool}
    accepted = [_with_gaps_closed(question, whole) for question in accepted]
    reviewed: defaultdict[str, dict[str, Case]] = defaultdict(dict)
    for question in accepted:
        for source in question.sources:
            reviewed[source.judgment].setdefault(source.id, source)
    kept = [
        case for case in pool if not any(_overlap(case, seen) for seen in reviewed[case.judgment].values())
    ]
    kept_ids = {case.id for case in kept}
    rankable = [question for question in others if all(source.id in kept_ids for source in question.sources)]
    questions = [*accepted, *rankable[: max(wanted - len(accepted), 0)]]

    withheld: defaultdict[str, list[str]] = defaultdict(list)
    for question in questions:
        for source in question.sources:
            withheld[source.judgment] += filter(None, [source.withheld])
    cases = [*kept, *(Case(**dict(source)) for sources in reviewed.values() for source in sources.values())]
    return questions, [without_sentences(case, withheld[case.judgment]) for case in cases]


def _with_gaps_closed(question: HybridQuestion, whole: Mapping[str, Case]) -> HybridQuestion:
    sources = [
        _whole_source(source, whole.get(source.id))
        if source.withheld and source.withheld not in question.copied_sentences
        else source
        for source in question.sources
    ]
    return question.model_copy(update={"sources": sources})


def _whole_source(source: Source, case: Case | None) -> Source:
    """Put the withheld sentence back: in its place, or at the end if the chunk is no more."""
    if case:
        return Source(**dict(case))
    snippet = f"{source.snippet} {source.withheld}"
    return source.model_copy(
        update={"snippet": snippet, "entities": find_entities(snippet), "withheld": None}
    )


def _overlap(a: Case, b: Case) -> bool:
    shares = ngram_containment(a.snippet, b.snippet), ngram_containment(b.snippet, a.snippet)
    return a.id == b.id or max(shares) > SAME_PASSAGE
