from datetime import date

import pytest

from scaleqa_dagster.law.citations.authorities import OUTSIDE
from scaleqa_dagster.law.citations.graph import build_citation_graph
from scaleqa_dagster.law.models import CaseRecord, CitedCase, Party
from scaleqa_dagster_tests.law.judgments import record_of

OLD = CaseRecord(title="Alphasinghe v. Betaratne et al.", decided=date(1913, 6, 16))
NUMBERED = CaseRecord(
    title="Gamma v. Delta",
    case_number="CA/HCC/65-67/2015",
    decided=date(2018, 1, 2),
    parties=[Party(name="Gamma", role=None), Party(name="Delta", role=None)],
)
REPORTED = CaseRecord(title="Epsilon v. Zeta", reported_as=["[2001] 2 Sri LR 9"])
CORPUS = {"old": OLD, "numbered": NUMBERED, "reported": REPORTED}


def edge_for(sentence, **others):
    (edge,) = build_citation_graph({**CORPUS, **others, "citing": record_of(sentence)})
    return edge


@pytest.mark.parametrize(
    ("sentence", "target", "matched_by"),
    [
        ("See Gamma v. Delta, CA HCC 66/15.", "numbered", "case number"),
        ("See CA/HCC/0065/2015 decided on 02.01.2018.", "numbered", "case number"),
        ("See Epsilon v. Zeta 2001 (2) S.L.R. 9.", "reported", "report citation"),
        ("See Alphasinha v. Betaratna (1913) 16 NLR 474.", "old", "names and year"),
        ("See Alphasinghe v. Betaratne, which held so.\n\n* (1913) 16 NLR 474.", "old", "names and year"),
    ],
)
def test_a_citation_finds_its_judgment(sentence, target, matched_by):
    edges = build_citation_graph({**CORPUS, "citing": record_of(sentence)})
    assert [(edge.target, edge.matched_by) for edge in edges if edge.resolved] == [(target, matched_by)]


@pytest.mark.parametrize(
    ("sentence", "others"),
    [
        ("See Alphasinghe v. Betaratne.", {}),
        ("See Alphasinghe v. Betaratne (1920) 22 NLR 4.", {}),
        ("See Alphasinghe v. Betaratne [1913] AC 4.", {}),
        (
            "See Alphasinghe v. Betaratne (1913) 16 NLR 4.",
            {"twin": OLD.model_copy(update={"decided": date(1913, 1, 1)})},
        ),
        ("See Omega v. Sigma, CA HCC 66/15.", {}),
        ("See CA HCC 66/15 decided on 05.05.2016.", {}),
        (
            "See Omega v. Sigma, CA 1/2020.",
            {"later": CaseRecord(case_number="CA/1/2020", decided=date(2024, 1, 1))},
        ),
    ],
)
def test_a_doubtful_citation_stays_outside(sentence, others):
    edge = edge_for(sentence, **others)
    assert not edge.resolved
    assert edge.target.startswith(OUTSIDE)


def test_common_names_and_a_year_are_not_enough():
    namesakes = {
        f"n{year}": OLD.model_copy(update={"decided": date(year, 1, 1)}) for year in range(1900, 1910)
    }
    assert not edge_for("See Alphasinghe v. Betaratne (1913) 16 NLR 4.", **namesakes).resolved


def test_two_copies_of_a_judgment_are_one_target_and_never_cite_each_other():
    assert edge_for("See Gamma v. Delta, CA HCC 66/15.", numbered_copy=NUMBERED).target == "numbered"
    own = CitedCase(name=None, citation="CA/HCC/65/2015", case_numbers=["CA/HCC/65/2015"])
    citing = NUMBERED.model_copy(update={"cases_cited": [own]})
    assert [edge.resolved for edge in build_citation_graph({"a": citing, "b": citing})] == [False, False]


def test_a_report_once_resolved_needs_no_year():
    records = {
        "a": record_of("See Alphasinghe v. Betaratne (1913) 16 NLR 474."),
        "b": record_of("See Alphasinghe vs Betaratne 16 N.L.R. 474."),
    }
    assert [edge.target for edge in build_citation_graph({**CORPUS, **records})] == ["old", "old"]


