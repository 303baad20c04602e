"""People's decisions on hybrid questions. Rows are added and marked undone, and never deleted."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime

from pydantic import BaseModel

from scaleqa_dagster.casebase.models import Decision, HybridQuestion, Verdict
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.home.store import Home

LONGEST_TEXT = 10_000
LONGEST_NAME = 100

TABLES = """
    CREATE TABLE IF NOT EXISTS shown (id TEXT PRIMARY KEY, question TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS decisions (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL, verdict TEXT NOT NULL, query TEXT NOT NULL,
        answer TEXT, reviewer TEXT NOT NULL, at TEXT NOT NULL, undone INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX IF NOT EXISTS by_question ON decisions (id);
"""
DECISIONS = "SELECT * FROM decisions JOIN shown USING (id)"
STANDING = f"{DECISIONS} WHERE NOT undone"

Content = tuple[Verdict, str, str | None]  # What was decided, with the question and the answer.


class Review(BaseModel, frozen=True):
    """A decision that is yet to be recorded."""

    id: str
    verdict: Verdict
    query: str
    answer: str
    reviewer: str
    replaces: int = 0  # The number of the standing decision that the reviewer knew of.


class Conflict(UserError):
    """Another decision on the question stands, which the reviewer did not know of."""

    def __init__(self, standing: Decision) -> None:
        super().__init__(f"{standing.reviewer} has already decided to {standing.verdict} this question.")
        self.standing = standing


class Reviews:
    """The home's store of reviewed questions and the decisions on them."""

    def __init__(self, home: Home) -> None:
        self._file = home.people / "reviews.sqlite"

    def show(self, questions: Iterable[HybridQuestion]) -> None:
        """Keep what is put before a person, so that they can decide on it whatever runs meanwhile."""
        with self._transaction() as database:
            rows = [(question.id, question.model_dump_json()) for question in questions]
            database.executemany(
                "INSERT INTO shown VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET question = excluded.question "
                "WHERE id NOT IN (SELECT id FROM decisions)",
                rows,
            )

    def shown(self, id: str) -> HybridQuestion:
        """Give a question as it was put before a reviewer."""
        with self._transaction() as database:
            return _shown(database, id)

    def standing(self) -> dict[str, Decision]:
        """Give the latest decision on each question, oldest first. One that only agrees replaces nothing."""
        if not self._file.exists():
            return {}
        with self._transaction() as database:
            rows = database.execute(f"{STANDING} ORDER BY number").fetchall()
        return {id: _decision(agreeing[0]) for id, agreeing in _in_force(rows).items()}

    def record(self, reviews: Iterable[Review]) -> int:
        """Record all of the reviews or none, and give how many were new. One's own repeat is not."""
        with self._transaction() as database:
            return sum(_record(database, review) for review in reviews)

    def latest_by(self, reviewer: str, id: str = "") -> Decision | None:
        """Give the reviewer's latest decision that has not been undone, on this question if there is one."""
        with self._transaction() as database:
            latest = f"{STANDING} AND reviewer = ? ORDER BY id = ? DESC, number DESC"
            row = database.execute(latest, [reviewer, id]).fetchone()
        return _decision(row) if row else None

    def just_undone(self, id: str, reviewer: str) -> Decision | None:
        """Give the reviewer's undone decision on a question, unless a later one stands."""
        with self._transaction() as database:
            latest = f"{DECISIONS} WHERE id = ? AND (reviewer = ? OR NOT undone) ORDER BY number DESC"
            row = database.execute(latest, [id, reviewer]).fetchone()
        return _decision(row) if row and row["undone"] else None

    def was_set_aside(self, review: Review) -> bool:
        """Say whether its reviewer made this very decision before, and it was since undone or replaced."""
        with self._transaction() as database:
            rows = database.execute(f"{DECISIONS} WHERE id = ? ORDER BY number", [review.id]).fetchall()
            content = _as_stored(review, _shown(database, review.id))
        same = [row for row in rows if (row["reviewer"], _content(row)) == (tidy(review.reviewer), content)]
        in_force = _in_force(row for row in rows if not row["undone"]).get(review.id, [])
        return bool(same) and not any(row in in_force for row in same)

    def undo(self, number: int, reviewer: str) -> str:
        """Undo the reviewer's own decision and give its question's id. An earlier one stands again."""
        with self._transaction() as database:
            mark = "UPDATE decisions SET undone = 1 WHERE number = ? AND reviewer = ? RETURNING id"
            for row in database.execute(mark, [number, reviewer]).fetchall():
                return row["id"]
        raise UserError("Only your own decisions can be undone.")

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        self._file.parent.mkdir(exist_ok=True)
        with closing(sqlite3.connect(self._file, timeout=60)) as database, database:
            database.row_factory = sqlite3.Row
            database.executescript(f"{TABLES} BEGIN IMMEDIATE;")
            yield database


def tidy(text: str | None) -> str:
    """Collapse white space, and take None as empty."""
    return " ".join((text or "").split())


def _record(database: sqlite3.Connection, review: Review) -> bool:
    content, reviewer = _as_stored(review, _shown(database, review.id)), tidy(review.reviewer)
    if not 0 < len(reviewer) <= LONGEST_NAME:
        raise UserError(f"A decision needs its reviewer's name, of at most {LONGEST_NAME} characters.")
    if review.verdict == "accept" and not tidy(review.query):
        raise UserError("An accepted question cannot be empty.")
    if max(len(review.query), len(review.answer)) > LONGEST_TEXT:
        raise UserError(f"A question or an answer may have at most {LONGEST_TEXT:,} characters.")
    rows = database.execute(f"{STANDING} AND id = ? ORDER BY number", [review.id])
    if agreeing := _in_force(rows).get(review.id):
        if _content(agreeing[0]) != content:
            if agreeing[0]["number"] != review.replaces:
                raise Conflict(_decision(agreeing[0]))
        elif any(row["reviewer"] == reviewer for row in agreeing):
            return False
    database.execute(
        "INSERT INTO decisions (id, verdict, query, answer, reviewer, at) VALUES (?, ?, ?, ?, ?, ?)",
        [review.id, *content, reviewer, datetime.now(UTC).isoformat(timespec="seconds")],
    )
    return True


def _as_stored(review: Review, question: HybridQuestion) -> Content:
    # Browsers and spreadsheets change white space, which is no edit.
    query, answer = (
        was if tidy(now) == tidy(was) else tidy(now) or None
        for now, was in [(review.query, question.query), (review.answer, question.answer)]
    )
    return review.verdict, query or question.query, answer


def _content(row: sqlite3.Row) -> Content:
    return row["verdict"], row["query"], row["answer"]


def _in_force(rows: Iterable[sqlite3.Row]) -> dict[str, list[sqlite3.Row]]:
    """Give each question's standing decision, followed by those of the reviewers who agreed with it."""
    in_force: dict[str, list[sqlite3.Row]] = {}
    for row in rows:
        earlier = in_force.get(row["id"])
        in_force[row["id"]] = [*earlier, row] if earlier and _content(earlier[0]) == _content(row) else [row]
    return in_force


def _shown(database: sqlite3.Connection, id: str) -> HybridQuestion:
    for row in database.execute("SELECT question FROM shown WHERE id = ?", [id]):
        return HybridQuestion.model_validate_json(row["question"])
    raise UserError(f"This home has given out no question with the id '{id[:40]}'.")


def _decision(row: sqlite3.Row) -> Decision:
    question = HybridQuestion.model_validate_json(row["question"])
    return Decision.model_validate(dict(row) | {"question": question})
