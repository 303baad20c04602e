"""The laws and sections that a home holds. Every text here is one that a publisher printed."""

import re
from datetime import date
from typing import Literal

from pydantic import BaseModel, Field

from scaleqa_dagster.legislation.models import Action
from scaleqa_dagster.retrieval.judgments import spelt_out

MAY_BE_OTHER_AMENDMENTS = "Only the statutes held here were searched, so there may be other amendments."
BY_ORDER = "An Order in the Gazette sets when it, or a part, comes into operation. Orders are not held."
DONE = {"amends": "amended", "inserts": "inserted", "replaces": "replaced", "repeals": "repealed"}


class Edition(BaseModel, frozen=True):
    """One file of a statute."""

    key: str
    file: str
    description: str = Field(description='Such as "as enacted, certified on 5 March 2019".')
    fictional: bool = False
    warnings: list[str] = []


class Wording(BaseModel, frozen=True):
    """Words as one file prints them, with a paragraph a line."""

    text: str
    edition: Edition
    page: int | None = None


class Change(BaseModel, frozen=True):
    """What one section of an Act did to a provision of another."""

    action: Action
    act: str = Field(description="The amending Act's name, or only its number if it is not held.")
    section: str | None = Field(description="The amending Act's own section.")
    year: int | None
    certified: date | None = None
    commencement: date | None = Field(default=None, description="Only where the Act states the day.")
    commencement_note: str | None = None
    provision: str | None = Field(default=None, description="What it changes, if that is no section.")
    words: Wording | None = Field(default=None, description="Null if only an edition's note tells of it.")
    new_heading: str | None = None
    new_text: str | None = Field(default=None, description="The whole new section, as `words` quote it.")
    subsections: list[str] = Field(
        default=[], description="Those that it names. With none, it may touch any."
    )
    misread_as: str | None = Field(default=None, description="The number that OCR gave, if it is in doubt.")
    in_edition: bool = Field(default=False, description="The edition shown already has this change.")

    @property
    def source(self) -> str:
        """Where and when it was made, as in "section 4 of the X Act, No. 1 of 2020 (5 March 2020)"."""
        act = f"the {self.act}" if self.words else self.act
        when = f" ({spelt_out(self.certified)})" if self.certified else ""
        return f"section {self.section} of {act}{when}" if self.section else f"{act}{when}"

    def is_after(self, day: date) -> bool:
        """Say whether it was surely made, or took effect, after a day."""
        days = list(filter(None, [self.certified, self.commencement]))
        return max(days) > day if days else (self.year or 0) > day.year

    def touches(self, subsection: str | None) -> bool:
        """Say whether it may bear on a subsection, or with None on the section at all."""
        return not (subsection and self.subsections) or subsection in self.subsections


class Law(BaseModel, frozen=True):
    """A statute that is held in some edition, or that a held Act amends."""

    name: str = Field(description="Unique: the title, with the number and year where those tell it apart.")
    title: str = Field(description="As judgments name it.")
    number: int | None = None
    year: int | None = None
    certified: date | None = None
    long_title: str | None = None
    unit: Literal["section", "Article"] = "section"
    editions: list[Edition] = Field(default=[], description="The one shown comes first.")
    is_amending: bool = False
    amends: list[str] = Field(default=[], description="The names of the laws that it changes.")
    amended_by: list[str] = Field(default=[], description="The names of the Acts held that change it.")
    amending_numbers: list[str] = Field(default=[], description='Of all known amendments, as "22 of 1995".')
    changes: list[Change] = Field(default=[], description="To the whole, or to what is no section.")
    later_namesake: str | None = None
    commencement_note: str | None = None
    lapses_under: str | None = Field(default=None, description="The section that limits how long it lasts.")

    @property
    def repeal(self) -> Change | None:
        """The repeal of the whole statute."""
        return next((each for each in self.changes if each.action == "repeals" and not each.provision), None)

    @property
    def cautions(self) -> list[str]:
        """The reasons to doubt that the statute is in force."""
        if self.repeal:
            return [f"The whole statute was repealed by {self.repeal.source}."]
        cautions = [
            self.later_namesake and f"A later statute has the same title: {self.later_namesake}.",
            self.lapses_under and f"It was enacted for a limited time: see section {self.lapses_under}.",
            is_left_to_an_order(self.commencement_note) and BY_ORDER,
        ]
        return [each for each in cautions if each]

    def is_repealed_by(self, year: int | None) -> bool:
        """Say whether it was repealed before a year, or with None at all."""
        return bool(self.repeal) and not (year and self.repeal and (self.repeal.year or 0) >= year)

    def label(self, section: str) -> str:
        """Name one of its sections, as in "Penal Code, section 296"."""
        return f"{self.name}, {section if names_a_schedule(section) else f'{self.unit} {section}'}"


