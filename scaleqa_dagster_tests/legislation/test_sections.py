"""Which numbers start sections, and what belongs to each."""

import random
from contextlib import suppress
from datetime import date

import pytest

from scaleqa_dagster.errors import DocumentError
from scaleqa_dagster.legislation.reading import read_statute_text
from scaleqa_dagster.settings import Limits
from scaleqa_dagster_tests.legislation.statutes import (
    FRONT,
    SECTIONS,
    TITLE,
    amending,
    read,
    sections_of,
    typed,
)

CONSOLIDATION = """WINDMILLS
AN ORDINANCE TO REGULATE WINDMILLS.

Ordinance Nos,
95 of 1901
Act Nos,
96 of 1977

[1st January, 1902]

PART I

GENERAL

CHAPTER I

PRELIMINARY

Short title.
1. This Ordinance may be cited as the Windmills Ordinance.

CHAPTER II

OF SAILS

Sails to be furled. [§ 2, 96 of 1977]
2. The miller shall furl the sails of his mill whenever a storm is expected.

Lamps.
2A. [§3,96 of 1977.] The miller shall keep a lamp burning on the mill at night.

Tolls.
3. Repealed by [4, 96 of 1977]

PART II

OFFENCES

Penalty.
5. Any miller who fails to comply with this Ordinance shall be liable to a fine.
"""


def numbers(statute):
    return [section.number for section in statute.sections]


def test_the_particulars_of_an_act():
    statute = read(typed())
    assert (statute.title, statute.number, statute.year) == ("Kite Flying Act", 91, 2031)
    assert (statute.certified, statute.commencement, statute.edition) == (
        date(2031, 3, 3),
        None,
        "as enacted",
    )
    assert statute.long_title == FRONT[1]


def test_an_edition_that_is_not_printed_is_not_guessed():
    statute = read(typed(front=[]).replace(", No. 91 of 2031", ""))
    assert (statute.number, statute.year, statute.certified, statute.edition) == (None, None, None, None)


def test_a_consolidation():
    statute = read(CONSOLIDATION)
    assert (statute.title, statute.number, statute.year) == ("Windmills Ordinance", 95, 1901)
    assert (statute.edition, statute.edition_year, statute.commencement) == (
        "consolidation",
        None,
        date(1902, 1, 1),
    )
    assert [(law.number, law.year) for law in statute.incorporates] == [(96, 1977)]
    assert [[tag.section for tag in section.tags] for section in statute.sections] == [
        [],
        ["2"],
        ["3"],
        ["4"],
        [],
    ]
    assert sections_of(statute)[1:3] == [
        ("Sails to be furled", "The miller shall furl the sails of his mill whenever a storm is expected."),
        ("Lamps", "The miller shall keep a lamp burning on the mill at night."),
    ]
    assert [section.number for section in statute.sections if section.repealed] == ["3"]
    assert statute.warnings == [
        "has no section 4 that could be found (a consolidation may leave out what was repealed)"
    ]


def test_a_consolidation_that_prints_its_date():
    assert read("As amended up to 15th May, 1980\n\n" + CONSOLIDATION).edition_year == 1980


def test_parts_and_chapters_head_their_sections():
    assert [section.division for section in read(CONSOLIDATION).sections] == [
        "PART I: GENERAL, CHAPTER I: PRELIMINARY",
        *["PART I: GENERAL, CHAPTER II: OF SAILS"] * 3,
        "PART II: OFFENCES",
    ]


def test_the_constitution_has_articles():
    statute = read(
        "THE CONSTITUTION OF THE DEMOCRATIC SOCIALIST REPUBLIC OF SRI LANKA\n\n"
        "The State.\n1. This fictional Republic is an island.\n\n"
        "The flag. 2, 31st Amendment.\n2. The flag of the Republic shall be a kite.\n\n"
        "Repeal.\n3. The Constitution adopted on the first day of April is hereby repealed."
    )
    assert (statute.cited_as, statute.unit, statute.edition) == ("Constitution", "Article", "consolidation")
    assert (statute.sections[1].heading, statute.sections[1].named_tags) == (
        "The flag",
        ["2, 31st Amendment"],
    )
    assert statute.amendments == []


def test_subsections_are_spans_of_the_text():
    _, licences, duties, _ = read(typed()).sections
    assert [licences.text[each.start : each.end] for each in licences.subsections] == SECTIONS[1][1].split(
        "\n"
    )
    assert duties.subsections == []


def test_the_words_that_close_a_list_are_a_paragraph_of_their_own():
    text = "A kite-\n(a) which is blue; and\n(b) which has a tail,\nshall be flown by day."
    assert read(typed([*SECTIONS, ("Blue kites", text)])).sections[-1].text == text


def test_a_number_beside_a_sections_second_line_belongs_to_its_first():
    sections = [*SECTIONS, ("Fees", "Every fee shall be paid into the Consolidated Fund.")]
    text = (
        typed(sections)
        .replace("Offences\n4. A person", "A person")
        .replace("\noffence, and", "\n4. offence, and")
    )
    assert "\n4. offence" in text
    assert [section.text for section in read(text).sections] == [text for _, text in sections]


def test_a_number_that_ends_its_headings_line():
    assert sections_of(read(typed().replace("Duties of a flyer\n3. ", "Duties of a flyer. 3\n"))) == SECTIONS


def test_a_full_stop_before_a_sections_letter():
    assert numbers(read(CONSOLIDATION.replace("2A. ", "2.A\n"))) == ["1", "2", "2A", "3", "5"]


