from datetime import date

import pytest

from scaleqa_dagster.law.record import read_record
from scaleqa_dagster.text.models import Span
from scaleqa_dagster_tests.law.judgments import caption, judgment, record_of, sentences_of

INTERLEAVED = """In the matter of an Appeal under
section 331 of the Code of Criminal
Procedure Act No. 15 of 1979.
Court of Appeal Case No:
The Attorney General
CA/HCC/0066/2020
Complainant
Vs.
High Court of Chilaw
Nimal Fictional,
No. 12/20, Invented Road,
Case No: 23/2018
Accused
AND NOW BETWEEN
1. Kalpithage Nimal
Fictional
No. 12/20, Invented Road,
2. Sunil Fictional, Nowhere.
Accused-
Appellants
Vs.
The Attorney General
Attorney General's Department
Complainant-Respondent
"""


def head_of(**parts):
    return record_of("The appeal is dismissed.", head=caption(**parts))


def test_interleaved_columns_give_the_right_numbers_and_parties():
    record = head_of(numbers=INTERLEAVED, parties="")
    assert (record.court, record.case_number, record.case_type) == (
        "Court of Appeal",
        "CA/HCC/66/2020",
        "criminal",
    )
    assert record.lower_court_numbers == ["HC/CHILAW/23/2018"]
    assert [(party.name, party.role) for party in record.parties] == [
        ("Kalpithage Nimal Fictional", "Accused-Appellant"),
        ("Sunil Fictional", "Accused-Appellant"),
        ("The Attorney General", "Complainant-Respondent"),
    ]
    assert record.title == "Kalpithage Nimal Fictional v. The Attorney General"


@pytest.mark.parametrize(
    ("numbers", "own", "below"),
    [
        ("CA Case No. HCC/344/19 Nimal Fictional\nHCC 3863/2016\n", "CA/HCC/344/2019", ["HC/3863/2016"]),
        ("C.A. (Writ) Application\nNimal Fictional\nNo: 0237/2017\n", "CA/WRIT/237/2017", []),
        ("No. 12/20, Invented Road,\n", None, []),
    ],
)
def test_this_courts_number_and_those_below(numbers, own, below):
    record = head_of(numbers=numbers)
    assert (record.case_number, record.lower_court_numbers) == (own, below)


def test_the_appeals_number_comes_before_that_of_leave_to_appeal():
    head = caption(numbers="S.C. (Spl.) L.A. No. 5/2008\nS.C. Appeal No. 7/2009\nC.A. (Writ) No. 9/2005\n")
    record = record_of("The appeal is dismissed.", head=head.replace("COURT OF APPEAL", "SUPREME COURT"))
    assert (record.case_number, record.joined_case_numbers) == ("SC/APPEAL/7/2009", ["SC/SPL/LA/5/2008"])
    assert record.lower_court_numbers == ["CA/WRIT/9/2005"]


@pytest.mark.parametrize(
    "dates",
    [
        "Decided on: 04. 11. 2010",
        "DECIDED ON : 4th November, 2010",
        "Decided On – 04/11/2010",
        "Judgment delivered on\n:\n04-11-10",
        "Argued on: 02.03.2010\nDecided on: November 4, 2010",
        "Argued on Decided on : 02.03.2010 : 04.11.2010",
        "Argued on\nDecided on\n:\n02.03.2010 and 05.03.2010\n:\n04.11.2010",
        "Decided on: 04.11.2010\nWritten submissions: 09.12.2010",
    ],
)
def test_the_decisions_date_is_read_day_first(dates):
    assert head_of(dates=f"{dates}\n").decided == date(2010, 11, 4)


@pytest.mark.parametrize("dates", ["Argued on: 02.03.2010\n", "Decided on: 31.02.2010\n"])
def test_no_date_is_better_than_a_wrong_one(dates):
    assert head_of(dates=dates).decided is None


