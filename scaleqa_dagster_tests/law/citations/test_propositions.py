import pytest

from scaleqa_dagster.law.citations.propositions import read_proposition
from scaleqa_dagster.law.voices.attribution import read_voices
from scaleqa_dagster_tests.law.judgments import read

RULE = "a keeper who leaves the lamp unlit must in law answer for every wreck on the reef"
SENTENCE = f"It is settled law that {RULE}."
CASE = "Alpha v. Beta 1 NLR 2"


def proposition(*paragraphs, other_cases=0):
    text, sentences, record = read(*paragraphs)
    voices = read_voices(text, sentences, record)
    return read_proposition(text.text, voices, text.text.index(CASE), other_cases)


@pytest.mark.parametrize(
    ("paragraphs", "quoted"),
    [
        ([f"In {CASE} it was held that {RULE}."], False),
        ([f"As held in {CASE}, {RULE}."], False),
        ([f"It is clear that {RULE} ({CASE})."], False),
        ([SENTENCE, f"See {CASE}."], False),
        ([f"In {CASE} and Gamma v. Delta 3 NLR 4 it was held that {RULE}."], False),
        ([f"In {CASE} the court said:", f"“{SENTENCE}”"], True),
        ([f"The point arose in {CASE}.", "It was observed:", f"“{SENTENCE}”"], True),
    ],
)
def test_the_statement_that_goes_with_a_citation_is_its_proposition(paragraphs, quoted):
    found = proposition(*paragraphs)
    assert RULE in found.text and found.quoted == quoted


@pytest.mark.parametrize(
    "paragraphs",
    [
        [f"Counsel submitted that in {CASE} it was held that {RULE}."],
        [f"The learned Magistrate held, following {CASE}, that {RULE}."],
        [f"In {CASE} the keeper had gone to the fair in the next town and stayed there all night."],
        [f"The contrary view, that {RULE}, is not law ({CASE})."],
        [f"{CASE} was long afterwards explained in Gamma v. Delta 3 NLR 4, which held that {RULE}."],
        [SENTENCE, f"(ii) {CASE}"],
    ],
)
def test_there_is_none_if_it_is_not_the_courts_or_may_be_another_cases(paragraphs):
    assert proposition(*paragraphs) is None


def test_a_case_that_goes_by_a_short_name_in_the_same_sentence_leaves_it_open():
    assert proposition(f"Unlike Gamma's case, {CASE} held that {RULE}.", other_cases=1) is None


def test_a_quotation_is_not_cut_off_inside_a_list():
    lead = f"“{SENTENCE} {SENTENCE} He is excused only in these events:"
    found = proposition(f"In {CASE} it was held:", lead, "(a) the oil has failed him;", "(b) he is dead.”")
    assert found.text.endswith("he is dead.”")
