import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scaleqa_dagster.law.citations.extraction import find_citations
from scaleqa_dagster.law.citations.law_reports import find_reports
from scaleqa_dagster.law.citations.name_matching import similar_case_name
from scaleqa_dagster_tests.law.judgments import record_of

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def cited(text):
    return [(citation.name, citation.citation) for citation in find_citations(text)]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("25 NLR 385", "25 NLR 385"),
        ("(1924) 25 N.L.R. 385", "25 NLR 385"),
        ("25 N. L. R. at page 385", "25 NLR 385"),
        ("25 New Law Reports 385", "25 NLR 385"),
        ("79(1) NLR 285", "79 NLR 285"),
        ("1979 (2) NLR 58", "79 NLR 58"),
        ("(1979) 1 N.L.R. 459", "79 NLR 459"),
        ("79I NLR 337", "79 NLR 337"),
        ("(1896) 2 NLR 58", "2 NLR 58"),
        ("20 N.L.R. (Page 282)", "20 NLR 282"),
        ("46 NLR in page 246", "46 NLR 246"),
        ("1996 (2 ) SLR 149", "[1996] 2 Sri LR 149"),
        ("1993 (i) SLR 119", "[1993] 1 Sri LR 119"),
        ("[1987] 1 Sri L.R. 155", "[1987] 1 Sri LR 155"),
        ("1987 (1) S.L.R. 155", "[1987] 1 Sri LR 155"),
        ("(1987) 1SLR page 155", "[1987] 1 Sri LR 155"),
        ("SLR 1987 Vol. 1 page 155", "[1987] 1 Sri LR 155"),
        ("(1978-79) 2 Sri L.R. 304", "[1978-79] 2 Sri LR 304"),
        ("(1932) 1 C.L.W. 249", "1 CLW 249"),
        ("[1935] A.C.462", "[1935] AC 462"),
        ("(1947) 2 All E.R. 372", "[1947] 2 All ER 372"),
        ("A.I.R. 1988 S.C. 1883", "AIR 1988 SC 1883"),
        ("(1988) AIR SC 1883", "AIR 1988 SC 1883"),
        ("2002 AIR Supreme Court (iii) 3652", "AIR 2002 SC 3652"),
        ("2002 AIR SC 111 3652", "AIR 2002 SC 3652"),
        ("AIR 1983 SC 1112", "AIR 1983 SC 1112"),
        ("(2006) 13 SCC 643", "[2006] 13 SCC 643"),
        ("(1885) 7 S. C. C. 91", "7 SCC (Ceylon) 91"),
        ("[CA (PHC) APN 09/2012 decided on 29.03.2012]", "CA/PHC/APN/9/2012"),
    ],
)
def test_each_citation_has_one_form(written, expected):
    assert cited(f"In Alpha v. Beta {written} it was so held.") == [("Alpha v. Beta", expected)]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("as the Supreme Court said in Alpha vs. The Attorney General.", ["Alpha v. The Attorney General"]),
        ("It is settled. Alpha V. Beta 1 NLR 2 says so.", ["Alpha v. Beta"]),
        (
            "See De Alpha and 2 Others Vs Beta (Pvt) Ltd. The rule",
            ["De Alpha and 2 Others v. Beta (Pvt) Ltd."],
        ),
        ("in Alpha v. Beta and Gamma v. Delta", ["Alpha v. Beta", "Gamma v. Delta"]),
        ("in Alpha v. King Samplesinghe J. said", ["Alpha v. King"]),
        ("in Alpha v OIC, Police Station, Galle, it was", ["Alpha v. OIC, Police Station, Galle"]),
        ("thecase ofAlpha v. Beta,1 where", ["Alpha v. Beta"]),
        ("R v Alpha (supra)", ["R v. Alpha"]),
        ("as held in In re Alpha 1 NLR 2", ["In re Alpha"]),
        ("The witness was D. V. P. Fictional and Nimal V. Fictional.", []),
        ("In Alpha v. Attorney General CA/121/002 it was held", ["Alpha v. Attorney General"]),
        ("In Alpha v. Hon. The Attorney General it was held", ["Alpha v. Hon. The Attorney General"]),
        ("In M/s Alpha Ltd v. M/S. Beta Hotels it was held", ["M/s Alpha Ltd v. M/S. Beta Hotels"]),
        ("In ALPHA v. FICTIONAL AIR LINES it was held", ["ALPHA v. FICTIONAL AIR LINES"]),
        ("Accused-Appellant Vs. The Attorney General", []),
        ("as appears fromAlpha u. Beta 1 and Gamma v. Delta,1 but", ["Alpha v. Beta", "Gamma v. Delta"]),
        ("in the case of Alpha t>. Beta it was", ["Alpha v. Beta"]),
        ("the cases of Gordon Alphav. Beta 1 and", ["Gordon Alpha v. Beta"]),
        ("In Alpha v, Beta1 and Gamma v.. Delta it was", ["Alpha v. Beta", "Gamma v. Delta"]),
        ("SinnoAlpha v. McBeta, and B. v. DeGamma", ["Sinno Alpha v. McBeta", "R. v. De Gamma"]),
        ("A.-G. v. Alpha Lord Beta said", ["A.-G. v. Alpha"]),
        ("Alpha\n\nVs. V.K\n\nBeta 56 NLR 143", ["Alpha v. V.K Beta"]),
        ("It was given to the Rev. Alpha 2 days later, under Part V of the Code.", []),
        ("The heads are Title a. Possession and Title e. Damages.", []),
    ],
)
def test_a_name_ends_where_the_prose_begins(text, names):
    assert [name for name, _ in cited(text)] == names


