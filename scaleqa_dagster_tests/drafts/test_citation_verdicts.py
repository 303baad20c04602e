import pytest

from scaleqa_dagster.drafts.citation_verdicts import judge_citations
from scaleqa_dagster.drafts.citations import find_draft_citations
from scaleqa_dagster.research.drafts import open_collection
from scaleqa_dagster.research.library import Library
from scaleqa_dagster_tests.drafts.test_attribution import text_of

TOWER = "[1987] 1 Sri LR 955"


@pytest.fixture(scope="module")
def judge(published):
    collection = open_collection(Library(published.root))

    def verdicts(cited):
        draft = text_of(f"Submissions\n\nIt is submitted that the law is settled: see {cited}.")
        return judge_citations(collection, find_draft_citations(draft))

    return verdicts


@pytest.mark.parametrize(
    ("cited", "status", "suggestion"),
    [
        ("Thoduwawa v. Harbour Master (1987) 1 S.L.R. 955", "found", None),
        ("Thoduwava Vs The Harbour Master 1987 (1) SLR 955 at 960", "found", None),
        ("Thoduwawa v. Harbour Master [1987] 1 Sri LR at page 960", "found", None),
        ("Thoduwawa v. Harbour Master [1987] Sri LR 955", "found", None),
        ("Thoduwawa v. Harbour Master", "found", None),
        ("Thoduwawa v. Harbour Master [1987] 1 Sri LR 595", "miscited", TOWER),
        ("Thoduwawa v. Harbour Master [1987] 2 Sri LR 955", "miscited", TOWER),
        ("Thoduwawa v. Harbour Master [1989] 1 Sri LR 955", "miscited", TOWER),
        ("Thoduwawa v. Harbour Master [1987] 1 NLR 955", "miscited", TOWER),
        ("Thoduwawa v. Harbour Master [1987] 1 Sri LR", "miscited", TOWER),
        ("Thoduwawa v. Harbour Master 45 NLR 901", "miscited", TOWER),
        (f"Galmaduwa v. Pilotage Board {TOWER}", "miscited", None),
        ("Halpandeniya v. Malwenna, SC Appeal No. 901/2010", "found", None),
        ("Halpandeniya v. Malwenna, SC Appeal Nos. 900-901/2010", "found", None),
        ("Halpandeniya v. Malwenna, SC Appeal No. 901/2011", "miscited", "SC/APPEAL/901/2010"),
        ("Galmaduwa v. Pilotage Board (1944) 45 NLR 901", "unknown", None),
        ("Galmaduwa v. Pilotage Board (1914) 45 NLR 901", "miscited", None),
        ("Galmaduwa v. Pilotage Board 95 NLR 901", "miscited", None),
        ("Galmaduwa v. Pilotage Board 45 Sri LR 901", "miscited", None),
        ("Galmaduwa v. Pilotage Board [1957] 1 Sri LR 901", "miscited", None),
    ],
)
def test_a_citation_is_judged(judge, cited, status, suggestion):
    (verdict,) = judge(cited)
    assert (verdict.status, verdict.suggestion) == (status, suggestion), verdict.reason


def test_an_unknown_case_that_the_draft_cites_in_two_ways_is_questioned(judge):
    both = "Galmaduwa v. Pilotage Board 45 NLR 901. But see Galmaduwa v. Pilotage Board {}"
    assert [each.status for each in judge(both.format("54 NLR 901"))] == ["miscited"] * 2
    assert [each.status for each in judge(both.format("45 NLR 905"))] == ["unknown"] * 2
