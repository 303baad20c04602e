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
    """Keep an answer of your own, in place of any for the same question."""
    from pydantic import ValidationError

    from scaleqa_dagster.answering.answer_files import AnswerFiles, Draft

    quotations = [
        dict(zip(("judgment", "quote"), each.split("=", 1), strict=False)) for each in sources or []
    ]
    try:
        draft = Draft.model_validate(
            {"question": question, "answer": answer, "author": author, "sources": quotations}
        )
    except ValidationError as error:
        raise UserError(describe_invalid(error.errors())) from None
    library = open_library(home)
    before = AnswerFiles(library.home).for_question(question)
    kept = library.retain(draft)
    display.show_text(f"Kept as {kept.id}.")
    for other in before:
        if other.id != kept.id:
            display.show_text(f"It replaces {other.id}, by {other.kept.author}.")


def list_answers(
    aside: Annotated[bool, typer.Option("--aside", help="List the withdrawn and replaced ones.")] = False,
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """List the answers that people have kept, newest first."""
    from scaleqa_dagster.answering.retained_answers import damage_notes

    library = open_library(home)
    findings.show_entries(library.retained(aside), findings.retained_lines, as_json)
    for note in damage_notes(library.home):
        display.show_error(note)


def withdraw(id: str, home: HomeOption = None) -> None:
    """Put a kept answer aside."""
    open_library(home).withdraw(id)
    display.show_text(f"Withdrawn: {id}")


def restore(id: str, home: HomeOption = None) -> None:
    """Bring back an answer that was withdrawn or replaced."""
    open_library(home).restore_answer(id)
    display.show_text(f"Restored: {id}")