def test_an_outside_authority_is_one_node_however_it_is_spelt():
    spellings = [
        "Omegasena v. Attorney General [1999] 3 Sri L.R. 137",
        "Omegasena vs. AG 1999 (3) SLR 137",
        "Omegasena v The Attorney-General (1993) 3SLR 137",
        "Omegasena V. The Attorney General (supra)",
        "[1999] 3 SLR 137",
        "Sigma v. Tau [1999] 3 SLR 137",
    ]
    *same, other = build_citation_graph(
        {str(at): record_of(f"See {text}.") for at, text in enumerate(spellings)}
    )
    assert len({(edge.target, edge.name, edge.citation) for edge in same}) == 1
    assert same[0].citation == "[1999] 3 Sri LR 137"
    assert other.target != same[0].target


def test_an_edge_keeps_the_citing_passage():
    sentence = "The rule in Gamma v. Delta, CA HCC 66/15, is old."
    edge = edge_for(sentence)
    assert (edge.passage, edge.page, edge.end - edge.start) == (sentence, 2, len(sentence))


def test_an_appeal_is_linked_to_the_decision_below():
    appeal = CaseRecord(decided=date(2020, 1, 1), lower_court_numbers=["CA/HCC/66/2015", "HC/GALLE/4/2010"])
    (edge,) = build_citation_graph({**CORPUS, "appeal": appeal})
    assert (edge.source, edge.kind, edge.target) == ("appeal", "appeal from", "numbered")


@pytest.mark.parametrize(
    ("sentence", "treatments"),
    [
        ("Alpha v. Beta 1 NLR 2 is hereby overruled.", ["overruled"]),
        ("Alpha v. Beta was overruled in Gamma v. Delta.", ["overruled", None]),
        ("In Alpha v. Beta this Court overruled the decision in Gamma v. Delta.", [None, "overruled"]),
        ("Alpha v. Beta, which overruled Gamma v. Delta, binds us.", [None, "overruled"]),
        ("Alpha v. Beta has not been overruled.", [None]),
        ("In Alpha v. Beta the objection was overruled.", [None]),
        ("Counsel submitted that Alpha v. Beta was decided per incuriam.", [None]),
        ("Alpha v. Beta (supra) was decided per incuriam.", ["per incuriam"]),
        ("Alpha v. Beta was not per incuriam.", [None]),
        ("I decline to follow Alpha v. Beta, and prefer Gamma v. Delta.", ["not followed", None]),
        ("Alpha v. Beta should not be followed.", ["not followed"]),
        ("Alpha v. Beta was followed in Gamma v. Delta.", [None, None]),
        ("Alpha v. Beta and Gamma v. Delta are clearly distinguishable.", ["distinguished", "distinguished"]),
        ("Alpha v. Beta cannot be distinguished from this case.", [None]),
        ("Counsel sought to distinguish Alpha v. Beta.", [None]),
    ],
)
def test_only_the_courts_own_verdict_on_a_case_is_flagged(sentence, treatments):
    assert [edge.treatment for edge in build_citation_graph({"citing": record_of(sentence)})] == treatments


@pytest.mark.parametrize(
    ("afterwards", "treatment"),
    [
        (["That case is clearly distinguishable."], "distinguished"),
        (["It concerned a lease.", "This decision was later overruled."], "overruled"),
        (["I am unable to distinguish that case from the present."], None),
        (["It is impossible to distinguish that decision."], None),
        (["I dissented from that decision, but I am bound by it."], None),
        (["I am unable to follow that decision."], "not followed"),
        (["That decision has never been directly dissented from."], None),
        (["That decision has never been followed."], "not followed"),
        (["That case is not distinguishable."], None),
        (["Counsel submitted that that case is distinguishable."], None),
        (["This case is distinguishable on its facts from most."], None),
        (["He also cites Mock v. Sample 20 NLR 289.", "That case is distinguishable."], None),
    ],
)
def test_a_verdict_on_that_case_goes_to_the_one_just_cited(afterwards, treatment):
    first, *_ = record_of("He relies on Lipton v. Buchanan 8 NLR 49.", *afterwards).cases_cited
    (mention,) = first.mentions
    assert mention.treatment == treatment
    assert (afterwards[-1] in mention.text) == bool(treatment)
