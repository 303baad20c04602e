from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.retrieval.lexical import words
from scaleqa_dagster.retrieval.modes import Mode, Sort
from scaleqa_dagster.retrieval.query.filters import Filters
from scaleqa_dagster.retrieval.query.marks import find_marks
from scaleqa_dagster.retrieval.query.phrases import quoted_phrases
from scaleqa_dagster.retrieval.within import find_within
from scaleqa_dagster_tests.retrieval.indexes import index_of, search

TYPED = st.lists(
    st.sampled_from([*'ab v1/.("“”\n\0ßව\u0301', " NLR ", "SC Appeal ", " res ", " judicata", " v. "]),
    max_size=20,
).map("".join)


@pytest.fixture(scope="module")
def latin(tmp_path_factory):
    return index_of(
        tmp_path_factory.mktemp("latin"),
        {"ofres": "of res"},
        apart=["Judicata, judicata: the res was lost, and the res was found."],
        together=["A res and a judicata and a res.", "The plea ofres-Judicata fails under Article 12(1)."],
        other=["Article 12(2) and Article 1(12) are of no help."],
    )


def test_in_a_tiny_corpus_a_long_judgment_that_matches_best_still_comes_first(tmp_path):
    index = index_of(tmp_path, short=["An ouster."], long=["Costs."] * 9 + ["Ouster by a co-owner."])
    best, _ = search(index, "ouster of a co-owner").results
    assert (best.file, best.text) == ("long", "Ouster by a co-owner.")


def test_sinhala_is_searchable_and_no_match_gives_nothing(tmp_path):
    index = index_of(tmp_path, sinhala=["විත්තිකරු පැමිණියේය"], english=["The accused came."])
    assert [result.file for result in search(index, "විත්තිකරු").results] == ["sinhala"]
    assert search(index, "zeppelin").results == []
    with pytest.raises(UserError, match="no model yet"):
        search(index, "accused", Mode.dense)


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ('"res judicata"', ["ofres-Judicata"]),
        ("“RES  judicata”", ["ofres-Judicata"]),
        ('"Article 12 (1)"', ["Article 12(1)"]),
    ],
)
def test_a_phrase_is_demanded_and_its_passage_is_the_one_shown(latin, query, marked):
    (only,) = search(latin, query).results
    assert only.file == "together" and [only.text[start:end] for start, end in only.marks] == marked


def test_a_phrase_that_nothing_has_is_owned_up_to_and_one_in_a_pasted_text_is_no_demand(latin):
    found = search(latin, '"judicata res"')
    assert (len(found.results), found.total) == (2, 0) and "No judgment has “judicata res”" in found.notes[0]
    assert len(search(latin, '"res judicata" ' + "and so on " * 9).results) == 2
    assert len(search(latin, 'res "judicata').results) == 2


@given(TYPED)
def test_whatever_is_typed_gets_results_or_a_refusal_in_words(latin, query):
    assert all(words(phrase) and phrase in " ".join(query.split()) for phrase in quoted_phrases(query))
    try:
        scores = [result.score for result in search(latin, query).results]
    except UserError as refusal:
        assert "no words" in str(refusal)
    else:
        assert scores == sorted(scores, reverse=True)


@given(TYPED, TYPED)
def test_marks_lie_in_order_within_the_text(text, query):
    cuts = [cut for mark in find_marks(text, query, [], {}) for cut in mark]
    assert cuts == sorted(set(cuts)) and all(0 <= cut <= len(text) for cut in cuts)


@given(
    st.lists(
        st.sampled_from(["Deeds", "deed", "thedeed", "the", "007", "7", "dying", "x", *" \n-.’£²é"]),
        max_size=15,
    ),
    st.sampled_from(["deed", "the 7 deeds", "die"]),
)
def test_the_quick_way_to_the_marks_gives_what_the_general_one_does(pieces, query):
    text, glued = "".join(pieces), {"thedeed": "the deed"}
    assert find_marks(text, query, [], glued) == find_marks(f"{text} ව", query, [], glued)


