"""Searches that people saved, and the judgments that are new to each. No run writes them."""

import re
import secrets
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock
from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.errors import NoIndex, UnknownName, UserError
from scaleqa_dagster.home.files import delete
from scaleqa_dagster.home.people import saved_searches_folder
from scaleqa_dagster.home.results import read_result, write_result
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import read_rows
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.modes import Mode
from scaleqa_dagster.retrieval.query.filters import Filters
from scaleqa_dagster.retrieval.search import Ranking, Result, results_at

MOST_SAVED = 200
MOST_AT_ONCE = 100
LONGEST_NAME = 200
# Fewer than the best that count as known, so that a reshuffle after a new model is no news.
WATCHED = 20
ID = re.compile(r"[0-9a-f]{20}")


class SearchToSave(BaseModel, frozen=True, extra="forbid"):
    """A search that a person wants to be told of new judgments for."""

    query: str
    name: str = Field(default="", max_length=LONGEST_NAME, description="By default, the start of the query.")
    filters: Filters = Filters()
    mode: Mode = Mode.hybrid
    exact: bool | None = None


class SavedSearch(SearchToSave, frozen=True):
    """A saved search, with how many judgments are new to it."""

    id: str
    saved_at: datetime
    opened_at: datetime
    new_count: int
    watches_all: bool  # It is exact, so every match is watched, and not only the best.
    fault: str | None = None  # Why it cannot be run just now.


class News(BaseModel, frozen=True):
    """What a saved search has found since it was last opened, and what it found before that."""

    search: SavedSearch  # As it stood before this opening.
    new: list[Result]
    earlier: list[Result]  # Those that were new at earlier openings, the latest first.


class Arrival(NamedTuple):
    """A judgment that came to match a search after it was saved."""

    result: Result
    at: datetime


class _Stored(SearchToSave, frozen=True, extra="ignore"):
    saved_at: AwareDatetime
    opened_at: AwareDatetime
    known: list[str]  # The keys of what it matched when it was saved.
    shown: list[str] = []  # Those that openings have shown since, the latest first.
    salt: str  # Goes into the address of its feed.


