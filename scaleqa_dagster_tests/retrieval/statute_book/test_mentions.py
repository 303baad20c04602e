from collections import Counter
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.law.models import Statute
from scaleqa_dagster.law.statutes.references import find_references
from scaleqa_dagster.law.voices.attribution import read_voices
from scaleqa_dagster.research.statutes import describe_without_judgments
from scaleqa_dagster.retrieval.judgments import IndexedJudgment
from scaleqa_dagster.retrieval.statute_book.book import predating_cautions
from scaleqa_dagster.retrieval.statute_book.finding import SectionFinder
from scaleqa_dagster.retrieval.statute_book.mentions import mentions_in
from scaleqa_dagster.retrieval.statute_book.named_sections import named_sections
from scaleqa_dagster_tests.law.judgments import read
from scaleqa_dagster_tests.retrieval.statute_book.books import (
    FERRIES_1982,
    FERRIES_2007,
    KITES,
    KITES_AMENDED,
    KITES_PRINTED,
    act,
    book_of,
)

ACTS = [
    *(KITES_PRINTED, KITES_AMENDED, FERRIES_1982, FERRIES_2007),
    act("Penal Code", 2, 1883, {"296": "A fictional text."}),
    act("Code of Criminal Procedure Act", 15, 1979, {"331": "A fictional text."}),
    act("Constitution", None, None, {"12": "A fictional text."}, unit="Article"),
]
BOOK = book_of(*ACTS)
OLD, NEW = "Ferries Act, No. 17 of 1982", "Ferries Act, No. 7 of 2007"
AMENDING, CCPA = (
    "Kite Flying (Amendment) Act, No. 41 of 2022",
    "Code of Criminal Procedure Act, No. 15 of 1979",
)


def tied(text, year, book=BOOK):
    return [(each.law.name, each.cited) for each in book.resolver.tie(find_references(text, year), year)]


@pytest.mark.parametrize(
    ("text", "year", "expected"),
    [
        ("under section 5 of the Ferries Act", 1990, [(OLD, "5")]),
        ("under section 5 of the Ferries Act", 2015, [(NEW, "5")]),
        ("under section 5 of the Ferries Act", 1970, []),
        ("under section 5 of the Ferries Act, No. 17 of 1982", 2015, [(OLD, "5")]),
        ("The Ferries Act No. 17 of 1982 applies. See section 5 of the Ferries Act.", 2015, [(OLD, "5")]),
        ("under section 5 of the Ferries Act, No. 51 of 1938", 2015, []),
        ("under section 5 of Act No. 7 of 2007", 2015, [(NEW, "5")]),
        ("under section 83(2) of the Kite Flying Ordinance No. 13 of 1984", 2015, [(KITES, "83(2)")]),
        ("section 83(2) of the Kite Flying (Amendment) Act, No. 41 of 2022", 2023, [(KITES, "83(2)")]),
        (
            "section 04 of the Kite Flying (Amendment) Act No.41 of 2022",
            2023,
            [(AMENDING, "4"), (KITES, "83")],
        ),
        ("section 4 of the Amendment Act No. 41 of 2022", 2023, [(AMENDING, "4"), (KITES, "83")]),
        ("section 4 of the Kite Flying Ordinance as amended by Act No. 41 of 2022", 2023, [(KITES, "4")]),
        ("section 13 of the Penal Code (Amendment) Act No. 22 of 1995", 2023, []),
        ("section 364 of the Penal Code (Amendment) Act No. 22 of 1995", 2023, [("Penal Code", "364")]),
        (
            "Section 296 of the Penal Code. Section 296 is clear; section 7 is not.",
            2023,
            [("Penal Code", "296")] * 2,
        ),
        ("Section 296 of the Penal Code, and section 296 of another law.", 2023, [("Penal Code", "296")]),
        ("The Ferries Act is like it: “subject to section 5 of this Act”.", 2023, []),
        ("under section 296 of the Indian Penal Code", 2023, []),
        ("under Article 12 of the Constitution", 1975, []),
    ],
)
def test_which_law_a_judgment_means(text, year, expected):
    assert tied(text, year) == expected


