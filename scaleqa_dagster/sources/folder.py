"""A folder of PDF and text files, with its optional judgments.csv."""

import os
import shutil
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.errors import DocumentError, Unavailable, UserError
from scaleqa_dagster.home.store import FORMAT_FILE
from scaleqa_dagster.sources.details import read_details
from scaleqa_dagster.sources.models import Details, Entry, Provenance

SAMPLE = Path(__file__).parent / "sample"
DETAILS_FILE = "judgments.csv"
READABLE = (".pdf", ".txt")
# Listed too, so that they fail with a reason and do not go missing unnoticed.
WORD_PROCESSOR = (".doc", ".docx", ".odt", ".rtf")


def list_folder(root: Path) -> list[Entry]:
    """List the judgments in a folder and its sub-folders, or a single file."""
    if not root.exists():
        raise UserError(f"The source {root} does not exist. Name a folder, or sample, mirror or court.")
    files = list(walk(root))
    paths = [path for path in files if path.suffix.lower() in READABLE + WORD_PROCESSOR]
    if not any(path.suffix.lower() in READABLE for path in paths):
        raise UserError(f"{root} holds no judgments: no .pdf or .txt file was found there.")
    folder = root if root.is_dir() else root.parent
    names = [_printable(path.relative_to(folder).as_posix()) for path in paths]
    sheets = [path for path in files if path.parent == folder and path.name.lower() == DETAILS_FILE]
    details = _match_details(read_details(sheets[0]), names) if sheets else {}
    return [
        Entry(
            identity=name,
            file=PurePosixPath(name).name,
            locations=[_printable(str(path))],
            stamp=stamp(path),
            details=details.get(name, Details()),
        )
        for path, name in zip(paths, names, strict=True)
    ]


def folder_state(root: Path) -> str:
    """Return a fingerprint that changes whenever a file that matters is added, changed or deleted."""
    paths = (path for path in walk(root) if path.suffix.lower() in (*READABLE, *WORD_PROCESSOR, ".csv"))
    return fingerprint([(_printable(str(path)), stamp(path)) for path in paths])


def walk(root: Path) -> Iterator[Path]:
    """Yield every visible file in a fixed order, leaving out any home that lies inside the folder."""
    if root.is_file():
        yield root
    for folder, subfolders, names in os.walk(root):
        is_home = FORMAT_FILE in names
        if is_home and Path(folder) == root:
            raise UserError(f"The source {root} is a SCaLe-QA home. Keep judgments in a folder of their own.")
        subfolders[:] = [] if is_home else sorted(filter(_visible, subfolders))
        if not is_home:
            yield from (Path(folder, name) for name in sorted(filter(_visible, names)))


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
        raise DocumentError(f"{path.suffix} files are not read: save it as a PDF or as plain text")
    if not path.is_file() or not os.access(path, os.R_OK):
        raise Unavailable(f"cannot open {path}: it is gone, not a plain file, or not readable")
    if path.stat().st_size > max_bytes:
        raise DocumentError(f"the file is over {max_bytes / 1e6:g} MB (limits.file_megabytes)")
    shutil.copyfile(path, target)
    return Provenance(location=str(path))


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


def _visible(name: str) -> bool:
    return not name.startswith((".", "~$", "__MACOSX"))


def _printable(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")
