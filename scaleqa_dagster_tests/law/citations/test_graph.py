from datetime import date

import pytest

from scaleqa_dagster.law.citations.graph import build_citation_graph
from scaleqa_dagster.law.models import CaseRecord, Party
from scaleqa_dagster.law.treatments.mentions import read_mentions
from scaleqa_dagster.law.voices.attribution import read_voices
from scaleqa_dagster_tests.law.judgments import caption, read, record_of

BELOW = CaseRecord(
    title="Gamma v. Delta",
    court="Court of Appeal",
    case_number="CA/HCC/65-67/2015",
    decided=date(2018, 1, 2),
    parties=[Party(name="Gamma", role=None), Party(name="Delta", role=None)],
    judges=["One", "Two"],
)


def edges_of(*paragraphs, court="Court of Appeal", **corpus):
    text, sentences, record = read(*paragraphs)
    mentions = read_mentions(text, record, read_voices(text, sentences, record))
    records = {**corpus, "citing": record.model_copy(update={"court": court})}
    return build_citation_graph(records, {"citing": mentions})


def test_an_edge_keeps_the_citing_passage():
    sentence = "The rule in Gamma v. Delta, CA HCC 66/15, is old."
    (edge,) = edges_of(sentence, below=BELOW)
    assert (edge.passage, edge.page, edge.end - edge.start) == (sentence, 2, len(sentence))


def test_a_treatment_comes_with_the_passage_that_gives_it():
    later = "I am unable to agree with the reasoning in Gamma v. Delta (supra)."
    (edge,) = edges_of("See Gamma v. Delta, CA HCC 66/15.", "The deed is short.", later, below=BELOW)
    assert (edge.treatment, edge.passage) == ("not followed", later)


@pytest.mark.parametrize(
    ("court", "case", "bench_below", "treatment", "seniority"),
    [
        ("Supreme Court", "Gamma v. Delta, CA HCC 66/15", 2, "overruled", "higher"),
        ("Court of Appeal", "Gamma v. Delta, CA HCC 66/15", 2, "overruled", "higher"),
        ("Court of Appeal", "Gamma v. Delta, CA HCC 66/15", 3, "overruled", "equal"),
        ("Court of Appeal", "Gamma v. Delta, CA HCC 66/15", 5, "not followed", "lower"),
        ("Court of Appeal", "Omega v. Sigma, SC Appeal 5/2001", 2, "not followed", "lower"),
        ("Supreme Court", "Omega v. Sigma [1932] AC 562", 2, "not followed", "foreign"),
        ("Supreme Court", "Omega v. Sigma 20 NLR 1", 2, "overruled", None),
    ],
)
def test_a_lower_court_or_smaller_bench_cannot_overrule(court, case, bench_below, treatment, seniority):
    below = BELOW.model_copy(update={"judges": list("ABCDE"[:bench_below])})
    (edge,) = edges_of(f"We overrule {case}.", court=court, below=below)
    assert (edge.treatment, edge.seniority) == (treatment, seniority)


def test_what_a_rejected_court_did_with_a_case_is_no_treatment():
    edges = edges_of(
        "In Omegasena v. Sigma 20 NLR 1 this Court declined to follow Kappawatte v. Lambda 10 NLR 5 and "
        "Rhodias v. Tau 11 NLR 7.",
        "In my view the reasoning in Omegasena cannot be reconciled with the clear statutory scheme.",
        "The approach in Kappawatte v. Lambda (supra) ought to be preferred.",
    )
    assert {edge.name: edge.treatment for edge in edges} == {
        "Omegasena v. Sigma": "not followed",
        "Kappawatte v. Lambda": "followed",
        "Rhodias v. Tau": None,
    }


def test_a_reported_treatment_names_the_case_that_gave_it():
    edge, _ = edges_of("Alpha v. Beta 1 NLR 2 was overruled by the Full Court in Omega v. Sigma 20 NLR 1.")
    assert (edge.treatment, edge.is_reported, edge.reported_of) == ("overruled", True, "Omega v. Sigma")


def appeal(*order, number="SC Appeal 9/2019"):
    head = caption(numbers=f"{number}\nCA HCC 66/2015\nHC Galle 4/2010\n")
    return record_of(*order, head=head.replace("COURT OF APPEAL", "SUPREME COURT"))


@pytest.mark.parametrize(
    ("order", "history"),
    [
        ("The judgment of the Court of Appeal dated 02.01.2018 is set aside.", "set aside"),
        ("The appeal is allowed.", "set aside"),
        ("The appeal is dismissed.", "affirmed"),
        ("The appeal is partly allowed and the sentence is reduced to five years.", "varied"),
        ("We set aside the judgment of the Court of Appeal and allow the appeal in part.", "set aside"),
        ("The order of the Court of Appeal dated 09.09.2016 is set aside.", None),
        ("The record is long.", None),
    ],
)
def test_an_appeal_gives_the_decision_below_its_history(order, history):
    (edge,) = build_citation_graph({"below": BELOW, "appeal": appeal(order)})
    assert (edge.source, edge.kind, edge.target, edge.history) == ("appeal", "appeal from", "below", history)
    assert edge.passage == (order if history else "CA/HCC/66/2015") and edge.page


def test_the_decision_below_is_no_authority_though_it_is_named_without_its_series():
    assert appeal("The Court of Appeal, in Gamma v. Delta, CA 66/2015, erred.").cases_cited == []


def test_a_refusal_of_leave_affirms_nothing():
    refusal = appeal("The application is dismissed.", number="SC SPL LA 9/2019")
    (edge,) = build_citation_graph({"below": BELOW, "appeal": refusal})
    assert edge.history is None


def test_only_the_decision_next_below_gets_a_history():
    trial = CaseRecord(court="High Court", case_number="HC/GALLE/4/2010", decided=date(2012, 1, 1))
    edges = build_citation_graph({"below": BELOW, "trial": trial, "appeal": appeal("The appeal is allowed.")})
    assert {edge.target: edge.history for edge in edges} == {"below": "set aside", "trial": None}


def test_a_decision_that_the_corpus_lacks_gets_its_history_too():
    citing = record_of("See Gamma v. Delta, CA HCC 66/15.")
    history, citation = build_citation_graph({"appeal": appeal("The appeal is allowed."), "citing": citing})
    assert (history.target, history.history, history.resolved) == (citation.target, "set aside", False)