def test_a_number_without_text_is_warned_of():
    statute = read(typed().replace("Offences\n4. A", "4.\n\nOffences\n5. A"))
    assert statute.warnings == ["has no text for section 4, so the numbers before it may be out of step"]


def test_a_list_after_a_lead_in_is_not_subsections():
    statute = amending(
        "Section 2 of the principal enactment is hereby amended-\n(1) by one change; and\n(2) by another."
    )
    assert statute.sections[1].subsections == []


def test_a_table_of_contents_and_a_long_schedule_are_no_sections():
    contents = [f"{number}. {heading}" for number, (heading, _) in enumerate(SECTIONS, 1)]
    items = [f"{number}. Kites of class {number} shall be flown by day." for number in range(1, 30)]
    statute = read(
        "\n\n".join(
            [*contents, "SCHEDULE", typed(), "FIRST SCHEDULE", *items, "SECOND SCHEDULE", "Form of licence"]
        )
    )
    assert sections_of(statute) == SECTIONS
    assert [(each.name, each.text) for each in statute.schedules] == [
        ("FIRST SCHEDULE", "\n".join(items)),
        ("SECOND SCHEDULE", "Form of licence"),
    ]


def test_a_reference_that_ends_up_at_the_start_of_a_line_is_no_section():
    statute = read(
        typed().replace("in span unless he", "in span, save under section\n3. The flyer shall ensure that he")
    )
    assert numbers(statute) == ["1", "2", "3", "4"]
    assert statute.sections[2].text == SECTIONS[2][1]


@pytest.mark.parametrize("closing", ["”.", ""])
def test_quoted_sections_that_would_fit_the_numbering_are_not_the_acts_own(closing):
    statute = amending(
        "Sections 3 and 4 of the principal enactment are hereby repealed and the following sections "
        "substituted "
        f"therefor:-\n“3. A kite shall have a tail.\n4. A kite shall have a string.{closing}",
        "Section 5 of the principal enactment is hereby repealed.",
    )
    assert numbers(statute) == ["1", "2", "3"]
    assert statute.sections[2].text.startswith("Section 5")
    assert [each.new_section.text for each in statute.amendments[:2]] == [
        "A kite shall have a tail.",
        "A kite shall have a string.",
    ]


@pytest.mark.parametrize(
    "written", ["3 A person", "3, A person", "*3. A person", "3.A person", "3.\n3. A person"]
)
def test_a_number_that_is_printed_badly_fills_its_place(written):
    assert sections_of(read(typed().replace("3. A person", written))) == SECTIONS


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "is empty"),
        ("\n - \n", "has no text"),
        ("මෙම පනත සරුංගල් පනත යනුවෙන් හඳුන්වනු ලැබේ " * 9, "in Sinhala or Tamil"),
        ("fuu mk; irex., mk; hkqfjka y÷kajkq ,efí' tys j.ka;s úêúOdk w;r\n" * 9, "legacy font"),
        ("Cette loi peut être citée sous un titre abrégé et entre en vigueur demain. " * 9, "not English"),
        ("A\nBILL\n\n" + typed(front=FRONT[1:]).replace("No. 91", "No. "), "it is a Bill"),
        (typed(front=FRONT[1:]).replace("No. 91", "No.   "), "it is a Bill"),
        (typed(front=[]).replace("This Act", "These regulations"), "subordinate legislation"),
        (
            "IN THE SUPREME COURT OF SRI LANKA\n\nThe Act reads:\n\n" + typed(front=[]),
            "not read as a statute",
        ),
        (
            "Minutes of the meeting\n\n1. The chair was taken.\n\n2. The accounts were passed.",
            "no short title",
        ),
        ("A letter of thanks, with no numbers in it.", "not read as a statute"),
    ],
)
def test_what_is_no_english_statute_fails_with_its_reason(text, reason):
    with pytest.raises(DocumentError, match=reason):
        read(text)


def test_a_text_over_the_limit_is_refused():
    with pytest.raises(DocumentError, match=r"limits\.characters"):
        read_statute_text(typed().encode(), ".txt", Limits(characters=1000))


PIECES = [
    *"\n\f\t.,;:-—()[]“”\"'*§²",
    *["\n\n", "     ", "\n2. ", "\n3A. ", "(1) ", "\nPART II\n", "\nSCHEDULE\n", "[2, 96 of 1977]", TITLE],
    *[
        " is hereby repealed",
        " is hereby amended ",
        "section 3 ",
        " to 9",
        "the principal enactment",
        "Chapter IV ",
    ],
    *[
        " inserted the following new section:-\n“",
        " shall come into operation on ",
        "May 1, 2031",
        "the following ",
    ],
]


def test_any_damage_gives_sections_or_a_reason():
    draw, whole = random.Random(0), 0
    for _ in range(150):
        text = draw.choice([typed(), CONSOLIDATION])
        for _ in range(draw.randrange(1, 25)):
            at = draw.randrange(len(text))
            text = text[:at] + "".join(draw.choices(PIECES, k=3)) + text[at + draw.randrange(8) :]
        with suppress(DocumentError):
            statute = read(text)
            whole += 1
            assert len(set(numbers(statute))) == len(statute.sections) > 0
            assert {each.section for each in statute.amendments} <= set(numbers(statute))
            for section in statute.sections:
                assert all(section.text[each.start] == "(" for each in section.subsections)
    assert whole > 50
