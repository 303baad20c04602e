"""Writing so that a reader, or a crash, sees the old file or the new one and never half of it."""

import errno
import hashlib
import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """Give a path to write a file or a new folder at, which becomes `target` if the block succeeds."""
    temporary = partial_path(target.parent)
    try:
        yield temporary
        for file in filter(Path.is_file, temporary.rglob("*")) if temporary.is_dir() else [temporary]:
            _flush(file)
        temporary.replace(target)
    except OSError as error:
        if error.errno in NO_ROOM:
            error.filename = error.filename or str(target)  # A failed write does not say of which file.
        raise
    finally:
        delete(temporary)


def partial_path(folder: Path) -> Path:
    """Name a hidden file in the folder, for something that is still being written."""
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f".{uuid.uuid4().hex}.partial"


def delete_partial(*folders: Path) -> None:
    """Delete what a killed writer left. Nobody may be writing in these folders."""
    for path in [path for folder in folders for path in folder.rglob(".*.partial")]:
        delete(path)


def write_bytes(target: Path, content: bytes) -> None:
    """Write a file atomically."""
    with atomic_path(target) as temporary:
        temporary.write_bytes(content)


def write_together(contents: Mapping[Path, bytes]) -> None:
    """Write files that belong together. None is replaced until all are written."""
    with ExitStack() as written:
        for target, content in contents.items():
            temporary = written.enter_context(atomic_path(target))
            temporary.write_bytes(content)
            _flush(temporary)  # A network drive may say only now that it is full.


def write_text(target: Path, text: str) -> None:
    """Write a UTF-8 file atomically."""
    write_bytes(target, text.encode())


def delete(path: Path) -> None:
    """Delete a file or a folder, if it exists."""
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def file_hash(path: Path) -> str:
    """Give a file's SHA-256."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _flush(file: Path) -> None:
    with file.open("rb+") as written:
        os.fsync(written.fileno())