def test_a_title_alone_is_not_taken_for_an_act_that_the_collection_shows_to_have_a_successor():
    book = book_of(FERRIES_1982)
    book.resolver.names.learn_successors(Counter({("Ferries Act", (7, 2007)): 2}))
    assert [tied("section 5 of the Ferries Act", year, book) for year in (2000, 2010)] == [[(OLD, "5")], []]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        *(
            (query, [("Penal Code", "296")])
            for query in [
                *("Penal Code 296", "penal code s296", "s.296 penal code", "296 Penal Code", "PC 296"),
                *(
                    "Sec. 296 of the PENAL CODE",
                    "penal code, section 296",
                    "u/s 296 of Penal Code",
                    "penal 296",
                ),
                *(
                    '"Penal Code 296"',
                    "What does section 296 of the Penal Code say?",
                    "murder Penal Code § 296",
                ),
            ]
        ),
        ("penal code 365b(2)(b)", [("Penal Code", "365B(2)(b)")]),
        ("sections 296 and 32 of the Penal Code", [("Penal Code", "296"), ("Penal Code", "32")]),
        ("ccpa 331(1)", [(CCPA, "331(1)")]),
        ("CCP Act section 331", [(CCPA, "331")]),
        ("Cr.P.C. 331", [(CCPA, "331")]),
        ("criminal procedure code 331", [(CCPA, "331")]),
        ("art 12(1)", [("Constitution", "12(1)")]),
        ("Constitution Article 12", [("Constitution", "12")]),
        ("kite ordinance 54a", [(KITES, "54A")]),
        ("Ferries Act 1982 s. 5", [(OLD, "5")]),
        ("section 5 of the Ferries Act of 1982", [(OLD, "5")]),
        ("section 5 of the Ferries Act of 1938", []),
        ("section 5 of the Ferries Act No. 51 of 1938", []),
        ("section 83 of the Kite Flying (Amendment) Act", [(KITES, "83")]),
        ("Ferries Act 5", [(NEW, "5")]),
        ("Ferries Act No. 17 of 1982 section 5", [(OLD, "5")]),
        ("section 83 of Act No. 41 of 2022", [(KITES, "83")]),
        *(
            (query, [])
            for query in [
                *("Ferries Act No. 17 of 1982", "SC Appeal 296/2010", "section 296", "Indian Penal Code 296"),
                *("Article 12 of the ICCPR", "Penal Code 20 years", "Evidence Ordinance 27", "71 NLR 296"),
                *(
                    "section 296 of the Indian Penal Code",
                    "is a child of 12 under the Penal Code liable",
                ),
            ]
        ),
    ],
)
def test_the_ways_that_lawyers_type_a_section(query, expected):
    assert [(each.law.name, each.cited) for each in named_sections(BOOK, query)[0]] == expected


WORDS = [
    "section",
    "s.",
    "Art",
    "0",
    "5",
    "83(2)",
    "of",
    "the",
    "Ferries",
    "Act",
    "No.",
    "41 of 2022",
    "(Amendment)",
]


@given(st.lists(st.sampled_from([*WORDS, "Penal Code", "(", ",", "and", "to"]), max_size=12).map(" ".join))
def test_any_words_name_only_laws_of_the_book(text):
    assert all(each.law in BOOK.laws and each.cited for each in named_sections(BOOK, text)[0])
    assert all(0 <= each.start <= each.end <= len(text) for each in find_references(text).sections)


def mentions_of(*paragraphs):
    text, sentences, record = read("A. Samplesinghe, J.", *paragraphs)
    voices, references = read_voices(text, sentences, record), find_references(text.text)
    return text.text, list(mentions_in(BOOK.resolver, "j", text.text, references, 2010, voices, []))


def test_only_the_courts_own_reading_of_a_section_construes_it():
    holding = "In my view the words of section 83 are mandatory, and a court cannot excuse a flight at noon."
    text, mentions = mentions_of(
        "The accused was charged under section 83 of the Kite Flying Ordinance for a flight over the town.",
        "Counsel submitted that the words of section 83 are only directory, and must be relaxed.",
        holding,
    )
    assert [each.passage and text[each.passage.start : each.passage.end] for each in mentions] == [
        None,
        None,
        holding,
    ]


