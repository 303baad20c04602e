"""The pages on which people keep a corrected answer, withdraw one and bring one back."""

from contextlib import suppress
from itertools import compress
from typing import Annotated

from fastapi import APIRouter, Form, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, ValidationError

from scaleqa_dagster.answering.answer_files import AnswerFiles, Draft
from scaleqa_dagster.answering.retained_answers import damage_notes
from scaleqa_dagster.answering.source_marks import cited_sources, renumber
from scaleqa_dagster.casebase.reviews import tidy
from scaleqa_dagster.errors import UnknownName, UserError, describe_invalid
from scaleqa_dagster.research.library import Library
from scaleqa_dagster.web.rendering import render
from scaleqa_dagster.web.visitors import AUTHOR_COOKIE, remember_name


class AnswerForm(BaseModel):
    """The form for keeping an answer, as it was typed."""

    question: str = ""
    answer: str = ""
    author: str = ""
    judgment: list[str] = []
    quote: list[str] = []
    replaces: str = ""  # The id of the kept answer that its author had before them.

    @property
    def sources(self) -> list[tuple[str, str]]:
        """Each judgment with its words, in the places that the answer's marks refer to."""
        pairs = list(zip(self.judgment, self.quote, strict=False))
        return pairs[:-1] if pairs and not "".join(pairs[-1]).strip() else pairs

    def draft(self) -> Draft:
        """Drop the sources whose words were cleared, with their marks, and renumber the other marks."""
        stays, cited = [bool(quote.strip()) for _, quote in self.sources], cited_sources(self.answer)
        for number in sorted(cited):
            later = set(compress(range(number + 1, len(stays) + 1), stays[number:]))
            # The author may have renumbered by hand, and so mean a later source.
            if later - cited and number and not stays[number - 1]:
                raise UserError(
                    f"The answer cites [{number}], which you cleared, and not [{min(later - cited)}]. Take "
                    "that mark out, or use the numbers shown here, which are put in order when it is kept."
                )
        sources = [{"judgment": key, "quote": quote} for key, quote in compress(self.sources, stays)]
        return Draft.model_validate(dict(self) | {"answer": renumber(self.answer, stays), "sources": sources})


def retained_routes(library: Library) -> APIRouter:
    """Make the routes that list, keep, withdraw and restore answers."""
    router = APIRouter(prefix="/retained", include_in_schema=False)

    @router.get("")
    def every_answer() -> Response:
        answers, aside = library.retained(), library.retained(aside=True)
        return render("retained.html", answers=answers, aside=aside, notes=damage_notes(library.home))

    @router.post("")
    def retain(typed: Annotated[AnswerForm, Form()]) -> Response:
        """A refusal gives back all that was typed."""
        for other in AnswerFiles(library.home).for_question(typed.question)[:1]:
            if other.id != typed.replaces and tidy(other.kept.author) != tidy(typed.author):
                error = f"{other.kept.author} has answered this question. Keep yours again to replace that."
                shown = [each for each in library.retained() if each.id == other.id]
                typed.replaces = other.id
                return render("revise.html", 409, typed=typed, error=error, others=shown)
        try:
            kept = library.retain(typed.draft(), typed.replaces)
        except (UserError, ValidationError) as refusal:
            reason = describe_invalid(refusal.errors()) if isinstance(refusal, ValidationError) else refusal
            return render("revise.html", 400, typed=typed, error=reason)
        return remember_name(_to_the_list(kept.id), kept.author, AUTHOR_COOKIE)

    @router.post("/{id}/withdraw")
    def withdraw(id: str) -> Response:
        with suppress(UnknownName):  # After a double click, or on an old page. The list shows how it stands.
            library.withdraw(id)
        return _to_the_list(id)

    @router.post("/{id}/restore")
    def restore(id: str) -> Response:
        library.restore_answer(id)
        return _to_the_list(id)

    return router


def _to_the_list(id: str) -> Response:
    return RedirectResponse(f"/retained#kept-{id}", 303)
