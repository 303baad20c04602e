"""Every reply that a language model has given, by the content of its request, and the tokens spent."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scaleqa_dagster.errors import UserError


class BudgetSpent(UserError):
    """The next call could cost more tokens than llm.budget_tokens leaves."""


SPENT = "SELECT coalesce(sum(tokens), 0) FROM replies WHERE period = :period"


class Replies:
    """The cache of replies, and the token budget of one `period` of work. Threads may share it."""

    def __init__(self, file: Path, period: str, budget: int) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        self._database = sqlite3.connect(file, check_same_thread=False, isolation_level=None)
        self._database.execute(
            "CREATE TABLE IF NOT EXISTS replies (request TEXT, reply TEXT, period TEXT, tokens INTEGER)"
        )
        self._database.execute("CREATE INDEX IF NOT EXISTS by_request ON replies (request)")
        self._database.execute("CREATE INDEX IF NOT EXISTS by_period ON replies (period, tokens)")
        self._period, self._budget = period, budget
        (self.spent,) = self._database.execute(SPENT, {"period": period}).fetchone()
        self._reserved = 0
        self._turn = threading.Condition()

    def find(self, request: str) -> str | None:
        """Give the latest reply to the request with this fingerprint, if there is one."""
        with self._turn:
            latest = "SELECT reply FROM replies WHERE request = ? ORDER BY rowid DESC"
            row = self._database.execute(latest, [request]).fetchone()
        return row[0] if row else None

    def keep(self, request: str, reply: str, tokens: int) -> None:
        """Store a reply, and count its tokens as spent."""
        with self._turn:
            self._database.execute(
                "INSERT INTO replies VALUES (?, ?, ?, ?)", [request, reply, self._period, tokens]
            )
            self.spent += tokens

    def prepay(self, most: int) -> int:
        """Count the most that a call may cost as spent, and give the number by which to `settle` it.

        Other processes see it at once, and it stands if this one dies.
        """
        with self._turn:
            entry = self._database.execute(
                f"INSERT INTO replies SELECT '', '', :period, :most WHERE ({SPENT}) + :most <= :budget",
                {"period": self._period, "most": most, "budget": self._budget},
            )
            if not (entry.rowcount and entry.lastrowid):
                raise BudgetSpent(f"too few of the {self._budget:,} tokens of llm.budget_tokens are left")
            return entry.lastrowid

    def settle(self, entry: int, tokens: int) -> None:
        """Replace what was prepaid with what the call did cost."""
        with self._turn:
            self._database.execute("UPDATE replies SET tokens = ? WHERE rowid = ?", [tokens, entry])

    @contextmanager
    def reserving(self, most: int) -> Iterator[None]:
        """Hold back what a call may cost at most, so that calls in flight cannot overrun the budget."""
        with self._turn:
            self._turn.wait_for(
                lambda: not self._reserved or self.spent + self._reserved + most <= self._budget
            )
            if self.spent + most > self._budget:
                raise BudgetSpent(
                    f"Stopped at llm.budget_tokens: {self.spent:,} of {self._budget:,} tokens are spent. "
                    "Every reply is kept, so run again to go on, or raise the budget."
                )
            self._reserved += most
        try:
            yield
        finally:
            with self._turn:
                self._reserved -= most
                self._turn.notify_all()

    def close(self) -> None:
        """Close the database."""
        self._database.close()