@pytest.mark.parametrize(
    "sentence",
    [
        "In my view the words of section 4 of the Ferries Act are mandatory, despite section 83 of the {}.",
        "I hold that the Appellant is not entitled to a permit under section 83 of the {} in this case.",
    ],
)
def test_a_section_that_is_only_applied_or_named_in_passing_is_not_construed(sentence):
    _, mentions = mentions_of(sentence.format(KITES))
    assert [each.passage for each in mentions if each.law == KITES] == [None]


def test_an_abbreviation_of_two_statutes_comes_with_its_other_meaning():
    finder = SectionFinder(BOOK, None, None, None, ())
    (doubtful,), (sure,) = finder.named("cpc 331")[0], finder.named("CCPA 331")[0]
    assert doubtful.quote.cautions == ["“cpc” also stands for the Civil Procedure Code."]
    assert (sure.quote.label, sure.quote.cautions) == (doubtful.quote.label, [])
    with pytest.raises(UserError, match="stands for the Civil Procedure Code and for the Code of Criminal"):
        describe_without_judgments(BOOK, "C.P.C.", "331")


def test_a_court_may_construe_this_section_after_quoting_it():
    holding = (
        "In my view the words of this section are mandatory, and a court cannot excuse a flight at noon."
    )
    text, (mention,) = mentions_of(
        "Section 83 of the Kite Flying Ordinance reads as follows:",
        "“No kite shall be flown at night over any town, village or field.”",
        holding,
    )
    assert text[mention.passage.start : mention.passage.end] == holding


def test_a_judgment_on_an_earlier_namesake_is_not_led_to_the_act_that_is_held():
    statutes = [Statute(title="Ferries Act"), Statute(title="Rent Act")]
    judgment = IndexedJudgment(key="j", file="j.txt", title="J", passages=1, statutes=statutes)
    _, mentions = mentions_of("The ferry was seized under section 5 of the Ferries Act, No. 51 of 1938.")
    assert book_of(*ACTS, mentions=mentions).laws_meant(judgment) == {"Ferries Act": None}


@pytest.mark.parametrize(
    ("cited", "decided", "listed", "cautioned"),
    [
        ("83", date(2022, 5, 31), True, True),
        ("83", date(2022, 6, 2), False, False),
        ("83", None, False, False),
        ("54A", date(2010, 1, 1), True, False),  # Named in passing, and only amended.
        ("54A(1)", date(2010, 1, 1), False, False),
        ("4", date(2010, 1, 1), False, False),
    ],
)
def test_a_judgment_that_predates_an_amendment_held_without_its_principal(cited, decided, listed, cautioned):
    _, mentions = mentions_of(f"The accused was charged under section {cited} of the Kite Flying Ordinance.")
    book = book_of(KITES_AMENDED, mentions=mentions)
    judgment = IndexedJudgment(key="j", file="j.txt", title="J", passages=1, decided=decided)
    assert bool(book.amended_since(judgment, mentions)) == listed
    assert bool(book.telling_amendments(judgment, mentions[0].start, mentions[0].end)) == listed
    caution = f"Decided before section 83 of the {KITES} was replaced by the {AMENDING}."
    assert (
        predating_cautions(book.names, book.telling_amendments(judgment, None, None)) == [caution] * cautioned
    )


@pytest.mark.parametrize(
    ("subject", "implied"), [("a flight at night without a permit", ["83"]), ("a red tail", [])]
)
def test_a_replaced_section_that_is_applied_without_its_number(subject, implied):
    _, mentions = mentions_of(f"The provisions of the Kite Flying Ordinance do not forbid {subject}.")
    book = book_of(KITES_AMENDED, mentions=mentions)
    judgment = IndexedJudgment(key="j", file="j.txt", title="J", passages=1, decided=date(2010, 1, 1))
    assert [each.section for each in book.telling_amendments(judgment, None, None)] == implied
    assert not book.links("j", 0, 10_000) and not book.count_judgments(KITES, "83", ())
