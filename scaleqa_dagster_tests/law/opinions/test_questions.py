import pytest

from scaleqa_dagster_tests.law.judgments import record_of

PLEADED, PROVED = "Was the deed pleaded in time?", "Did the plaintiff prove the deed?"
FACTS = "The facts are short."


@pytest.mark.parametrize(
    "paragraphs",
    [
        [f"This Court granted leave under paragraph 9 (b) and 9 (e), as below: (b) {PLEADED} (e) {PROVED}"],
        [f"Counsel kept to questions of law no. (i) and (vii) as follows. 12(i) {PLEADED} 12 (vii) {PROVED}"],
        [f"Leave was granted on the following questions: 1. {PLEADED} SC Appeal 1/2020 4 2. {PROVED}"],
        ["The questions of law urged for the appellant are;", PLEADED, PROVED],
        ["The following grounds were set out in the written submission.", f"a) {PLEADED}", f"2) {PROVED}"],
        ["The grounds of appeal are as follows;", f"(i) (ii) {PLEADED}", PROVED],
        [
            "Before the High Court the grounds of appeal were:",
            "1. The Magistrate erred in law.",
            FACTS,
            f"This Court granted leave on the following questions: 1. {PLEADED} 2. {PROVED}",
        ],
        [
            f"Leave was granted on the following question of law: 1. {PLEADED}",
            FACTS * 50,
            f"The respondent raised the following consequential question of law: 1. {PROVED}",
        ],
        [
            f"The following grounds of appeal were filed: 1. {PLEADED} 2. {PROVED}",
            "Counsel confined the appeal to the following ground: 1. The judge erred on the deed.",
        ],
    ],
)
def test_the_same_two_questions_however_they_are_listed(paragraphs):
    assert record_of(*paragraphs, FACTS).questions_of_law == [PLEADED, PROVED]


def test_one_question_in_the_grant_of_leave():
    record = record_of("This Court granted leave to appeal on the question whether the deed was duly proved.")
    assert record.questions_of_law == ["whether the deed was duly proved."]


def test_a_quoted_section_is_no_list_of_questions():
    record = record_of("The question of law is narrow. Section 9 reads as follows:", "(1) No deed is void.")
    assert record.questions_of_law == []
