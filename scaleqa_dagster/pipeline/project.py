"""What every step works with, and what it gives back."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from scaleqa_dagster.engine.ledger import Facts, Ledger
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.settings import Settings


@dataclass(frozen=True)
class Project:
    home: Home
    settings: Settings
    retrain: bool = False

    @property
    def ledger(self) -> Ledger:
        return Ledger(self.home)


class Built(NamedTuple):
    version: str
    facts: Facts
    files: list[Path]
    complete: bool = True  # False if a passing fault left something out, so that the next run tries again.
