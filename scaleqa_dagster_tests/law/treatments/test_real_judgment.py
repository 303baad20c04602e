import tarfile
from pathlib import Path

import pytest

from scaleqa_dagster.law.record import read_record
from scaleqa_dagster.law.treatments.mentions import read_mentions
from scaleqa_dagster.law.treatments.weighing import decisive_mention
from scaleqa_dagster.law.voices.attribution import read_voices
from scaleqa_dagster.settings import Limits
from scaleqa_dagster.text.reading import read_content
from scaleqa_dagster.text.sentences import split_sentences

MODERN = Path(__file__).parents[4] / "shared" / "data" / "modern.tar.xz"


@pytest.mark.slow
@pytest.mark.skipif(not MODERN.exists(), reason="the real judgments in ../shared are absent")
def test_a_court_that_prefers_one_line_of_cases_flags_only_the_other():
    with tarfile.open(MODERN) as archive:
        member = next(each for each in archive if each.name.endswith("sc_appeal_65_2025-2.pdf"))
        text = read_content(archive.extractfile(member).read(), ".pdf", Limits())
    sentences = split_sentences(text, [])
    record = read_record(text, sentences)
    mentions = read_mentions(text, record, read_voices(text, sentences, record))

    def verdict_on(report):
        cases = [at for at, case in enumerate(record.cases_cited) if report in case.reports]
        return decisive_mention(cases, mentions).verdict

    assert verdict_on("[2020] 3 Sri LR 306") == "not followed"
    assert verdict_on("[2012] BLR 14") == "followed"
