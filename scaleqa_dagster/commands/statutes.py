"""The command that shows statutes and their sections."""

from typing import TYPE_CHECKING, Annotated

import typer

from scaleqa_dagster.commands.display import show_json, show_text
from scaleqa_dagster.commands.findings import (
    change_lines,
    place_lines,
    show_entries,
    statute_lines,
    wording_lines,
    wrapped,
)
from scaleqa_dagster.commands.options import HomeOption, JsonOption, open_library

if TYPE_CHECKING:
    from scaleqa_dagster.research.statutes import StatuteView
    from scaleqa_dagster.retrieval.statute_book.models import Law

MOST_JUDGMENTS = 10


def statute(
    title: Annotated[
        str | None, typer.Argument(help='Such as "Penal Code", CCPA or "Act No. 41 of 2022".')
    ] = None,
    section: Annotated[str | None, typer.Argument(help='Such as 296, 12(1) or "First Schedule".')] = None,
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """List the statutes held or one's sections, or show a section with its amendments and cases."""
    from scaleqa_dagster.retrieval.statute_book.models import MAY_BE_OTHER_AMENDMENTS

    library = open_library(home)
    if title is None:
        show_entries(library.laws(), _law_lines, as_json)
    elif as_json:
        show_json(library.statute(title, section))
    else:
        view = library.statute(title, section)
        lines = _section_lines(view) if view.section else _contents_lines(view)
        lines += [f"You may mean the {each}." for each in view.namesakes if not view.law]
        show_text("\n".join([*lines, *[MAY_BE_OTHER_AMENDMENTS] * bool(view.law)]))


def _law_lines(law: "Law") -> list[str]:
    editions = [f"{each.description} ({each.file})" + ", fictional" * each.fictional for each in law.editions]
    held = editions[:1] + [f"Also held: {each}" for each in editions[1:]] or ["Only its amendments are held."]
    return [law.name, *map(wrapped, held), *(wrapped(each, "   ! ") for each in law.cautions)]


def _contents_lines(view: "StatuteView") -> list[str]:
    if not (law := view.law):
        return [
            view.title,
            "   Its text is not held. `scaleqa run --acts` adds statutes.",
            *_judgment_lines(view),
        ]
    lines, division = (
        [*_law_lines(law), *(wrapped(f"Amended by the {each}") for each in law.amended_by), ""],
        None,
    )
    for each in view.contents:
        if each.division and each.division != division:
            lines.append(wrapped(division := each.division, ""))
        facts = [each.status, each.judgments and f"{each.judgments} judgment{'s' * (each.judgments > 1)}"]
        marks = "".join(f" [{fact}]" for fact in facts if fact)
        lines.append(wrapped(f"{each.heading or ''}{marks}", f"{each.number:>7}  ") or f"{each.number:>7}")
    return [*lines, ""]


def _section_lines(view: "StatuteView") -> list[str]:
    text = view.text
    lines = [view.label + (f": {text.heading}" if text and text.heading else "")]
    lines += [
        wrapped(each, "   ! ") for each in (text.cautions if text else view.law.cautions if view.law else [])
    ]
    lines += [
        wrapped(f"It changes {name} {number}, where any later amendments are shown.")
        for name, number in view.changes
    ]
    if text and text.latest:
        lines += wording_lines(text.latest.text, text.latest.edition, text.latest.page)
    elif not (text and text.superseded):
        lines.append("   Its text is not held.")
    if text and (old := text.superseded):
        lines += ["", "Earlier text, no longer in force", *wording_lines(old.text, old.edition, old.page)]
    if text and text.amendments:
        lines += ["", "Amendments"]
        for each in text.amendments:
            lines += change_lines(each, not (text.latest and text.latest.text == each.new_text))
    lines += ["", "What courts say of it"] * bool(view.construed)
    for number, passage in enumerate(view.construed, start=1):
        lines += [f"{number}. {passage.title}", *place_lines(dict(passage)), wrapped(f"“{passage.quote}”")]
    return [*lines, *([""] if view.is_of_a_schedule else _judgment_lines(view))]


def _judgment_lines(view: "StatuteView") -> list[str]:
    lines = ["", f"Judgments that name it: {len(view.judgments)}"]
    lines += [line for each in view.judgments[:MOST_JUDGMENTS] for line in statute_lines(dict(each))]
    return [*lines, *["`scaleqa under` lists them all."] * (len(view.judgments) > MOST_JUDGMENTS), ""]
