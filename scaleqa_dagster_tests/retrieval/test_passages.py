import pytest

from scaleqa_dagster.retrieval.passages import question_parts, rank_passages, top_passages
from scaleqa_dagster.retrieval.search import rank
from scaleqa_dagster_tests.retrieval.indexes import index_of

OUSTER = "Must a co-owner prove an ouster to prescribe"
BAIL = "when is bail given after long remand?"


@pytest.mark.parametrize(
    ("query", "parts"),
    [
        (f"{OUSTER}, and {BAIL}", [OUSTER, BAIL]),
        (f"{OUSTER}? And {BAIL}", [f"{OUSTER}?", f"And {BAIL}"]),
        (f"{OUSTER}, or not?", None),
        ("May a tenant, or a sub-tenant, be ejected without notice to quit?", None),
        ("Was the rule in S.C. Appeal No. 5 of 2010 applied by Dr. Aluthwala to leases?", None),
        (f"{OUSTER}. " * 4, None),
    ],
)
def test_a_question_is_split_only_where_it_asks_two_or_three_things(query, parts):
    assert question_parts(query) == (parts or [query])


@pytest.fixture
def index(tmp_path):
    ousters = [f"A co-owner must prove an ouster to prescribe, as held in year {n}." for n in range(4)]
    others = [f"The rent for month {n} was paid." for n in range(20)]
    remands = ["Remand may justify release.", *(f"Bail was refused after {n} years on remand." for n in "23")]
    return index_of(tmp_path, land=ousters, bail=[*remands, *others])


def found(index, query, count, skip=0, **options):
    ranking = rank(index, query, by_hits=True, **options)
    return top_passages(index, ranking, rank_passages(index, ranking), count, skip).results


def test_each_part_has_its_turn_and_a_judgment_may_give_several_passages(index):
    results = found(index, f"{OUSTER}, and {BAIL}", 4)
    files = [result.file for result in results]
    assert set(files[:2]) == set(files[2:]) == {"land", "bail"}
    assert [result.score for result in results] == [1, 0.5, 0.3333, 0.25]
    assert found(index, f"{OUSTER}, and {BAIL}", 2, skip=2) == results[2:]


def test_a_hidden_judgment_gives_no_passage_and_an_exact_query_only_its_hits(index):
    assert {result.file for result in found(index, f"{OUSTER}, and {BAIL}", 50, hidden=["land"])} == {"bail"}
    assert [result.text for result in found(index, "justify AND release", 50)] == [
        "Remand may justify release."
    ]
    assert found(index, "zebra", 5) == []
