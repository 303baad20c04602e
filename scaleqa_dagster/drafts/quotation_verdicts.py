"""Says whether a quotation is exact, altered or not found, and on what evidence."""

from collections.abc import Mapping, Sequence
from typing import Any

from scaleqa_dagster.drafts.citations import DraftCitation
from scaleqa_dagster.drafts.comparison import Change, Comparison, stretches_of
from scaleqa_dagster.drafts.models import CheckedQuotation, Difference, Place
from scaleqa_dagster.drafts.passages import Passages
from scaleqa_dagster.drafts.quotations import DraftQuotation
from scaleqa_dagster.drafts.sources import LEAST_WORDS, Relation, Source, find_sources
from scaleqa_dagster.drafts.words import Word
from scaleqa_dagster.law.voices.models import describe_voice
from scaleqa_dagster.retrieval.standing import DISSENT

MOST_SOURCES = 4  # Between which a long quotation may be shared out.
MOST_WORDS = 2000
SURELY_QUOTED = 0.9  # A paragraph without quotation marks that agrees less may be a paraphrase.

Cases = Mapping[DraftCitation, int | None]


def check_quotation(
    passages: Passages, quotation: DraftQuotation, words: str, cases: Cases, place: Place
) -> CheckedQuotation | None:
    """Check a quotation against its case, or give None if there is no ground to take it for a case's.

    `cases` gives the judgment's number for each case that it may be from, if the collection holds it.
    """
    stretches = stretches_of(words)
    count = sum(map(len, stretches))
    if quotation.attribution == "other" or count < LEAST_WORDS:
        return None
    known = {
        "as_written": words,
        "place": place,
        "authority": next((each.as_written for each in cases), None),
    }
    if count > MOST_WORDS:
        reason = f"It was not compared, since it is over the limit of {MOST_WORDS:,} words."
        return CheckedQuotation.model_validate(known | {"status": "not found", "reason": reason})
    sources = find_sources(passages, stretches, cases)
    source = _best(sources)
    is_claimed = quotation.attribution == "case" and quotation.marked
    if source is None or source.relation == Relation.UNRELATED:
        verdict = _not_found(passages, cases, source)
        return CheckedQuotation.model_validate(known | verdict) if is_claimed else None
    if not (is_claimed or _is_a_courts(passages, source, count, quotation.marked)):
        return None
    case = {source.case: cases[source.case]} if source.case else {}
    verdict = _compared(passages, words, source, [each for each in sources if each is not source], case)
    return CheckedQuotation.model_validate(
        known | {"authority": source.case and source.case.as_written} | verdict
    )


def _best(sources: Sequence[Source]) -> Source | None:
    """The case itself, unless our copy is a scan or lacks a part, and a court's quotation is exact."""
    if not sources:
        return None
    best = sources[0]
    if best.relation == Relation.ITSELF and (best.comparison.scanned or not best.comparison.changes):
        return next((each for each in sources if each.is_exact and each.relation < Relation.UNRELATED), best)
    return best


def _is_a_courts(passages: Passages, source: Source, count: int, marked: bool) -> bool:
    """Whether words that the draft gives to no one are surely those of a case that it cites."""
    if source.comparison.agreed < (0.5 if marked else SURELY_QUOTED) * count:
        return False
    voices = passages.index.voices_within(source.excerpt.judgment, *source.span)
    return not any(each.quoted_kind in ("statute", "commentary", "other") for each in voices)


def _not_found(passages: Passages, cases: Cases, elsewhere: Source | None) -> dict[str, Any]:
    judgment = next(iter(cases.values()), None)
    if judgment is None:
        reason = "The collection has neither that judgment nor a court's quotation of these words from it."
    else:
        title = passages.index.judgments[judgment].title
        reason = (
            f"These words were not found in the collection's copy of {title}. "
            "They may be from a headnote, another report or another case."
        )
    verdict: dict[str, Any] = {"status": "not found", "reason": reason}
    if elsewhere:
        passage = passages.show(elsewhere.excerpt.judgment, *elsewhere.sentences)
        which = "The same words" if elsewhere.is_exact else "Much the same words"
        verdict |= {
            "passage": passage,
            "notes": [f"{which} are in {passage.title}, with no mention of that case."],
        }
    return verdict


