"""What a Sinhala or Tamil query was searched as."""

from typing import Literal, TypeVar

from pydantic import BaseModel, Field

Language = Literal["Sinhala", "Tamil"]
Origin = Literal["lexicon", "built-in", "glossary"]  # The last is the user's own.
Result = TypeVar("Result", bound=BaseModel)


class Term(BaseModel, frozen=True):
    """A word or a few words of the query, with the English that was searched for them."""

    written: str
    english: list[str]
    origin: Origin


class Translation(BaseModel, frozen=True):
    """How a query with Sinhala or Tamil words was put into English."""

    language: Language
    searched: str = Field(
        description="What was searched. Edit it, and send it as the query. Empty if nothing could be."
    )
    terms: list[Term] = Field(default=[], description="Word by word. Empty if a language model translated.")
    model: str | None = Field(default=None, description="The language model that translated, if one did.")
    notes: list[str] = Field(default=[], exclude=True)  # They join the notes of the results.

    def attached_to(self, result: Result) -> Result:
        """Give a search's results or an answer with this translation, and with its notes first."""
        return result.model_copy(update={"translation": self, "notes": self.notes + dict(result)["notes"]})
