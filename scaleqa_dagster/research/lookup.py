"""Finding the judgment that a person names."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from scaleqa_dagster.assets.corpus.judgments import JUDGMENTS, judgments_with_duplicates
from scaleqa_dagster.assets.listing.table import read_listing
from scaleqa_dagster.assets.rows import Judgment, Listed
from scaleqa_dagster.errors import UnknownName, UserError
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.law.citations.case_numbers import case_numbers_in
from scaleqa_dagster.retrieval.manifest import additions_notes, read_manifest

if TYPE_CHECKING:
    from scaleqa_dagster.retrieval.index import Index
    from scaleqa_dagster.retrieval.judgments import IndexedJudgment

LONGEST_NAME = 300


def find_row(
    rows: Iterable[Listed], name: str, where: str = "in this home", what: str = "judgment"
) -> Listed:
    """Find a document by key, path or file name: exactly if possible, or else in any letter case."""
    rows = list(rows)
    path = None
    with suppress(ValueError, RuntimeError, OSError):  # Not every name can be a path.
        path = str(Path(name).expanduser().resolve())
    for fits in (
        lambda row: name in (row.key, row.identity) or path in row.locations,
        lambda row: row.file == name,
        lambda row: row.file.casefold() == name.casefold(),
    ):
        found = list(filter(fits, rows))
        # A name that has been used again means the file that has it now.
        match [row for row in found if not row.vanished] or found:
            case [row]:
                return row
            case [_, *_] as several:
                raise UserError(
                    f"'{name}' fits several. Name one by its key: {', '.join(r.key for r in several)}."
                )
    raise UnknownName(f"No {what} named '{name}' is {where}.")


def listed_judgments(home: Home) -> dict[str, Judgment]:
    """Read distinct_judgments, less what has been removed since it was made."""
    listed = read_listing(home)
    judgments = {key: row for key, row in judgments_with_duplicates(home).items() if key in listed}
    if not judgments:
        raise UserError(f"{JUDGMENTS} is not made yet: use `scaleqa run`.")
    return judgments


def judgments_named(home: Home, name: str) -> list[str]:
    """Find judgments by key, file or case number. A duplicate stands for the copy that serves."""
    judgments = listed_judgments(home)
    with suppress(UnknownName):
        key = find_row(read_listing(home).values(), name).key
        return [judgments[key].duplicate_of or key] if key in judgments else []
    numbers = case_numbers_in(name)
    return [key for key, row in judgments.items() if not row.duplicate_of and numbers & set(row.numbers)]


def added_judgments_named(index: "Index", name: str) -> list["IndexedJudgment"]:
    """Find judgments by file or case number among the just added, which distinct_judgments lacks."""
    added, numbers = [each for each in index.judgments if each.is_just_added], case_numbers_in(name)
    by_file = [each for each in added if each.file.casefold() == name.casefold()]
    return by_file or [each for each in added if numbers.intersection(each.numbers)]


def nearest_to(index: "Index", name: str, hidden: Collection[str]) -> list[str]:
    """Give the citations of the judgments that a name fits loosely, or of those whose number is like it."""
    from scaleqa_dagster.retrieval.query.named_cases import BY_NAME, MOST_NEAREST, find_named_cases

    listed = index.listed(hidden)
    named = find_named_cases(index, name[:LONGEST_NAME], listed, listed)
    fitting = [
        each
        for each, tier, shown in zip(index.judgments, named.tiers, listed, strict=True)
        if shown and tier >= BY_NAME
    ]
    near = [each.citation for case in named.missing for each in case.nearest]
    return ([each.citation for each in fitting] or near)[:MOST_NEAREST]


def one_judgment_named(home: Home, name: str) -> str:
    """Find the key of the one judgment that a name fits, or refuse."""
    keys = judgments_named(home, name)
    if len(keys) != 1:
        found = (
            f"fits several. Name one by its key: {', '.join(keys)}" if keys else "is no judgment in this home"
        )
        raise UserError(" ".join([f"'{name}' {found}.", *additions_notes(read_manifest(home))]))
    return keys[0]


def keys_of_judgment(home: Home, key: str) -> set[str]:
    """Find the keys of all the copies and versions of the judgment that has this key."""
    serving = {row.key: row.duplicate_of or row.key for row in judgments_with_duplicates(home).values()}
    return {key, *(other for other in serving if serving[other] == serving.get(key))}
