"""Correcting a judgment's text, and taking a judgment out."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from scaleqa_dagster.assets.corpus.judgments import judgments_with_duplicates, read_headings
from scaleqa_dagster.assets.documents.originals import RAW
from scaleqa_dagster.assets.listing.removals import Removal, read_removals
from scaleqa_dagster.assets.listing.table import read_listing, write_listing
from scaleqa_dagster.assets.rows import Listed, Original, StoredText
from scaleqa_dagster.casebase.duplicates import Signature, is_same_judgment
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import DocumentError, UnknownName, UserError
from scaleqa_dagster.home import people
from scaleqa_dagster.home.files import delete
from scaleqa_dagster.home.results import write_result
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import read_rows, write_rows
from scaleqa_dagster.text.editing import editable
from scaleqa_dagster.text.reading import read_judgment


def find_row(rows: Iterable[Listed], name: str, where: str = "in this home") -> Listed:
    """Find a judgment by key, path or file name: exactly if possible, or else in any letter case."""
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
    """Give a judgment's clean text, in the form that a correction takes."""
    row = find_row(read_listing(project.home).values(), name)
    for text in read_rows(project.home.table("judgment_text", row.key), StoredText):
        return editable(text)
    raise UserError(
        f"{row.file} has no text. `scaleqa status` says why, and `scaleqa correct` can give it one."
    )


def correct(project: Project, name: str, text: Path) -> Listed:
    """Store a corrected text for a judgment, once it has been read without fault."""
    row = find_row(read_listing(project.home).values(), name)
    if row.key not in project.home.stored_keys(RAW):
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
    """Go back to a judgment's own file."""
    row = find_row(read_listing(project.home).values(), name)
    if not people.withdraw_correction(project.home, row.key):
        raise UserError(f"{row.file} has no correction.")
    return row


def remove(project: Project, name: str) -> list[Listed]:
    """Take a judgment out of the listing under every name that it has. The next run clears its tables."""
    home = project.home
    rows = read_listing(home)
    asked = find_row(rows.values(), name)
    signatures = _signatures(home, asked.key)
    first_copy = {row.key: row.duplicate_of or row.key for row in judgments_with_duplicates(home).values()}

    def is_copy(key: str) -> bool:
        pair = signatures.get(key), signatures.get(asked.key)
        is_marked = first_copy.get(key, key) == first_copy.get(asked.key, asked.key)
        return is_marked or bool(pair[0] and pair[1] and is_same_judgment(pair[0], pair[1]))

    copies = [row for key, row in rows.items() if is_copy(key)]
    for row in copies:
        originals = read_rows(home.table(RAW, row.key), Original)
        removal = Removal(row=row, originals=originals, likeness=signatures.get(row.key), asked_for=asked.key)
        write_result(people.removal_file(home, row.key), removal)
    write_listing(home, rows.values())
    return copies


def undo_removal(project: Project, name: str) -> list[Listed]:
    """List a removed judgment again, with the copies that went with it."""
    home = project.home
    removals = {removal.row.key: removal for removal in read_removals(home)}
    asked = removals[find_row((removal.row for removal in removals.values()), name, "removed").key].asked_for
    restored = [removal.row for removal in removals.values() if removal.asked_for == asked]
    # A copy that was withheld comes after it, so that the copy is the duplicate.
    withheld = {record.key for record in project.ledger.troubled_records() if record.withheld}
    rows = sorted([*read_listing(home).values(), *restored], key=lambda row: row.key in withheld)
    for row in restored:
        if originals := removals[row.key].originals:
            write_rows(home.table(RAW, row.key), Original, originals, key=row.key)
        delete(people.removal_file(home, row.key))
    write_listing(home, rows)
    return restored


def _signatures(home: Home, asked: str) -> dict[str, Signature]:
    """Read what each judgment is known again by. The one asked for needs only its text."""
    signatures = {key: Signature(**heading) for key, heading in read_headings(home).items()}
    for text in read_rows(home.table("judgment_text", asked), StoredText):
        signatures.setdefault(asked, Signature(sketch=text.sketch, case_number=None, decided=None))
    return signatures
