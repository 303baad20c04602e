import random
import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from scaleqa_dagster.casebase.models import Case
from scaleqa_dagster.casebase.pairing import find_boilerplate, pair_cases

TOPICS = {
    "bail": "remand custody bail surety exceptional delay discretion liberty release rule",
    "land": "ouster prescription boundary partition adverse possession deed survey right presumption",
    "work": "wages probation dismissal employer workman tribunal gratuity misconduct section burden",
}


def case(key, topic="bail", law="Penal Code", snippet=None):
    draws = random.Random(key)
    text = snippet or " ".join(draws.choices(TOPICS[topic].split(), k=60))
    place = {"chunk": 0, "page": 1, "start": 0, "end": len(text)}
    return Case(
        id=key, judgment=key[0], **place, question=topic, snippet=text, entities=[], answer=None, laws=[law]
    )


def pairs(cases, fewest=0, questions=None):
    meanings = np.eye(3)[[list(TOPICS).index(each.question) for each in cases]]
    found = pair_cases(
        cases, meanings if questions is None else np.array(questions), meanings, "test", fewest
    )
    return [(pair.first.id + pair.second.id, pair.loose) for pair in found]


def test_cases_pair_by_a_shared_law_and_point_closest_questions_first_and_once_each():
    cases = [
        case("a"),
        case("b"),
        case("c"),
        case("d", law="Partition Law"),
        case("e", "land"),
        case("f", "work"),
    ]
    questions = [[1, 0], [0, 1], [0.8, 0.6], [1, 0], [1, 0], [1, 0]]
    assert pairs(cases, questions=questions) == [("ac", False)]


def test_two_like_accounts_of_facts_are_no_pair():
    cases = [case("a"), case("b"), case("c", "land"), case("d", "work")]
    facts = [case(each.id, snippet=re.sub("discretion|rule", "knife", each.snippet)) for each in cases[:2]]
    assert pairs(cases) == [("ab", False)] and pairs([*facts, *cases[2:]]) == []


def test_near_copies_are_never_a_pair_even_for_want_of_others():
    first = case("a")
    copy = case("b", snippet=first.snippet.replace("surety", "sureties", 1))
    assert pairs([first, copy, case("c", "land", "Partition Law")], fewest=5) == []


def test_stock_wording_scraps_and_formal_parts_are_boilerplate():
    stock, own = case("s").snippet, case("o").snippet
    cases = [
        *(case(key, snippet=stock) for key in "abc"),
        case("d", snippet="The appeal is dismissed."),
        case("e", snippet=f"{case('e').snippet}. JUDGE OF THE COURT OF APPEAL"),
        case("f", snippet=f"The workman (hereinafter the applicant) {case('f').snippet}"),
        case("g", snippet=f"I agree with counsel that {own}"),
    ]
    assert find_boilerplate(cases).tolist() == [True] * 6 + [False]


def test_a_small_corpus_makes_up_its_number_with_pairs_that_are_marked():
    found = pairs([case("a"), case("b"), case("c", "land"), case("d", "work")], fewest=3)
    assert found[0] == ("ab", False) and [loose for _, loose in found] == [False, True, True]


@given(st.lists(st.tuples(st.sampled_from("abcd"), st.sampled_from(list(TOPICS))), min_size=2, max_size=9))
def test_a_pair_is_of_two_judgments_and_comes_once_and_a_close_one_is_on_one_point(drawn):
    cases = {f"{key}{n}": case(f"{key}{n}", topic) for n, (key, topic) in enumerate(drawn)}
    found = pairs(list(cases.values()), fewest=6)
    assert len({ids for ids, _ in found}) == len(found) and all(ids[0] != ids[2] for ids, _ in found)
    close = [(ids[:2], ids[2:]) for ids, loose in found if not loose]
    assert all(cases[first].question == cases[second].question for first, second in close)
    assert len({id for pair in close for id in pair}) == 2 * len(close)
