"""How kept answers are stored: one plain file each, which is moved aside and never deleted."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field, StringConstraints, ValidationError

from scaleqa_dagster.answering.models import RetainedState
from scaleqa_dagster.casebase.reviews import LONGEST_NAME
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.errors import UnknownName
from scaleqa_dagster.home.files import write_text
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.retrieval.lexical import words
from scaleqa_dagster.retrieval.search import LONGEST_QUERY

FOLDERS: dict[RetainedState, str] = {"kept": "", "withdrawn": "withdrawn", "replaced": "replaced"}

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_QUERY)]


class Quotation(BaseModel, frozen=True):
    """Words of a judgment that a kept answer rests on."""

    judgment: Text = Field(description="Its key, file name or case number.")
    quote: Text = Field(description="Words of that judgment. They are checked against it.")


class Draft(BaseModel, frozen=True):
    """An answer that a person wants to keep."""

    question: Text
    answer: Text
    author: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_NAME)]
    sources: list[Quotation] = Field([], max_length=20)


class Kept(Draft, frozen=True):
    """A kept answer as it is stored. A source is a key and words: offsets would not survive a correction."""

    kept_at: datetime


class Stored(NamedTuple):
    """A kept answer with its id and where it lies."""

    id: str
    state: RetainedState
    kept: Kept


class AnswerFiles:
    """A home's kept answers. One stands for each question."""

    def __init__(self, home: Home) -> None:
        self._folder = home.people / "answers"

    def standing(self) -> list[Stored]:
        """Give the answers that stand, newest first. A damaged file is passed over."""
        return self._newest_first("kept")

    def aside(self) -> list[Stored]:
        """Give the answers that were withdrawn or replaced, newest first."""
        standing = {each.id for each in self.standing()}
        return [each for each in self._newest_first("withdrawn", "replaced") if each.id not in standing]

    def damaged(self) -> list[str]:
        """Name, from the home, the files of standing answers that cannot be read."""
        unread = (path for path in self._paths("kept") if not _read(path) and path.exists())
        return sorted(f"people/answers/{path.name}" for path in unread)

    def add(self, draft: Draft, replaces: str = "") -> Stored:
        """Store an answer in place of any for the same question, and of the one that `replaces` names."""
        id = fingerprint(draft)
        for state in FOLDERS:
            self._move(id, state, "kept")
        if not (kept := _read(self._path(id, "kept"))):
            kept = Kept(**dict(draft), kept_at=datetime.now(UTC))
            write_text(self._path(id, "kept"), kept.model_dump_json(indent=2))
        for other in self.standing():
            if other.id != id and (
                other.id == replaces or is_same_question(other.kept.question, kept.question)
            ):
                self._move(other.id, "kept", "replaced")
        return Stored(id, "kept", kept)

    def withdraw(self, id: str) -> None:
        """Put an answer aside. An older one that it stood in front of does not come back."""
        if id not in {path.stem for path in self._paths("kept")}:
            raise UnknownName(f"No retained answer has the id '{id[:40]}'.")
        kept = _read(self._path(id, "kept"))
        if kept and (copies := self.for_question(kept.question)) and copies[0].id == id:
            for other in copies[1:]:
                self._move(other.id, "kept", "replaced")
        self._move(id, "kept", "withdrawn")

    def restore(self, id: str) -> None:
        """Bring back an answer that was put aside, in place of any for the same question."""
        if not (found := next((each for each in self._newest_first(*FOLDERS) if each.id == id), None)):
            raise UnknownName(f"No withdrawn or replaced answer has the id '{id[:40]}'.")
        self._move(id, found.state, "kept")
        for other in self.for_question(found.kept.question):
            if other.id != id:
                self._move(other.id, "kept", "replaced")

    def for_question(self, question: str) -> list[Stored]:
        """Give the answers that stand for this question, newest first. Earlier releases kept several."""
        return [each for each in self.standing() if is_same_question(each.kept.question, question)]

    def _newest_first(self, *states: RetainedState) -> list[Stored]:
        paths = ((state, path) for state in states for path in self._paths(state))
        stored = [Stored(path.stem, state, kept) for state, path in paths if (kept := _read(path))]
        return sorted(stored, key=lambda each: each.kept.kept_at.timestamp(), reverse=True)

    def _paths(self, state: RetainedState) -> Iterator[Path]:
        return (self._folder / FOLDERS[state]).glob("[!.]*.json")

    def _path(self, id: str, state: RetainedState) -> Path:
        return self._folder / FOLDERS[state] / f"{id}.json"

    def _move(self, id: str, old: RetainedState, new: RetainedState) -> None:
        self._path(id, new).parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):  # It lies elsewhere, or somebody has just moved it.
            self._path(id, old).replace(self._path(id, new))


def is_same_question(one: str, other: str) -> bool:
    """Say whether two questions have the same words. One "not" makes another question."""
    return words(one) == words(other)


def _read(path: Path) -> Kept | None:
    try:
        status = path.stat()
        return _parse(path, status.st_mtime_ns, status.st_size)
    except (OSError, ValidationError):
        return None


@lru_cache(maxsize=20_000)
def _parse(path: Path, _changed: int, _size: int) -> Kept:
    return Kept.model_validate_json(path.read_bytes())
