import pytest

from scaleqa_dagster.answering.decisions import CLOSING_WORDS_ONLY
from scaleqa_dagster.retrieval.standing import DISSENT
from scaleqa_dagster_tests.fictional import ARGUMENT, HOLDING, PDF, QUESTION

UNANSWERED = "Who is liable when a drone delivering vaccines collides with a satellite?"


def test_the_answer_is_the_holding_and_not_counsels_argument_in_the_same_words(published, library):
    (row,) = published.lines("ask", QUESTION, "--json")
    first = row["sources"][0]
    assert (first["file"], first["page"]) == (PDF, 3) and HOLDING in first["quote"]
    assert HOLDING in row["answer"] and ARGUMENT not in row["answer"]
    assert "wind rose" not in row["answer"]


@pytest.mark.parametrize(
    "question",
    [
        QUESTION,
        "Must an employer justify ending a probationer's services?",
        "Can one co-owner acquire land by prescription?",
    ],
)
def test_every_quote_is_the_judgments_own_text(library, question):
    sources = library.ask(question).sources
    assert 1 <= len(sources) <= 3
    for source in sources:
        assert library.judgment(source.key).text[source.start : source.end].split() == source.quote.split()
        assert not source.quote.endswith("?")


def test_a_question_that_the_collection_does_not_answer_is_declined_with_the_nearest_cases(
    published, library
):
    answer = library.ask(UNANSWERED)
    assert (answer.answer, answer.sources, len(answer.nearest)) == (None, [], 5)
    assert "does not answer that" in published("ask", UNANSWERED).out


def test_a_quote_from_a_dissent_says_so_in_the_answers_own_text(library):
    answer = library.ask("Will few report a fraud if a junior accountant may be removed after reporting one?")
    assert DISSENT in answer.answer and DISSENT in answer.sources[0].cautions


@pytest.mark.parametrize(
    "question", ["What was held in SC Appeal 904/2017?", "How was SC Appeal No. 904/2017 decided?"]
)
def test_a_question_that_only_names_a_case_gets_its_conclusions_and_order(library, question):
    answer = library.ask(question)
    assert {source.case_number for source in answer.sources} == {"SC/APPEAL/904/2017"}
    assert "We set aside the judgments" in answer.sources[-1].quote and CLOSING_WORDS_ONLY in answer.notes


def test_one_that_names_a_point_too_is_answered_on_the_point(library):
    assert (
        CLOSING_WORDS_ONLY not in library.ask("What was held in SC Appeal 904/2017 about registration?").notes
    )
