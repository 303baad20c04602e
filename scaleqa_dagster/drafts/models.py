"""The report on a draft."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, get_args

from pydantic import BaseModel, Field

from scaleqa_dagster.law.models import Statute
from scaleqa_dagster.retrieval.judgments import Heading
from scaleqa_dagster.retrieval.statute_book.models import Wording

AuthorityStatus = Literal["found", "miscited", "unknown"]
QuotationStatus = Literal["exact", "altered", "not found"]
Basis = Literal["the judgment", "another court's quotation", "the statute"]

ABSENCE_IS_NO_FAULT = (
    "“Unknown” and “not found” mean only that this collection cannot confirm it. Most reported cases are "
    "not in the collection, so look these up in the law reports."
)


class ShownPassage(Heading, frozen=True):
    """The passage of a judgment that shows what the report says."""

    text: str
    page: int | None
    start: int
    end: int


class ShownSection(Wording, frozen=True):
    """The paragraphs of a section that show what the report says."""

    law: str
    section: str
    label: str


class Caution(BaseModel, frozen=True):
    """A reason to doubt that an authority still stands, with the passage that gives it."""

    text: str
    passage: ShownPassage | None


class Place(BaseModel, frozen=True):
    """Where something stands in the draft. A Word file has no fixed pages."""

    page: int | None
    paragraph: str | None = Field(description="The number that the draft gives the paragraph.")
    footnote: str | None

    def __str__(self) -> str:
        parts = {"page": self.page, "paragraph": self.paragraph, "footnote": self.footnote}
        return ", ".join(f"{name} {value}" for name, value in parts.items() if value)


class CheckedAuthority(BaseModel, frozen=True):
    """A case that the draft cites."""

    as_written: str
    status: AuthorityStatus
    cautions: list[str] = []
    reason: str = Field(description="What the status rests on, in a sentence.")
    suggestion: str | None = Field(
        default=None, description="For a miscited case, the likely right citation."
    )
    name: str | None = Field(description="As the draft gives it.")
    citations: list[str] = Field(description="As the draft gives them, in their usual form.")
    authority: str | None = Field(
        default=None, description="Its identifier in the collection, if it is known."
    )
    passage: ShownPassage | None = Field(default=None, description="Where a judgment cites it so.")
    later_history: str | None = Field(default=None, description="The phrase that should follow its citation.")
    caution_passages: list[Caution] = []
    places: list[Place]

    @property
    def urgency(self) -> tuple[bool, bool, bool]:
        """A key that sorts first what most needs the writer's attention."""
        return self.status != "miscited", not self.cautions, self.status == "found"


class CheckedSection(BaseModel, frozen=True):
    """A section that the draft names, of a law that is held or that a held Act amends."""

    law: str = Field(description="With `section`, what /statute takes as its `title`.")
    section: str
    label: str
    heading: str | None
    is_held: bool = Field(description="Its text, or an amendment to it, is held.")
    cautions: list[str] = Field(description="Such as that it was repealed, or amended since the edition.")
    places: list[Place]


class Difference(BaseModel, frozen=True):
    """Words of a quotation, and the source's words in their place. Either may be empty."""

    start: int = Field(description="An offset in the quotation's `as_written`.")
    end: int
    draft: str
    original: str

    def __str__(self) -> str:
        if self.draft and self.original:
            return f"has “{self.draft}” for “{self.original}”"
        return f"adds “{self.draft}”" if self.draft else f"leaves out “{self.original}”"


class CheckedQuotation(BaseModel, frozen=True):
    """Words that the draft quotes from a case or from a section."""

    as_written: str
    status: QuotationStatus
    authority: str | None = Field(
        description="The case, as the draft cites it, or the section that it is from."
    )
    reason: str = Field(description="What the status rests on, in a sentence.")
    compared_with: Basis | None = None
    differences: list[Difference] = []
    cautions: list[str] = Field(
        default=[], description="Such as that the words are a dissent's, or counsel's."
    )
    notes: list[str] = []
    passage: ShownPassage | None = None
    section: ShownSection | None = None
    place: Place

    @property
    def urgency(self) -> tuple[bool, bool, bool]:
        """A key that sorts first what most needs the writer's attention."""
        return self.status != "altered", not self.cautions, self.status == "exact"


class OmittedAuthority(BaseModel, frozen=True):
    """A case that the draft does not cite, and perhaps should."""

    name: str
    citations: list[str]
    authority: str
    contrary: bool = Field(description="It is at odds with a case that the draft cites.")
    reason: str
    point: str | None = Field(
        default=None, description="The opening of the draft's passage on which it bears."
    )
    cautions: list[str] = []
    passage: ShownPassage | None


class DraftReport(BaseModel, frozen=True):
    """A draft's authorities and quotations, checked against the collection, and the cases that it omits."""

    authorities: list[CheckedAuthority]
    quotations: list[CheckedQuotation]
    omitted: list[OmittedAuthority] = Field(description="The contrary ones come first.")
    statutes: list[Statute] = Field(description="All that it names, for the table of authorities.")
    sections: list[CheckedSection] = []
    notes: list[str]

    def totals(self) -> list[str]:
        """Sum up the authorities, the quotations and the omitted cases, in a sentence each."""
        cautioned = sum(bool(each.cautions) for each in self.authorities)
        kinds = Counter("contrary" if each.contrary else "leading" for each in self.omitted)
        omitted = ", ".join(f"{count} {kind}" for kind, count in kinds.items())
        return [
            f"Authorities: {_tally(self.authorities, AuthorityStatus)}"
            + f"; {cautioned} with a caution" * bool(cautioned)
            + ".",
            f"Quotations: {_tally(self.quotations, QuotationStatus)}.",
            f"Cases that the draft does not cite: {omitted or 'none'}.",
        ]


def _tally(checked: Sequence[CheckedAuthority | CheckedQuotation], statuses: object) -> str:
    counts = Counter(each.status for each in checked)
    return (
        ", ".join(f"{counts[status]} {status}" for status in get_args(statuses) if counts[status]) or "none"
    )
