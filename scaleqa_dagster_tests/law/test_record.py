import time
from timeit import timeit

import pytest

from scaleqa_dagster.law.models import CaseRecord
from scaleqa_dagster.law.record import read_record
from scaleqa_dagster_tests.law.judgments import caption, judgment, record_of, sentences_of

OPENING = "The appellant was indicted under section 296 of the Penal Code and convicted."
FINDING = "In my view the only witness could not have seen what he described."
CONCLUSION = "I therefore hold that the charge was not proved beyond reasonable doubt."
ORDER = "Accordingly, the appeal is allowed and the appellant is acquitted."
BODY = (
    "A. Samplesinghe, J.",
    OPENING,
    "The grounds of appeal are as follows:",
    "1. The witness was not credible.",
    "Counsel submitted that it is clear that the witness was lying throughout.",
    "In Alpha v. Beta 25 NLR 385 it was said: “Rules are old.\nI hold that this is the oldest of them all.”",
    FINDING,
    CONCLUSION,
    ORDER,
)


def test_findings_conclusions_and_summary_are_the_courts_own_sentences():
    record = record_of(*BODY, author=None)
    assert (record.findings, record.conclusions, record.order) == ([FINDING], [CONCLUSION], ORDER)
    assert record.summary.startswith(OPENING)
    assert record.summary.endswith(f"{CONCLUSION} {ORDER}")


def test_every_field_says_where_it_came_from():
    text = judgment(*BODY)
    record = read_record(text, sentences_of(text))
    filled = {name for name, value in record if value} - {"evidence"} | {"citations"}
    assert {place.field for place in record.evidence} == filled
    quoted = {place.field: (text.text[place.start : place.end], place.page) for place in record.evidence}
    assert quoted["decided"] == ("04.11.2022", 1)
    assert quoted["case_number"] == ("CA/HCC/0012/2020", 1)
    assert quoted["statutes"] == ("Penal Code", 2)
    assert quoted["findings"] == (FINDING, 2)


def test_an_empty_text_gives_an_empty_record():
    assert record_of(head="", author=None) == CaseRecord()


@pytest.mark.parametrize(
    ("paragraphs", "expected"),
    [
        (
            [
                "Leave to appeal was granted on the following questions of law:",
                "(i) Did section 5 (1) apply? (ii) Was it pleaded in time?",
                "The facts are short.",
            ],
            ["Did section 5 (1) apply?", "Was it pleaded in time?"],
        ),
        (
            [
                "The following grounds of appeal were raised.",
                "1. The witness lied: a) twice; b) on oath.",
                "2. The judge erred in law.",
                "3. The facts are short.",
            ],
            ["The witness lied: a) twice; b) on oath.", "The judge erred in law."],
        ),
        (
            [
                "Counsel urged these grounds of appeal:",
                "I. II. The witness was not credible.",
                "The judge erred in law.",
                "The facts are short.",
            ],
            ["The witness was not credible.", "The judge erred in law."],
        ),
        (
            [
                "The grounds of appeal are:",
                "• The witness was not credible.",
                "• The judge erred in law.",
                "The facts are short.",
            ],
            ["The witness was not credible.", "The judge erred in law."],
        ),
        (
            [
                "Leave was granted on the following question:",
                "“Has the judge erred by failing to apply section 60?”",
            ],
            ["Has the judge erred by failing to apply section 60?"],
        ),
        (
            ["The only ground of appeal is that the sentence is excessive."],
            ["that the sentence is excessive."],
        ),
        (
            [
                "I answer the questions of law as follows:",
                "1. Yes, for those reasons.",
                "2. No, for those reasons.",
            ],
            [],
        ),
        (
            [
                "2. The grounds of appeal are:",
                "1. The witness lied.",
                "2. The judge erred.",
                "3. It rained that day.",
            ],
            ["The witness lied.", "The judge erred."],
        ),
        (["Bail is sought on the following grounds:", "1. The suspect is unwell."], []),
    ],
)
def test_questions_of_law_are_those_that_the_judgment_lists(paragraphs, expected):
    assert record_of(*paragraphs).questions_of_law == expected


@pytest.mark.parametrize(
    "unit",
    [" ", "\n", "1/", "A. ", "Aa ", "(", "“a ", "A v. ", "CA 1/20 ", "1 NLR ", "Aa Act ", "section 1, ",
     "Before: Aa J.\n", "Decided on ", "Accused-", "Nimal of\n", "grounds of appeal 1. ", "appeal is ",
     "Aa J.—\n", "In the matter ", "Aa Appellant Vs. ", "1st ", "and now ", "1. Aa\n", "granted leave (a) ",
     "s 1 of Act No. 1 of 1999 ", "1(a)", "High Court "],
)  # fmt: skip
def test_time_grows_in_step_with_hostile_text(unit):
    def seconds(length):
        filler = unit * (length // len(unit))
        # timeit holds off the garbage collector, whose pause grows with all that earlier tests have loaded.
        return timeit(
            lambda: record_of(filler, head=caption(parties=filler)), timer=time.thread_time, number=1
        )

    # Eight times the text takes 64 times as long where a pattern is quadratic.
    assert seconds(16_000) < 24 * seconds(2_000) + 0.05
