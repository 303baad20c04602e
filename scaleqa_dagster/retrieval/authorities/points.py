"""Groups the like propositions for which an authority is cited into points."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from scaleqa_dagster.law.citations.extraction import find_citations
from scaleqa_dagster.retrieval.authorities.models import Citer
from scaleqa_dagster.retrieval.lexical import terms

LEAST_OVERLAP = 0.5  # Of the shorter one's terms.
HOLDING_WEIGHT = 0.1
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
    stated = {
        (citer.edge.source, passage.start): (
            content_terms(passage.proposition.text),
            passage.proposition.holding,
        )
        for citer in citers
        for passage in citer.passages
        if passage.proposition
    }
    # Those with the authority's commonest terms go first, so that an odd one does not lead a point.
    everywhere = Counter(term for own, _ in stated.values() for term in own)
    leaders: list[set[str]] = []
    members = defaultdict(list)
    for place in sorted(stated, key=lambda place: -_mean_use(stated[place][0], everywhere)):
        own = stated[place][0]
        overlaps = [
            len(own & other) / max(min(len(own), len(other)), 1) for other in leaders[:MOST_POINTS_COMPARED]
        ]
        if overlaps and max(overlaps) >= LEAST_OVERLAP:
            members[overlaps.index(max(overlaps))].append(place)
        else:
            members[len(leaders)].append(place)
            leaders.append(own)
    updates = {}
    for point, places in members.items():
        uses = Counter(term for place in places for term in stated[place][0])
        for place in places:
            own, holding = stated[place]
            typicality = _mean_use(own, uses) / len(places) + HOLDING_WEIGHT * holding
            updates[place] = {"point": point, "typicality": round(typicality, 3)}

    def numbered(citer: Citer) -> Citer:
        passages = [
            each.model_copy(update=updates.get((citer.edge.source, each.start))) for each in citer.passages
        ]
        return citer.model_copy(update={"passages": passages})

    return list(map(numbered, citers)) if stated else list(citers)


def _mean_use(own: set[str], uses: Counter[str]) -> float:
    # The constant keeps a fragment of three common words from beating the whole sentence.
    return sum(uses[term] for term in own) / (len(own) + 5)


def content_terms(proposition: str) -> set[str]:
    """Give a proposition's terms, less the case's name and the words that bring it in."""
    for citation in reversed(find_citations(proposition)):
        proposition = f"{proposition[: citation.start]} {proposition[citation.end :]}"
    return set(terms(proposition)) - _FRAME
