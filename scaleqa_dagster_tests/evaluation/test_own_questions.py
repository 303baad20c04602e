import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scaleqa_dagster.assets.casebase.own_questions import place_own_questions, read_own_questions
from scaleqa_dagster.casebase.hybrid import Pair, extractive_question
from scaleqa_dagster.casebase.models import Decision, Source
from scaleqa_dagster.casebase.quotes import place_quote
from scaleqa_dagster.casebase.selection import select_test_set
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.evaluation.captions import describe_test_set
from scaleqa_dagster.evaluation.hybrid import HybridTestSet
from scaleqa_dagster_tests.casebase.test_pairing import case

FIRST = (
    "The land was held in common for many years. A co-owner’s possession is that of all the official heirs."
)
SECOND = "Nothing short of an ouster, or something equivalent to an ouster, can end that state of things."
CASES = [case("a0", snippet=FIRST), case("a1", snippet=SECOND)]


@pytest.mark.parametrize(
    ("quote", "holder"),
    [
        ("a CO-OWNER'S  possession\nis that of all the oﬃcial heirs", "a0"),
        ("official heirs. Nothing short of an ouster, or something", "a1"),
        ("possession is that of all the official heirs. Nothing", "a0"),
        ("Nothing short of an ouster, or something equivalent ... can end that state of things", "a1"),
        ("Nothing short of a written agreement can end a lease of land", None),
        ("...", None),
    ],
)
def test_a_quote_is_placed_in_the_snippet_that_holds_most_of_it(quote, holder):
    found = place_quote(quote, CASES)
    assert (found and found.id) == holder


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (['{"query": "Who?", "sources": []}'], "line 1: sources List should have at least 1 item"),
        (['{"query": "Who?", "sources": [{"file": "a"}]}'], "line 1: sources quote Field required"),
        (['{"id": "a b", "query": "Who?", "sources": [{"file": "a", "quote": "b"}]}'] * 2, "the id 'a_b'"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, lines, cause):
    (file := tmp_path / "mine.jsonl").write_text("\n".join(lines))
    with pytest.raises(UserError, match=f"mine.jsonl.*{cause}"):
        read_own_questions(file)


def test_own_questions_have_whole_snippets_and_what_cannot_be_placed_is_reported(finished, tmp_path):
    cases = finished.lines("export", "casebase")
    test, train = (next(each for each in cases if each["split"] == split) for split in ("test", "train"))
    good = [{"file": each["file"].upper(), "quote": each["question"]} for each in (test, train)]
    sources = {
        "both": good,
        "twice": [good[0], good[0]],
        "invented": [good[0], {"file": test["file"], "quote": "The moon is no immovable property."}],
        "elsewhere": [{"file": "absent.pdf", "quote": test["question"]}],
    }
    lines = [json.dumps({"id": id, "query": "Who may sue?", "sources": own}) for id, own in sources.items()]
    (file := tmp_path / "mine.jsonl").write_text("\n".join(lines), encoding="utf-16")

    test_set, left_out = place_own_questions(finished.project, file)

    snippets = [[test_set.cases[place].snippet for place in own] for own in test_set.sources]
    assert snippets == [[test["snippet"], train["snippet"]], [test["snippet"]]]
    wanted = {each["id"] for each in cases if each["split"] == "test" or each["file"] == train["file"]}
    assert {each.id for each in test_set.cases} == wanted
    assert left_out == [
        f"mine.jsonl: Question invented is left out, as the running text of '{test['file']}' does not have "
        "“The moon is no immovable property.”",
        "mine.jsonl: Question elsewhere is left out, as 'absent.pdf' is not among the judgments",
    ]


def asked_of(cases):
    return Pair(cases[0], cases[1], 1, "test").question("Who?", None, "a model")


@given(st.permutations(range(6)))
def test_a_near_copy_counts_for_its_source_and_only_once(scores):
    cases = [case("a"), case("b", "land"), case("c"), case("d", "work")]
    cases += [case(key, snippet=f"In another case: {cases[0].snippet[:-20]}") for key in "ef"]
    run = HybridTestSet([asked_of(cases)], cases, seed=0).run(np.array([scores]), 6, "any")
    ranks = 6 - np.array(scores)
    assert run.ranks == [[ranks[[0, 4, 5]].min(), ranks[1]]] and sorted(run.top[0]) == list(range(6))
    assert [run.top[0][rank - 1] for rank in run.ranks[0]] == [0, 1]


@pytest.mark.parametrize("rewritten", [False, True])
def test_a_rewritten_question_gets_whole_snippets_and_its_writers_name(rewritten):
    pool = [case("a", snippet=f"{FIRST} It is so."), case("b", snippet=f"It was said. {SECOND} So be it.")]
    question = extractive_question(Pair(*pool, 1, "test"), {"a": FIRST, "b": SECOND})
    query = "How may one heir come to own it all?" if rewritten else question.query.replace("many", "ten")
    decided = {"number": 1, "verdict": "accept", "answer": None, "reviewer": "a-model", "at": 0}
    accepted = Decision(question=question, query=query, **decided).accepted

    test_set = HybridTestSet(*select_test_set([accepted], [], pool, 1), seed=0)

    caption = describe_test_set(test_set, 0, 0)
    if rewritten:
        assert test_set.cases == pool and test_set.questions[0].sources == [Source(**dict(c)) for c in pool]
        assert caption.startswith("1 questions (rewritten by a-model), 1 reviewed by a-model, over")
    else:
        assert [each.snippet for each in test_set.cases] == ["It is so.", "It was said. So be it."]
        assert caption.startswith("Synthetic: 1 questions (extractive), 1 reviewed by a-model, over")
