import pytest

from scaleqa_dagster.text.sentences import split_sentences
from scaleqa_dagster_tests.text.examples import ACROSS_PAGES, as_pdftotext, body_only


@pytest.mark.parametrize(
    "marked",
    [
        "Perera v. Silva, S.C. Appeal No. 5, per Marsoof, P.C., J. (See p. 3.)",
        "See Silva Vs. The Queen [1987] 1 Sri L.R. 155.|It binds us.",
        "It was so held by Fictional, J.|The appeal fails.",
        "Mr. A. B. Fictional paid Rs. 500 to Example (Pvt.) Ltd. Colombo.|He left at 4 p.m.|Then it rained.",
        "The deed was marked P1.|Witnesses proved it on 04. 11. 2010.|Nobody objected.",
        "1. The notice is bad under Sec. 5 and Art. 12(1).|Is it void?|We think so.",
        "He said, “I did not go.”|She denied it.",
        "He denied it. (Vide page 3)|The judge believed him.",
        "The order (dated 1990) The Court made ... was wrong, i.e. It was void.",
        "Rent was owed for a year.|20 tenants left.",
        "He acceptedRs. 7,000 for it.",
        "ඔහු ගියා.|මම ආවා.",
    ],
)
def test_sentences_end_at_the_bars(marked):
    sentences = split_sentences(body_only(marked.replace("|", " ")), [])
    assert [sentence.text for sentence in sentences] == marked.split("|")


def test_two_million_characters_in_one_paragraph():
    sentence = "The appellant in Perera v. Silva " + "and the respondent " * 50 + "were heard."
    count = 2_000_000 // len(sentence) + 1
    assert [each.text for each in split_sentences(body_only(" ".join([sentence] * count)), [])] == [
        sentence
    ] * count


@pytest.mark.parametrize(
    ("sentence", "prose"),
    [
        ("The appeal is dismissed.", True),
        ("In Silva v. Attorney General [2004] 3 SLR 180 the court held that:", True),
        ("(a) whether the notice to quit was served on the tenant in time;", True),
        ("The report was marked පැ-2 at the trial.", True),
        ("Judge of the Court of Appeal", False),
        ("I agree.", False),
        ("A. Fictional, J.", False),
        ("No. 1, Example Road, Colombo 7.", False),
        ("Consequences of a failure to give notice", False),
        ("and so was dismissed with costs.", False),
        ("Q: Did you see the accused there?", False),
        ("The witness said that ú;a;slre úiska lsisÿ idlaIshla bosrsm;a lr ke; in the end.", False),
        ("He then said ශ්‍රී ලංකා ප්‍රජාතාන්ත්‍රික සමාජවාදී ජනරජය.", False),
    ],
)
def test_prose_is_told_from_the_rest(read_text, sentence, prose):
    assert [each.prose for each in split_sentences(read_text(sentence), [])] == [prose]


def test_only_the_body_holds_prose(read_text):
    sentences = split_sentences(read_text(as_pdftotext()), [])
    assert [sentence.text for sentence in sentences if sentence.prose] == [
        "The appellant leased a warehouse from the respondent and fell into arrears of rent.",
        "The District Court ordered ejectment.",
        ACROSS_PAGES,
        "The appeal is dismissed.",
    ]
