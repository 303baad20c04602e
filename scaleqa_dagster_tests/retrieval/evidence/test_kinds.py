import numpy as np
import pytest

from scaleqa_dagster.retrieval import index, index_writer
from scaleqa_dagster.retrieval.evidence import kinds
from scaleqa_dagster.retrieval.evidence.protocol import Evidence
from scaleqa_dagster.retrieval.evidence.scores import judgment_level_scores
from scaleqa_dagster.retrieval.modes import Mode
from scaleqa_dagster_tests.retrieval.indexes import index_of, search


class Brevity(Evidence):
    name, modes, weight, passage_weight = "brevity", (Mode.hybrid,), 10, 0

    def __init__(self, context):
        self.bounds, self.lengths = context.bounds, np.load(context.folder / "lengths.npy")

    @classmethod
    def build(cls, context, corpus):
        np.save(context.folder / "lengths.npy", list(map(len, corpus.judgment_words)))

    @classmethod
    def load(cls, context):
        return cls(context)

    def score(self, query):
        return judgment_level_scores(self.bounds, -self.lengths, self.lengths > 0)


def test_a_kind_that_joins_the_list_is_built_opened_and_counted_in_its_modes(tmp_path, monkeypatch):
    longer = [*kinds.KINDS, Brevity]
    for module in (kinds, index, index_writer):
        monkeypatch.setattr(module, "KINDS", longer)
    built = index_of(tmp_path, long=["An ouster by a co-owner."], short=["Costs."])
    assert list(built.evidence) == ["words", "letters", "brevity"]
    assert [result.file for result in search(built, "ouster").results] == ["short", "long"]
    assert [result.file for result in search(built, "ouster", Mode.lexical).results] == ["long"]


@pytest.mark.parametrize(("query", "best"), [("res judicata", [0]), ("prescription", [1]), ("land", [])])
def test_character_ngrams_match_through_lost_spaces_and_a_misread_letter(tmp_path, query, best):
    texts = {"a": ["a plea of resjudicata was taken"], "b": ["the prescripiion ordinance"], "c": [""]}
    scores = index_of(tmp_path, **texts, d=["land"]).evidence["letters"].score(query)
    assert np.flatnonzero(scores.judgments > 0).tolist() == best


def test_a_corpus_with_no_ngrams_scores_nothing(tmp_path):
    assert index_of(tmp_path, blank=[""]).evidence["letters"].score("prescription").judgments.tolist() == [0]
