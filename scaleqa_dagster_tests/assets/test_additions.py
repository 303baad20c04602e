"""New judgments can be searched before the index is built again."""

import shutil

import pytest

from scaleqa_dagster.api import Library, UserError
from scaleqa_dagster.retrieval.manifest import ADDITIONS_LEFT_OUT, read_manifest
from scaleqa_dagster.retrieval.standing import JUST_ADDED
from scaleqa_dagster_tests.commands import SAMPLES
from scaleqa_dagster_tests.fictional import HOLDING, PDF, QUESTION, write_judgments
from scaleqa_dagster_tests.web.visiting import visit

EXACT = '"promised in writing" /s withdrawn'


def test_a_new_judgment_is_found_at_once_and_a_new_version_waits(copied, tmp_path):
    inbox, spare = tmp_path / "inbox", tmp_path / "spare"
    inbox.mkdir(), spare.mkdir()
    write_judgments(spare)
    shutil.copy(spare / PDF, inbox)
    (inbox / "amended.txt").write_text(
        SAMPLES[0].read_text(encoding="utf-8") + "\nErratum.", encoding="utf-8"
    )
    library, built = Library(copied.root), read_manifest(copied.home)
    assert PDF not in [each.file for each in library.search(QUESTION).results]

    copied("run", "--source", inbox, "--until", "index_additions")
    assert read_manifest(copied.home).folder == built.folder
    assert copied.status()["searchable"] == len(library.judgments()) == built.judgments + 1
    assert library.search(QUESTION).results[0].file == PDF
    (early,) = library.search(EXACT).results
    assert (early.file, early.page, early.cautions) == (PDF, 3, [JUST_ADDED]) and HOLDING in early.text
    assert library.search("SC Appeal 990/2023").results[0].file == PDF
    assert any(HOLDING in each.quote for each in library.ask(QUESTION).sources)
    assert library.judgment("SC Appeal 990/2023").voices and early.times_cited is None
    assert library.search(QUESTION, sort="cited").results
    page = visit(copied).get(f"/judgments/{early.key}").text
    assert "not worked out yet" in page and "No judgment here cites it" not in page
    assert ADDITIONS_LEFT_OUT in library.check(b"See SC Appeal 990/2023.").notes
    with pytest.raises(UserError, match="just added"):
        library.authority("SC Appeal 990/2023")

    shutil.copy(spare / PDF, inbox / "copy.pdf")
    copied("run", "--until", "index_additions")
    assert library.search(EXACT).results == [early]

    copied("run", "--until", "search_index")
    assert len(list(copied.home.index.iterdir())) == 2 and not read_manifest(copied.home).additions
    (late,) = library.search(EXACT).results
    assert late.model_dump(exclude={"score"}) == early.model_dump(exclude={"score"}) | {
        "cautions": [],
        "times_cited": 0,
    }
    assert len(library.judgments()) == built.judgments + 1
