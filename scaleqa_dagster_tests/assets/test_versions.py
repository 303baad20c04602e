"""A judgment is known by its content and its case, whatever its file is called."""

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scaleqa_dagster.api import Library, UserError
from scaleqa_dagster.casebase.duplicates import Signature, is_another_judgment, minhash_sketch
from scaleqa_dagster_tests.commands import SAMPLES, folder_of

pytestmark = pytest.mark.slow

PLACARDS = next(sample for sample in SAMPLES if "916" in sample.name).read_text(encoding="utf-8")
ANONYMISED = PLACARDS.replace("a pram", "a vehicle")
OTHERS = [sample.read_text(encoding="utf-8") for sample in SAMPLES[:2]]


@pytest.fixture
def folder(tmp_path):
    return folder_of(tmp_path / "judgments", [])


@pytest.fixture
def save(scaleqa, folder):
    """Writes the files, deletes those given as None, and runs."""

    def run(until="distinct_judgments", **files):
        for name, text in files.items():
            path = folder / f"{name}.txt"
            path.unlink() if text is None else path.write_text(text, encoding="utf-8")
        return scaleqa("run", "--source", folder, "--until", until)

    return run


def served(scaleqa):
    """The text of each judgment that counts, with its file."""
    cases = [case for case in scaleqa.lines("export", "cases") if not case["duplicate_of"]]
    return [(case["file"], scaleqa("text", case["key"]).out) for case in cases]


def has_pram(scaleqa):
    return {file: "a pram" in text for file, text in served(scaleqa)}


def test_a_new_version_serves_and_the_old_can_be_removed_alone(scaleqa, save):
    save("search_index", old=PLACARDS)
    old_key = scaleqa.keys()["old.txt"]
    quote = "old.txt=I answer both questions in the affirmative"
    scaleqa("answers", "keep", "Placards?", "Yes.", "--by", "A Reviewer", "--source", quote)

    said = save("search_index", old=None, new=ANONYMISED).out

    assert "1 superseded" in said and "duplicate" not in said and "Warnings" not in said
    library = Library(scaleqa.root)
    assert scaleqa.found("placards") == ["new.txt"] and "a pram" not in library.judgment(old_key).text
    assert b"a pram" not in library.original("old.txt")[0].read_bytes()
    assert library.retained()[0].sources[0].file == "new.txt"
    assert scaleqa("remove", "old.txt").out == "Removed: old.txt\n"
    scaleqa.home.ledger.unlink()  # Read again, the new version must not pass for a copy of the removed.
    save()
    assert has_pram(scaleqa) == {"new.txt": False}


def test_of_two_versions_that_are_both_there_the_later_serves_with_a_warning(scaleqa, save):
    assert "Warnings" not in save(a=PLACARDS, copy=PLACARDS).out
    assert "a.txt and b.txt are one judgment in different words" in save(b=ANONYMISED).out
    save(again=PLACARDS)
    assert has_pram(scaleqa) == {"b.txt": False}
    assert not scaleqa.check("distinct_judgments", "versions_are_settled").passed
    scaleqa("remove", "b.txt", "--version")
    assert has_pram(scaleqa) == {"a.txt": True} and not scaleqa.status()["warnings"]


def test_versions_that_come_together_are_told_by_their_names_and_removed_together(scaleqa, save):
    save(a=PLACARDS, a_corrected=ANONYMISED)
    assert has_pram(scaleqa) == {"a_corrected.txt": False}
    assert scaleqa("remove", "a_corrected.txt").out == "Removed: a.txt, a_corrected.txt\n"


def test_another_kind_of_file_displaces_a_version_only_once_that_is_deleted(scaleqa, save, folder):
    save(a=PLACARDS)
    paragraphs = (f"<p>{each}</p>".replace("\n", "<br>") for each in ANONYMISED.split("\n\n"))
    (folder / "b.html").write_text("".join(paragraphs), encoding="utf-8")
    assert "one judgment in different words" in save().out and has_pram(scaleqa) == {"a.txt": True}
    save(a=None)
    assert has_pram(scaleqa) == {"b.html": False}


def test_a_renamed_or_swapped_file_keeps_its_key(scaleqa, save, folder):
    save(a=OTHERS[0], b=OTHERS[1], c=PLACARDS)
    keys = scaleqa.keys()
    with scaleqa.materialisations() as made:
        save(a=OTHERS[1], b=OTHERS[0], c=None, d=PLACARDS)
    assert scaleqa.keys() == {"b.txt": keys["a.txt"], "a.txt": keys["b.txt"], "d.txt": keys["c.txt"]}
    assert "judgment_text" not in dict(made)