def test_a_partys_name_comes_first_unless_its_words_are_mostly_a_subject(tmp_path):
    texts = {f"other{n}": ["The mortgage, the mortgage that Ranthilake gave."] for n in range(45)}
    texts["Ranthilake v. Mortgage Bank"] = ["Costs are refused, and so is leave to appeal."]
    index = index_of(tmp_path, **texts | {f"Ranthilake v. Other {n}": ["Costs."] for n in range(5)})
    assert search(index, "Mortgage").results[0].file.startswith("other")
    assert search(index, "mortgage bank").results[0].file == "Ranthilake v. Mortgage Bank"
    assert all(result.file.startswith("Ranthilake") for result in search(index, "ranthilake").results)


@pytest.fixture(scope="module")
def dated(tmp_path_factory):
    records = {
        "old": {
            "decided": "2001-01-01",
            "court": "Supreme Court",
            "times_cited": 1,
            "pages": [(0, 1), (26, 2)],
        },
        "undated": {"times_cited": 0},
        "new": {"decided": "2020-01-01", "court": "Court of Appeal", "times_cited": 4},
    }
    return index_of(
        tmp_path_factory.mktemp("dated"),
        records=records,
        old=["Termination was wrong. It was done in bad", "faith. Costs follow."],
        undated=["Termination, termination and termination."],
        new=["Termination of a probationer."],
    )


@pytest.mark.parametrize(
    ("sort", "keys"),
    [
        ("relevance", "undated new old"),
        ("newest", "new old undated"),
        ("oldest", "old new undated"),
        ("cited", "new old undated"),
    ],
)
def test_an_exact_query_is_counted_and_sorted(dated, sort, keys):
    found = search(dated, "terminat*", sort=Sort(sort))
    assert (found.total, [each.key for each in found.results]) == (3, keys.split())
    assert search(dated, "termination").total is None


@pytest.mark.parametrize(
    ("query", "filters", "results", "note"),
    [
        ('"bad faith"', {"court": "Appeal"}, 0, "None with these filters. Without them, 1 judgment matches."),
        ("bad /s faith", {"court": "Appeal"}, 0, "None with these filters"),
        (
            '"bad faith" "a probationer"',
            {},
            0,
            "“a probationer” is in 1 judgment, but in none with “bad faith”.",
        ),
        ('costs of "bad faith" "a probationer"', {}, 1, "but in none that fits the rest"),
    ],
)
def test_a_phrase_that_something_else_excludes_is_not_said_to_be_absent(dated, query, filters, results, note):
    found = search(dated, query, filters=Filters(**filters))
    assert (found.total, len(found.results)) == (0, results) and [note in each for each in found.notes] == [
        True
    ]


@pytest.mark.parametrize(
    ("query", "pages"),
    [('"was wrong"', (1, None)), ('"bad faith"', (2, None)), ('"it was"', (1, 2)), ("wrong", (1, 2))],
)
def test_the_page_is_that_of_the_match_or_a_range(dated, query, pages):
    (only,) = search(dated, query).results
    assert (only.page, only.last_page) == pages


@pytest.mark.parametrize(
    ("query", "hits"),
    [
        ("bad faith", [("bad faith", 2)]),
        ("was", [("was", 1), ("was", 2)]),
        ("terminated cost", [("Termination", 1), ("Costs", 2)]),
        ("was /1 done OR follow* NOT wrong", [("was done", 2), ("follow", 2)]),
        ('"a probationer"', []),
    ],
)
def test_a_search_within_one_judgment_gives_each_hit_with_its_page(dated, query, hits):
    assert [(each.text, each.page) for each in find_within(dated, 0, query)] == hits


def test_an_index_without_a_concordance_answers_alike(dated):
    assert search(replace(dated, stored_concordance=None), "bad /s faith") == search(dated, "bad /s faith")
