"""What is shown of an authority: in full, and as one of the leading ones on a point."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import islice
from typing import Literal

from pydantic import BaseModel

from scaleqa_dagster.law.voices.models import Voice
from scaleqa_dagster.retrieval.authorities.catalogue import Catalogue
from scaleqa_dagster.retrieval.authorities.models import Authority, Citer, CitingPassage
from scaleqa_dagster.retrieval.authorities.ranking import Ranked
from scaleqa_dagster.retrieval.judgments import Heading
from scaleqa_dagster.retrieval.lexical import terms
from scaleqa_dagster.retrieval.standing import DISSENT, Flag, Standing
from scaleqa_dagster.text.models import Span

MOST_OTHERS_SHOWN = 10
PROPOSITIONS_COMPARED = 8
_VOICES = {
    "party": "A party's case",
    "lower court": "The lower court's view",
    "witness": "Evidence",
    "quoted": "In a quotation",
}


class Statement(Heading, frozen=True):
    """Words that say what an authority is cited for, under the heading of the judgment that has them."""

    text: str
    quoted: bool  # That court quotes these words. Otherwise they are its own.
    page: int | None
    start: int
    end: int


class Point(BaseModel, frozen=True):
    """One thing for which an authority is cited: its best statement, and the like ones of other judgments."""

    statement: Statement
    judgments: int
    alike: list[Statement]


class Passage(Span, frozen=True):
    """A passage that mentions an authority."""

    page: int | None
    text: str
    voice: Voice
    in_dissent: bool

    @property
    def whose_words(self) -> str | None:
        """A label for a reader, unless the court itself speaks."""
        return "In a dissent" if self.in_dissent else _VOICES.get(self.voice)


class Citing(Heading, frozen=True):
    """A judgment that cites an authority or is an appeal from it, with each passage."""

    kind: Literal["cites", "appeal from"]
    treatment: str | None  # What this court did with it.
    reports_that: str | None  # What it says that another court did.
    cited_as: list[str]  # The citations that this judgment gives it.
    passages: list[Passage]


class Summary(BaseModel, frozen=True):
    """What is shown of an authority wherever it is named."""

    id: str
    name: str | None
    citations: list[str]
    cited_by: int
    cautions: list[str]
    later_history: str | None  # Such as "overruled by ...", which follows the citation when it is copied.
    judgment: Heading | None  # None: the collection does not hold it.

    @property
    def reference(self) -> str:
        """Its name with its citations."""
        return ", ".join(dict.fromkeys([self.title, *self.citations]))

    @property
    def title(self) -> str:
        """Its name, or if it has none its citation."""
        return self.name or next(iter(self.citations), "A case whose name was not read")


class Leading(Summary, frozen=True):
    """One of the authorities that courts rely on for a point."""

    score: float
    followed_by: int
    proposition: Statement | None  # None if the courts that cite it on this point only name it.
    citing: Citing  # The judgment whose citation of it best fits the point.


class AuthorityReport(Summary, frozen=True):
    """All that the collection says of an authority."""

    names: dict[str, int]  # These two give how many judgments use each.
    citation_uses: dict[str, int]
    points: list[Point]
    treatments: dict[str, int]
    flags: list[Flag]
    by_year: dict[str, int]  # Citing judgments, by the year of their decision or as "undated".
    citing: list[Citing]  # Newest first.
    namesakes: list[Summary]  # Other authorities that the same name or citation may mean.

    @property
    def slips(self) -> dict[str, int]:
        """The citations that some judgments give it and most do not."""
        return {each: uses for each, uses in self.citation_uses.items() if each not in self.citations}


def summarise(authority: Authority) -> Summary:
    """Give an authority's name, citations and cautions."""
    judgment = authority.judgment
    return Summary(
        id=authority.id,
        name=authority.name,
        citations=authority.citations,
        cited_by=authority.cited_by,
        cautions=authority.cautions,
        later_history=Standing(flags=authority.flags).later_history,
        judgment=judgment.heading() if judgment else None,
    )