def test_a_correction_to_any_copy_serves_however_much_it_rewrites_and_hides_the_original(
    scaleqa, save, tmp_path
):
    save(a=PLACARDS, b=f"{PLACARDS}\n")
    (tmp_path / "right.txt").write_text("A clerk typed this fictional judgment about placards anew.")
    scaleqa("correct", "b.txt", tmp_path / "right.txt")
    assert has_pram(scaleqa) == {"b.txt": False} and scaleqa.found("placards") == ["b.txt"]
    with pytest.raises(UserError, match="not given out"):
        Library(scaleqa.root).original("a.txt")
    assert "c.txt is a later version of b.txt" in save(c=ANONYMISED).out
    assert "b.txt has changed since it was corrected" in save(b=ANONYMISED).out
    scaleqa("correct", "a.txt", "--undo")
    assert Library(scaleqa.root).original("a.txt")[0].read_text(encoding="utf-8") == ANONYMISED


@pytest.mark.parametrize("decision", [None, "remove", "correct"])
def test_another_judgment_under_a_used_name_is_read_and_the_first_keeps_its_fate(
    scaleqa, save, tmp_path, decision
):
    save(download=PLACARDS, other=OTHERS[1])
    first = scaleqa.keys()["download.txt"]
    (tmp_path / "right.txt").write_text(ANONYMISED, encoding="utf-8")
    if decision:
        scaleqa(decision, "download.txt", *[tmp_path / "right.txt"] * (decision == "correct"))
    for _ in range(2):
        save(download=OTHERS[0])
        texts = [text for file, text in served(scaleqa) if file == "download.txt"]
        assert (
            len(texts) == (1 if decision == "remove" else 2) and scaleqa("text", "download.txt").out in texts
        )
        assert "placards" not in scaleqa("text", "download.txt").out
    if decision == "remove":
        scaleqa("remove", first, "--undo")
    assert ("a vehicle" if decision == "correct" else "a pram") in scaleqa("text", first).out


def test_an_edit_in_place_keeps_the_key_and_a_removed_judgment_stays_out_through_one(scaleqa, save):
    save(a=PLACARDS, other=OTHERS[0])
    keys = scaleqa.keys()
    save(a=ANONYMISED)
    assert scaleqa.keys() == keys and has_pram(scaleqa)["a.txt"] is False
    scaleqa("remove", "a.txt")
    save(a=PLACARDS)
    assert list(scaleqa.keys()) == ["other.txt"]


def test_the_last_good_version_serves_when_a_file_is_emptied_and_then_deleted(scaleqa, save):
    save(a=PLACARDS, other=OTHERS[0], never="")
    for change in ({"a": "", "never": None}, {"a": None}):
        said = save("search_index", **change).out
        assert "a.txt could not be read after it changed (the file is empty)" in said
        assert ("all are kept" in said) == (change["a"] is None)
        assert scaleqa.found("placards") == ["a.txt"] and not scaleqa.failures()
    assert Library(scaleqa.root).original("a.txt")[0].read_text(encoding="utf-8") == PLACARDS


def test_a_forgotten_source_is_not_refreshed_and_its_judgments_go_only_if_asked(
    scaleqa, save, folder, tmp_path
):
    save(a=PLACARDS)
    scaleqa("correct-field", "a.txt", "title", "Walker v. Warden")
    shutil.move(folder, tmp_path / "away")
    assert "Its sources are" in scaleqa("forget", "mirror", exit_code=1).err
    assert "1 judgments stay" in scaleqa("forget", folder).out
    scaleqa("run", "--until", "distinct_judgments")
    assert [scaleqa.status()[name] for name in ("sources", "warnings", "judgments")] == [[], [], 1]

    scaleqa("forget", folder, "--with-judgments")
    assert scaleqa.status()["listed"] == 0 and not scaleqa.home.stored_keys("judgment_text")
    folder.mkdir()
    save(a=OTHERS[0])
    scaleqa("run", "--source", tmp_path / "away", "--until", "distinct_judgments")
    assert [case["title"] == "Walker v. Warden" for case in scaleqa.lines("export", "cases")] == [False, True]


@given(st.integers(0, len(PLACARDS) - 1), st.text(max_size=40))
def test_a_small_edit_never_makes_another_judgment(place, typed):
    now, then = (
        Signature(sketch=minhash_sketch(text), case_number=None, decided=None)
        for text in (PLACARDS[:place] + typed + PLACARDS[place + 40 :], PLACARDS)
    )
    assert not is_another_judgment(now, then)
