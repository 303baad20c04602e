"""Commands by which people keep their own answers."""

from typing import Annotated

import typer

from scaleqa_dagster.commands import display, findings
from scaleqa_dagster.commands.options import HomeOption, JsonOption, open_library
from scaleqa_dagster.errors import UserError, describe_invalid


def keep(
    question: str,
    answer: str,
    author: Annotated[str, typer.Option("--by", help="Your name, which is shown with it.")],
    sources: Annotated[
        list[str] | None,
        typer.Option("--source", metavar="CASE=WORDS", help="A judgment and words of it. Repeat for more."),
    ] = None,
    home: HomeOption = None,
) -> None:
    """Keep an answer of your own, which later questions then find."""
    from pydantic import ValidationError

    from scaleqa_dagster.answering.retained_answers import Draft

    quotations = [
        dict(zip(("judgment", "quote"), each.split("=", 1), strict=False)) for each in sources or []
    ]
    try:
        draft = Draft.model_validate(
            {"question": question, "answer": answer, "author": author, "sources": quotations}
        )
    except ValidationError as error:
        raise UserError(describe_invalid(error.errors())) from None
    display.show_text(f"Kept as {open_library(home).retain(draft).id}.")


def list_answers(as_json: JsonOption = False, home: HomeOption = None) -> None:
    """List the answers that people have kept, newest first."""
    findings.show_entries(open_library(home).retained(), findings.retained_lines, as_json)


def withdraw(id: str, home: HomeOption = None) -> None:
    """Put a kept answer aside."""
    open_library(home).withdraw(id)
    display.show_text(f"Withdrawn: {id}")
