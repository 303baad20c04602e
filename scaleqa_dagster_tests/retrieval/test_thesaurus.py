import pytest
from hypothesis import given
from hypothesis import strategies as st

from scaleqa_dagster.retrieval.lexical import stem, words
from scaleqa_dagster.retrieval.modes import Mode
from scaleqa_dagster.retrieval.query.thesaurus import THESAURUS, expand_query, legal_terms

LINES = [line for line in THESAURUS.read_text(encoding="utf-8").splitlines() if line and line[0] != "#"]


@pytest.mark.parametrize(
    ("query", "terms"),
    [
        ("Can a drunk man steal?", ["intoxication", "theft"]),
        ("STEALING", ["theft"]),
        ("She kidnapped them", ["abduction"]),
        ("He dropped his case", ["withdrawal"]),
        ("stealing is theft", []),
        ("an important point", []),
        ("Will an appeal lie?", []),
        ("drop", []),
        ("Who cares, and who cared?", []),
        ("two cars", ["motor", "vehicle", "omnibus"]),
    ],
)
def test_everyday_words_give_legal_terms_in_any_inflection(query, terms):
    assert legal_terms(query) == terms


def test_the_typed_words_count_double_and_a_query_with_no_everyday_word_is_left_alone():
    assert expand_query("a thief") == "a thief a thief theft"
    assert expand_query("res judicata") == "res judicata"


@given(st.sampled_from(LINES), st.text())
def test_every_phrase_gives_its_terms_after_any_text(line, before):
    phrases, terms = line.split(":")
    for phrase in phrases.split(","):
        found = words(expand_query(f"{before} {phrase}"))
        assert set(map(stem, words(terms))) <= set(map(stem, found))


def test_only_a_hybrid_search_takes_the_thesaurus_and_it_never_counts_as_a_typed_word(library):
    index, query = library.index, "sacked"
    for mode, scored in [(Mode.lexical, query), (Mode.hybrid, expand_query(query))]:
        scores = index.score(query, mode)
        assert (scores["letters"].judgments == index.evidence["letters"].score(scored).judgments).all()
        assert not scores["words"].found.any()
    assert "probation" in library.search("sacked in the trial period").results[0].text.lower()


def test_an_everyday_word_is_not_said_to_be_lacking_if_its_legal_term_is_there(library):
    assert not library.search("boss OR zebra").total
    assert library.ask("Must a boss justify ending a zebra's services?").lacking == ["zebra"]
