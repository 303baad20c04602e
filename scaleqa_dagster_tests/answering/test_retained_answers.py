import json
import re
from itertools import compress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scaleqa_dagster.answering.source_marks import renumber
from scaleqa_dagster.api import Draft, Library
from scaleqa_dagster.home.files import write_text
from scaleqa_dagster_tests.fictional import HOLDING, PDF, QUESTION

SHOUTED = f"{PDF}={HOLDING.upper()}"
MINE = "No: the pensioner must be heard first."


def keep(scaleqa, source=SHOUTED, exit_code=0):
    return scaleqa(
        "answers", "keep", QUESTION, MINE, "--by", "A Reviewer", "--source", source, exit_code=exit_code
    )


def test_a_kept_answer_is_found_by_later_questions_and_marked_as_its_authors(own):
    assert keep(own).out == keep(own).out
    library = Library(own.root)
    same = library.ask(QUESTION.lower().rstrip("?"))
    assert (same.answer, same.author, same.generator) == (MINE, "A Reviewer", "retained")
    assert (same.sources[0].page, same.sources[0].quote) == (3, HOLDING.rstrip("."))
    alike = library.ask("May a promised pension be taken away by an authority with no hearing?")
    assert alike.author is None and [kept.answer for kept in alike.retained] == [MINE]
    assert library.ask(QUESTION.replace("without", "with")).author is None
    assert library.ask("Can one co-owner acquire land by prescription?").retained == []
    assert "Kept by A Reviewer" in own("ask", QUESTION).out


def test_a_kept_answer_enters_no_evaluation_and_can_be_withdrawn(own, tmp_path):
    (tmp_path / "asked.jsonl").write_text(json.dumps({"id": 1, "query": QUESTION}))
    before = own("ask", "--queries", tmp_path / "asked.jsonl", "--json").out
    keep(own)
    assert own("ask", "--queries", tmp_path / "asked.jsonl", "--json").out == before
    (kept,) = own.lines("answers", "list", "--json")
    assert "No retained answer" in own("answers", "withdraw", "../x", exit_code=1).err
    own("answers", "withdraw", kept["id"])
    assert own.lines("answers", "list", "--json") == []
    assert MINE in next((own.home.people / "answers" / "withdrawn").iterdir()).read_text()


def test_a_quote_that_the_judgment_lacks_is_refused(own):
    assert "does not say" in keep(own, f"{PDF}=pensions are gifts", exit_code=1).err
    assert "sources 0 quote" in keep(own, PDF, exit_code=1).err
    assert "No judgment named" in keep(own, "absent.pdf=words", exit_code=1).err
    assert own.lines("answers", "list", "--json") == []


def test_a_kept_answer_goes_and_comes_back_with_the_judgment_that_it_quotes(copied):
    source = "SC Appeal 911/2020=Probation is a period of trial."
    keep(copied, source)
    before = copied.lines("answers", "list", "--json")
    copied("remove", "sc_appeal_911_2020.txt")
    assert copied.lines("answers", "list", "--json") == []
    copied("remove", "sc_appeal_911_2020.txt", "--undo")
    assert copied.lines("answers", "list", "--json") == before != []


def test_a_correction_replaces_its_answer_and_either_can_be_restored(own):
    library = Library(own.root)
    first = library.retain(Draft(question=QUESTION, answer="Yes.", author="A Reviewer"))
    assert f"It replaces {first.id}, by A Reviewer." in keep(own).out
    (second,) = library.retained()
    library.withdraw(second.id)
    assert library.retained() == [] and library.ask(QUESTION).retained == []
    aside = own.lines("answers", "list", "--aside", "--json")
    assert [(each["answer"], each["state"]) for each in aside] == [(MINE, "withdrawn"), ("Yes.", "replaced")]
    for each in (second, first):
        own("answers", "restore", each.id)
        assert library.retained() == [each]
    assert "No withdrawn or replaced" in own("answers", "restore", "../x", exit_code=1).err


def stored(answer, day, **more):
    return json.dumps({"question": QUESTION, "answer": answer, "author": "A", "kept_at": day} | more)


def test_a_copy_that_an_earlier_release_left_behind_a_correction_stays_behind(own):
    library, folder = Library(own.root), own.home.people / "answers"
    write_text(folder / "old.json", stored("Yes.", "2026-01-01T00:00:00Z"))
    write_text(folder / "new.json", stored("No.", "2026-01-02T00:00:00"))
    assert len(library.retained()) == 2 and [each.id for each in library.ask(QUESTION).retained] == ["new"]
    library.withdraw("new")
    assert library.retained() == [] and len(library.retained(aside=True)) == 2


def test_damaged_files_are_named_and_the_rest_still_answer(own):
    keep(own)
    library, folder = Library(own.root), own.home.people / "answers"
    for name, content in [
        ("cut", b'{"question": "Wh'),
        ("empty", b""),
        ("._finder", b"\0"),
        ("other", b"\xff"),
    ]:
        (folder / f"{name}.json").write_bytes(content)
    (folder / "folder.json").mkdir()
    answer = library.ask(QUESTION)
    assert answer.answer == MINE and "people/answers/cut.json" in answer.notes[-1]
    assert answer.notes[-1].endswith("and 1 more.") and not library.ask(QUESTION, retained=False).notes
    listed = own("answers", "list")
    assert MINE in listed.out and "cut.json" in listed.err
    library.withdraw("cut")
    assert (folder / "withdrawn" / "cut.json").exists() and library.retained(aside=True) == []


def test_marks_keep_to_their_cases_when_a_quote_is_lost(own):
    library, key = Library(own.root), own.keys()[PDF]
    sources = [{"judgment": key, "quote": quote} for quote in ("words since corrected", HOLDING)]
    text = stored("Once. [1] Still. [2]", "2026-01-01T00:00:00Z", sources=sources)
    write_text(own.home.people / "answers" / "one.json", text)
    (kept,) = library.retained()
    assert (kept.answer, kept.sources[0].quote, kept.lost) == ("Once. [source lost] Still. [1]", HOLDING, 1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A. [1] B. [2] C. [3]", "A. B. [1] C. [2]"),
        ("A [1, 3] and B [1-3][3].", "A [2] and B [1, 2][2]."),
        ("See [1987] 1 Sri LR 5 at [45], [0] and [3-1].", "See [1987] 1 Sri LR 5 at [45], [0] and [3-1]."),
    ],
)
def test_marks_follow_their_sources(text, expected):
    assert renumber(text, [False, True, True]) == expected


@given(st.lists(st.booleans(), min_size=1, max_size=20))
def test_every_mark_that_is_left_names_the_source_that_it_named(stays):
    names = [f"case{number}" for number in range(1, len(stays) + 1)]
    text = renumber(" ".join(f"{name} [{name[4:]}]" for name in names), stays)
    assert re.findall(r"(\w+) \[(\d+)\]", text) == [
        (name, str(number)) for number, name in enumerate(compress(names, stays), start=1)
    ]
