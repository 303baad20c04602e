import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scaleqa_dagster.errors import DocumentError, UserError
from scaleqa_dagster.home.kinds import STATUTE
from scaleqa_dagster.home.store import FORMAT_FILE
from scaleqa_dagster.sources.folder import copy_file, folder_state, list_folder
from scaleqa_dagster.sources.keys import make_key
from scaleqa_dagster_tests.sites import court_page

SAFE = re.compile(r"[a-z0-9][a-z0-9-]{0,70}")


def test_awkward_names_get_distinct_readable_keys(tmp_path):
    names = [
        "SC FR 1,2 of 2020.pdf",
        "a.1.pdf",
        "a.2.pdf",
        "A.pdf",
        "a.txt",
        "x/a.pdf",
        "y/a.pdf",
        "නඩුව.pdf",
        "තීන්දුව.pdf",
    ]
    for name in [*names, ".hidden.pdf", "__MACOSX/._a.pdf", "notes.md"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    keys = {entry.identity: make_key(entry.file, entry.identity) for entry in list_folder(tmp_path).entries}
    assert sorted(keys) == sorted(names) and len(set(keys.values())) == len(names)
    assert all(map(SAFE.fullmatch, keys.values()))
    assert make_key("A.pdf", "A.pdf") != make_key("a.pdf", "a.pdf")


def test_a_key_never_changes():
    """Homes store corrections and removals under it."""
    assert make_key("SC FR 1,2 of 2020.pdf", "SC FR 1,2 of 2020.pdf") == "sc-fr-1-2-of-2020-6cef0498"


@given(st.text() | st.just("../../x.pdf"))
def test_any_name_gives_a_safe_key(name):
    assert SAFE.fullmatch(make_key(name, name))


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("file\n")


def test_links_are_followed_once_and_never_round(tmp_path):
    make(tmp_path, "root/z/a.pdf", "root/blob", "elsewhere/b.txt", "beside.pdf")
    root = tmp_path / "root"
    links = {"again": "z", "copy.pdf": "z/a.pdf", "linked": "../elsewhere", "z/loop": "..", "up": ".."}
    links |= {"broken.pdf": "gone", "self": "self", "named.pdf": "blob", "../elsewhere/back": "../root"}
    for name, target in links.items():
        (root / name).symlink_to(target)
    assert [entry.identity for entry in list_folder(root).entries] == ["z/a.pdf", "linked/b.txt", "named.pdf"]
    reasons = {each.path: each.reason for each in list_folder(root).passed_over}
    assert reasons.keys() == {
        "again",
        "copy.pdf",
        "z/loop",
        "up",
        "broken.pdf",
        "self",
        "blob",
        "linked/back",
    }
    assert (reasons["copy.pdf"], reasons["broken.pdf"]) == ("the same as z/a.pdf", "a link to nothing")
    before = folder_state(root)
    make(tmp_path, "elsewhere/c.docx")
    assert folder_state(root) != before


def test_every_file_is_listed_or_named(tmp_path):
    listed = ["a.docx", "b.HTML", "c.tif", "d.rtf", "sub/e.pdf"]
    named = [".hidden.pdf", "f.zip", "g.jpg", "sub/judgments.csv"]
    make(
        tmp_path,
        *listed,
        *named,
        "judgments.csv",
        ".DS_Store",
        "b.html",
        "b_files/x.html",
        f"home/{FORMAT_FILE}",
    )
    (tmp_path / "list.html").write_text(court_page([]))
    assert {entry.identity for entry in list_folder(tmp_path).entries} == {*listed, "b.html"}
    assert {each.path for each in list_folder(tmp_path).passed_over} == {
        *named,
        "b_files",
        "home",
        "list.html",
    }
    with pytest.raises(DocumentError, match="save it as"):
        copy_file(tmp_path / "d.rtf", tmp_path / "copy", 100)


def test_a_folder_of_only_a_listing_says_what_to_do(tmp_path):
    (tmp_path / "list.html").write_text(court_page([]))
    with pytest.raises(UserError, match=r"list\.html is a saved listing"):
        list_folder(tmp_path)


def test_a_folder_of_acts_has_no_listings_or_details_and_leaves_out_judgments_inside_it(tmp_path):
    make(tmp_path, "a.pdf", "judgments.csv", "cases/b.pdf")
    (tmp_path / "amendments.html").write_text(court_page([]))
    entries, passed_over, _ = list_folder(tmp_path, STATUTE, [str(tmp_path / "cases")])
    assert [entry.identity for entry in entries] == ["a.pdf", "amendments.html"]
    assert {each.path: each.reason for each in passed_over}["cases"] == "a source of judgments"


@given(st.text())
def test_a_judgment_and_a_statute_of_one_name_have_different_keys(name):
    assert SAFE.fullmatch(key := make_key(name, name, STATUTE)) and key != make_key(name, name)
