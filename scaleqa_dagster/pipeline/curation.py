"""Correcting a judgment's text, and taking a judgment out."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from scaleqa_dagster.casebase.duplicates import Signature
from scaleqa_dagster.engine.ledger import Work
from scaleqa_dagster.errors import DocumentError, UnknownName, UserError
from scaleqa_dagster.home.files import delete
from scaleqa_dagster.home.tables import read_rows, write_rows
from scaleqa_dagster.law.models import CaseRecord
from scaleqa_dagster.pipeline import people
from scaleqa_dagster.pipeline.documents import stale_inputs
from scaleqa_dagster.pipeline.judgments import forget_removed, judgments_with_duplicates
from scaleqa_dagster.pipeline.listing import read_listing, write_listing
from scaleqa_dagster.pipeline.project import Project
from scaleqa_dagster.pipeline.rows import Listed, Original, StoredText
from scaleqa_dagster.pipeline.stages import RAW
from scaleqa_dagster.text.editing import editable
from scaleqa_dagster.text.reading import read_judgment


def find_row(rows: Iterable[Listed], name: str, where: str = "in this home") -> Listed:
    """By key, by path, or by file name: exactly if possible, or else in any letter case."""
    rows = list(rows)
    path = None
    with suppress(ValueError, RuntimeError, OSError):  # Not every name can be a path.
        path = str(Path(name).expanduser().resolve())
    for fits in (
        lambda row: name in (row.key, row.identity) or path in row.locations,
        lambda row: row.file == name,
        lambda row: row.file.casefold() == name.casefold(),
    ):
        match list(filter(fits, rows)):
            case [row]:
                return row
            case [_, *_] as several:
                raise UserError(
                    f"'{name}' fits several. Name one by its key: {', '.join(r.key for r in several)}."
                )
    raise UnknownName(f"No judgment named '{name}' is {where}.")


def text_to_edit(project: Project, name: str) -> str:
    row = find_row(read_listing(project.home).values(), name)
    for text in read_rows(project.home.table("judgment_text", row.key), StoredText):
        return editable(text)
    raise UserError(
        f"{row.file} has no text. `scaleqa status` says why, and `scaleqa correct` can give it one."
    )


def correct(project: Project, name: str, text: Path) -> Listed:
    row = find_row(read_listing(project.home).values(), name)
    if row.key not in project.ledger.versions("raw_judgments"):
        raise UserError(f"{row.file} was never fetched. Add its text to a source folder instead.")
    if text.suffix.lower() != ".txt" or not text.is_file():
        raise UserError(f"{text} is not a .txt file.")
    try:
        read_judgment(text, project.settings.limits)
    except DocumentError as error:
        raise UserError(f"{text}: {error}.") from None
    people.store_correction(project.home, row.key, text.read_bytes())
    return row


def undo_correction(project: Project, name: str) -> Listed:
    row = find_row(read_listing(project.home).values(), name)
    if not people.withdraw_correction(project.home, row.key):
        raise UserError(f"{row.file} has no correction.")
    return row


def remove(project: Project, name: str) -> list[Listed]:
    """Take out a judgment under every name that it has."""
    home = project.home
    rows = read_listing(home)
    asked = find_row(rows.values(), name)
    originals = {row.key: row.duplicate_of or row.key for row in judgments_with_duplicates(home).values()}
    twins = [
        row for key, row in rows.items() if originals.get(key, key) == originals.get(asked.key, asked.key)
    ]
    for row in twins:
        people.store_removal(home, row, _likeness(project, row.key), asked.key)
    forget_removed(project)
    return twins


def undo_removal(project: Project, name: str) -> list[Listed]:
    home = project.home
    removals = {removal.row.key: removal for removal in people.removals(home)}
    asked = removals[find_row((removal.row for removal in removals.values()), name, "removed").key].asked_for
    restored = [removal.row for removal in removals.values() if removal.asked_for == asked]
    rows = [*read_listing(home).values(), *restored]
    for row in restored:
        _restore_original(project, removals[row.key])
        delete(people.removal_file(home, row.key))
    write_listing(home, rows)
    return restored


def _restore_original(project: Project, removal: people.Removal) -> None:
    key, originals = removal.row.key, removal.originals
    if originals and project.home.original(originals[-1].name).exists():
        write_rows(project.home.table(RAW.name, key), Original, originals, key=key)
        inputs = stale_inputs(project, RAW, {key: removal.row}).get(key)
        project.ledger.record(
            [Work.of(RAW.name, key, inputs, originals[-1].sha256, {"from": originals[-1].location})]
        )


def _likeness(project: Project, key: str) -> Signature | None:
    texts = read_rows(project.home.table("judgment_text", key), StoredText)
    records = read_rows(project.home.table("case_records", key), CaseRecord) or [CaseRecord()]
    return Signature(sketch=texts[0].sketch, **dict(records[0])) if texts else None
