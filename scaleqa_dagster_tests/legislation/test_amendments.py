"""What an amending section is tied to, and from when."""

from datetime import date

import pytest

from scaleqa_dagster.legislation.parsing import parse_statute
from scaleqa_dagster.legislation.reading import read_statute_text
from scaleqa_dagster.settings import Limits
from scaleqa_dagster_tests.legislation.statutes import amending, typed

IT = "the principal enactment"
NEW = ":-\n“4A. A kite shall have a tail.\n4B. A kite shall have a string.”."


def links(statute):
    return ", ".join(f"{each.action} {each.target or each.other or 'all'}" for each in statute.amendments)


@pytest.mark.parametrize(
    ("clause", "expected"),
    [
        (
            f"Section 4 of {IT} is hereby amended by the substitution for “section 9” of “section 8”.",
            "amends 4",
        ),
        (
            f"Section 4 of {IT}, as last amended by section 7 of Act, No. 3 of 2032, is herby "
            "further amended.",
            "amends 4",
        ),
        (f"Section 365b of {IT} is hereby repealed.", "repeals 365B"),
        (
            f"Sections 3, 4 and 7 to 9 of {IT} are hereby repealed.",
            "repeals 3, repeals 4, repeals 7, repeals 8, repeals 9",
        ),
        (
            f"Subsection (2) of section 3, section 4(1) and section 5 of {IT} are hereby repealed.",
            "amends 3, amends 4, repeals 5",
        ),
        (f"The proviso to section 3 of {IT} is hereby repealed.", "amends 3"),
        (f"Section 3 of {IT}, other than subsection (2), is hereby repealed.", "amends 3"),
        (f"Section 3 of Part II of {IT} is hereby repealed.", "repeals 3"),
        (
            f"Section 4A of {IT} is hereby repealed and the following section is substituted "
            "therefor:-\n“4A. Tails.”.",
            "replaces 4A",
        ),
        (
            f"Section 4 of {IT} is hereby repealed and the following sections are substituted therefor:-\n"
            "“4. A kite shall be blue.\n4A. A kite shall have a tail.”.",
            "replaces 4, inserts 4A",
        ),
        (
            f"The following new sections are hereby inserted immediately after section 4 of {IT} "
            "and shall have "
            f"effect as sections 4A and 4B of that enactment{NEW}",
            "inserts 4A, inserts 4B",
        ),
        (
            "The Kite Flying Act is hereby amended by the insertion after section 4 of the "
            f"following new sections{NEW}",
            "inserts 4A, inserts 4B",
        ),
        (
            f"The following new section is hereby inserted after section 15A of {IT} and shall have "
            "effect as section 158.",
            "inserts 15B",
        ),
        (
            f"The following new section is hereby inserted after section 4 of {IT} and shall have "
            "effect as section 4.",
            "inserts a new section after section 4",
        ),
        (
            f"The following subsection is hereby added at the end of section 4 of {IT}:-\n“(3) Tails.”.",
            "amends 4",
        ),
        (
            f"Chapter II of {IT} is hereby repealed and the following Chapter substituted therefor{NEW}",
            "replaces Chapter II, replaces 4A, replaces 4B",
        ),
        (f"Chapters II and IV of {IT} are hereby repealed.", "repeals Chapter II, repeals Chapter IV"),
        (f"Part III of {IT} (sections 5 to 6) is hereby repealed.", "repeals Part III, repeals 5, repeals 6"),
        (
            "The Kite Flying Act is hereby amended as follows:-\n(a) by the repeal of section 3;\n"
            "(b) in section 4, by the omission of the word “blue”; and\n(c) by the repeal of "
            "paragraph (b) of section 5.",
            "repeals 3, amends 4, amends 5",
        ),
        (
            f"The following provisions of {IT} are hereby repealed:-\n(a) section 3; and\n(b) section 6.",
            "repeals 3, repeals 6",
        ),
        (
            f"The entry relating to section 3 in the First Schedule to {IT} is hereby repealed.",
            "amends First Schedule",
        ),
        (f"The long title to {IT} is hereby amended.", "amends long title"),
        (f"The heading before section 3 of {IT} is hereby repealed.", "repeals heading"),
        (
            f"The word “Warden”, wherever it appears in {IT} other than in section 3, shall be "
            "substituted with “Keeper”.",
            "amends all",
        ),
        ("The Kite Flying Act, No. 91 of 2031 is hereby repealed.", "repeals all"),
        ("The Kite Flying Act, No. 91 of 2031, except Part II, is hereby repealed.", "amends all"),
        ("The Kite Flying Act is hereby repealed in so far as it relates to box kites.", "amends all"),
        (f"Sectiom S of {IT} is hereby repealed.", "amends all"),
        ("The regulations made under the Kite Flying Act are hereby repealed.", ""),
        ("Where the Kite Flying Act is amended, the Warden shall give notice of it.", ""),
        ("A licence may be amended, and a rule of a club shall be amended only at its meeting.", ""),
        (
            f"Section 4 of {IT} is hereby amended by the addition of the following subsection:-\n"
            "“(3) Section 9 of the Balloons Act is hereby repealed.”.",
            "amends 4",
        ),
    ],
)
def test_wordings(clause, expected):
    statute = amending(clause)
    assert links(statute) == expected
    for each in statute.amendments:
        assert (each.section, each.statute, each.statute_number, each.statute_year) == (
            "2",
            "Kite Flying Act",
            91,
            2031,
        )
        assert each.passage in statute.sections[1].text
        assert (each.certified, each.commencement) == (date(2033, 5, 9), None)


