import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scaleqa_dagster.law.citations.case_numbers import find_case_numbers

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def canonical(text):
    return [number.canonical for number in find_case_numbers(text)]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("SC Appeal No. 49/2024", "SC/APPEAL/49/2024"),
        ("sc/appeal/49/24", "SC/APPEAL/49/2024"),
        ("S.C. Appeal 049 of 2024", "SC/APPEAL/49/2024"),
        ("Supreme Court Appeal No: 49/2024", "SC/APPEAL/49/2024"),
        ("S.C. (Appeal) No. 105A/98", "SC/APPEAL/105A/1998"),
        ("SC Appeal No.11/2001 (CHC)", "SC/CHC/APPEAL/11/2001"),
        ("SC. FR. Application No. 492/2011", "SC/FR/492/2011"),
        ("S. C. (H.C.) C.A. L. A. No. 34/2008", "SC/HCCA/LA/34/2008"),
        ("SC FR 1,2 of 2020", "SC/FR/1,2/2020"),
        ("Court of Appeal Case No.:\nCA HCC 196-197/2019", "CA/HCC/196-197/2019"),
        ("CA-HCC-0086-22", "CA/HCC/86/2022"),
        ("HCC / 301 / 2019", "CA/HCC/301/2019"),
        ("CA (PHC) APN 0127/21", "CA/PHC/APN/127/2021"),
        ("CPA 127/2021", "CA/PHC/APN/127/2021"),
        ("C.A./WRT- 0354/19", "CA/WRIT/354/2019"),
        ("CA/XYZ/07/2021", "CA/XYZ/7/2021"),
        ("High Court of Kandy Case No. HC 77/15", "HC/KANDY/77/2015"),
        ("D.C. Kandy No. 13310/P", "DC/KANDY/13310/P"),
        ("affirmed by the High Court, CA 12/2020", "CA/12/2020"),
    ],
)
def test_each_number_has_one_form(written, expected):
    assert canonical(written) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "No. 12/20, Galle Road",
        "Court of Appeal 12/05/2020",
        "Act No. 15 of 1979",
        "Article 12(1)",
        "DISC 4/2020",
        "",
    ],
)
def test_other_figures_are_not_case_numbers(text):
    assert canonical(text) == []


def test_joined_cases_list_their_members():
    (number,) = find_case_numbers("CA/HCC/65-67/2022")
    assert number.members == ["CA/HCC/65/2022", "CA/HCC/66/2022", "CA/HCC/67/2022"]


@quick
@given(
    series=st.sampled_from([("SC", "Appeal"), ("SC", "FR"), ("CA", "Writ"), ("CA", "PHC", "APN")]),
    separator=st.sampled_from(["/", " ", " / ", "-", ". "]),
    label=st.sampled_from(["", "No. ", "Application No: "]),
    serial=st.integers(1, 2999),
    width=st.integers(1, 4),
    year=st.integers(1979, 2040),
    year_form=st.sampled_from(["/{0}", " of {0}", "/{1:02}", " / {0}"]),
    case=st.sampled_from([str, str.lower, str.upper]),
)
def test_spelling_never_changes_a_number(series, separator, label, serial, width, year, year_form, case):
    figures = f"{serial:0{width}}{year_form.format(year, year % 100)}"
    written = case(f"{separator.join(series)}{separator}{label}{figures}")
    (number,) = find_case_numbers(f"as held in {written}, the rule is old")
    assert number.canonical == f"{'/'.join(series).upper()}/{serial}/{year}"
    assert (number.start, number.end) == (11, 11 + len(written))
    assert canonical(number.canonical) == [number.canonical]


@quick
@given(
    st.lists(
        st.sampled_from([*"/-.,( 0\nİ٣", "SC", "CA", "HC", "WP", "Kandy", "No", "12", "2020", "of"])
    ).map("".join)
)
def test_spans_are_ordered_and_inside_any_text(text):
    offsets = [offset for number in find_case_numbers(text) for offset in (number.start, number.end)]
    assert offsets == sorted(offsets)
    assert all(0 <= offset <= len(text) for offset in offsets)


def test_importing_is_light_enough_for_search():
    code = (
        f"import sys, {find_case_numbers.__module__}; sys.exit(bool({{'spacy', 'numpy'}} & {{*sys.modules}}))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
