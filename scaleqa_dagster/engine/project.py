"""A home with the settings that hold for it."""

from dataclasses import dataclass

from scaleqa_dagster.engine.ledger import Ledger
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
