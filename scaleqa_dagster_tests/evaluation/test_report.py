import random
import re
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser
from sklearn.metrics import roc_auc_score

from scaleqa_dagster.evaluation.lebse import Comparison, anisotropy, pair_auroc
from scaleqa_dagster.evaluation.metrics import auroc
from scaleqa_dagster.home.tables import read_rows
from scaleqa_dagster.retrieval.encoders.static import l2_normalize
from scaleqa_dagster.training.models import Example
from scaleqa_dagster_tests.commands import SAMPLES

scores = st.lists(st.integers(0, 5), min_size=1, max_size=20)


@given(scores, scores)
def test_auroc_equals_scikit_learns_with_ties(true, false):
    expected = roc_auc_score([1] * len(true) + [0] * len(false), true + false)
    assert auroc(np.array(true), np.array(false)) == pytest.approx(expected)


class ByTopic:
    """Puts a text at its topic's corner, blurred by noise."""

    def __init__(self, noise):
        self.noise, self.random = noise, np.random.default_rng(0)

    def encode(self, texts, _):
        return l2_normalize(
            np.eye(50)[list(map(int, texts))] + self.random.normal(0, self.noise, (len(texts), 50))
        )


def test_a_better_model_has_an_interval_above_zero_and_too_few_pairs_give_no_figure():
    pairs = [Example((str(topic), str(topic)), str(topic)) for topic in range(50)] * 2
    found = pair_auroc("", pairs, [ByTopic(10), ByTopic(0.01)], seed=0)
    assert 0.35 < found.base < 0.65 and found.tuned == 1 and 0 < found.change_low < found.change_high
    assert pair_auroc("", pairs[:29], [ByTopic(1)], 0).base is None
    assert pair_auroc("", pairs[:5] * 20, [ByTopic(1)], 0).base is None
    assert anisotropy("", ["1"] * 60, [ByTopic(0)], 0).base == pytest.approx(1)
    assert anisotropy("", ["1"] * 59, [ByTopic(0)], 0).base is None


def test_the_report_is_one_file_that_says_what_it_could_not_measure(finished):
    page = LexborHTMLParser(finished.home.report.read_text(encoding="utf-8"))
    addresses = [
        node.attributes.get("src") or node.attributes.get("href") for node in page.css("[src], [href]")
    ]
    assert len(addresses) == 6 and all(each.startswith("data:image/png;base64,iVBOR") for each in addresses)
    rows = [row.css_first("td").text() for row in page.css("tr") if row.css_first("td")]
    assert {"BM25", "tiny-bert [0, 1, 0]", "Tuned [0, 1, 0]"} < set(rows)
    text = page.text()
    assert "LeBSE" not in text and "Synthetic" in text and "training.citations is off" in text


def test_the_lebse_preset_runs_to_the_report_on_a_corpus_that_cites_enough(scaleqa, tmp_path):
    """Fictional judgments, each citing 12 fictional authorities amid sentences drawn from the sample."""
    draws = random.Random(0)
    sample = " ".join(path.read_text(encoding="utf-8") for path in SAMPLES)
    vocabulary = sorted(set(re.findall(r"\b[a-z]{4,}\b", sample)))

    def sentence():
        return f"The court {' '.join(draws.sample(vocabulary, 45))}."

    folder = tmp_path / "judgments"
    folder.mkdir()
    for number in range(16):
        cited = [
            f"In Aluthwala v. Ranthilake {40 + n} NLR {100 + n} it was so held. {sentence()} {sentence()}"
            for n in range(12)
        ]
        (folder / f"{number}.txt").write_text("\n\n".join([f"Fictional {number}", sentence(), *cited]))
    shutil.copy(SAMPLES[0], folder)

    scaleqa("run", "--source", folder, "--preset", "lebse", "--set", "splits.test=0.4")

    assert len(scaleqa.training("citation_model").losses) == 3
    citation, appeal, _ = read_rows(scaleqa.home.table("citation_metrics"), Comparison)
    assert citation.pairs >= 30 and citation.tuned is not None and appeal.base is None
    assert f"{citation.tuned:.3f}" in scaleqa.home.report.read_text(encoding="utf-8")