@pytest.mark.parametrize(
    ("bench", "others"),
    [
        ("Before: A. Samplesinghe, J.", []),
        ("BEFORE : A. SAMPLESINGHE, PC, J. (P/CA)\nB. MOCKWARDENA J", ["B. Mockwardena"]),
        ("Before – Hon. Justice A. Samplesinghe\nHon. Justice C. de Example", ["C. de Example"]),
        ("Before\n:\nDr. A. Samplesinghe J. &\nJ.A.N. Mock Wardena.J", ["J. A. N. Mock Wardena"]),
        ("Before: A. Samplesinghe, J.\nA. Samplesinghe, J.\nB. Mockwardena, J.", ["B. Mockwardena"]),
        ("BEFORE\nCOUNSEL\n:\nA. Samplesinghe, J.\nB. Mockwardena, J.\nE. Dummy, P.C.", ["B. Mockwardena"]),
        (
            "Before: A. Samplesinghe, C.J. B. Mockwardena, P.C., J., Madeup, J., Unreal J and Nobody, J.",
            ["B. Mockwardena", "Madeup", "Unreal", "Nobody"],
        ),
    ],
)
def test_each_judge_is_listed_once(bench, others):
    record = head_of(bench=f"{bench}\n")
    assert record.judges == ["A. Samplesinghe", *others]
    assert record.author == "A. Samplesinghe"


@pytest.mark.parametrize("shift", [-14, 21])
def test_the_caption_may_end_a_little_early_or_late(shift):
    text = judgment("A. Samplesinghe, J.", "The appeal is dismissed.")
    text = text.model_copy(update={"body": Span(start=text.body.start + shift, end=text.body.end)})
    record = read_record(text, sentences_of(text))
    assert (record.decided, record.author) == (date(2022, 11, 4), "A. Samplesinghe")


def test_a_law_report_is_named_by_its_first_line():
    record = record_of(
        "June 24, 1909. Samplesinghe J.—",
        "The plaintiff sued on a note. I would dismissthe appeal.",
        "Mockwardena A.J.—I agree.",
        head="Alpha v. Beta et al.\n\n",
        author=None,
    )
    assert (record.title, record.decided, record.court) == ("Alpha v. Beta et al.", date(1909, 6, 24), None)
    assert (record.judges, record.outcome) == (["Samplesinghe", "Mockwardena"], "dismissed")
    assert [party.name for party in record.parties] == ["Alpha", "Beta"]


@pytest.mark.parametrize(
    ("bench", "judges"),
    [
        ("Nimal J. de Example, J B. Mockwardena, J", ["Nimal J. de Example", "B. Mockwardena"]),
        ("Nimal J De Example J B. Mockwardena J", ["Nimal J De Example", "B. Mockwardena"]),
        ("Justice Nimal Madeup Hon. Justice B. Mockwardena", ["Nimal Madeup", "B. Mockwardena"]),
        ("N. MADEUP PCJ. & B. MOCKWARDENA PCJ.", ["N. Madeup", "B. Mockwardena"]),
        ("N. MADEUP, PC, J. (as he was then) BEN MOCKWARDENA, J.", ["N. Madeup", "Ben Mockwardena"]),
    ],
)
def test_a_bench_on_one_line(bench, judges):
    assert head_of(bench=f"Before: {bench}\n").judges == judges


@pytest.mark.parametrize(
    ("written", "number"),
    [
        ("S.C. Case No: SC/HCCA/LA 18/2023", "SC/HCCA/LA/18/2023"),
        ("SC [FR] Application No. 06/2011", "SC/FR/6/2011"),
    ],
)
def test_a_label_does_not_change_the_series(written, number):
    head = caption(numbers=f"{written}\n").replace("COURT OF APPEAL", "SUPREME COURT")
    assert record_of("The appeal is dismissed.", head=head).case_number == number


def test_a_report_of_the_privy_council_is_not_dated_by_the_decision_that_it_reversed():
    record = record_of(
        "May 26, 1910. Samplesinghe C.J.—",
        "I would dismiss the appeal.",
        "December 14, 1911. Delivered by Lord Madeup:—",
        "The appeal is allowed.",
        head="Alpha v. Beta\n\n",
        author=None,
    )
    assert (record.court, record.decided, record.outcome) == ("Privy Council", date(1911, 12, 14), "allowed")
