import re

from hypothesis import given
from hypothesis import strategies as st

from scaleqa_dagster.sources.folder import list_folder
from scaleqa_dagster.sources.keys import make_key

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
    keys = {entry.identity: make_key(entry.file, entry.identity) for entry in list_folder(tmp_path)}
    assert sorted(keys) == sorted(names) and len(set(keys.values())) == len(names)
    assert all(map(SAFE.fullmatch, keys.values()))
    assert make_key("A.pdf", "A.pdf") != make_key("a.pdf", "a.pdf")


def test_a_key_never_changes():
    """Homes store corrections and removals under it."""
    assert make_key("SC FR 1,2 of 2020.pdf", "SC FR 1,2 of 2020.pdf") == "sc-fr-1-2-of-2020-6cef0498"


@given(st.text() | st.just("../../x.pdf"))
def test_any_name_gives_a_safe_key(name):
    assert SAFE.fullmatch(make_key(name, name))