def report_on(
    catalogue: Catalogue, authority: Authority, namesakes: Sequence[Authority] = ()
) -> AuthorityReport:
    """Gather all that is said of an authority."""
    headings = {citer.edge.source: _heading(catalogue, citer) for citer in authority.citers}
    citing = [_citing(headings[citer.edge.source], citer, _shown(citer)) for citer in authority.citers]
    citing.sort(key=lambda each: each.decided or date.min, reverse=True)
    years = Counter(
        str(each.decided.year) if each.decided else "undated" for each in citing if each.kind == "cites"
    )
    others = {
        each.id: each for each in namesakes if each.id != authority.id and (each.held or each.citations)
    }
    return AuthorityReport(
        **dict(summarise(authority)),
        names=authority.name_uses,
        citation_uses=authority.citation_uses,
        points=_points(authority, headings),
        treatments=Counter(each.treatment for each in citing if each.treatment),
        flags=authority.flags,
        by_year=dict(sorted(years.items())),
        citing=citing,
        namesakes=list(map(summarise, islice(others.values(), MOST_OTHERS_SHOWN))),
    )


def leading_authorities(catalogue: Catalogue, query: str, ranking: Iterable[Ranked], k: int) -> list[Leading]:
    """Give the first `k` of a ranking, each with the proposition that best fits the query."""
    asked = set(terms(query))
    return list(islice(filter(None, (_leading(catalogue, ranked, asked) for ranked in ranking)), k))


def _leading(catalogue: Catalogue, ranked: Ranked, asked: set[str]) -> Leading | None:
    if not (authority := catalogue.get(ranked.id)):
        return None
    citers = authority.citers_of_kind("cites")
    passages = {(citer.edge.source, each.start): (citer, each) for citer in citers for each in citer.passages}
    # The table may be a run ahead of the ranking.
    fitting = [passages[context] for context in ranked.contexts if context in passages]
    if not fitting:
        return None
    stated = ((citer, each) for citer, each in fitting if each.proposition and citer.relies_in(each))
    # A context may fit by the words around its proposition, and not by the proposition's own.
    citer, passage = max(
        islice(stated, PROPOSITIONS_COMPARED), key=lambda each: _fit(each[1], asked), default=fitting[0]
    )
    heading = _heading(catalogue, citer)
    return Leading(
        **dict(summarise(authority)),
        score=round(ranked.score, 4),
        followed_by=sum(each.treatment == "followed" for each in citers),
        proposition=_statement(heading, passage)
        if passage.proposition and citer.relies_in(passage)
        else None,
        citing=_citing(heading, citer, [passage]),
    )


def _fit(passage: CitingPassage, asked: set[str]) -> float:
    own = set(terms(passage.proposition.text if passage.proposition else ""))
    return len(own & asked) / (len(own) + 1) ** 0.25


def _heading(catalogue: Catalogue, citer: Citer) -> Heading:
    source = catalogue.get(citer.edge.source)
    assert source and source.judgment, "Every citing judgment has a row."
    return source.judgment.heading()


def _shown(citer: Citer) -> list[CitingPassage]:
    """Leave out a passage that lies within another, and put first the one that gives the treatment."""
    outermost: list[CitingPassage] = []
    for passage in citer.passages:
        if not outermost or passage.end > outermost[-1].end:
            outermost.append(passage)
    decisive = citer.edge.start or 0
    return sorted(outermost, key=lambda each: not each.start <= decisive < each.end)


def _citing(heading: Heading, citer: Citer, passages: Sequence[CitingPassage]) -> Citing:
    in_dissent = bool(passages) and all(each.in_dissent for each in passages)
    return Citing(
        **dict(heading.model_copy(update={"cautions": [DISSENT] * in_dissent + heading.cautions})),
        kind=citer.edge.kind,
        treatment=citer.treatment,
        reports_that=citer.reports_that,
        cited_as=citer.citations,
        passages=[Passage.model_validate(dict(each)) for each in passages],
    )


def _statement(heading: Heading, passage: CitingPassage) -> Statement:
    assert passage.proposition
    return Statement.model_validate(
        dict(heading) | dict(passage.proposition) | {"page": passage.proposition_page}
    )


def _points(authority: Authority, headings: dict[str, Heading]) -> list[Point]:
    stating: dict[int, dict[str, CitingPassage]] = defaultdict(dict)
    for citer in authority.citers:
        for passage in citer.passages:
            if passage.point is not None and citer.relies_in(passage):
                stating[passage.point].setdefault(citer.edge.source, passage)
    points = []
    for passages in stating.values():
        # Words from a judgment that is itself under a caution speak last.
        sources = sorted(passages, key=lambda key: (bool(headings[key].cautions), -passages[key].typicality))
        best, *alike = (_statement(headings[key], passages[key]) for key in sources)
        points.append(
            (passages[sources[0]].typicality, Point(statement=best, judgments=len(passages), alike=alike))
        )
    return [point for _, point in sorted(points, key=lambda each: (-each[1].judgments, -each[0]))]
