"""The page on which people correct a judgment's record."""

from typing import Annotated, get_args

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel

from scaleqa_dagster.casebase.reviews import tidy
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.law.models import Outcome
from scaleqa_dagster.research.field_corrections import FIELDS
from scaleqa_dagster.research.judgment import Judgment
from scaleqa_dagster.research.library import Library
from scaleqa_dagster.web.rendering import render
from scaleqa_dagster.web.visitors import name_of, remember_name


class RecordForm(BaseModel):
    """The form as it was typed, with the values that it was opened with."""

    title: str = ""
    outcome: str = ""
    date: str = ""
    report: str = ""
    shown: list[str] = []  # In the order of FIELDS.
    by: str = ""
    undo: str = ""  # The field whose button was pressed.


def field_correction_routes(library: Library) -> APIRouter:
    """Make the routes that show and take the form."""
    router = APIRouter(prefix="/judgments/{name}/record", include_in_schema=False)

    def form_page(judgment: Judgment, form: RecordForm, error: UserError | None = None) -> Response:
        standing = {each.field: each for each in judgment.corrected_fields}
        corrected = {name: standing[field] for name, field in FIELDS.items() if field in standing}
        context = {"judgment": judgment, "form": form, "corrected": corrected, "outcomes": get_args(Outcome)}
        return render("record.html", 400 if error else 200, **context, error=error)

    @router.get("")
    def show_form(name: str, request: Request) -> Response:
        judgment = library.judgment(name)
        values = {
            "title": judgment.title,
            "outcome": judgment.outcome or "",
            "date": str(judgment.decided or ""),
            "report": "; ".join(judgment.record.reported_as),
        }
        shown = [values[field] for field in FIELDS]
        return form_page(
            judgment, RecordForm.model_validate(values | {"shown": shown, "by": name_of(request)})
        )

    @router.post("")
    def correct(name: str, form: Annotated[RecordForm, Form()]) -> Response:
        """Store only what this person changed, so that a form left open undoes nobody else's correction."""
        judgment = library.judgment(name)
        typed = {field: getattr(form, field) for field in FIELDS}
        changed = {
            f: typed[f] for f, was in zip(FIELDS, form.shown, strict=False) if tidy(typed[f]) != tidy(was)
        }
        try:
            if not tidy(form.by):
                raise UserError("A correction needs your name.")
            if changes := changed | ({form.undo: None} if form.undo else {}):
                library.correct_fields(judgment.key, changes, form.by)
        except UserError as error:
            return form_page(judgment, form, error)
        return remember_name(RedirectResponse(f"/judgments/{judgment.key}", 303), form.by)

    return router
