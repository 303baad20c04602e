import pytest

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.retrieval.translation.glossary import Glossary, built_in_glossary, read_glossary

GLOSSARY = Glossary(
    [
        ("ඔප්පුව", "deed"),
        ("තෑගි ඔප්පුව", "deed of gift"),
        ("පොලිය", "interest"),
        ("ප්\u200dරකාශය", "statement"),
        ("රා", "toddy"),
        ("கப்பம்", "extortion"),
        ("வழக்குச் செலவு", "costs"),
    ]
)


def found(text, glossary=GLOSSARY):
    run = text.split()
    return {" ".join(run[start:end]): english for start, end, english in glossary.find(run)}


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("ඔප්පුවකින්", "deed"),
        ("තෑගි ඔප්පුවේ", "deed of gift"),
        ("තෑගිඔප්පුව", "deed of gift"),
        ("ප්රකාශයක්", "statement"),
        ("ප\u0dca\u200dරකා\u200cශය", "statement"),
        ("ප\u0dd9\u0dcfලිය", "interest"),
        ("கப்பத்தை", "extortion"),
        ("வழக்கு செலவை", "costs"),
    ],
)
def test_a_term_is_found_however_it_is_inflected_spaced_or_typed(text, english):
    assert found(text) == {text: [english]}


@pytest.mark.parametrize("text", ["පොලිසිය", "රාජ්\u200dය", "கப்பல்", "வழக்கு"])
def test_another_word_that_starts_alike_is_not_the_term(text):
    assert found(text) == {}


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("English,Sinhala,Tamil\nbail,ඇප,பிணை\n", "utf-8"),
        ("#;Term;Sinhala Term;Tamil Term\r\n1;Bail;ඇප;பிணை\r\n;;;\r\n", "utf-8-sig"),
        ("Our terms\n\nதமிழ்\tසිංහල\tEnglish (lower case)\nபிணை\tඇප\tbail\n", "utf-16"),
        ('en,si,ta\n"bail (noun)"," ඇපය; ඇප ","பிணை/ஜாமீன்"\nunfinished,,\n,ඔප්පුව,\n', "utf-8"),
    ],
)
def test_a_glossary_is_read_as_people_save_it(tmp_path, content, encoding):
    (tmp_path / "terms.csv").write_bytes(content.encode(encoding))
    glossary = read_glossary(tmp_path / "terms.csv")
    assert found("ඇප ඔප්පුව பிணை", glossary) == {"ඇප": ["bail"], "பிணை": ["bail"]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("English,Sinhala\nbail,??\n", "line 2: '??' is not Sinhala or Tamil.*CSV UTF-8"),
        ("English,Sinhala\nbail,wem\n", "legacy font"),
        ("English,Sinhala,Tamil\nbail,wem,பிணை\n", "line 2: 'wem'.*under Sinhala.*legacy font"),
        ("English,Sinhala\n,ඇප\n", "line 2: the term has no English"),
        ("English,French\nbail,caution\n", "no column headed Sinhala or Tamil"),
        ("bail,ඇප\n", "no header row"),
        ("English,Sinhala\nඇප,bail\n", "not Sinhala or Tamil"),
    ],
)
def test_a_glossary_that_cannot_be_used_is_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "terms.csv").write_text(content, encoding="utf-8")
    with pytest.raises(UserError, match=f"terms.csv.*{cause.replace('??', '..')}"):
        read_glossary(tmp_path / "terms.csv")


def test_a_language_may_be_left_unfilled(tmp_path):
    (tmp_path / "terms.csv").write_text("English,Sinhala,Tamil\nbail,ඇප,-\ndeed,ඔප්පුව,N/A\n", encoding="utf-8")
    assert found("ඇප", read_glossary(tmp_path / "terms.csv")) == {"ඇප": ["bail"]}


def test_an_entry_cannot_bring_operators_into_a_query(tmp_path):
    (tmp_path / "terms.csv").write_text('English,Tamil\n"""bail"" NOT -bond*",பிணை\n', encoding="utf-8")
    assert found("பிணை", read_glossary(tmp_path / "terms.csv")) == {"பிணை": ["bail not bond"]}


def test_the_built_in_terms_tell_a_deed_from_proof():
    assert found("ඔප්පුව ඔප්පු කරන්න", built_in_glossary()) == {"ඔප්පුව": ["deed"], "ඔප්පු කරන්න": ["proof", "prove"]}
