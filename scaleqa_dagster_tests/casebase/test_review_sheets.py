import csv

import pytest

from scaleqa_dagster.casebase.hybrid import Pair
from scaleqa_dagster.casebase.review_sheets import import_sheet, write_sheet
from scaleqa_dagster.casebase.reviews import Review, Reviews
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.home.store import Home
from scaleqa_dagster_tests.casebase.test_cases import case_of

QUERIES = ["=SUM(1) or “නඩුව”?", "Second,\n\nquestion?", "Third?"]
QUESTIONS = [
    Pair(case_of("a"), case_of("b"), 1, "test").question(query, None, "extractive") for query in QUERIES
]


@pytest.fixture
def reviews(tmp_path):
    reviews = Reviews(Home(tmp_path))
    reviews.show(QUESTIONS)
    return reviews


@pytest.fixture
def sheet(tmp_path):
    """Exports the sheet, changes cells row by row, and saves it as a spreadsheet would."""
    path = tmp_path / "sheet.csv"
    write_sheet(path, QUESTIONS, {"a": "a.pdf", "b": "b.pdf"})
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert rows[0]["question"].startswith("'=")

    def saved(*changes, encoding="utf-8-sig", delimiter=","):
        with path.open("w", encoding=encoding, errors="replace", newline="") as file:
            writer = csv.DictWriter(file, rows[0], delimiter=delimiter)
            writer.writeheader()
            writer.writerows(row | change for row, change in zip(rows, [*changes, {}, {}], strict=False))
        return path

    return saved


@pytest.mark.parametrize(("encoding", "delimiter"), [("utf-8-sig", ","), ("cp1252", ";"), ("utf-16", "\t")])
def test_a_sheet_comes_back_with_just_its_decisions_and_edits(reviews, sheet, encoding, delimiter):
    changes = [
        {"decision": "Accept "},
        {"decision": "y", "answer": "An answer.", "reviewer": "Second Reviewer"},
    ]
    path = sheet(*changes, encoding=encoding, delimiter=delimiter)
    assert [import_sheet(path, reviews, "First Reviewer", overrule=False) for _ in range(2)] == [2, 0]
    accepted = [decision.accepted for decision in reviews.standing().values()]
    assert [(q.query, q.answer, q.edited, q.reviewer) for q in accepted] == [
        (QUERIES[0], None, False, "First Reviewer"),
        (QUERIES[1], "An answer.", True, "Second Reviewer"),
    ]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"decision": "maybe"}, "no decision"),
        ({"question": "Rewritten?"}, "edited but has no decision"),
        ({"decision": "accept", "question": ""}, "cannot be empty"),
        ({"decision": "accept", "id": "q0"}, "no question with the id"),
        ({"decision": "reject", "id": QUESTIONS[0].id}, "Line 2 decides the same question"),
    ],
)
def test_a_faulty_row_is_named_and_nothing_is_imported(reviews, sheet, change, cause):
    with pytest.raises(UserError, match=f"sheet.csv, line 3: .*{cause}"):
        import_sheet(sheet({"decision": "accept"}, change), reviews, "First Reviewer", overrule=False)
    assert reviews.standing() == {}


def test_a_sheet_needs_a_reviewer_and_does_not_silently_overrule_another(reviews, sheet):
    reviews.record(
        [Review(id=QUESTIONS[0].id, verdict="reject", query="", answer="", reviewer="Second Reviewer")]
    )
    path = sheet({"decision": "accept"})
    with pytest.raises(UserError, match="--reviewer"):
        import_sheet(path, reviews, "", overrule=False)
    with pytest.raises(UserError, match="Second Reviewer has already decided to reject"):
        import_sheet(path, reviews, "First Reviewer", overrule=False)
    assert import_sheet(path, reviews, "First Reviewer", overrule=True) == 1
    reviews.undo(reviews.latest_by("First Reviewer").number, "First Reviewer")
    assert reviews.standing()[QUESTIONS[0].id].verdict == "reject"


def test_a_sheet_that_has_lost_its_question_column_or_its_rows_is_refused(reviews, sheet):
    path = sheet({"decision": "accept", "question": "Rewritten?"})
    for text, cause in [
        (path.read_text("utf-8").replace("question", "mine", 1), "no header row"),
        ("", "no rows"),
    ]:
        path.write_text(text, "utf-8")
        with pytest.raises(UserError, match=cause):
            import_sheet(path, reviews, "First Reviewer", overrule=False)


def test_an_export_never_overwrites_a_sheet(sheet):
    with pytest.raises(UserError, match="exists"):
        write_sheet(sheet(), QUESTIONS, {})


@pytest.mark.parametrize("undo", [True, False])
def test_an_old_sheet_does_not_take_back_what_its_reviewer_has_decided_since(reviews, sheet, undo):
    path, name = sheet({"decision": "accept"}), "First Reviewer"
    import_sheet(path, reviews, name, overrule=False)
    number = reviews.latest_by(name).number
    if undo:
        reviews.undo(number, name)
    else:
        change = Review(
            id=QUESTIONS[0].id, verdict="reject", query="", answer="", reviewer=name, replaces=number
        )
        reviews.record([change])
    with pytest.raises(UserError, match="undone or replaced since"):
        import_sheet(path, reviews, name, overrule=False)
    assert import_sheet(path, reviews, name, overrule=True) == 1