def test_each_clause_goes_to_its_own_statute():
    statute = amending(
        "Section 53 of the Penal Code (Chapter 19) (hereinafter referred to as the “principal "
        "enactment”) is hereby amended.",
        "Section 2 of the Balloons (Amendment) Act, No. 93 of 2030 is hereby repealed.",
        "Section 3 of that Act is hereby repealed.",
        f"Section 54 of {IT} is hereby repealed.",
        "(1) The Gliders Ordinance (Chapter 999) and section 4 of the Rockets Law, No. 94 of 1975 "
        "are hereby repealed.\n"
        "(2) A licence under section 8 of the Gliders Ordinance shall continue in force.",
        "The following enactments are hereby repealed:-\n(a) the Sails Act, No. 95 of 1990;\n(b) "
        "section 2 of the Oars Ordinance.",
        "Article 12 of the Constitution is hereby amended.",
    )
    assert [(each.statute, each.statute_number, each.action, each.target) for each in statute.amendments] == [
        ("Penal Code", None, "amends", "53"),
        ("Balloons (Amendment) Act", 93, "repeals", "2"),
        ("Balloons (Amendment) Act", 93, "repeals", "3"),
        ("Penal Code", None, "repeals", "54"),
        ("Gliders Ordinance", None, "repeals", None),
        ("Rockets Law", 94, "repeals", "4"),
        ("Sails Act", 95, "repeals", None),
        ("Oars Ordinance", None, "repeals", "2"),
        ("Constitution", None, "amends", "12"),
    ]


def test_sections_that_the_acts_own_schedule_lists():
    statute = amending(
        f"The sections of {IT} specified in Column I of the Schedule hereto are hereby amended.\n"
        "SCHEDULE\n3(2) five rupees, ten rupees\nSection 4A one rupee, two rupees"
    )
    assert links(statute) == "amends 3, amends 4A"


JUNE = date(2033, 6, 1)


@pytest.mark.parametrize(
    ("words", "days", "is_noted"),
    [
        ("This Act shall come into operation on June 1, 2033.", [JUNE, JUNE], False),
        (
            "This Act shall be deemed for all purposes to have come into force on 1st June, 2033.",
            [JUNE, JUNE],
            False,
        ),
        (
            "This Act shall come into operation on such date, after June 1, 2033, as the Minister "
            "may appoint.",
            [None, None],
            True,
        ),
        (
            "The provisions of this Act other than section 3 shall come into operation on June 1, 2033.",
            [None, None],
            True,
        ),
        (
            "The amendment made by section 3 of this Act shall come into force on June 1, 2033.",
            [None, JUNE],
            True,
        ),
        (
            f"The amendment made to section 8 of {IT} by section 3 of this Act shall take effect "
            "from June 1, 2033.",
            [None, JUNE],
            True,
        ),
        (
            f"The amendment made to section 7 of {IT} by section 3 of this Act shall take effect "
            "from June 1, 2033.",
            [None, None],
            True,
        ),
        ("The provisions of every Order shall come into operation on June 1, 2033.", [None, None], False),
    ],
)
def test_commencement(words, days, is_noted):
    statute = amending(
        f"Section 7 of {IT} is hereby repealed.", f"Section 8 of {IT} is hereby repealed.", words
    )
    assert [each.commencement for each in statute.amendments] == days
    assert statute.commencement_note == (words if is_noted else None)


def test_a_clause_with_its_own_day():
    statute = amending(f"Section 7 of {IT} is hereby deemed to be repealed with effect from June 1, 2033.")
    assert [(each.action, each.commencement) for each in statute.amendments] == [("repeals", JUNE)]


@pytest.mark.parametrize(
    ("note", "read_as", "target"),
    [
        ("Amendment of section 31B", "31b", "31B"),
        ("Amendment of section 31B", "31s", None),
        ("Amendment of section 31B", "318", None),
        ("Amendment of section 31B", "31", None),
        ("Amendment of section 318", "318", "318"),
        ("Change", "31s", None),
        ("Change", "31b", "31B"),
    ],
)
def test_a_scanned_number_is_a_target_only_if_its_letter_is_sure(note, read_as, target):
    sections = [
        ("Short title", "This Act may be cited as the Kite Flying (Amendment) Act, No. 92 of 2033."),
        (note, f"Section {read_as} of the Kite Flying Act is hereby repealed."),
    ]
    text = read_statute_text(typed(sections).encode(), ".txt", Limits())
    (each,) = parse_statute(text.model_copy(update={"pages": 1, "ocr_pages": [1]})).amendments
    assert (each.target, each.misread_as) == (target, None if target else read_as.upper())
