import numpy as np
import pytest

from scaleqa_dagster.assets.corpus.standing import read_fallen_authorities
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import write_rows
from scaleqa_dagster.law.citations.graph import build_citation_graph
from scaleqa_dagster.law.models import CaseMention
from scaleqa_dagster.law.treatments.mentions import read_mentions
from scaleqa_dagster.law.voices.attribution import read_voices
from scaleqa_dagster.law.voices.models import SentenceVoice
from scaleqa_dagster.retrieval.judgments import IndexedJudgment
from scaleqa_dagster.retrieval.replacements import DEPTH, lift_replacements
from scaleqa_dagster.retrieval.standing import Flag, Standing
from scaleqa_dagster_tests.law.judgments import read


def flag(treatment, by="later", **more):
    return Flag(treatment=treatment, by=by, by_title="Omega v. Sigma", **more)


@pytest.mark.parametrize(
    ("given", "caution", "stands"),
    [
        (
            flag("set aside", by_court="Supreme Court", by_year=2019),
            "Flagged as set aside by Omega v. Sigma (Supreme Court, 2019).",
            False,
        ),
        (
            flag("overruled", is_reported=True, reported_of="Alpha v. Beta"),
            "Flagged as overruled in Alpha v. Beta, according to Omega v. Sigma.",
            False,
        ),
        (flag("not followed", seniority="higher"), "Flagged as not followed by Omega v. Sigma.", False),
        (flag("not followed", seniority="equal"), "Flagged as not followed by Omega v. Sigma.", True),
        (
            flag("per incuriam", seniority="lower"),
            "Flagged as per incuriam by Omega v. Sigma, a lower court or smaller bench.",
            True,
        ),
        (flag("distinguished", seniority="higher"), "Flagged as distinguished by Omega v. Sigma.", True),
    ],
)
def test_a_flag_says_who_gave_it_and_whether_the_case_stands(given, caution, stands):
    standing = Standing(flags=[given])
    assert (standing.cautions(), standing.stands) == ([caution], stands)


def test_only_a_lower_courts_rejection_stays_off_the_passages_that_cite_the_case():
    ranks = "higher", "equal", None, "lower"
    assert [flag("not followed", seniority=each).is_rejection for each in ranks] == [True, True, True, False]
    assert not flag("distinguished").is_rejection


def test_the_gravest_caution_comes_first_and_follows_a_copied_citation():
    standing = Standing(flags=[*(flag("distinguished", by) for by in "abc"), flag("overruled")])
    assert standing.cautions() == [
        "Flagged as overruled by Omega v. Sigma.",
        "Flagged as distinguished by Omega v. Sigma. So too in 2 more judgments.",
    ]
    assert standing.later_history == "overruled by Omega v. Sigma"
    assert standing.without_flags_by({"later"}).later_history is None


def cautions_on(tmp_path, *paragraphs):
    """The cautions on each paragraph of a judgment, where every case that it cites was overruled."""
    home, (text, sentences, record) = Home(tmp_path), read(*paragraphs)
    voices = read_voices(text, sentences, record)
    mentions = read_mentions(text, record, voices)
    write_rows(home.table("sentence_voices", "key"), SentenceVoice, voices)
    write_rows(home.table("case_mentions", "key"), CaseMention, mentions)
    edges = build_citation_graph({"key": record}, {"key": mentions})
    fallen = read_fallen_authorities(home, edges, {edge.target: [flag("overruled")] for edge in edges})
    standing = Standing(fallen_authorities=fallen.get("key", []))
    return [standing.cautions(start := text.text.index(each), start + len(each)) for each in paragraphs]


def test_a_caution_follows_a_case_into_the_passages_that_cite_or_quote_it(tmp_path):
    caution = ["Cites Alpha v. Beta, which is flagged as overruled by Omega v. Sigma."]
    quotation = "“A notice to quit need not be in writing, whatever the lease may say of it.”"
    paragraphs = "In Alpha v. Beta 1 NLR 2 it was held as follows:", quotation, "The rent was paid."
    assert cautions_on(tmp_path, *paragraphs) == [caution, caution, []]


def test_a_judgment_that_rejects_the_case_itself_gets_no_such_caution(tmp_path):
    assert cautions_on(tmp_path, "I decline to follow Alpha v. Beta 1 NLR 2.") == [[]]


@pytest.mark.parametrize(
    ("given", "later_place", "is_lifted"),
    [
        (flag("set aside"), DEPTH + 5, True),
        (flag("overruled"), 5, True),
        (flag("overruled"), DEPTH + 5, False),
        (flag("overruled", is_reported=True), 5, False),
        (flag("distinguished"), 5, False),
    ],
)
def test_what_was_replaced_ranks_below_what_replaced_it(given, later_place, is_lifted):
    judgments = [
        IndexedJudgment(key=str(place), file="", title="", passages=1, flags=[given] * (place == 0))
        for place in range(DEPTH + 10)
    ]
    scores = -np.arange(len(judgments), dtype=float)
    lift_replacements(judgments, {"later": later_place}, scores)
    assert np.argsort(-scores)[:2].tolist() == ([later_place, 0] if is_lifted else [0, 1])


def test_a_replacement_that_a_filter_hides_stays_hidden():
    old = IndexedJudgment(key="old", file="", title="", passages=1, flags=[flag("set aside")])
    scores = np.array([1, -np.inf])
    lift_replacements([old, old.model_copy(update={"flags": []})], {"later": 1}, scores)
    assert scores[1] == -np.inf
