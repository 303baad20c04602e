from scaleqa_dagster.casebase.cases import build_cases
from scaleqa_dagster.casebase.hybrid import Pair, choose_withheld, extractive_question
from scaleqa_dagster.casebase.wording import said_once
from scaleqa_dagster.law.models import CaseRecord, Statute
from scaleqa_dagster.law.voices.attribution import read_voices
from scaleqa_dagster.text.models import Chunk
from scaleqa_dagster_tests.law.judgments import read

FACT = "The land was held under section 3 of the Prescription Ordinance for many long years."
ISSUE = "The question is whether a co-owner can prescribe."
COUNSEL = "Counsel submits that he therefore can."
HOLDING = "I hold that he cannot without an ouster."


def case_of(key, law="Prescription Ordinance", texts=(FACT, ISSUE, COUNSEL, HOLDING)):
    text, sentences, record = read(" ".join(texts))
    chunks = [Chunk(start=0, end=1, number=0, page=2, part="body", text=" ".join(texts), tokens=50)]
    voices = read_voices(text, sentences, record)
    (case,) = build_cases(key, chunks, sentences, voices, CaseRecord(statutes=[Statute(title=law)]))
    return case


def test_a_submission_that_runs_on_is_no_cases_answer():
    run_on = "It follows that a co-owner is therefore entitled to the whole land."
    assert case_of("a", texts=[ISSUE, "Counsel submits that time has run.", run_on]).answer is None


def test_a_case_takes_the_issue_as_its_question_and_the_holding_as_its_answer():
    case = case_of("a")
    assert (case.question, case.answer, case.entities) == (ISSUE, HOLDING, ["Prescription Ordinance 3"])


def test_a_sentence_repeated_anywhere_even_inside_another_is_not_said_once():
    corpus = [f"{FACT} {ISSUE} {HOLDING}", f"It was said that {FACT.upper()[:-1]}, and no more.", HOLDING]
    assert said_once([FACT, ISSUE, HOLDING, "..."], corpus) == {ISSUE}


def test_a_withheld_sentence_leaves_the_snippet_with_the_entities_that_only_it_named():
    cases = [case_of("a"), case_of("b")]
    withheld = {case.id: choose_withheld(case, [FACT, ISSUE, COUNSEL], seed=0) for case in cases}
    assert set(withheld.values()) == {FACT}
    for case in extractive_question(Pair(*cases, 1, "test"), withheld).sources:
        assert (case.snippet, case.entities) == (f"{ISSUE} {COUNSEL} {HOLDING}", [])
