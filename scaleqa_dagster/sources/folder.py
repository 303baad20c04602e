"""A folder of judgments, with its optional judgments.csv, or a folder of statutes."""

import os
import shutil
import unicodedata
from collections import Counter
from collections.abc import Collection
from pathlib import Path, PurePosixPath

from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.errors import DocumentError, Unavailable, UserError
from scaleqa_dagster.home.kinds import JUDGMENT, STATUTE, DocumentKind
from scaleqa_dagster.sources.details import read_details
from scaleqa_dagster.sources.models import Details, Entry, PassedOver, Provenance, SourceListing
from scaleqa_dagster.sources.saved_pages import holds_listing
from scaleqa_dagster.sources.walking import WEB_PAGE, Found, walk

SAMPLE = Path(__file__).parent / "sample"
SAMPLE_ACTS = Path(__file__).parent / "sample_acts"
DETAILS_FILE = "judgments.csv"
READABLE = (".pdf", ".txt", ".docx", *WEB_PAGE, ".tif", ".tiff")
# Likely to be judgments, so they are listed too, and fail with advice.
CONVERTIBLE = (".doc", ".docm", ".odt", ".rtf", ".wpd", ".pages", ".mht", ".mhtml")
FORMATS = "PDF, text, Word (.docx), HTML or TIFF"


def list_folder(root: Path, kind: DocumentKind = JUDGMENT, apart: Collection[str] = ()) -> SourceListing:
    """List the documents in a folder, its sub-folders and the folders that it links to, or a single file.

    `apart` names the sources of the other kind of document, which may lie inside it.
    """
    if not root.exists():
        sites = "sample, mirror or court" if kind == JUDGMENT else "sample or mirror"
        raise UserError(f"The source {root} does not exist. Name a folder, or {sites}.")
    paths, sheet, others = _sort_files(root, kind, apart)
    if not any(path.suffix.lower() in READABLE for path in paths):
        example = f" ({_name(others[0].path, root)} is {others[0].reason})" if others else ""
        raise UserError(f"{root} holds no {kind.plural}: no {FORMATS} file was found there{example}.")
    names = [_name(path, root) for path in paths]
    details = _match_details(read_details(sheet), names) if sheet else {}
    entries = [
        Entry(
            identity=name,
            file=PurePosixPath(name).name,
            locations=[_printable(str(path))],
            stamp=stamp(path),
            details=details.get(name, Details()),
        )
        for path, name in zip(paths, names, strict=True)
    ]
    left_out = [PassedOver(path=_name(path, root), reason=_printable(why or "")) for path, why in others]
    return SourceListing(entries, left_out)


def folder_state(root: Path) -> str:
    """Return a fingerprint that changes whenever a file that matters is added, changed or deleted."""
    suffixes = (*READABLE, *CONVERTIBLE, ".csv")
    paths = (path for path, reason in walk(root) if not reason and path.suffix.lower() in suffixes)
    return fingerprint([(_printable(str(path)), stamp(path)) for path in paths])


def stamp(path: Path) -> str:
    """Return a file's size and times as a string, which changes when the file does."""
    try:
        status = path.stat()
    except OSError:
        return "unreadable"
    # The change time catches a replacement that kept its size and modification time.
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def copy_file(path: Path, target: Path, max_bytes: int) -> Provenance:
    """Copy a listed file to `target`, or raise DocumentError with the reason why it cannot be read."""
    if path.suffix.lower() not in READABLE:
        raise DocumentError(f"{path.suffix} files are not read: save it as a PDF, as .docx or as plain text")
    if not path.is_file() or not os.access(path, os.R_OK):
        raise Unavailable(f"cannot open {path}: it is gone, not a plain file, or not readable")
    if path.stat().st_size > max_bytes:
        raise DocumentError(f"the file is over {max_bytes / 1e6:g} MB (limits.file_megabytes)")
    shutil.copyfile(path, target)
    return Provenance(location=str(path))


def _sort_files(
    root: Path, kind: DocumentKind, apart: Collection[str]
) -> tuple[list[Path], Path | None, list[Found]]:
    """A folder's documents, its judgments.csv, and everything else."""
    documents, sheet, others = [], None, []
    other = STATUTE if kind == JUDGMENT else JUDGMENT
    for path, reason in walk(root, dict.fromkeys(apart, f"a source of {other.plural}")):
        suffix = path.suffix.lower()
        if reason:
            others.append(Found(path, reason))
        elif kind == JUDGMENT and path.name.lower() == DETAILS_FILE:
            if path.parent == root and not sheet:
                sheet = path
            else:
                others.append(Found(path, "a table of details, of which only the top folder's is read"))
        elif kind == JUDGMENT and suffix in WEB_PAGE and holds_listing(path):
            others.append(Found(path, "a saved listing: give it as a source of its own"))
        elif suffix in READABLE + CONVERTIBLE:
            documents.append(path)
        else:
            others.append(Found(path, f"not a {FORMATS} file"))
    return documents, sheet, others


def _name(path: Path, root: Path) -> str:
    return _printable(path.name if path == root else path.relative_to(root).as_posix())


def _match_details(rows: dict[str, Details], names: list[str]) -> dict[str, Details]:
    """People write a file's path, its name or just its stem, in any letter case."""
    folded_rows = {_fold(cell): details for cell, details in rows.items()}
    spellings = {
        name: [_fold(text) for text in (name, PurePosixPath(name).name, PurePosixPath(name).stem)]
        for name in names
    }
    uses = Counter(spelling for forms in spellings.values() for spelling in set(forms))
    matched = {}
    for name, forms in spellings.items():
        found = [folded_rows[form] for form in forms if uses[form] == 1 and form in folded_rows]
        if name in rows or found:
            matched[name] = rows.get(name) or found[0]
    return matched


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold().removeprefix("./")


def _printable(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")
