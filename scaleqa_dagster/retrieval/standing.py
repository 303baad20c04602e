"""What a reader must know of a passage: that it is a dissent, or that a later court doubted the case."""

from collections.abc import Collection, Iterable
from itertools import groupby
from typing import Self

from pydantic import BaseModel, computed_field

from scaleqa_dagster.law.models import Seniority, Verdict
from scaleqa_dagster.law.treatments.weighing import GRAVEST_FIRST
from scaleqa_dagster.text.models import Span

NO_FLAG_IS_NO_PROOF = (
    "Only this collection was searched. The lack of a flag does not show that a case is good law."
)
DISSENT = "From a dissent, and not the court's decision."
JUST_ADDED = "Just added: whether another judgment here flags it is not known yet."


class Flag(BaseModel, frozen=True):
    """A later judgment's adverse treatment of a case, or what an appeal did to it, with the passage."""

    treatment: Verdict
    by: str  # The key of the later judgment, in which the passage lies.
    by_title: str
    by_court: str | None = None
    by_year: int | None = None
    seniority: Seniority | None = None
    is_reported: bool = False  # That judgment only tells of what another court did.
    reported_of: str | None = None
    passage: str | None = None
    page: int | None = None
    start: int | None = None
    end: int | None = None

    @property
    def is_fatal(self) -> bool:
        """True if the case no longer stands, at least on the point of the passage."""
        if self.treatment in ("per incuriam", "not followed"):
            return self.seniority == "higher"
        return self.treatment in ("set aside", "overruled")

    @property
    def is_rejection(self) -> bool:
        """True if the case no longer stands, or a court that is not known to be below it rejected it."""
        is_rejected = self.treatment in ("per incuriam", "not followed") and not self.is_reported
        return self.is_fatal or (is_rejected and self.seniority != "lower")

    @property
    def summary(self) -> str:
        """The flag as a phrase, such as "overruled by A v. B (Supreme Court, 2019)"."""
        where = ", ".join(str(each) for each in (self.by_court, self.by_year) if each)
        judgment = f"{self.by_title} ({where})" if where else self.by_title
        if self.is_reported:
            elsewhere = f" in {self.reported_of}" if self.reported_of else ""
            return f"{self.treatment}{elsewhere}, according to {judgment}"
        is_outranked = self.seniority == "lower" and self.treatment != "distinguished"
        return f"{self.treatment} by {judgment}{', a lower court or smaller bench' * is_outranked}"

    @computed_field  # type: ignore[prop-decorator]
    @property
    def caution(self) -> str:
        """The flag as a sentence."""
        return f"Flagged as {self.summary}."

    def __str__(self) -> str:
        return self.caution


def gravest_first(flags: Iterable[Flag]) -> list[Flag]:
    """Order flags by verdict, then a court's own before those that it reports, then the latest first."""
    return sorted(
        flags,
        key=lambda flag: (
            GRAVEST_FIRST.index(flag.treatment),
            not flag.is_fatal,
            flag.is_reported,
            -(flag.by_year or 0),
            flag.by,
        ),
    )


def flag_cautions(flags: Iterable[Flag]) -> list[str]:
    """Give one caution for each kind of treatment, so that a much-cited case does not bury its gravest."""
    cautions = []
    for _, alike in groupby(gravest_first(flags), key=lambda flag: flag.treatment):
        first, *others = alike
        more = f" So too in {len(others)} more judgment{'s' * (len(others) > 1)}." if others else ""
        cautions.append(first.caution + more)
    return cautions


class FallenAuthority(Span, frozen=True):
    """A passage that cites or quotes a case which another court rejected."""

    name: str
    flag: Flag

    def __str__(self) -> str:
        return f"Cites {self.name}, which is flagged as {self.flag.summary}."


class Standing(BaseModel, frozen=True):
    """A judgment's dissents, and the flags that later judgments put on it."""

    dissents: list[Span] = []
    flags: list[Flag] = []
    fallen_authorities: list[FallenAuthority] = []
    text_warnings: list[str] = []  # Such as "stops before its judgment".
    is_just_added: bool = False  # It can be searched, but the citator has not looked at it.

    @property
    def stands(self) -> bool:
        """False if it was set aside, overruled, or rejected by a higher court."""
        return not any(flag.is_fatal for flag in self.flags)

    @property
    def later_history(self) -> str | None:
        """The phrase that follows a copied citation. That a case was distinguished needs none."""
        grave = (flag for flag in gravest_first(self.flags) if flag.treatment != "distinguished")
        return next((flag.summary for flag in grave), None)

    def without_flags_by(self, removed: Collection[str]) -> Self:
        """Leave out the flags whose passages lie in these judgments."""
        if not (self.flags or self.fallen_authorities):
            return self
        flags = [flag for flag in self.flags if flag.by not in removed]
        fallen = [each for each in self.fallen_authorities if each.flag.by not in removed]
        return self.model_copy(update={"flags": flags, "fallen_authorities": fallen})

    def in_dissent(self, start: int, end: int) -> bool:
        """Say whether the span overlaps a dissent."""
        return any(span.start < end and start < span.end for span in self.dissents)

    def cautions(self, start: int | None = None, end: int | None = None) -> list[str]:
        """Give the cautions for a span, or with no span those that hold for the whole judgment."""
        of_the_whole = flag_cautions(self.flags) + [f"This copy {warning}." for warning in self.text_warnings]
        of_the_whole += [JUST_ADDED] * self.is_just_added
        if start is None or end is None:
            return of_the_whole
        cited = (str(each) for each in self.fallen_authorities if each.start < end and start < each.end)
        return [DISSENT] * self.in_dissent(start, end) + of_the_whole + list(dict.fromkeys(cited))
