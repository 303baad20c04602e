import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scaleqa_dagster.retrieval.translation.pieces import NATIVE_WORD, Run, language_of, split_query


def split(query, held=()):
    return [each.words if isinstance(each, Run) else each for each in split_query(query, lambda p: p in held)]


@pytest.mark.parametrize(
    ("query", "pieces"),
    [
        ("ඇප දෙනවාද? මම බයයි.", [["ඇප", "දෙනවාද"], ["මම", "බයයි"]]),
        ("ප්\u200dරශ්නය මොකක්ද", [["ප්\u200dරශ්නය", "මොකක්ද"]]),
        ("\u200dඇප\u200bඉල්ලීම\u00a0කළා", [["ඇප", "ඉල්ලීම", "කළා"]]),
        ("SC/FR/913/2014හි තීන්දුව", ["SC/FR/913/2014", ["හි", "තීන්දුව"]]),
        ("නඩුව-CA 903/2014", [["නඩුව"], "CA 903/2014"]),
        ("(1998) 2 SLR 15 வழக்கு", ["(1998) 2 SLR 15", ["வழக்கு"]]),
        ("උකස (mortgage bond) ගැන", [["උකස"], "(mortgage bond)", ["ගැන"]]),
        ("mortgage (උකස) bond", ["mortgage", ["උකස"], "bond"]),
        ("“res judicata” என்றால் என்ன?", ['"res judicata"', ["என்றால்", "என்ன"]]),
        ("Alpha එදිරිව Beta නඩුව", ["Alpha v. Beta", ["නඩුව"]]),
        ("ඇප NOT murder* ගැන", [["ඇප"], "not murder", ["ගැන"]]),
    ],
)
def test_only_sinhala_and_tamil_words_are_left_to_translate(query, pieces):
    assert split(query) == pieces


@pytest.mark.parametrize(
    ("query", "english"),
    [
        ("296 වගන්තිය", "section 296"),
        ("365B(2) වන වගන්තියේ", "section 365B(2)"),
        ("වගන්තිය 32", "section 32"),
        ("12(1) ව්\u200dයවස්ථාව", "Article 12(1)"),
        ("126 වැනි ව්යවස්ථාවට", "Article 126"),
        ("296-ஆம் பிரிவின்", "section 296"),
        ("பிரிவு 754", "section 754"),
        ("உறுப்புரை 13(2)", "Article 13(2)"),
    ],
)
def test_a_provision_takes_its_english_form(query, english):
    assert split(query) == [english]


def test_the_year_of_a_case_number_is_no_section():
    assert split("CA 903/2014 பிரிவு") == ["CA 903/2014", ["பிரிவு"]]


def test_a_quoted_phrase_is_kept_only_if_a_judgment_has_it():
    assert split('"මම දැක්කා" "ඇප දෙන්න"', held=["මම දැක්කා"]) == ['"මම දැක්කා"', ["ඇප", "දෙන්න"]]


def test_the_language_is_that_of_most_letters():
    assert [language_of(each) for each in ("ඇප bail", "பிணை மனு ඇප")] == ["Sinhala", "Tamil"]


@given(st.text(' "“()-.,1aඇප\u0dca\u200dபிண', max_size=30))
def test_no_word_is_lost_and_none_is_left_among_the_english(query):
    pieces = split_query(query, lambda _: False)
    assert [word for each in pieces if isinstance(each, Run) for word in each.words] == NATIVE_WORD.findall(
        query
    )
    assert not any(NATIVE_WORD.search(each) for each in pieces if isinstance(each, str))


@pytest.mark.parametrize("unit", ["ඇ", "ඇ\u200d", "1(a)", "1 ", "වගන්ති", "ඇ \u200b", '"ඇ'])
def test_the_longest_query_is_split_at_once(unit):
    began = time.process_time()
    split(unit * (20_000 // len(unit)))
    assert time.process_time() - began < 0.5
