from datetime import date

import pytest

from scaleqa_dagster.law.citations.authorities import OUTSIDE
from scaleqa_dagster.law.citations.graph import build_citation_graph
from scaleqa_dagster.law.citations.variants import Spellings, accepted_citations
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


def targets_of(*judgments, corpus=CORPUS):
    """The authorities that each judgment cites. A judgment is a sentence, or a tuple of paragraphs."""
    records = {
        f"citing{at:02}": record_of(*([text] if isinstance(text, str) else text))
        for at, text in enumerate(judgments)
    }
    edges = build_citation_graph({**corpus, **records})
    return [{edge.target for edge in edges if edge.source == key} for key in records]


@pytest.mark.parametrize(
    ("other", "same"),
    [
        ("69 NLR 318", True),
        ("69 NLR 413", True),
        ("69 NLR 814", True),
        ("69 NLR 77", False),
        ("41 NLR 9", False),
    ],
)
def test_a_pinpoint_or_a_slip_in_the_page_makes_no_second_authority(other, same):
    first, second = targets_of("See Omega v. Sigma 69 NLR 314.", f"See Omega v. Sigma {other}.")
    assert (first == second) == same


@pytest.mark.parametrize(
    ("numbered", "same"),
    [
        (["CA 79/2008, decided on 06.05.2010"], True),
        (["SC Appeal 79/2008"], True),
        (["CA 79/2008"], False),  # The report may be of the appeal from it.
        (["SC Appeal 79/2008, decided on 06.05.2019"], False),
        (["SC Appeal 79/2012"], False),
        (["SC Appeal 79/2008", "CA 5/2004"], False),
    ],
)
def test_a_case_that_is_cited_by_its_number_joins_the_report_that_follows_it(numbered, same):
    cited = ["[2011] 2 Sri LR 292", *numbered]
    first, second, *_ = targets_of(*(f"See Omega v. Sigma, {each}." for each in cited))
    assert (first == second) == same


def test_a_common_name_with_no_citation_joins_nothing():
    others = [f"See Silva v. {letter}fictional {at + 1} NLR 1." for at, letter in enumerate("BDFGJKLMNPRT")]
    first, second, cited, *_ = targets_of(
        *["See Silva v. Silva."] * 2, "See Silva v. Silva 9 NLR 4.", *others
    )
    assert len(first | second | cited) == 3
    one, near, *_ = targets_of("See Silva v. Silva 9 NLR 4.", "See Silva v. Silva 9 NLR 14.", *others)
    assert one != near


def test_a_bare_name_joins_its_bearer_only_if_one_is_far_the_most_cited():
    rivals = ["See Omega v. Sigma.", "See Omega v. Sigma 41 NLR 9.", "See Omega v. Sigma 69 NLR 314."]
    assert len(set.union(*targets_of(*rivals))) == 3
    bare, *_, leading = targets_of(*rivals, *rivals[-1:] * 4)
    assert bare == leading


def test_a_bare_name_follows_the_others_to_a_held_judgment_unless_it_went_further():
    cited, bare, further = targets_of(
        "See Alphasinghe v. Betaratne (1913) 16 NLR 474.",
        "See Alphasinghe v. Betaratne.",
        "The Privy Council took another view in Alphasinghe v. Betaratne.",
    )
    assert cited == bare == {"old"} != further


def test_a_bare_name_is_not_of_a_case_that_was_reported_after_it_was_cited():
    old = record_of("See Omega v. Sigma.").model_copy(update={"decided": date(1910, 1, 1)})
    edges = build_citation_graph({"old": old, "new": record_of("See Omega v. Sigma 30 NLR 385.")})
    assert edges[0].target != edges[1].target


def test_a_later_namesake_does_not_follow_a_bare_name_to_a_held_judgment():
    bare, later = targets_of(
        ("See Alphasinghe v. Betaratne, which held so.", "* (1913) 9 NLR 1.", "* (1913) 16 NLR 474."),
        "See Alphasinghe v. Betaratne 30 NLR 385.",
    )
    assert "old" in bare and "old" not in later


def test_one_reference_does_not_weld_two_cases_that_only_share_an_office():
    one, other = targets_of("See Omega v. Dental Council 9 NLR 4.", "See Sigma v. Urban Council 9 NLR 4.")
    assert one != other


@pytest.mark.parametrize(("other", "same"), [("[1981] 1 Sri LR 352", False), ("[1981] BLR 7", True)])
def test_a_case_and_its_appeal_in_the_same_year_are_two_authorities(other, same):
    first, second = targets_of("See Omega v. Sigma [1981] 2 Sri LR 29.", f"See Omega v. Sigma {other}.")
    assert (first == second) == same


def test_a_footnote_that_lost_its_mark_is_paired_by_what_others_show():
    loose = (
        "In Omega v. Sigma* and Kappa v. Tau* it was so held.",
        "* (1900) 4 NLR 70.",
        "* (1907) 10 NLR 18.",
    )
    assert len(targets_of(loose, loose, loose)[0]) == 4
    paired, joined = targets_of(loose, "See Omega v. Sigma 10 NLR 18.")
    assert len(paired) == 3 and joined < paired


def test_a_local_case_does_not_take_its_neighbours_indian_footnote():
    stray, sound = targets_of(
        ("In Omega v. Sigma,2 it was so held.", "2 (1905) 29 Bom. 300."), "See Omega v. Sigma 15 NLR 65."
    )
    assert stray == sound


@pytest.mark.parametrize(
    ("uses", "accepted"),
    [
        ({"15 NLR 57": 1, "15 NLR 65": 3, "[1912] AC 230": 1}, ["15 NLR 65", "[1912] AC 230"]),
        ({"[1996] 2 Sri LR 95": 9, "2 NLR 95": 1}, ["[1996] 2 Sri LR 95"]),
        ({"2 Sri LR 277": 1, "[2000] 2 Sri LR 277": 1}, ["[2000] 2 Sri LR 277"]),
        ({"77 NLR 85": 4, "77 NLR 86": 5}, ["77 NLR 86", "77 NLR 85"]),
        (
            {"CA/61/1997": 9, "[1999] 3 Sri LR 137": 4, "3 Sri LR 137": 1},
            ["[1999] 3 Sri LR 137", "CA/61/1997"],
        ),
    ],
)
def test_the_commonest_citation_in_each_series_is_the_authoritys_own(uses, accepted):
    assert accepted_citations(uses) == accepted


def test_of_two_spellings_used_once_the_one_with_familiar_words_wins():
    spellings = Spellings(["Omega v. Sigma", "Omega v. Tau", "Olnega v. Sigma"])
    assert spellings.best_first({"Olnega v. Sigma": 1, "Omega v. Sigma": 1})[0] == "Omega v. Sigma"
