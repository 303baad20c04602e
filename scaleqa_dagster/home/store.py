"""The home: one folder that holds everything. docs/architecture.md shows its layout."""

import json
import logging
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from scaleqa_dagster.configuration import HOME_VARIABLE, Options, load_settings
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.home.files import delete, write_text
from scaleqa_dagster.home.kinds import DocumentKind
from scaleqa_dagster.home.migrations import MIGRATIONS
from scaleqa_dagster.settings import Settings

FORMAT_VERSION = 2
FORMAT_FILE = "scaleqa-format.json"
DEFAULT_HOME = "scaleqa-home"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Home:
    """A home's paths, settings and locks."""

    root: Path

    @classmethod
    def locate(cls, given: str | Path | None = None) -> "Home":
        """Find a home without creating it. One of an earlier format is migrated, and a later one refused."""
        home = cls(Path(given or os.environ.get(HOME_VARIABLE) or DEFAULT_HOME).expanduser().resolve())
        if set("[*?") & set(str(home.root)):
            # Dagster takes the path for a pattern, misses its settings and turns telemetry on.
            raise UserError(
                f"Dagster cannot work in {home.root}. Choose a home without [, * or ? in its path."
            )
        if home.root.is_file():
            raise UserError(f"The home {home.root} is a file, not a folder.")
        version = home._format_version() if home.exists() else FORMAT_VERSION
        if version > FORMAT_VERSION:
            raise UserError(
                f"The home {home.root} has format {version}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade SCaLe-QA."
            )
        if version < FORMAT_VERSION:
            home._migrate()
        return home

    def exists(self) -> bool:
        """Tell whether the folder has been made a home."""
        return self._format_file.exists()

    def create(self) -> None:
        """Make the folder a home, unless it is one."""
        if not self.exists():
            write_text(self._format_file, json.dumps({"format": FORMAT_VERSION}))

    def require(self) -> "Home":
        """Give the home back, or refuse if there is none."""
        if not self.exists():
            raise UserError(f"There is no home at {self.root}. Make one with `scaleqa run`, or pass --home.")
        return self

    def settings(self, options: Options | None = None) -> Settings:
        """Load the settings. With no options those of the last refresh hold, so later work matches it."""
        return load_settings(self.root / "scaleqa.toml", options or self.remembered_options())

    def remembered_options(self) -> Options:
        """Read the `--preset` and `--set` of the last refresh."""
        file = self.root / "options.json"
        return Options.model_validate_json(file.read_bytes()) if file.exists() else Options()

    def remember(self, options: Options) -> None:
        """Store a refresh's `--preset` and `--set`."""
        write_text(self.root / "options.json", options.model_dump_json())

    def table(self, name: str, key: str | None = None) -> Path:
        """Name an asset's Parquet file, or that of one of its partitions."""
        return self.tables / f"{name}.parquet" if key is None else self.tables / name / f"{key}.parquet"

    def stored_keys(self, name: str) -> set[str]:
        """List the partitions of an asset that have a table."""
        names = os.listdir(folder) if (folder := self.tables / name).exists() else []  # noqa: PTH208
        return {each.removesuffix(".parquet") for each in names if each.endswith(".parquet")}

    def result(self, asset: str) -> Path:
        """Name the JSON file of an asset whose result is not a table."""
        return self.results / f"{asset}.json"

    def original(self, name: str) -> Path:
        """Name a fetched file."""
        return self.originals / name

    def sources(self, kind: DocumentKind) -> Path:
        """Name the file of the sources that the home refreshes. A run cannot make this again."""
        return self.root / kind.sources_file

    def figure(self, name: str) -> Path:
        """Name a figure's file."""
        return self.figures / f"{name}.png"

    @property
    def originals(self) -> Path:
        """Every version of every fetched file."""
        return self.root / "originals"

    @property
    def tables(self) -> Path:
        """The assets' Parquet tables."""
        return self.root / "tables"

    @property
    def results(self) -> Path:
        """The assets' JSON results."""
        return self.root / "results"

    @property
    def ledger(self) -> Path:
        """The ledger's database."""
        return self.root / "ledger.sqlite"

    @property
    def figures(self) -> Path:
        """The PNG figures."""
        return self.root / "figures"

    @property
    def report(self) -> Path:
        """The evaluation report."""
        return self.root / "evaluation_report.html"

    @property
    def models(self) -> Path:
        """A folder for each model."""
        return self.root / "models"

    @property
    def index(self) -> Path:
        """The search index's builds."""
        return self.root / "index"

    @property
    def translation(self) -> Path:
        """The lexicon for Sinhala and Tamil questions, and its encoder."""
        return self.root / "translation"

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
        """Vectors, checkpoints and listings, all of which can be made again."""
        return self.root / "cache"

    @property
    def dagster(self) -> Path:
        """Dagster's settings and history."""
        return self.root / "dagster"

    def run_lock(self, run_id: str) -> FileLock:
        """Name the lock that a run holds while its process is alive."""
        return FileLock(self.root / "locks" / f"run-{run_id}.lock")

    @contextmanager
    def hold_run_lock(self, run_id: str | None = None) -> Iterator[str]:
        """Hold a run's lock and give its id, by default a new one. A lock left unheld marks a dead run."""
        run_id = run_id or str(uuid.uuid4())
        with self.run_lock(run_id) as lock:
            yield run_id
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

    def _migrate(self) -> None:
        with self.locked():
            for version in range(self._format_version(), FORMAT_VERSION):
                MIGRATIONS[version](self.root)
                write_text(self._format_file, json.dumps({"format": version + 1}))

    @property
    def _format_file(self) -> Path:
        return self.root / FORMAT_FILE

    def _format_version(self) -> int:
        try:
            return int(json.loads(self._format_file.read_bytes())["format"])
        except (ValueError, KeyError, TypeError):
            raise UserError(f"{self._format_file} does not name a format version.") from None
