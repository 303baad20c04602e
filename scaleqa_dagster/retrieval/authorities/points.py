"""Groups the like propositions for which an authority is cited into points."""

from collections.abc import Sequence

from scaleqa_dagster.law.citations.extraction import find_citations
from scaleqa_dagster.retrieval.authorities.models import Citer, CitingPassage
from scaleqa_dagster.retrieval.lexical import terms

LEAST_OVERLAP = 0.5  # Of the shorter one's terms.
MOST_POINTS_COMPARED = 60
# Words of citing, which every proposition may have.
_FRAME = frozenset(
    terms(
        "case court held observed stated supreme lordship justice judge judgment has have had been were which"
        " where when who from any would should must can may his he her its so than under upon also j supra"
    )
)


def group_propositions(citers: Sequence[Citer]) -> list[Citer]:
    """Number one authority's points. A proposition joins an earlier one that shares half its terms."""
    leaders: list[set[str]] = []

    def numbered(passage: CitingPassage) -> CitingPassage:
        if not passage.proposition:
            return passage
        own = content_terms(passage.proposition.text)
        overlaps = [
            len(own & other) / max(min(len(own), len(other)), 1) for other in leaders[:MOST_POINTS_COMPARED]
        ]
        if overlaps and max(overlaps) >= LEAST_OVERLAP:
            return passage.model_copy(update={"point": overlaps.index(max(overlaps))})
        leaders.append(own)
        return passage.model_copy(update={"point": len(leaders) - 1})

    return [citer.model_copy(update={"passages": list(map(numbered, citer.passages))}) for citer in citers]


def content_terms(proposition: str) -> set[str]:
    """Give a proposition's terms, less the case's name and the words that bring it in."""
    for citation in reversed(find_citations(proposition)):
        proposition = f"{proposition[: citation.start]} {proposition[citation.end :]}"
    return set(terms(proposition)) - _FRAME
