"""The home: one folder that holds everything. docs/architecture.md shows its layout."""

import json
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from scaleqa_dagster.configuration import HOME_VARIABLE, Options, load_settings
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.home.files import delete, write_text
from scaleqa_dagster.settings import Settings

FORMAT_VERSION = 1
FORMAT_FILE = "scaleqa-format.json"
DEFAULT_HOME = "scaleqa-home"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def locate(cls, given: str | Path | None = None) -> "Home":
        """Name a home without touching it, and refuse one that a later release wrote."""
        home = cls(Path(given or os.environ.get(HOME_VARIABLE) or DEFAULT_HOME).expanduser().resolve())
        if set("[*?") & set(str(home.root)):
            # Dagster takes the path for a pattern, misses its settings and turns telemetry on.
            raise UserError(
                f"Dagster cannot work in {home.root}. Choose a home without [, * or ? in its path."
            )
        if home.root.is_file():
            raise UserError(f"The home {home.root} is a file, not a folder.")
        if home.exists() and (version := home._format_version()) > FORMAT_VERSION:
            raise UserError(
                f"The home {home.root} has format {version}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade SCaLe-QA."
            )
        return home

    def exists(self) -> bool:
        return self._format_file.exists()

    def create(self) -> None:
        if not self.exists():
            write_text(self._format_file, json.dumps({"format": FORMAT_VERSION}))

    def require(self) -> "Home":
        if not self.exists():
            raise UserError(f"There is no home at {self.root}. Make one with `scaleqa run`, or pass --home.")
        return self

    def settings(self, options: Options | None = None) -> Settings:
        """With no options, those of the last refresh hold, so that later work matches what it made."""
        return load_settings(self.root / "scaleqa.toml", options or self.remembered_options())

    def remembered_options(self) -> Options:
        file = self.root / "options.json"
        return Options.model_validate_json(file.read_bytes()) if file.exists() else Options()

    def remember(self, options: Options) -> None:
        write_text(self.root / "options.json", options.model_dump_json())

    def table(self, name: str, key: str | None = None) -> Path:
        return self.tables / f"{name}.parquet" if key is None else self.tables / name / f"{key}.parquet"

    def original(self, name: str) -> Path:
        return self.originals / name

    def figure(self, name: str) -> Path:
        return self.figures / f"{name}.png"

    @property
    def originals(self) -> Path:
        return self.root / "originals"

    @property
    def tables(self) -> Path:
        return self.root / "tables"

    @property
    def figures(self) -> Path:
        return self.root / "figures"

    @property
    def report(self) -> Path:
        return self.root / "evaluation_report.html"

    @property
    def models(self) -> Path:
        return self.root / "models"

    @property
    def index(self) -> Path:
        return self.root / "index"

    @property
    def people(self) -> Path:
        """What people made. No run overwrites it."""
        return self.root / "people"

    @property
    def replies(self) -> Path:
        """A language model's replies. They were paid for, so they lie outside the cache."""
        return self.root / "replies.sqlite"

    @property
    def cache(self) -> Path:
        return self.root / "cache"

    @property
    def dagster(self) -> Path:
        return self.root / "dagster"

    def run_lock(self, run_id: str) -> FileLock:
        return FileLock(self.root / "locks" / f"run-{run_id}.lock")

    @contextmanager
    def living(self, run_id: str) -> Iterator[None]:
        """Show that a run's process is alive. A lock file that nobody holds marks a run that died."""
        with self.run_lock(run_id) as lock:
            yield
            delete(Path(lock.lock_file))

    @contextmanager
    def locked(self, name: str = "write") -> Iterator[None]:
        """Wait to be the only writer. The system frees the lock when its holder dies."""
        self.create()
        lock = FileLock(self.root / "locks" / f"{name}.lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            log.info("Waiting for another run on this home")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    @property
    def _format_file(self) -> Path:
        return self.root / FORMAT_FILE

    def _format_version(self) -> int:
        try:
            return int(json.loads(self._format_file.read_bytes())["format"])
        except (ValueError, KeyError, TypeError):
            raise UserError(f"{self._format_file} does not name a format version.") from None
