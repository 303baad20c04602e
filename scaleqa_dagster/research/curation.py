"""What a person does to the collection: correcting a judgment, removing one, and forgetting a source."""

from pathlib import Path

from scaleqa_dagster.assets.corpus.field_corrections import corrections_of, read_field_histories
from scaleqa_dagster.assets.corpus.judgments import judgments_with_duplicates
from scaleqa_dagster.assets.corpus.versions import find_versions
from scaleqa_dagster.assets.documents.corrections import CorrectionBasis, read_correction_basis
from scaleqa_dagster.assets.documents.originals import RAW, latest_original
from scaleqa_dagster.assets.listing.removals import Removal, read_removals
from scaleqa_dagster.assets.listing.replacements import signature_of
from scaleqa_dagster.assets.listing.sources import read_source_history, source_name
from scaleqa_dagster.assets.listing.table import read_listing, write_listing
from scaleqa_dagster.assets.rows import Listed, Original, StoredText
from scaleqa_dagster.casebase.duplicates import Signature
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import DocumentError, UserError
from scaleqa_dagster.home import people
from scaleqa_dagster.home.files import delete
from scaleqa_dagster.home.results import write_result
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import read_rows, write_rows
from scaleqa_dagster.research.field_corrections import field_named, parse_field, store_field_corrections
from scaleqa_dagster.research.lookup import find_row, keys_of_judgment, one_judgment_named
from scaleqa_dagster.text.editing import editable
from scaleqa_dagster.text.reading import read_judgment


def text_to_edit(project: Project, name: str) -> str:
    """Give a judgment's clean text, in the form that a correction takes."""
    row = find_row(read_listing(project.home).values(), name)
    for text in read_rows(project.home.table("judgment_text", row.key), StoredText):
        return editable(text)
    raise UserError(
        f"{row.file} has no text. `scaleqa status` says why, and `scaleqa correct` can give it one."
    )


def correct(project: Project, name: str, text: Path) -> Listed:
    """Store a corrected text for a judgment, in place of any that it has under another name."""
    home, rows = project.home, read_listing(project.home)
    row = find_row(rows.values(), name)
    if not (originals := read_rows(home.table(RAW, row.key), Original)):
        raise UserError(f"{row.file} was never fetched. Add its text to a source folder instead.")
    if text.suffix.lower() != ".txt" or not text.is_file():
        raise UserError(f"{text} is not a .txt file.")
    try:
        read_judgment(text, project.settings.limits)
    except DocumentError as error:
        raise UserError(f"{text}: {error}.") from None
    earlier, others = read_correction_basis(home, row.key), keys_of_judgment(home, row.key) - {row.key}
    basis = CorrectionBasis(
        sha256=originals[-1].sha256, signature=(earlier and earlier.signature) or _signature(home, row.key)
    )
    write_result(people.correction_basis_file(home, row.key), basis)
    people.store_correction(home, row.key, text.read_bytes())
    for key in others:
        people.withdraw_correction(home, key)
    return row


def undo_correction(project: Project, name: str) -> Listed:
    """Go back to a judgment's own file, under whichever name it was corrected."""
    row = find_row(read_listing(project.home).values(), name)
    withdrawn = [
        people.withdraw_correction(project.home, key) for key in keys_of_judgment(project.home, row.key)
    ]
    if not any(withdrawn):
        raise UserError(f"{row.file} has no correction.")
    return row


def correct_field(project: Project, name: str, field: str, typed: str | None, by: str) -> str:
    """Correct a field of a judgment's record, or with nothing typed take that back. Give the file's name."""
    home = project.home
    judgments = judgments_with_duplicates(home)
    key = one_judgment_named(home, name)
    standing = corrections_of(read_field_histories(home), keys_of_judgment(home, key))
    if typed is None and field_named(field) not in [each.field for each in standing]:
        raise UserError(f"The {field} of {judgments[key].file} has no correction.")
    store_field_corrections(
        home, key, {field_named(field): None if typed is None else parse_field(field, typed)}, by
    )
    return judgments[key].file


