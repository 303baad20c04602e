"""Commands for saved searches. `scaleqa search --save` makes one."""

from typing import TYPE_CHECKING, Annotated

import typer

from scaleqa_dagster.commands import display, findings
from scaleqa_dagster.commands.options import HomeOption, JsonOption, open_library

if TYPE_CHECKING:
    from scaleqa_dagster.research.saved_searches import SavedSearch

searches = typer.Typer(help="See what is new to the searches that were saved.", no_args_is_help=True)


@searches.command("list")
def list_searches(as_json: JsonOption = False, home: HomeOption = None) -> None:
    """List the saved searches, each with how many judgments are new to it."""
    findings.show_entries(open_library(home).saved_searches(), _search_lines, as_json)


@searches.command("open")
def open_search(
    id: str,
    peek: Annotated[bool, typer.Option("--peek", help="Leave them new.")] = False,
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Show the judgments that are new to a search since it was last opened."""
    news = open_library(home).open_search(id, mark_seen=not peek)
    if as_json:
        display.show_json(news)
        return
    left = news.search.new_count - len(news.new)
    more = [f"Open it again for {left} more."] * bool(left)
    display.show_text("\n".join([*_search_lines(news.search), "", *findings.result_lines(news.new), *more]))


@searches.command("delete")
def delete_search(id: str, home: HomeOption = None) -> None:
    """Delete a saved search, and end its feed."""
    open_library(home).delete_search(id)
    display.show_text(f"Deleted: {id}")


def _search_lines(search: "SavedSearch") -> list[str]:
    filters = [f"{name} {value}" for name, value in search.filters.chosen.items()]
    news = f"{search.new_count or 'Nothing'} new since {search.opened_at:%Y-%m-%d %H:%M} UTC."
    return [
        f"{search.name} ({search.id})",
        findings.wrapped(" · ".join([search.query, *filters])),
        f"   ! {search.fault}" if search.fault else f"   {news}",
    ]
