"""What a person does to the collection: correcting a judgment, removing a document, forgetting a source."""

from pathlib import Path

from scaleqa_dagster.assets.corpus.field_corrections import corrections_of, read_field_histories
from scaleqa_dagster.assets.corpus.judgments import judgments_with_duplicates
from scaleqa_dagster.assets.corpus.versions import find_versions
from scaleqa_dagster.assets.documents.corrections import CorrectionBasis, read_correction_basis
from scaleqa_dagster.assets.documents.originals import RAW, latest_original
from scaleqa_dagster.assets.listing.removals import Removal, read_removals
from scaleqa_dagster.assets.listing.replacements import signature_of
from scaleqa_dagster.assets.listing.sources import (
    SAMPLE,
    configured_source,
    read_source_history,
    source_name,
    write_source_history,
)
from scaleqa_dagster.assets.listing.table import read_listing, write_listing
from scaleqa_dagster.assets.rows import Listed, Original, StoredText
from scaleqa_dagster.casebase.duplicates import Signature
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import DocumentError, UserError
from scaleqa_dagster.home import people
from scaleqa_dagster.home.files import delete
from scaleqa_dagster.home.kinds import JUDGMENT, KINDS, STATUTE, DocumentKind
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
    """Take a judgment or a statute out of its listing, with its copies. The next run clears its tables.

    A judgment's versions go too, unless it is superseded or with `only_this_version`. A statute's other
    editions stay.
    """
    home = project.home
    listings = {kind: read_listing(home, kind) for kind in KINDS}
    what = "judgment or statute" if listings[STATUTE] else "judgment"
    asked = find_row((row for rows in listings.values() for row in rows.values()), name, what=what)
    kind = next(kind for kind in KINDS if asked.key in listings[kind])
    rows = listings[kind]
    if kind == STATUTE:
        going, takes_all = _with_same_bytes(home, rows, asked), False
    else:
        going, takes_all = _with_versions(home, rows, asked, only_this_version)
    for row in going:
        # With a signature, the versions that stay would be taken for copies of it.
        likeness = _signature(home, row.key) if takes_all else None
        originals = read_rows(home.table(kind.raw, row.key), Original)
        removal = Removal(row=row, originals=originals, likeness=likeness, asked_for=asked.key)
        write_result(people.removal_file(home, row.key, kind), removal)
    write_listing(home, rows.values(), kind)
    return going


def undo_removal(project: Project, name: str) -> list[Listed]:
    """List a removed judgment or statute again, with the copies that went with it."""
    home = project.home
    removals = {removal.row.key: removal for kind in KINDS for removal in read_removals(home, kind)}
    asked = removals[find_row((removal.row for removal in removals.values()), name, "removed").key].asked_for
    kind = STATUTE if asked in people.removed_keys(home, STATUTE) else JUDGMENT
    listed = list(read_listing(home, kind).values())
    names_in_use = {(row.source, row.identity) for row in listed if not row.vanished}
    restored = [
        row.model_copy(update={"vanished": row.vanished or (row.source, row.identity) in names_in_use})
        for row in (removal.row for removal in removals.values() if removal.asked_for == asked)
    ]
    for row in restored:
        if originals := removals[row.key].originals:
            write_rows(home.table(kind.raw, row.key), Original, originals, key=row.key)
        delete(people.removal_file(home, row.key, kind))
    # A copy that was withheld comes after it, so that the copy is the duplicate.
    withheld = {record.key for record in project.ledger.troubled_records() if record.withheld}
    write_listing(home, sorted([*listed, *restored], key=lambda row: row.key in withheld), kind)
    return restored


def forget_source(
    project: Project, source: str, with_documents: bool, of_acts: bool = False
) -> tuple[str, dict[DocumentKind, int]]:
    """Stop refreshing a source, and perhaps unlist its documents. Give its name, and how many it brought.

    A name that both kinds have means the judgments' source, unless `of_acts`. The sample goes as a whole.
    """
    known = {kind: _source_names(project.home, kind) for kind in ([STATUTE] if of_acts else KINDS)}
    kinds = [kind for kind in known if source_name(source, kind) in known[kind]]
    name = source_name(source, next(iter(kinds or known)))
    if not kinds:
        names = ", ".join(dict.fromkeys(name for names in known.values() for name in names)) or "none"
        what = "source of Acts in" if of_acts else "source of"
        raise UserError(f"{name} is no {what} this home. Its sources are: {names}.")
    kinds = kinds if name == SAMPLE else kinds[:1]
    for kind in kinds:
        if configured_source(project, kind) == name:
            raise UserError(
                f"The setting `{kind.option}` names {name}, so every run would list it again. "
                "Change that first."
            )
    return name, {kind: _forget(project.home, kind, name, with_documents) for kind in kinds}


def _source_names(home: Home, kind: DocumentKind) -> list[str]:
    scraped = [scrape.source for scrape in read_source_history(home, kind).scrapes]
    return [*scraped, *(row.source for row in read_listing(home, kind).values())]


def _forget(home: Home, kind: DocumentKind, name: str, with_documents: bool) -> int:
    history, rows = read_source_history(home, kind), read_listing(home, kind)
    others = [scrape for scrape in history.scrapes if scrape.source != name]
    write_source_history(home, history.model_copy(update={"scrapes": others}), kind)
    own = {key for key, row in rows.items() if row.source == name}
    fetched = own & home.stored_keys(kind.raw)
    going = own if with_documents else own - fetched  # Runs would else go on trying to fetch these.
    _tie_corrections_to_bytes(home, going)
    write_listing(home, [row for key, row in rows.items() if key not in going], kind)
    return len(fetched)


def _with_versions(
    home: Home, rows: dict[str, Listed], asked: Listed, only_this_version: bool
) -> tuple[list[Listed], bool]:
    """Find the judgment's files that go with the one asked for, and tell whether those are all of them."""
    for versions in find_versions(home, rows):
        if copy := next((each for each in versions.copies if each.row.key == asked.key), None):
            version = versions.copies_of_version(copy)
            is_whole = not only_this_version and versions.serving in version
            going = [each.row for each in (versions.copies if is_whole else version)]
            return going, len(going) == len(versions.copies)
    return [asked], True


def _with_same_bytes(home: Home, rows: dict[str, Listed], asked: Listed) -> list[Listed]:
    hashes = {key: original.sha256 for key in rows if (original := latest_original(home, key, STATUTE))}
    return [row for key, row in rows.items() if hashes.get(key, key) == hashes.get(asked.key, asked.key)]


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
