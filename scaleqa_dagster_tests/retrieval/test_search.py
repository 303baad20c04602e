import pyarrow as pa
import pytest

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.retrieval.index import Index, IndexedJudgment, build_index
from scaleqa_dagster.retrieval.modes import Mode
from scaleqa_dagster.retrieval.search import search
from scaleqa_dagster.store import Home

UNKNOWN = {"court": None, "case_number": None, "decided": None, "fictional": True, "numbers": []}


def index_of(folder, **texts):
    judgments = [
        IndexedJudgment(key=key, file=key, title="", passages=len(own), **UNKNOWN)
        for key, own in texts.items()
    ]
    rows = [
        {"text": text, "page": 1, "start": 0, "end": 1, "part": "body"}
        for own in texts.values()
        for text in own
    ]
    build_index(Home(folder), judgments, pa.Table.from_pylist(rows), set(), None, None)
    return Index.open(Home(folder))


def test_in_a_tiny_corpus_a_long_judgment_that_matches_best_still_comes_first(tmp_path):
    index = index_of(tmp_path, short=["An ouster."], long=["Costs."] * 9 + ["Ouster by a co-owner."])
    best, _ = search(index, "ouster of a co-owner", k=5)
    assert (best.file, best.text) == ("long", "Ouster by a co-owner.")


def test_sinhala_is_searchable_and_no_match_gives_nothing(tmp_path):
    index = index_of(tmp_path, sinhala=["විත්තිකරු පැමිණියේය"], english=["The accused came."])
    assert [result.file for result in search(index, "විත්තිකරු", k=5)] == ["sinhala"]
    assert search(index, "zeppelin", k=5) == []
    with pytest.raises(UserError, match="no model yet"):
        search(index, "accused", k=5, mode=Mode.dense)
