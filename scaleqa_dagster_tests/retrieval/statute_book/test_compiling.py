import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scaleqa_dagster.errors import UnknownName
from scaleqa_dagster.legislation.models import Schedule, Section
from scaleqa_dagster.research.statutes import describe_without_judgments
from scaleqa_dagster.retrieval.statute_book.extracts import join_lines, passages_of, quoted_lines
from scaleqa_dagster.retrieval.statute_book.named_sections import NamedSection
from scaleqa_dagster.retrieval.statute_book.quoting import (
    ONLY_THE_AMENDMENT,
    TABLES,
    quote_named,
    section_cautions,
)
from scaleqa_dagster_tests.retrieval.statute_book.books import (
    FERRIES_1982,
    FERRIES_2007,
    KITES,
    KITES_AMENDED,
    KITES_PRINTED,
    act,
    amendment,
    book_of,
    tagged,
)


def quoted(book, law, cited):
    return quote_named(book, NamedSection(book.names.by_name[law], cited), None, ())


def test_a_replaced_section_is_shown_as_the_amending_act_prints_it():
    book = book_of(KITES_PRINTED, KITES_AMENDED)
    quote = quoted(book, KITES, "83")
    assert quote.quote == "(1) No kite shall be flown at night.\n(2) A kite may be seized."
    assert quote.edition.description == (
        "as replaced by section 4 of the Kite Flying (Amendment) Act, No. 41 of 2022 (1 June 2022)"
    )
    assert "any hour" not in " ".join(text for _, text in passages_of(book.section(KITES, "83")))
    assert [quoted(book, KITES, each).quote for each in ("84", "85")] == [
        "A kite shall have a tail.",
        "A tail shall be red.",
    ]
    assert book.section(KITES, "85").amendments[0].words.text.split("\n")[1:] == [
        "…",
        "85. A tail shall be red.”.",
    ]


def test_a_repealed_subsection_is_not_indexed_and_is_named_only_with_its_amendment():
    book = book_of(KITES_PRINTED, KITES_AMENDED)
    indexed = " ".join(text for _, text in passages_of(book.section(KITES, "54A")))
    assert "cotton" in indexed and "waxed" not in indexed and "repeal of subsection (2)" in indexed
    assert quoted(book, KITES, "54A(2)").cautions[1].startswith("This is the wording before it was amended")
    untouched = quoted(book, KITES, "54A(1)")
    assert not untouched.amendments and untouched.cautions[1].startswith("Another part of it was amended")


def test_a_law_that_is_not_held_is_known_by_its_amendments():
    book = book_of(KITES_AMENDED)
    assert not book.names.by_name[KITES].editions
    assert [(each.number, each.status) for each in book.sections_of(KITES)] == [
        ("54A", "amended"),
        ("83", "replaced"),
        ("84", "inserted"),
        ("85", "inserted"),
    ]
    assert ONLY_THE_AMENDMENT in quoted(book, KITES, "54A").cautions


def test_the_latest_edition_is_shown_and_has_the_amendments_that_it_notes():
    sections = {"83": tagged("83", "(1) No kite shall be flown at night.", (3, 1984), (41, 2022))}
    consolidated = act(KITES, None, None, sections | {"54A": "A string."}, edition="consolidation")
    acts = [KITES_PRINTED, consolidated, KITES_AMENDED]
    for seed in range(4):
        book = book_of(*random.Random(seed).sample(acts, 3))
        section = book.section(KITES, "83")
        assert section.latest.edition.description == "consolidation that notes amendments up to 2022"
        assert [(each.year, each.in_edition, bool(each.words)) for each in section.amendments] == [
            (1984, True, False),
            (2022, True, True),
        ]
        assert book.section(KITES, "54A").status == "amended"  # Of the same year, and not noted.
        assert "may have been repealed" in quoted(book, KITES, "4").cautions[0]


def test_an_undated_edition_has_the_act_whose_new_sections_it_prints():
    new = {each.target: each.new_section.text for each in KITES_AMENDED.amendments if each.new_section}
    book = book_of(act(KITES, None, None, new | {"54A": "A string."}, edition=None), KITES_AMENDED)
    assert [each.status for each in book.sections_of(KITES)] == [None] * 4


def test_a_section_before_a_gap_in_the_numbers_may_run_on():
    book = book_of(act(KITES, 1, 1900, dict.fromkeys(["1", "2", "2A", "4"], "A rule.")))
    assert [number for number in ("1", "2", "2A", "4") if quoted(book, KITES, number).cautions] == ["2A"]