def _compared(
    passages: Passages, words: str, source: Source, others: list[Source], case: Cases
) -> dict[str, Any]:
    passage = passages.show(source.excerpt.judgment, *source.sentences)
    is_own = source.relation == Relation.ITSELF
    parts, uncovered = _with_the_rest(passages, source, case)
    changes = [change for part in parts for change in part.comparison.changes]
    if not is_own or source.comparison.scanned:  # Courts miscopy too, but seldom at the same word.
        witnesses = [each.comparison for each in others if each.relation < Relation.UNRELATED]
        changes = [change for change in changes if not any(each.bears_out(change) for each in witnesses)]
    is_pieced = len(parts) > 1 or len(changes) < len(source.comparison.changes)
    if is_own:  # Words that the whole judgment lacks were added.
        changes, uncovered = changes + [Change(each[0].start, each[-1].end, "") for each in uncovered], []
    against = "the judgment" if is_own else f"the passage as {passage.title} quotes it"
    status, reason = "exact", f"It agrees with {against}."
    if changes:
        status, reason = "altered", f"It differs from {against}."
        if not is_own:
            reason += " That court may be the one at fault."
        elif source.comparison.scanned:
            reason += " Our copy is a scan, and may be the one at fault."
    elif uncovered:
        status, reason = "not found", f"Only a part could be compared, and that agrees with {against}."
    notes = ["Where that lacks a part or differs, another passage bears the draft out."] * is_pieced
    notes += [
        f"No source here gives “{_opening(words[each[0].start : each[-1].end])}”." for each in uncovered
    ]
    return {
        "status": status,
        "reason": reason,
        "compared_with": "the judgment" if is_own else "another court's quotation",
        "differences": [difference(words, change) for change in sorted(changes)],
        "cautions": _cautions(passages, source)
        + [each for part in parts for each in omissions(part.comparison)],
        "notes": notes + _misprints(words, parts),
        "passage": passage,
    }


def _with_the_rest(passages: Passages, source: Source, case: Cases) -> tuple[list[Source], list[list[Word]]]:
    """Look elsewhere for what a source lacks: a far page of the judgment, or another court's quotation."""
    parts, waiting, uncovered = [source], list(source.comparison.uncovered), []
    while waiting:
        stretch = waiting.pop(0)
        is_worth_it = len(parts) < MOST_SOURCES and len(stretch) >= LEAST_WORDS
        other = _best(find_sources(passages, [stretch], case)) if is_worth_it else None
        # Words that the judgment lacks are not made good by a court that says them of it.
        if other and other.relation <= min(source.relation + source.comparison.scanned, Relation.QUOTES_IT):
            parts.append(other)
            waiting += other.comparison.uncovered
        else:
            uncovered.append(stretch)
    return parts, uncovered


def difference(words: str, change: Change) -> Difference:
    """Give a change with the quotation's own words."""
    draft = words[change.start : change.end]
    return Difference(start=change.start, end=change.end, draft=draft, original=change.original)


def _cautions(passages: Passages, source: Source) -> list[str]:
    """Say so if the words are in the judgment, but are not the court's own."""
    if source.relation != Relation.ITSELF:
        return []
    index, (start, end) = passages.index, source.span
    cautions = [DISSENT] * index.judgments[source.excerpt.judgment].in_dissent(start, end)
    voices = index.voices_within(source.excerpt.judgment, start, end)
    if voices and all(each.voice in ("party", "lower court", "witness") for each in voices):
        cautions.append(
            f"These may not be the court's own words. They read as: {describe_voice(voices[0]).lower()}."
        )
    return cautions


def omissions(comparison: Comparison) -> list[str]:
    """Warn of what an ellipsis hides."""
    cautions = [f"The words left out include a negative: “{each}”." for each in comparison.hidden_negations]
    return cautions + ["Its parts stand in another order in the source."] * comparison.is_reordered


def _misprints(words: str, parts: Sequence[Source]) -> list[str]:
    slips = [change for part in parts for change in part.comparison.misprints]
    listed = ", ".join(f"“{each.original}” for “{words[each.start : each.end]}”" for each in slips)
    return [f"Taken as misprints in our copy: {listed}."] if slips else []


def _opening(words: str) -> str:
    return words if len(words) <= 80 else f"{words[:80].rpartition(' ')[0]} …"
