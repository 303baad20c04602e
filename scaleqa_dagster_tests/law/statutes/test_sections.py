import pytest

from scaleqa_dagster.law.statutes.extraction import find_statutes
from scaleqa_dagster.law.statutes.sections import canonical_section


def cited(text):
    return {statute.title: statute.sections for statute in find_statutes(text)}


@pytest.mark.parametrize(
    "written",
    [
        "365B(2)(b)",
        "365(B)(2)(b)",
        "365 B (2) b",
        "365b(2)b",
        "365 (b) 2 (b)",
        "365 B 2 (b)",
        "365B (b) (2)(b)",
    ],
)
def test_one_section_in_all_its_spellings(written):
    assert cited(f"under section {written} of the Penal Code") == {"Penal Code": ["365B(2)(b)"]}


@pytest.mark.parametrize(
    ("written", "section"),
    [
        ("54(A)(d)", "54A(d)"),
        ("114(F)", "114(f)"),
        ("9 (a)", "9(a)"),
        ("4(a)(ii)", "4(a)(ii)"),
        ("5(1A)", "5(1A)"),
    ],
)
def test_a_letter_makes_a_new_section_or_a_paragraph(written, section):
    assert canonical_section(written) == section == canonical_section(section)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("He was tried under Penal Code 300 last year.", {"Penal Code": ["300"]}),
        ("The Penal Code 3 is old.", {"Penal Code": []}),
        ("See the Rent Act, s. 4.", {"Rent Act": ["4"]}),
        ("u/s 5 of the Bail Act, s 6 of the Bail Act and § 7 of the Bail Act", {"Bail Act": ["5", "6", "7"]}),
        ("The Bail Act applies, and section 14 thereof is clear.", {"Bail Act": ["14"]}),
        ("sections 3 to 6 of the Bail Act", {"Bail Act": ["3", "4", "5", "6"]}),
        ("section 9 of Act No. 7 of 2007", {"Companies Act": ["9"]}),
        ("The Kite Act, No. 3 of 1999 applies. See section 2 of Act No. 3 of 1999.", {"Kite Act": ["2"]}),
        ("section 6 of Ordinance No. 3 of 1899", {"Ordinance No. 3 of 1899": ["6"]}),
        ("It was amended by section 2 of Act No. 3 of 1999.", {}),
        ("section 15 B of PTA Act", {"Prevention of Terrorism (Temporary Provisions) Act": ["15B"]}),
        ("The Civil Procedure Code applies. See section 5 of the CPC.", {"Civil Procedure Code": ["5"]}),
        ("See section 5 of the CPC.", {}),
    ],
)
def test_the_ways_to_tie_a_section_to_its_statute(text, expected):
    assert cited(text) == expected