def remove(project: Project, name: str, only_this_version: bool = False) -> list[Listed]:
    """Take a judgment out of the listing, with all its copies and versions. The next run clears its tables.

    A superseded version goes without the others, and so does any with `only_this_version`.
    """
    home, rows = project.home, read_listing(project.home)
    asked = find_row(rows.values(), name)
    going, takes_all = [asked], True
    for versions in find_versions(home, rows):
        if copy := next((each for each in versions.copies if each.row.key == asked.key), None):
            version = versions.copies_of_version(copy)
            is_whole = not only_this_version and versions.serving in version
            going = [each.row for each in (versions.copies if is_whole else version)]
            takes_all = len(going) == len(versions.copies)
    for row in going:
        # With a signature, the versions that stay would be taken for copies of it.
        likeness = _signature(home, row.key) if takes_all else None
        originals = read_rows(home.table(RAW, row.key), Original)
        removal = Removal(row=row, originals=originals, likeness=likeness, asked_for=asked.key)
        write_result(people.removal_file(home, row.key), removal)
    write_listing(home, rows.values())
    return going


def undo_removal(project: Project, name: str) -> list[Listed]:
    """List a removed judgment again, with the copies that went with it."""
    home, listed = project.home, list(read_listing(project.home).values())
    removals = {removal.row.key: removal for removal in read_removals(home)}
    asked = removals[find_row((removal.row for removal in removals.values()), name, "removed").key].asked_for
    names_in_use = {(row.source, row.identity) for row in listed if not row.vanished}
    restored = [
        row.model_copy(update={"vanished": row.vanished or (row.source, row.identity) in names_in_use})
        for row in (removal.row for removal in removals.values() if removal.asked_for == asked)
    ]
    for row in restored:
        if originals := removals[row.key].originals:
            write_rows(home.table(RAW, row.key), Original, originals, key=row.key)
        delete(people.removal_file(home, row.key))
    # A copy that was withheld comes after it, so that the copy is the duplicate.
    withheld = {record.key for record in project.ledger.troubled_records() if record.withheld}
    write_listing(home, sorted([*listed, *restored], key=lambda row: row.key in withheld))
    return restored


def forget_source(project: Project, source: str, with_judgments: bool) -> tuple[str, int]:
    """Stop refreshing a source, and perhaps unlist its judgments. Give its name, and how many it brought."""
    home, name = project.home, source_name(source)
    history, rows = read_source_history(home), read_listing(home)
    known = dict.fromkeys(
        [*(scrape.source for scrape in history.scrapes), *(row.source for row in rows.values())]
    )
    if name not in known:
        raise UserError(f"{name} is no source of this home. Its sources are: {', '.join(known) or 'none'}.")
    if project.settings.source and source_name(project.settings.source) == name:
        raise UserError(
            f"The setting `source` names {name}, so every run would list it again. Change that first."
        )
    others = [scrape for scrape in history.scrapes if scrape.source != name]
    write_result(home.sources, history.model_copy(update={"scrapes": others}))
    own = {key for key, row in rows.items() if row.source == name}
    fetched = own & home.stored_keys(RAW)
    going = own if with_judgments else own - fetched  # Runs would else go on trying to fetch these.
    _tie_corrections_to_bytes(home, going)
    write_listing(home, [row for key, row in rows.items() if key not in going])
    return name, len(fetched)


def _tie_corrections_to_bytes(home: Home, keys: set[str]) -> None:
    """Note which file each correction is of, so that another file of that name cannot inherit it."""
    corrected = people.correction_hashes(home).keys() | people.field_correction_files(home).keys()
    for key in corrected.intersection(keys):
        if original := latest_original(home, key):
            earlier = read_correction_basis(home, key)
            basis = CorrectionBasis(sha256=original.sha256, signature=earlier.signature if earlier else None)
            write_result(people.correction_basis_file(home, key), basis)


def _signature(home: Home, key: str) -> Signature | None:
    return next(map(signature_of, read_rows(home.table("judgment_text", key), StoredText)), None)
