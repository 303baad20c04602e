"""Review by spreadsheet, for people who work offline."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from scaleqa_dagster.casebase.models import HybridQuestion, Verdict
from scaleqa_dagster.casebase.reviews import Conflict, Review, Reviews, tidy
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.home.files import atomic_path
from scaleqa_dagster.spreadsheets import FORMULA_STARTS, Row, as_text, read_sheet

COLUMNS: dict[str, list[str]] = {
    "id": [],
    "decision": ["verdict"],
    "reviewer": ["reviewed by"],
    "question": ["query"],
    "answer": [],
}
VERDICTS: dict[str, Verdict] = {
    **dict.fromkeys(["accept", "accepted", "a", "yes", "y", "ok", "keep", "edit", "edited", "e"], "accept"),
    **dict.fromkeys(["reject", "rejected", "r", "no", "n"], "reject"),
}
FIX = " Empty that decision, or pass --overrule."


def write_sheet(path: Path, questions: Sequence[HybridQuestion], files: Mapping[str, str]) -> None:
    """Write the questions as a CSV file for a reviewer to fill in. No file is overwritten."""
    if path.exists():
        raise UserError(f"{path} exists, and may hold somebody's reviews. Name a new file.")
    # The byte-order mark tells Excel that this is UTF-8.
    with atomic_path(path) as temporary, temporary.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*COLUMNS, *(f"{name} {n}" for n in (1, 2) for name in ("snippet", "file", "page"))])
        for question in questions:
            cells = [question.id, "", "", question.query, question.answer]
            for source in question.sources:
                cells += [source.snippet, files[source.judgment], str(source.page or "")]
            writer.writerow(as_text(tidy(cell)) for cell in cells)


def import_sheet(path: Path, reviews: Reviews, reviewer: str, overrule: bool) -> int:
    """Record all of a sheet's decisions or none, and give the number of new ones."""
    # Without the texts, an edit under a changed heading would be lost and the original accepted.
    sheet = read_sheet(path, COLUMNS, required=["id", "decision", "question", "answer"])
    if not sheet.rows:
        raise UserError(f"{path} has no rows.")
    standing = reviews.standing()
    lines: dict[str, int] = {}
    taken: dict[str, Review] = {}
    line = 0

    def each_review() -> Iterator[Review]:
        nonlocal line
        for review in taken.values():
            line = lines[review.id]
            yield review

    try:
        for row in sheet.rows:
            line = row.line
            if review := _review(row, reviews, reviewer):
                if not overrule and reviews.was_set_aside(review):
                    raise UserError(
                        f"This decision was made before, and has been undone or replaced since.{FIX}"
                    )
                earlier = standing.get(review.id)
                if earlier and (overrule or earlier.reviewer == tidy(review.reviewer)):
                    review = review.model_copy(update={"replaces": earlier.number})
                if taken.setdefault(review.id, review) != review:
                    raise UserError(f"Line {lines[review.id]} decides the same question differently.")
                lines[review.id] = line
        return reviews.record(each_review())
    except UserError as error:
        fix = FIX if isinstance(error, Conflict) else ""
        raise UserError(f"{path}, line {line}: {error}{fix} Nothing was imported.") from None


def _review(row: Row, reviews: Reviews, reviewer: str) -> Review | None:
    cells = row.cells
    word = cells["decision"].casefold().strip(" .")
    if not word and not cells["id"].lower().startswith("q"):
        return None  # A note or a total below the table.
    question = reviews.shown(cells["id"].lower())
    query, answer = (
        _from_cell(cells[name], tidy(was))
        for name, was in [("question", question.query), ("answer", question.answer)]
    )
    if not word:
        if (query, answer) != (tidy(question.query), tidy(question.answer)):
            raise UserError("The text was edited but has no decision. Write accept or reject.")
        return None
    if word not in VERDICTS:
        raise UserError(f"'{cells['decision']}' is no decision. Write accept or reject, or leave it empty.")
    if not (name := cells["reviewer"] or reviewer):
        raise UserError("The decision has no reviewer. Fill in that column, or pass --reviewer.")
    return Review(id=question.id, verdict=VERDICTS[word], query=query, answer=answer, reviewer=name)


def _from_cell(cell: str, was: str) -> str:
    """Read a cell. Losing the guarding apostrophe, or letters that Windows-1252 lacks, is no edit."""
    forms = {
        form
        for text in (was, as_text(was))
        for form in (text, text.encode("cp1252", "replace").decode("cp1252"))
    }
    if tidy(cell) in forms:
        return was
    return tidy(cell).removeprefix("'") if was.startswith(FORMULA_STARTS) else tidy(cell)