class HeldSection(BaseModel, frozen=True):
    """A section or schedule whose text is held, or that a held Act changes."""

    law: str
    number: str  # For a schedule, its name in capitals.
    heading: str | None = None
    division: str | None = None
    printed: Wording | None = Field(default=None, description="In the latest edition that has it.")
    earlier: list[Wording] = Field(default=[], description="In the other editions, where they differ.")
    printed_as_repealed: bool = False
    is_dropped: bool = Field(default=False, description="The latest edition lacks it, and should have it.")
    may_run_on: bool = Field(default=False, description="The next number was not found in its edition.")
    amendments: list[Change] = Field(default=[], description="In order of date.")
    perhaps_changed_by: list[str] = Field(default=[], description="Scanned Acts' sections that may mean it.")

    @property
    def is_schedule(self) -> bool:
        """True for a schedule, which is shown like a section but is not searched or quoted."""
        return names_a_schedule(self.number)

    @property
    def recast_by(self) -> Change | None:
        """The last change since the edition that inserted, replaced or repealed the whole section."""
        later = (each for each in reversed(self.amendments) if not each.in_edition)
        return next((each for each in later if each.action != "amends"), None)

    @property
    def is_repealed(self) -> bool:
        """True if the last that is known of it is its repeal."""
        return self.recast_by.action == "repeals" if self.recast_by else self.printed_as_repealed

    @property
    def latest(self) -> Wording | None:
        """The last whole text that was printed, or None if it is not held or has been repealed."""
        if self.is_repealed:
            return None
        if not (change := self.recast_by):
            return self.printed
        return change.words and as_changed(change, change.new_text or change.words.text)

    @property
    def latest_heading(self) -> str | None:
        """The heading that goes with `latest`, or that it had when it was repealed."""
        recast = [
            each for each in self.amendments if each.action in ("inserts", "replaces") and not each.in_edition
        ]
        return recast[-1].new_heading if recast else self.heading

    @property
    def unapplied(self) -> list[Change]:
        """The amendments that `latest` does not show."""
        start = self.amendments.index(self.recast_by) + 1 if self.recast_by else 0
        return [each for each in self.amendments[start:] if not each.in_edition]

    @property
    def status(self) -> str | None:
        """What became of it since the edition, in a word."""
        if self.is_repealed:
            return "repealed"
        return DONE[self.recast_by.action] if self.recast_by else "amended" if self.unapplied else None


class SectionLink(BaseModel, frozen=True):
    """A place in a text that names a section."""

    law: str = Field(description="With `section`, what /statute takes as its `title`.")
    section: str
    label: str
    start: int
    end: int


class LaterAmendment(BaseModel, frozen=True):
    """An amendment of a section that a judgment names, made after that judgment."""

    law: str
    section: str
    label: str
    change: Change = Field(description="Without the text of its words.")
    start: int = Field(description="With `end`, where the judgment first names the section.")
    end: int


class SectionQuote(BaseModel, frozen=True):
    """The words of a section that a query names or that bear on it."""

    law: str = Field(description="With `section`, what /statute takes as its `title`.")
    section: str
    label: str
    heading: str | None
    quote: str = Field(description="A paragraph a line. A line “…” stands for what is left out.")
    edition: Edition
    page: int | None
    amendments: list[Change] = Field(description="Those that are held, and that the quote does not show.")
    cautions: list[str]
    named: bool = Field(description="The query names it by its number.")
    judgments: int = Field(description="How many judgments here name it.")


def names_a_schedule(number: str) -> bool:
    """Say whether what stands for a section's number is a schedule's name."""
    return "schedule" in number.lower()


def schedule_name(written: str) -> str:
    """Give the one spelling of a schedule's name, such as FIRST SCHEDULE."""
    return " ".join(re.findall(r"\w+", written.upper())).removeprefix("THE ")


def is_left_to_an_order(commencement_note: str | None) -> bool:
    """Say whether a statute leaves the day on which it comes into operation to a Minister."""
    return "Gazette" in (commencement_note or "")


def as_changed(change: Change, text: str) -> Wording:
    """Give words of an amending Act, with an edition that says what they did."""
    assert change.words
    description = f"as {DONE[change.action]} by {change.source}"
    if text == change.words.text:
        description = f"the words of {change.source}, which {DONE[change.action]} it"
    edition = change.words.edition.model_copy(update={"description": description})
    return Wording(text=text, edition=edition, page=change.words.page)