class SavedSearches:
    """A home's saved searches, one plain file each. `run` ranks the collection for one."""

    def __init__(self, home: Home, run: Callable[[SearchToSave], tuple[Index, Ranking]]) -> None:
        self._home, self._run, self._folder = home, run, saved_searches_folder(home)

    def save(self, search: SearchToSave) -> SavedSearch:
        """Save a search. Saving it again changes only its name."""
        index, ranking = self._run(search)
        id = fingerprint(search.query.split(), search.filters.chosen, search.mode, search.exact)
        name, now = " ".join(search.name.split()), datetime.now(UTC)
        with self._lock():
            if self._path(id).exists():
                stored = self._read(id)
            elif len(self._ids()) >= MOST_SAVED:
                raise UserError(f"A home keeps at most {MOST_SAVED} saved searches. Delete one first.")
            else:
                known, name = (
                    _keys(index, ranking.matches()),
                    name or " ".join(search.query.split())[:LONGEST_NAME],
                )
                stored = _Stored(
                    **dict(search), saved_at=now, opened_at=now, known=known, salt=secrets.token_hex()
                )
            stored = stored.model_copy(update={"name": name or stored.name})
            write_result(self._path(id), stored)
        return _described(id, stored, index, ranking)

    def all(self) -> list[SavedSearch]:
        """Give every saved search, the latest first. One that cannot be read or run says why."""
        searches = []
        for id in self._ids():
            stored = None
            try:
                stored = self._read(id)
                searches.append(_described(id, stored, *self._run(stored)))
            except NoIndex:
                raise
            except UnknownName:  # Somebody has just deleted it.
                continue
            except UserError as error:
                searches.append(_faulty(id, stored, error))
        return sorted(searches, key=lambda each: each.saved_at, reverse=True)

    def news(self, id: str, opening: bool) -> News:
        """Give what is new to a search. After an opening, what it gave is no longer new."""
        index, ranking = self._run(self._read(id))
        with self._lock():
            stored = self._read(id)
            new = _unknown(index, _watched(ranking), [*stored.known, *stored.shown])[:MOST_AT_ONCE]
            if opening:
                opened = {"opened_at": datetime.now(UTC), "shown": _keys(index, new) + stored.shown}
                write_result(self._path(id), stored.model_copy(update=opened))
        matches = set(ranking.matches())
        earlier = [
            place for key in stored.shown if (place := index.places_by_any_key.get(key, -1)) in matches
        ]
        return News(
            search=_described(id, stored, index, ranking),
            new=results_at(index, ranking, new),
            earlier=results_at(index, ranking, earlier[:WATCHED]),
        )

    def arrivals(self, id: str) -> tuple[SavedSearch, list[Arrival]]:
        """Give the latest judgments to match since a search was saved, whether or not anybody opened it."""
        stored = self._read(id)
        index, ranking = self._run(stored)
        fetched = {
            place: max(stored.saved_at, self._fetched(index.judgments[place].key) or stored.saved_at)
            for place in _unknown(index, _watched(ranking), stored.known)
        }
        latest = sorted(fetched, key=fetched.__getitem__, reverse=True)[:MOST_AT_ONCE]
        arrivals = map(Arrival, results_at(index, ranking, latest), map(fetched.__getitem__, latest))
        return _described(id, stored, index, ranking), list(arrivals)

    def salt(self, id: str) -> str:
        """Give the random secret from which the address of a search's feed is made."""
        return self._read(id).salt

    def delete(self, id: str) -> None:
        """Delete a saved search, which ends its feed."""
        with self._lock():
            if id not in self._ids():
                raise _unknown_id(id)
            delete(self._path(id))

    def _fetched(self, key: str) -> datetime | None:
        # Imported here because it brings the download clients, which a search can do without.
        from scaleqa_dagster.assets.documents.originals import RAW
        from scaleqa_dagster.assets.rows import Original

        versions = read_rows(self._home.table(RAW, key), Original)
        return versions[0].fetched.replace(tzinfo=versions[0].fetched.tzinfo or UTC) if versions else None

    def _ids(self) -> list[str]:
        return [path.stem for path in self._folder.glob("*.json") if ID.fullmatch(path.stem)]

    def _path(self, id: str) -> Path:
        return self._folder / f"{id}.json"

    def _read(self, id: str) -> _Stored:
        try:
            stored = read_result(self._path(id), _Stored) if ID.fullmatch(id) else None
        except ValidationError:
            raise UserError(
                f"people/searches/{id}.json is damaged. Mend it, or delete this search."
            ) from None
        if not stored:
            raise _unknown_id(id)
        return stored

    def _lock(self) -> FileLock:
        return FileLock(self._home.root / "locks" / "saved-searches.lock")


def _unknown_id(id: str) -> UnknownName:
    return UnknownName(f"No saved search has the id '{id[:40]}'.")


def _watched(ranking: Ranking) -> list[int]:
    return ranking.matches()[: WATCHED if ranking.total is None else None]


def _keys(index: Index, places: Iterable[int]) -> list[str]:
    return [index.judgments[place].key for place in places]


def _unknown(index: Index, places: list[int], keys: list[str]) -> list[int]:
    """Leave out the judgments that have these keys. Another copy or version of one is no news either."""
    known = set(map(index.places_by_any_key.get, keys))
    return [place for place in places if place not in known]


def _described(id: str, stored: _Stored, index: Index, ranking: Ranking) -> SavedSearch:
    new = _unknown(index, _watched(ranking), [*stored.known, *stored.shown])
    fields = stored.model_dump(include=set(SavedSearch.model_fields))
    return SavedSearch(**fields, id=id, new_count=len(new), watches_all=ranking.total is not None)


def _faulty(id: str, stored: _Stored | None, error: UserError) -> SavedSearch:
    now = datetime.now(UTC)
    blank = {"query": "", "name": id, "saved_at": now, "opened_at": now}
    fields = stored.model_dump(include=set(SavedSearch.model_fields)) if stored else blank
    return SavedSearch.model_validate(
        fields | {"id": id, "new_count": 0, "watches_all": False, "fault": str(error)}
    )
