import random
import zlib

import numpy as np

from scaleqa_dagster.retrieval.authorities.contexts import Context
from scaleqa_dagster.retrieval.authorities.ranking import AuthorityRanker, ContextRow
from scaleqa_dagster.retrieval.encoders.static import l2_normalize

POINT = "a keeper must light the lamp"


class HashedWords:
    """Stands in for a static model: each word has a direction of its own."""

    def encode(self, texts):
        vectors = np.zeros((len(texts), 64), np.float32)
        for row, text in enumerate(texts):
            np.add.at(vectors[row], [zlib.crc32(word.encode()) % 64 for word in text.split()], 1)
        return l2_normalize(vectors)


def ranker_of(tmp_path, cited, encoder=None):
    """`cited` has (authority, judge, judgment, the words before, the words after)."""
    cited = sorted(cited)
    rows = [
        ContextRow(authority=a, judge=j, source=s, start=at, bias=0) for at, (a, j, s, *_) in enumerate(cited)
    ]
    contexts = [Context(before, "in that case", after) for *_, before, after in cited]
    AuthorityRanker.build(tmp_path / "build", rows, contexts, encoder)
    return AuthorityRanker(tmp_path / "build", encoder)


def test_three_judges_count_for_more_than_one_judge_thrice_and_one_judgment_counts_once(tmp_path):
    cited = [("other", "z", "z", "stamp duty on deeds", "")]
    for at in "123":
        cited += [("judges", at, f"a{at}", POINT, ""), ("judgments", "j", f"b{at}", POINT, "")]
        cited += [("passages", "j", "c", POINT, "")]
    ranker = ranker_of(tmp_path, cited)
    assert [each.id for each in ranker.rank("lamp keeper")] == ["judges", "judgments", "passages"]
    assert [each.id for each in ranker.rank("lamp keeper", {"a1", "a2", "c"})] == ["judgments", "judges"]


def test_words_count_for_more_near_the_citation_and_at_the_end_of_a_query(tmp_path):
    filler = " ".join(f"day{number}" for number in range(60))
    ranker = ranker_of(
        tmp_path,
        [
            ("far", "j", "a", f"{POINT} {filler}", ""),
            ("near", "j", "b", f"{filler} {POINT}", ""),
            ("buoy", "j", "c", f"{filler} a pilot must mind the buoy", ""),
        ],
    )
    assert [each.id for each in ranker.rank(POINT)] == ["near", "far"]
    facts = " ".join(f"fact{number}" for number in range(40))
    assert next(ranker.rank(f"{POINT} {facts} a pilot must mind the buoy")).id == "buoy"


def test_a_large_corpus_finds_each_point_among_other_facts(tmp_path):
    rng = random.Random(0)

    def about(point):
        return " ".join(
            [*(f"fact{rng.randrange(300)}" for _ in range(20)), *(f"law{point}x{n}" for n in range(4))]
        )

    cited = [(f"case{at % 70}", str(at % 9), f"j{at}", about(at % 70), about(at % 70)) for at in range(630)]
    ranker = ranker_of(tmp_path, [*cited, ("blank", "j", "k", "", "")], HashedWords())
    for point in range(0, 70, 7):
        ranking = list(ranker.rank(about(point)))
        assert ranking[0].id == f"case{point}"
        assert np.isfinite([each.score for each in ranking]).all()