def test_a_long_style_of_a_party_does_not_part_a_name_from_its_citation():
    text = (
        "Alpha v Director General, Commission to Investigate Allegations of Bribery or Corruption (CIABOC)"
        " and two others SC Writ Application 01/2011"
    )
    assert [citation for _, citation in cited(text)] == ["SC/WRIT/1/2011"]


@pytest.mark.parametrize(
    ("text", "relied_on"),
    [
        ("The sentence is at large (SC Reference 3/2008).", True),
        ("As was held in CA/PHC/12/2019, bail is the rule.", True),
        ("In SC Appeal 21/2013 it was held otherwise.", True),
        ("The petitioner had filed CA/PHC/12/2019 a year before.", False),
    ],
)
def test_a_bare_number_is_a_precedent_only_when_it_is_brought_in_as_one(text, relied_on):
    assert [citation.relied_on for citation in find_citations(text)] == [relied_on]


def test_a_case_of_the_crown_is_not_taken_for_the_judgments_own_name():
    assert not similar_case_name("R. v. Clark", "The King v. Pila et al.")
    assert similar_case_name("The King v. Alpba", "The King v. Alpha et al.")


def test_parallel_citations_are_one_case_and_a_list_is_several():
    first, second = find_citations("Alpha v. Beta (2011) BALR 25, (2011) 2 Sri LR 70; [2003] 1 Sri LR 5")
    assert first.reports == ["[2011] BALR 25", "[2011] 2 Sri LR 70"]
    assert second.name is None


def test_a_name_in_the_text_takes_the_citation_in_its_footnote():
    record = record_of("See Alpha v. Beta,^ and Gamma v. Delta.^", notes=["25 NLR 385", "[2001] 2 SLR 9"])
    assert [(case.name, case.citation) for case in record.cases_cited] == [
        ("Alpha v. Beta", "25 NLR 385"),
        ("Gamma v. Delta", "[2001] 2 Sri LR 9"),
    ]


def test_a_footnote_left_in_the_text_is_matched_by_its_mark():
    record = record_of(
        "In Alpha v. Beta,2 it was so held.", "1 (1900) 4 N. L. R. 70.", "2 (1907) 10 N. L. R. 18."
    )
    assert ("Alpha v. Beta", "10 NLR 18") in [(case.name, case.citation) for case in record.cases_cited]


def test_short_forms_join_their_case_and_namesakes_stay_apart():
    record = record_of(
        "In Nimal Alpha v. The Attorney General [1999] 3 SLR 137 the point arose.",
        "Alpha vs. AG (supra) is clear.",
        "See Gamma v. Delta 10 NLR 18 and Gamma v. Delta 44 NLR 200.",
    )
    assert [(case.citation, len(case.mentions)) for case in record.cases_cited] == [
        ("[1999] 3 Sri LR 137", 2),
        ("10 NLR 18", 1),
        ("44 NLR 200", 1),
    ]


def test_a_judgment_does_not_cite_its_own_number():
    assert record_of("This appeal, CA HCC 12/20 decided on 04.11.2022, is old.").cases_cited == []


@quick
@given(
    year=st.integers(1980, 2030),
    volume=st.integers(1, 3),
    page=st.integers(1, 999),
    series=st.sampled_from(
        ["SLR", "S.L.R.", "Sri LR", "Sri L.R.", "Sri.L.R", "SriLR", "Sri Lanka Law Reports"]
    ),
    form=st.sampled_from(
        ["[{y}] {v} {s} {p}", "({y}) {v}{s} {p}", "{y} ({v}) {s} at page {p}", "{y} {v} {s} p. {p}"]
    ),
    bridge=st.sampled_from([" ", ", ", " (", " reported in ", " – "]),
    versus=st.sampled_from(["v.", "v", "vs.", "Vs", "V."]),
)
def test_spelling_never_changes_an_authority(year, volume, page, series, form, bridge, versus):
    report = form.format(y=year, v=volume, s=series, p=page)
    expected = [("Alpha v. Beta", f"[{year}] {volume} Sri LR {page}")]
    assert cited(f"In Alpha {versus} Beta{bridge}{report} it was held") == expected
    assert cited(" ".join(expected[0])) == expected


@quick
@given(
    st.lists(
        st.sampled_from([*",.()[ \n1", " v. ", "Alpha", "NLR", "AIR", "SLR", "CA ", "1987", "12/20", "and"])
    ).map("".join)
)
def test_spans_are_ordered_and_inside_any_text(text):
    citations = find_citations(text)
    assert all(0 <= citation.start < citation.end <= len(text) for citation in citations)
    assert [citation.start for citation in citations] == sorted(citation.start for citation in citations)


@pytest.mark.parametrize(
    ("text", "reports"),
    [
        ("Alpha v. Beta 3 SLR 137 (1999)", ["[1999] 3 Sri LR 137"]),
        ("Alpha v. Beta 3 Sri L.R. 137, 1999.", ["[1999] 3 Sri LR 137"]),
        ("Alpha v. Beta - SLR - 137, Vol 3 of 1999", ["[1999] 3 Sri LR 137"]),
        ("Alpha v. Beta 2 All ER 680 [1947]", ["[1947] 2 All ER 680"]),
        ("Alpha v. Beta 3 SLR 137, (2001) 2 SLR 5", ["3 Sri LR 137", "[2001] 2 Sri LR 5"]),
    ],
)
def test_a_reports_year_may_come_last(text, reports):
    assert [report for citation in find_citations(text) for report in citation.reports] == reports


@pytest.mark.parametrize(
    ("written", "is_pinpoint"),
    [("15 NLR 27", False), ("15 NLR (page 27)", False), ("15 NLR at 27", True), ("15 NLR, on p. 27", True)],
)
def test_a_page_within_a_case_is_told_from_its_first(written, is_pinpoint):
    assert [each.pinpoint for each in find_reports(written)] == [is_pinpoint]
