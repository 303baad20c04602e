"""Every file under a folder, once, through links too."""

import os
from collections import deque
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.home.store import FORMAT_FILE

# What systems and editors leave in every folder, and nobody needs to hear of.
LITTER = (".DS_Store", "._", "__MACOSX", "Thumbs.db", "desktop.ini", "~$", ".~lock.")
WEB_PAGE = (".html", ".htm", ".xhtml")


class Found(NamedTuple):
    """A file, or a file or folder that is left out for a reason."""

    path: Path
    reason: str | None = None


def walk(root: Path, skipped: Mapping[str, str] | None = None) -> Iterator[Found]:
    """Yield what lies under a folder in a fixed order, or the file that `root` is.

    Links are followed last, so that a file with a path of its own keeps that path, and so its key. `skipped`
    gives the reason for each resolved path that is to be left out.
    """
    if not root.is_dir():
        yield from [Found(root)] if root.exists() else []
        return
    if os.path.exists(root / FORMAT_FILE):  # noqa: PTH110 - Path.exists raises in a folder that is locked.
        raise UserError(f"The source {root} is a SCaLe-QA home. Keep your files in a folder of their own.")
    seen: dict[str, Path] = {}
    above = {str(folder) for folder in root.resolve().parents}
    paths: list[tuple[Path, str]] = []  # Each with its resolved path, which is slow to ask for.
    links = deque([root])
    while paths or links:
        path, real = paths.pop() if paths else (links[0], os.path.realpath(links.popleft()))
        is_folder = os.path.isdir(path)  # noqa: PTH112
        if skipped and real in skipped and path != root:
            yield Found(path, skipped[real])
            continue
        # A link may give a judgment's name to a file that is not listed under its own.
        real += "" if is_folder else f"/{path.suffix.lower()}"
        if real in seen:
            yield Found(path, f"the same as {seen[real].relative_to(root).as_posix()}")
        elif real in above:
            yield Found(path, "a link to a folder that holds this one")
        elif not is_folder:
            seen[real] = path
            yield Found(path, None if os.path.exists(path) else "a link to nothing")  # noqa: PTH110
        else:
            seen[real] = path
            yield from _open_folder(path, real, paths, links)


def _open_folder(
    folder: Path, real: str, paths: list[tuple[Path, str]], links: deque[Path]
) -> Iterator[Found]:
    """Queues a folder's files, then its sub-folders, and yields what is left out."""
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: (entry.is_dir(follow_symlinks=False), entry.name))
    except OSError as error:
        yield Found(folder, f"a folder that cannot be opened ({error.strerror})")
        return
    names = {entry.name for entry in entries}
    if FORMAT_FILE in names:
        yield Found(folder, "a SCaLe-QA home")
        return
    inside = []
    for entry in entries:
        path, page = Path(entry.path), entry.name.removesuffix("_files")
        if entry.name.startswith(LITTER):
            continue
        if entry.name.startswith("."):
            yield Found(path, "hidden")
        elif page != entry.name and any(page + suffix in names for suffix in WEB_PAGE):
            yield Found(path, "the pictures and scripts of a saved page")
        elif entry.is_symlink():
            links.append(path)
        else:
            inside.append((path, os.path.join(real, entry.name)))  # noqa: PTH118
    paths += reversed(inside)
