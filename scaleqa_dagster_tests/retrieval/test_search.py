import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.index_writer import build_index
from scaleqa_dagster.retrieval.judgments import IndexedJudgment
from scaleqa_dagster.retrieval.lexical import words
from scaleqa_dagster.retrieval.manifest import InService
from scaleqa_dagster.retrieval.modes import Mode
from scaleqa_dagster.retrieval.query.marks import find_marks
from scaleqa_dagster.retrieval.query.phrases import quoted_phrases
from scaleqa_dagster.retrieval.search import rank, top_results
from scaleqa_dagster.settings import Settings

TYPED = st.lists(
    st.sampled_from([*'ab v1/.("“”\n\0ßව\u0301', " NLR ", "SC Appeal ", " res ", " judicata", " v. "]),
    max_size=20,
).map("".join)


def index_of(folder, segmentations=None, **texts):
    judgments = [
        IndexedJudgment(key=key, file=key, title=key * (" v. " in key), passages=len(own))
        for key, own in texts.items()
    ]
    rows = [
        {"text": text, "page": 1, "start": 0, "end": 1, "part": "body"}
        for own in texts.values()
        for text in own
    ]
    build_index(
        Home(folder), judgments, pa.Table.from_pylist(rows), segmentations or {}, InService(), Settings()
    )
    return Index.open(Home(folder))


def search(index, query, mode=Mode.hybrid):
    return top_results(index, query, rank(index, query, mode), 5)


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
        ('"Article 12 (1)"', ["Article 12", "1"]),
    ],
)
def test_a_phrase_is_demanded_and_its_passage_is_the_one_shown(latin, query, marked):
    (only,) = search(latin, query).results
    assert only.file == "together" and [only.text[start:end] for start, end in only.marks] == marked


def test_a_phrase_that_nothing_has_is_owned_up_to_and_one_in_a_pasted_text_is_no_demand(latin):
    found = search(latin, '"judicata res"')
    assert len(found.results) == 2 and "No judgment has “judicata res”" in found.notes[0]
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
    cuts = [cut for mark in find_marks(text, query, quoted_phrases(query), {}) for cut in mark]
    assert cuts == sorted(set(cuts)) and all(0 <= cut <= len(text) for cut in cuts)


def test_a_partys_name_comes_first_unless_its_words_are_mostly_a_subject(tmp_path):
    texts = {f"other{n}": ["The mortgage, the mortgage that Ranthilake gave."] for n in range(45)}
    texts["Ranthilake v. Mortgage Bank"] = ["Costs are refused, and so is leave to appeal."]
    index = index_of(tmp_path, **texts | {f"Ranthilake v. Other {n}": ["Costs."] for n in range(5)})
    assert search(index, "Mortgage").results[0].file.startswith("other")
    assert search(index, "mortgage bank").results[0].file == "Ranthilake v. Mortgage Bank"
    assert all(result.file.startswith("Ranthilake") for result in search(index, "ranthilake").results)
