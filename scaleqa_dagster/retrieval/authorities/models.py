"""The rows of the table `authorities`. Every count is made from the citers, so that one can be left out."""

from collections import Counter
from collections.abc import Container, Iterable
from typing import Literal

from pydantic import BaseModel

from scaleqa_dagster.law.citations.propositions import Proposition
from scaleqa_dagster.law.citations.variants import accepted_citations
from scaleqa_dagster.law.field_corrections import FieldCorrection, RecordFields
from scaleqa_dagster.law.models import Edge
from scaleqa_dagster.law.treatments.weighing import APPROVING
from scaleqa_dagster.law.voices.models import Voice
from scaleqa_dagster.retrieval.judgments import IndexedJudgment, shown_title
from scaleqa_dagster.retrieval.standing import Flag, Standing
from scaleqa_dagster.text.models import Span


class CitingPassage(Span, frozen=True):
    """A passage that mentions an authority. Its offsets are in the citing judgment's text."""

    page: int | None
    text: str
    voice: Voice
    in_dissent: bool
    proposition: Proposition | None = None
    proposition_page: int | None = None
    point: int | None = None  # Like propositions of one authority share this number.
    typicality: float = 0  # How well its proposition would stand for the others of its point.


class Citer(BaseModel, frozen=True):
    """One judgment that cites an authority, or that is an appeal from it."""

    edge: Edge
    author: str | None = None
    names: list[str]  # These two are as this judgment gives them.
    citations: list[str]
    passages: list[CitingPassage]

    @property
    def treatment(self) -> str | None:
        """What this court itself did with the authority, or as the court of appeal did to it."""
        return None if self.edge.is_reported else self.edge.history or self.edge.treatment

    @property
    def reports_that(self) -> str | None:
        """What it says that another court did with the authority, as in "overruled in A v. B"."""
        edge = self.edge
        verdict = edge.history or edge.treatment if edge.is_reported else None
        return f"{verdict} in {edge.reported_of}" if verdict and edge.reported_of else verdict

    def relies_in(self, passage: CitingPassage) -> bool:
        """Say whether the court speaks in one of its passages, and has nothing against the authority."""
        is_the_courts = passage.voice in ("court", "quoted") and not passage.in_dissent
        return is_the_courts and (self.edge.history or self.edge.treatment) in (None, *APPROVING)


class Held(BaseModel, frozen=True):
    """What the collection knows of an authority whose judgment it holds."""

    file: str
    court: str | None
    case_number: str | None
    numbers: list[str]  # In canonical form, with those of joined cases.
    fictional: bool
    other_keys: list[str]
    as_read: RecordFields
    corrections: list[FieldCorrection]


class Authority(BaseModel, frozen=True):
    """A decision that the collection holds or cites, with all that is said of it."""

    id: str  # A held judgment's key, or else an identifier that opens with "outside:".
    held: Held | None
    names: list[str]  # As it is cited, the best attested first.
    name_keys: list[str]  # These two are what it is looked up by: every spelling, and every slip.
    references: list[str]
    flags: list[Flag]
    citers: list[Citer]

    def without(self, hidden: Container[str]) -> "Authority":
        """Give the authority as it would be without these judgments."""
        citers = [citer for citer in self.citers if citer.edge.source not in hidden]
        used = {name for citer in citers for name in citer.names}
        return self.model_copy(
            update={
                "citers": citers,
                "names": [name for name in self.names if name in used],
                "flags": [flag for flag in self.flags if flag.by not in hidden],
            }
        )

    @property
    def judgment(self) -> IndexedJudgment | None:
        """The held judgment, with people's corrections, as far as a heading needs it."""
        if not (held := self.held):
            return None
        read = held.as_read
        return IndexedJudgment(
            **held.model_dump(include={"file", "court", "case_number", "numbers", "fictional", "other_keys"}),
            key=self.id,
            title=shown_title(read.title, held.case_number, held.file),
            decided=read.decided,
            outcome=read.outcome,
            reports=read.reported_as,
            flags=self.flags,
            passages=0,
        ).with_corrections(held.corrections)

    @property
    def name(self) -> str | None:
        """Its title if it is held, or else the name by which it is most often cited."""
        return judgment.title if (judgment := self.judgment) else next(iter(self.names), None)

    @property
    def cited_by(self) -> int:
        """How many judgments cite it."""
        return len(self.citers_of_kind("cites"))

    @property
    def name_uses(self) -> dict[str, int]:
        """Each name by which it is cited, with how many judgments use it, the best attested first."""
        uses = _uses(citer.names for citer in self.citers)
        return {name: uses[name] for name in self.names}

    @property
    def citation_uses(self) -> dict[str, int]:
        """Each report citation and case number by which it is cited, slips too, with how many use it."""
        return dict(_uses(citer.citations for citer in self.citers).most_common())

    @property
    def citations(self) -> list[str]:
        """Its own citations: reports first, then case numbers. Slips are left out."""
        uses = self.citation_uses
        if judgment := self.judgment:
            # Its own heading outvotes all that cite it.
            uses |= dict.fromkeys(judgment.reports + judgment.numbers, 2 * len(self.citers) + 1)
        return accepted_citations(uses)

    @property
    def cautions(self) -> list[str]:
        """What a reader must know before relying on it."""
        return Standing(flags=self.flags).cautions()

    @property
    def stands(self) -> bool:
        """False if it was set aside, overruled, or rejected by a higher court."""
        return Standing(flags=self.flags).stands

    def citers_of_kind(self, kind: Literal["cites", "appeal from"]) -> list[Citer]:
        """List the judgments that cite it, or those that are appeals from it."""
        return [citer for citer in self.citers if citer.edge.kind == kind]


def _uses(lists: Iterable[list[str]]) -> Counter[str]:
    return Counter(item for items in lists for item in items)
