import random

import pytest

from scaleqa_dagster_tests.law.judgments import caption, record_of

STATE = "Vs.|The Hon. Attorney General,|Attorney General’s Department,|Colombo 12.|Complainant-Respondent"
RECITAL = "In the matter of an Appeal under|Article 138 of the Constitution of the|"
NIMAL = "Nimal Fictional v. The Attorney General"


def record(lines, joint="\n"):
    return record_of("The appeal is dismissed.", head=caption(parties=lines.replace("|", joint) + "\n"))


@pytest.mark.parametrize("joint", ["\n", " "])
@pytest.mark.parametrize(
    ("lines", "title"),
    [
        (f"{RECITAL}Democratic|Socialist|Republic|of|Sri|Lanka.|Nimal Fictional|Appellant|{STATE}", NIMAL),
        (f"In the matter of a writ of Certiorari and|Prohibition.|Nimal Fictional|Petitioner|{STATE}", NIMAL),
        (f"In the matter of a judgment dated 8th|October 2002.|Nimal Fictional|Appellant|{STATE}", NIMAL),
        (f"Court|of|Appeal|Case|No:|Nimal Fictional|HCV 2834/2019|Accused – Appellant|{STATE}", NIMAL),
        (f"MC Kandy|Case No. B/190/22|Nimal Fictional|No. 4, Main Street|PETITIONETR|{STATE}", NIMAL),
        (f"The Republic|Complainant|AND NOW BETEEEN|Nimal Fictional|AccusedAppellant|{STATE}", NIMAL),
        (f"Nimal Fictional|Petitioner|On behalf of|Sunil Fictional|Suspect|{STATE}", NIMAL),
        (f"1. Nimal Fictional (1st Accused)|2. Sunil Madeup (2nd Accused)|Appellants|{STATE}", NIMAL),
        (
            "The Attorney General|Complainant|v.|Nimal Fictional|Accused|"
            "And Now Between|Nimal Fictional|Accused-Appellant",
            NIMAL,
        ),
        ("The Attorney General|Complainant|Vs.|Nimal Fictional|Accused-Appellant", NIMAL),
        (
            "Tax Appeals Commission|No. TAC/IT/035|Kite Makers (Private)|Limited,|108, Main Street|Appellant|"
            "Vs.|The Commissioner General of|Inland Revenue,|Department of Inland Revenue,|Respondent",
            "Kite Makers (Private) Limited v. The Commissioner General of Inland Revenue",
        ),
        (
            "Lt. Col. N. Fictional|Petitioner|-Vs1. Officer in Charge,|Police Station,|Matara.|Respondent",
            "Lt. Col. N. Fictional v. Officer-in-Charge, Police Station, Matara",
        ),
        (
            "Nimal Fictional|Respondent-Appellant|Vs.|Sunil Madeup|PetitionerRespondent|"
            "Vs.|Attorney General|Respondent",
            "Nimal Fictional v. Sunil Madeup",
        ),
        (
            "Colombo Kite Tower|Company Ltd,|Petitioner|Vs.|1. A. Madeup|Conservator of Forests|Respondent",
            "Colombo Kite Tower Company Ltd v. A. Madeup",
        ),
    ],
)
def test_the_title_is_the_same_with_line_breaks_and_without(lines, title, joint):
    assert record(lines, joint).title == title


@pytest.mark.parametrize(
    ("lines", "name"),
    [
        ("Kalpitha|Manakkalage|Nimal Fictional", "Kalpitha Manakkalage Nimal Fictional"),
        ("Kalpithage Nimal|Fictional|No. 4, Main Street", "Kalpithage Nimal Fictional"),
        ("Kalpithage Nimal Fictional|Nowheregama,|Matara.", "Kalpithage Nimal Fictional"),
        ("1.|2.|Kalpithage Nimal|Madeupge Sunil", "Kalpithage Nimal"),
        ("Kalpithage|Nimal|Nowhere Urban Council,|Matara.", "Kalpithage Nimal"),
    ],
)
def test_a_name_runs_over_lines_and_stops_at_its_address(lines, name):
    assert record(f"{lines}|Accused-Appellant|{STATE}").title == f"{name} v. The Attorney General"


def test_no_title_is_better_than_one_of_two_respondents():
    assert record(f"Petitioner|{STATE}|2. Sunil Madeup|Accused-Respondent").title is None


def test_the_other_column_may_fall_between_any_two_lines():
    chance = random.Random(14)
    margin = ["Court of Appeal Case No:", "CA/HCC/0012/2020", "High Court of Kandy", "Case No: HC/77/2015"]
    for _ in range(100):
        lines = f"{RECITAL}Republic of Sri Lanka.|Nimal|Fictional|Accused-Appellant|{STATE}".split("|")
        for place, line in zip(
            sorted(chance.sample(range(3, 9), 4), reverse=True), margin[::-1], strict=True
        ):
            lines.insert(place, line)
        assert record("|".join(lines)).title == NIMAL, lines


@pytest.mark.parametrize(
    "label", ["Inquiry No. TEU/963/2015", "Ref. No. AB/12/2015", "Indictment No: 45/2011"]
)
def test_the_number_of_a_file_below_is_no_party(label):
    parties = "Zeta Mills Limited,\nHorana.\nPetitioner\nv.\nCommissioner of Labour\nRespondent\n"
    head = caption(numbers=f"CA/WRIT/12/2020\n{label}\n", parties=parties)
    assert record_of(head=head).title == "Zeta Mills Limited v. Commissioner of Labour"
