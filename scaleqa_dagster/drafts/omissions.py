"""The cases that a draft does not cite: those at odds with its own, and the leading ones on its points."""

import math
from collections.abc import Iterator, Mapping, Sequence
from textwrap import shorten

from scaleqa_dagster.drafts.collection import Collection
from scaleqa_dagster.drafts.models import OmittedAuthority, ShownPassage
from scaleqa_dagster.law.citations.name_matching import same_case_name
from scaleqa_dagster.retrieval.authorities.models import Authority
from scaleqa_dagster.retrieval.authorities.views import Leading
from scaleqa_dagster.retrieval.lexical import STOP_WORDS, stem, words
from scaleqa_dagster.retrieval.standing import Flag, gravest_first

MOST_LEADING = 10
TRIED_FOR_A_POINT, MOST_FOR_A_POINT = 6, 2
LEAST_CITERS = 2
LEAST_LIKENESS = 0.2  # The TF-IDF cosine of a point with what the case is cited for.
SHOWN_OF_A_POINT = 240  # Characters.


def find_omissions(
    collection: Collection, points: Sequence[str], cited: Sequence[Authority], names: Sequence[str]
) -> list[OmittedAuthority]:
    """List the cases that a draft omits, the contrary ones first.

    `cited` are its cases that the collection knows, and `names` those of all its cases.
    """
    omitted: dict[str, OmittedAuthority] = {}
    for each in [*_adverse(collection, cited), *_leading(collection, points, cited, names)]:
        omitted.setdefault(each.authority, each)
    for authority in cited:
        omitted.pop(authority.id, None)
    return sorted(omitted.values(), key=lambda each: not each.contrary)


def _against(authority: Authority) -> list[Flag]:
    """To distinguish a case is to accept its rule."""
    return [flag for flag in gravest_first(authority.flags) if flag.treatment != "distinguished"]


def _adverse(collection: Collection, cited: Sequence[Authority]) -> Iterator[OmittedAuthority]:
    """The judgments that went against a case on which the draft relies."""
    for authority in cited:
        for flag in _against(authority):
            # A judgment that only tells of another's ruling is not itself the contrary authority.
            if not flag.is_reported and (later := collection.catalogue.get(flag.by)):
                yield OmittedAuthority(
                    name=later.name or flag.by_title,
                    citations=later.citations,
                    authority=later.id,
                    contrary=True,
                    reason=f"The draft cites {authority.name}, which is flagged as {flag.summary}.",
                    cautions=later.cautions,
                    passage=collection.flag_passage(flag),
                )


def _leading(
    collection: Collection, points: Sequence[str], cited: Sequence[Authority], names: Sequence[str]
) -> list[OmittedAuthority]:
    ids, weighed = {each.id for each in cited}, []
    for point in points:
        terms = _term_weights(collection, point)
        fitting = [
            (likeness * math.log1p(each.cited_by), each)
            for each in collection.leading(point, TRIED_FOR_A_POINT)
            if each.id not in ids
            and each.name
            and (each.cited_by >= LEAST_CITERS or each.judgment)
            and (likeness := _cosine(terms, _term_weights(collection, _cited_for(each).text)))
            >= LEAST_LIKENESS
            and not any(same_case_name(each.name, name) for name in names)
        ]
        weighed += [(weight, point, each) for weight, each in fitting[:MOST_FOR_A_POINT]]
    best: dict[str, OmittedAuthority] = {}
    for _, point, each in sorted(weighed, key=lambda entry: -entry[0]):
        if each.id not in best:
            best[each.id] = _omitted(collection, each, point, cited)
    return sorted(best.values(), key=lambda each: not each.contrary)[:MOST_LEADING]


def _omitted(
    collection: Collection, leading: Leading, point: str, cited: Sequence[Authority]
) -> OmittedAuthority:
    authority = collection.catalogue.get(leading.id)
    conflict = next(_conflicts(authority, cited), None) if authority else None
    courts = "One judgment here cites" if leading.cited_by == 1 else f"{leading.cited_by} judgments here cite"
    return OmittedAuthority(
        name=leading.title,
        citations=leading.citations,
        authority=leading.id,
        contrary=bool(conflict),
        reason=conflict or f"{courts} it, and one does so on a point like the draft's.",
        point=shorten(point, SHOWN_OF_A_POINT, placeholder=" …"),
        cautions=leading.cautions,
        passage=_cited_for(leading),
    )


def _cited_for(leading: Leading) -> ShownPassage:
    """What a court cites the case for, or failing that the passage that names it."""
    words = dict(leading.proposition or dict(leading.citing) | dict(leading.citing.passages[0]))
    return ShownPassage.model_validate(words)


def _conflicts(authority: Authority, cited: Sequence[Authority]) -> Iterator[str]:
    """Say how the courts' treatments set a case against one that the draft cites."""
    followers = {citer.edge.source for citer in authority.citers if citer.treatment == "followed"}
    for other in cited:
        for flag in _against(other):
            if flag.by in followers:
                yield f"The draft's {other.name} is flagged as {flag.summary}, which follows this case."
        for flag in _against(authority):
            if flag.by == other.id:
                yield f"It is flagged as {flag.summary}, which the draft cites."


def _term_weights(collection: Collection, text: str) -> dict[str, float]:
    return {
        stem(word): collection.passages.rarity(word)
        for word in words(text)
        if word not in STOP_WORDS and word.isalpha()
    }


def _cosine(one: Mapping[str, float], other: Mapping[str, float]) -> float:
    shared = sum(weight**2 for term, weight in one.items() if term in other)
    return shared / (math.hypot(*one.values()) * math.hypot(*other.values()) or 1)
