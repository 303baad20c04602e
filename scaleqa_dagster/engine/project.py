"""A home with the settings that hold for it."""

from dataclasses import dataclass
from functools import cached_property

from scaleqa_dagster.engine.ledger import Ledger, LedgerSnapshot
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.settings import Settings


@dataclass(frozen=True)
class Project:
    """What every asset works with."""

    home: Home
    settings: Settings

    @property
    def ledger(self) -> Ledger:
        """The home's record of what was made from what."""
        return Ledger(self.home)


class ProjectSnapshot(Project):
    """A project for working out what is due, which asks the ledger the same things many times."""

    @cached_property
    def ledger(self) -> Ledger:
        """The ledger, as it was when each asset was first looked up."""
        return LedgerSnapshot(self.home)
