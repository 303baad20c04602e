"""A statute as it was printed, and as it was understood. A field that cannot be read is None."""

from datetime import date
from typing import Literal

from pydantic import BaseModel

Edition = Literal["as enacted", "consolidation"]
Action = Literal["amends", "inserts", "replaces", "repeals"]


class Piece(BaseModel, frozen=True):
    """A run of words on one printed line, or a paragraph of a file that has no fixed lines.

    Positions are in points from the top left, or in characters for a file that has no type sizes.
    """

    text: str
    page: int  # From 0.
    left: float
    right: float
    baseline: float
    size: float


class StatuteText(BaseModel, frozen=True):
    """A statute's words and where they stand. This is the costly half of the reading, with the OCR."""

    pieces: list[Piece]
    pages: int = 0  # 0 for a file without pages.
    ocr_pages: list[int] = []  # From 1.
    warnings: list[str] = []  # Clauses that follow the file's name, such as "could not be read on page 3".


class Subsection(BaseModel, frozen=True):
    """Where a numbered subsection lies in its section's text. The end is exclusive."""

    number: str  # "1", "2A".
    start: int
    end: int


class AmendmentTag(BaseModel, frozen=True):
    """A consolidation's note that a law has changed a section, such as "[§ 2, 22 of 1995]"."""

    written: str
    number: int  # The amending law's number and year.
    year: int
    section: str | None = None  # The amending law's own section.


class Section(BaseModel, frozen=True):
    """A section of a statute, or an Article of the Constitution."""

    number: str  # "365B".
    heading: str | None = None  # The marginal note.
    text: str  # As printed, without the number. Each paragraph is one line.
    page: int | None = None  # Where it starts, from 1.
    division: str | None = None  # The Part or Chapter, such as "CHAPTER XVI: OF OFFENCES".
    subsections: list[Subsection] = []
    tags: list[AmendmentTag] = []
    # The tags that name an Amendment to the Constitution, which has no number and year: "3, 13th Amendment".
    named_tags: list[str] = []
    footnotes: list[str] = []  # An editor's, which are no part of the law.
    repealed: bool = False  # This edition prints it as repealed or omitted.


class Schedule(BaseModel, frozen=True):
    """A schedule, which follows the last section."""

    name: str  # "FIRST SCHEDULE".
    text: str
    page: int | None = None


class Amendment(BaseModel, frozen=True):
    """What one section of a statute does to one provision of another."""

    section: str  # The amending section. Its text is the amendment in its own words.
    action: Action
    statute: str  # The amended statute's title, as the casebase spells it: "Penal Code", "Constitution".
    statute_title: str = ""  # As the amending Act prints it.
    statute_number: int | None = None
    statute_year: int | None = None
    # The section or Article that it changes. None for the whole statute, or for what `other` names.
    target: str | None = None
    other: str | None = (
        None  # A provision that is no section: "First Schedule", "long title", "Chapter VIIA".
    )
    misread_as: str | None = None  # The number that OCR gave, where it is too doubtful to be the target.
    passage: str  # The words of the amending section that say so.
    new_section: Section | None = None  # What it inserts or substitutes, where it quotes the whole section.
    certified: date | None = None
    commencement: date | None = None  # Only where the Act states the day from which this change has effect.


class Enactment(BaseModel, frozen=True):
    """One edition of one statute."""

    title: str  # The short title, without number or year: "Penal Code (Amendment) Act".
    cited_as: str  # The title as the casebase spells it. An amending Act keeps its own title.
    long_title: str | None = None
    number: int | None = None
    year: int | None = None
    certified: date | None = None
    commencement: date | None = None  # Only where the statute prints the day on which it came into operation.
    commencement_note: str | None = None  # Its own words, where it leaves the day to an Order or has several.
    edition: Edition | None = None
    edition_year: int | None = None  # Of a consolidation, where that is printed.
    incorporates: list[AmendmentTag] = []  # The amending laws that a consolidation lists under its title.
    unit: Literal["section", "Article"] = "section"
    sections: list[Section]
    schedules: list[Schedule] = []
    amendments: list[Amendment] = []
    ocr_pages: list[int] = []  # From 1.
    warnings: list[str] = []  # The text's warnings, and those of the parsing, such as a gap in the numbers.
