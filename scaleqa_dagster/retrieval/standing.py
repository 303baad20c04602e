"""What a reader must know of a passage: that it is a dissent, or that a later court doubted the case."""

from pydantic import BaseModel

from scaleqa_dagster.law.models import Treatment
from scaleqa_dagster.text.models import Span

NO_FLAG_IS_NO_PROOF = (
    "Only this collection was searched. The lack of a flag does not show that a case is good law."
)
DISSENT = "From a dissent, and not the court's decision."


class Flag(BaseModel, frozen=True):
    """A later judgment's adverse treatment of this one."""

    treatment: Treatment
    by: str  # The key of the later judgment.
    by_title: str
    in_dissent: bool

    def __str__(self) -> str:
        return f"Flagged as {self.treatment} by {'a dissent in ' * self.in_dissent}{self.by_title}."


class Standing(BaseModel, frozen=True):
    """A judgment's dissents, and the flags that later judgments put on it."""

    dissents: list[Span] = []
    flags: list[Flag] = []
    text_warnings: list[str] = []  # Such as "stops before its judgment".

    def in_dissent(self, start: int, end: int) -> bool:
        """Say whether the span overlaps a dissent."""
        return any(span.start < end and start < span.end for span in self.dissents)

    def cautions(self, start: int | None = None, end: int | None = None) -> list[str]:
        """Give the cautions for a span, or with no span those that hold for the whole judgment."""
        dissenting = start is not None and end is not None and self.in_dissent(start, end)
        incomplete = [f"This copy {warning}." for warning in self.text_warnings]
        return [DISSENT] * dissenting + list(map(str, self.flags)) + incomplete
