import json

from scaleqa_dagster.api import Library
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
