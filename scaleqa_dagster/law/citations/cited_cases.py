"""Gathers a judgment's citations into one entry for each case, with the passages that cite it."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field, replace

from rapidfuzz import fuzz

from scaleqa_dagster.law.citations.extraction import Citation, find_citations
from scaleqa_dagster.law.citations.footnotes import join_footnotes
from scaleqa_dagster.law.citations.name_matching import (
    name_key,
    party_tokens,
    same_case_name,
    share_a_party,
    similar_case_name,
)
from scaleqa_dagster.law.located import one_line
from scaleqa_dagster.law.models import CitedCase, Mention
from scaleqa_dagster.text.models import JudgmentText, Sentence, Span

_PASSAGE_REACH = 400
_MOST_MENTIONS = 10
_LEAST_ALIKE = 50  # Of 100, between a party and what OCR made of its name in a margin.
_RECENT = 200  # How many earlier cases a short name is compared with.


@dataclass
class _CitationGroup:
    citations: list[Citation] = field(default_factory=list)
    name: str | None = None
    references: dict[str, None] = field(default_factory=dict)
    year: int | None = None


def read_cases_cited(
    text: JudgmentText,
    start: int,
    sentences: list[Sentence],
    own: list[str],
    title: str | None,
) -> list[tuple[CitedCase, list[Span]]]:
    """The cases cited from `start` on, each with the spans of its citations.

    `own` has the numbers of this case, here and below.
    """
    # Each footnote is read alone, or two in a row would pass for parallel citations of one case.
    parts = [(start, text.body.end), *((note.start, note.end) for note in text.footnotes)]
    found = [
        replace(citation, start=citation.start + begins, end=citation.end + begins)
        for begins, ends in parts
        for citation in find_citations(text.text[begins:ends])
    ]
    citations = [each for each in join_footnotes(text, found) if _is_authority(each, set(own), title)]
    return [
        (
            _cited_case(case, text, sentences),
            [Span(start=each.start, end=each.end) for each in case.citations],
        )
        for case in _group_by_case(citations)
    ]


def _is_authority(citation: Citation, own: set[str], title: str | None) -> bool:
    """Whether a citation is of another case."""
    if citation.reports:
        return True
    if set(map(_without_series, own)) & set(map(_without_series, citation.case_numbers)):
        return False
    if citation.name is None:
        return citation.decided is not None or citation.relied_on
    # A report repeats its own name in the margin of every page.
    return bool(citation.citation) or not (title and _repeats_the_title(citation.name, title))


def _without_series(case_number: str) -> tuple[str, ...]:
    """A court often cites the decision below as "CA 12/2010", where the caption has "CA/HCC/12/2010"."""
    parts = case_number.split("/")
    return parts[0], *(part for part in parts[1:] if part[:1].isdigit())


def _repeats_the_title(name: str, title: str) -> bool:
    """One long party in common, such as a Commissioner General, does not make two names alike."""
    parties = zip(party_tokens(name), party_tokens(title), strict=False)
    return same_case_name(name, title) or (
        similar_case_name(name, title)
        and all(fuzz.ratio("".join(one), "".join(other)) >= _LEAST_ALIKE for one, other in parties)
    )


def _group_by_case(citations: list[Citation]) -> list[_CitationGroup]:
    cases: list[_CitationGroup] = []
    by_reference: dict[str, _CitationGroup] = {}
    # Full citations go first, so that a short form finds its case wherever it stands.
    for citation in sorted(citations, key=lambda citation: citation.citation is None):
        references = citation.reports + citation.case_numbers
        case = next((by_reference[reference] for reference in references if reference in by_reference), None)
        if case and case.name and citation.name and not _names_compatible(citation.name, case.name):
            case = None
        if not (case := case or _by_name(citation, cases[-_RECENT:])):
            cases.append(case := _CitationGroup())
        case.citations.append(citation)
        case.name, case.year = case.name or citation.name, case.year or citation.year
        case.references |= dict.fromkeys(references)
        by_reference |= dict.fromkeys(references, case)
    for case in cases:
        case.citations.sort(key=lambda citation: citation.start)
    return sorted(cases, key=lambda case: case.citations[0].start)


def _names_compatible(one: str, other: str) -> bool:
    return same_case_name(one, other) or share_a_party(one, other)


def _by_name(citation: Citation, cases: list[_CitationGroup]) -> _CitationGroup | None:
    if not (name := citation.name):
        return None
    alike = [case for case in cases if case.name and same_case_name(name, case.name)]
    if citation.citation:  # Two cases may share a name, but hardly a name and a year or a page.
        page = citation.citation.rpartition(" ")[2]
        alike = [
            case
            for case in alike
            if (citation.year and case.year == citation.year)
            or any(reference.endswith(f" {page}") for reference in case.references)
            or (citation.case_numbers and len(party_tokens(name)[0]) > 1)
        ]
    earlier = [case for case in alike if case.citations[0].start < citation.start]
    exact = [case for case in earlier if name_key(case.name or "") == name_key(name)]
    return next(reversed(exact or earlier or alike), None)


def _cited_case(case: _CitationGroup, text: JudgmentText, sentences: list[Sentence]) -> CitedCase:
    reports = list(dict.fromkeys(report for citation in case.citations for report in citation.reports))
    numbers = list(dict.fromkeys(number for citation in case.citations for number in citation.case_numbers))
    mentions: dict[int, Mention] = {}
    for citation in case.citations[:_MOST_MENTIONS]:
        mention = _mention(citation, text, sentences)
        mentions.setdefault(mention.start, mention)
    return CitedCase(
        name=case.name,
        citation=next(iter(reports + numbers), None),
        reports=reports,
        case_numbers=numbers,
        year=case.year,
        decided=next((citation.decided for citation in case.citations if citation.decided), None),
        mentions=list(mentions.values()),
    )


def _mention(citation: Citation, text: JudgmentText, sentences: list[Sentence]) -> Mention:
    start, end = _sentence_around(citation, sentences)
    page = text.page_at(citation.start)
    return Mention(text=one_line(text.text[start:end]), start=start, end=end, page=page)


def _sentence_around(citation: Citation, sentences: list[Sentence]) -> tuple[int, int]:
    start, end = citation.start, citation.end
    first = bisect_right(sentences, start, key=lambda sentence: sentence.start) - 1
    last = bisect_left(sentences, end, key=lambda sentence: sentence.end)
    if first >= 0:
        start = max(sentences[first].start, start - _PASSAGE_REACH)
    if last < len(sentences):
        end = min(sentences[last].end, end + _PASSAGE_REACH)
    return start, end
