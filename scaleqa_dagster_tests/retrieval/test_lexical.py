import pytest
from hypothesis import given
from hypothesis import strategies as st

from scaleqa_dagster.retrieval.lexical import Bm25, terms, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The APPEALS under Article 12(1)", ["appeal", "under", "articl", "12", "1"]),
        ("049 of 2024", ["49", "2024"]),
        ("oﬃcial", ["offici"]),
        ("ශ්‍රී ලංකා சாட்சி", ["ශ්රී", "ලංකා", "சாட்சி"]),
    ],
)
def test_terms(text, expected):
    assert terms(text) == expected


def test_documents_and_queries_with_no_terms_score_nothing():
    index = Bm25.build([[], ["land"], []])
    assert (index.scores(["land", "unseen"]) > 0).tolist() == [False, True, False]
    assert not index.scores([]).any() and not Bm25.build([[]]).scores(["land"]).any()


@given(st.text(st.characters(max_codepoint=0x7F) | st.characters(min_codepoint=0x2000, max_codepoint=0x2030)))
def test_plain_text_has_the_same_words_beside_an_accent(text):
    assert [*words(text), "é"] == words(f"{text} é")