def test_namesakes_stay_apart_and_a_repeal_is_of_the_one_that_it_numbers():
    book = book_of(FERRIES_2007, FERRIES_1982)
    old, new = (quoted(book, f"Ferries Act, No. {each}", "5") for each in ("17 of 1982", "7 of 2007"))
    assert old.cautions[0].startswith(
        "The whole statute was repealed by section 9"
    ) and "repealed" not in str(new.cautions)


def test_a_chapter_that_is_replaced_takes_its_sections_with_it():
    sections = {n: Section(number=n, text=f"Old {n}.", division="CHAPTER II: TAILS") for n in ("7", "8")}
    text = "Chapter II is hereby repealed and the following substituted:-\n“7. A tail shall be long.”."
    changes = [
        amendment("2", "replaces", KITES, None, other="Chapter II"),
        amendment("2", "replaces", KITES, "7", new="A tail shall be long."),
    ]
    book = book_of(act(KITES, 17, 1929, sections), act("Kite (Amendment) Act", 1, 2000, {"2": text}, changes))
    assert [each.status for each in book.sections_of(KITES)] == ["replaced", "repealed"]
    assert not book.names.by_name[KITES].repeal


def test_an_item_is_quoted_with_its_lead_in_its_closing_words_and_its_proviso():
    items = [f"({letter}) {'flies a kite over the roof of a neighbour ' * 6};" for letter in "abcde"]
    lines = [
        "(1) Whoever-",
        *items,
        "shall be fined:",
        "Provided that-",
        "(a) a child shall not.",
        "(2) More.",
    ]
    assert join_lines(lines, quoted_lines(lines, 3, 4, whole=True)).split("\n") == [
        *("(1) Whoever-", "…", items[2], "…"),
        *("shall be fined:", "Provided that-", "(a) a child shall not.", "…"),
    ]


LINES = [
    "(1) A rule-",
    "(2) B.",
    "(a) c;",
    "(ii) d",
    "Provided that e",
    "Illustration",
    "“f” means",
    "g " * 200,
    "",
]


@given(st.lists(st.sampled_from(LINES), min_size=1, max_size=12))
def test_any_passage_is_quoted_whole_from_the_printed_paragraphs(lines):
    section = book_of(act(KITES, 1, 1900, {"1": "\n".join(lines)})).section(KITES, "1")
    for (_, first, end), _ in passages_of(section):
        kept = quoted_lines(lines, first, end, whole=False)
        assert set(range(first, end)) <= set(kept) <= set(range(len(lines)))


def test_a_schedule_is_shown_after_the_sections_with_its_amendments():
    schedules = [
        Schedule(name="FIRST SCHEDULE", text="Red kites."),
        Schedule(name="Schedule II", text="A form."),
    ]
    added = amendment("2", "inserts", KITES, None, other="First Schedule")
    book = book_of(
        KITES_PRINTED.model_copy(update={"schedules": schedules}),
        act("Kite Flying (Amendment) Act", 41, 2022, {"2": "Blue kites are inserted."}, [added]),
    )
    contents = describe_without_judgments(book, KITES, None).contents
    assert [(each.number, each.status) for each in contents[-3:]] == [
        ("83", None),
        ("FIRST SCHEDULE", "amended"),
        ("SCHEDULE II", None),
    ]
    view = describe_without_judgments(book, KITES, "the first schedule")
    assert (view.label, view.text.latest.text) == (f"{KITES}, FIRST SCHEDULE", "Red kites.")
    assert view.text.cautions[0] == TABLES and "before it was amended" in view.text.cautions[1]
    with pytest.raises(UnknownName, match="It has: FIRST SCHEDULE, SCHEDULE II"):
        describe_without_judgments(book, KITES, "Third Schedule")


@pytest.mark.parametrize("misread", ["54S", "548"])
def test_an_amendment_whose_number_is_unclear_cautions_the_sections_that_it_may_mean(misread):
    unclear = amendment("2", "amends", KITES, None, other="unread", misread_as=misread)
    book = book_of(KITES_PRINTED, act("Kite Flying (Amendment) Act", 41, 2022, {"2": "Smudged."}, [unclear]))
    law = book.names.by_name[KITES]
    cautions = {each.number: " ".join(section_cautions(law, each)) for each in book.sections_of(KITES)}
    assert [number for number in cautions if "may have been changed" in cautions[number]] == ["54A"]
