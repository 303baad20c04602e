"""The pages on which people keep a corrected answer, and withdraw one."""

from typing import Annotated

from fastapi import APIRouter, Form, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, ValidationError

from scaleqa_dagster.answering.retained_answers import Draft
from scaleqa_dagster.errors import UserError, describe_invalid
from scaleqa_dagster.research.library import Library
from scaleqa_dagster.web.rendering import render
from scaleqa_dagster.web.visitors import remember_name


class AnswerForm(BaseModel):
    """The form for keeping an answer, as it was typed."""

    question: str = ""
    answer: str = ""
    author: str = ""
    judgment: list[str] = []
    quote: list[str] = []


def retained_routes(library: Library) -> APIRouter:
    """Make the routes that list, keep and withdraw answers."""
    router = APIRouter(prefix="/retained", include_in_schema=False)

    @router.get("")
    def every_answer() -> Response:
        return render("retained.html", answers=library.retained())

    @router.post("")
    def retain(typed: Annotated[AnswerForm, Form()]) -> Response:
        """A source whose words were cleared is dropped. A refusal gives back all that was typed."""
        pairs = [pair for pair in zip(typed.judgment, typed.quote, strict=False) if pair[1].strip()]
        sources = [{"judgment": judgment, "quote": quote} for judgment, quote in pairs]
        try:
            kept = library.retain(Draft.model_validate(dict(typed) | {"sources": sources}))
        except (UserError, ValidationError) as error:
            reason = describe_invalid(error.errors()) if isinstance(error, ValidationError) else error
            return render("revise.html", 400, typed=typed, sources=pairs, error=reason)
        return remember_name(RedirectResponse(f"/retained#kept-{kept.id}", 303), kept.author)

    @router.post("/{id}/withdraw")
    def withdraw(id: str) -> Response:
        library.withdraw(id)
        return RedirectResponse("/retained", 303)

    return router
