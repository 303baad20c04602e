"""A statute's printed line, with its marginal notes."""

from dataclasses import dataclass, field

from scaleqa_dagster.text.lines import Line


@dataclass(slots=True)
class Row:
    """A printed line of the text, with the notes that start beside it. A note is a list of its lines."""

    line: Line
    notes: list[list[str]] = field(default_factory=list)

    @property
    def text(self) -> str:
        """The line's words."""
        return self.line.text


def words_of(rows: list[Row], start: int, end: int) -> str:
    """Return the words of some lines, run together."""
    return " ".join(row.text for row in rows[start:end])
