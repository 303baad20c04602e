import shutil

import pytest

from scaleqa_dagster.engine.code_versions import PACKAGE, PackageSource

FILES = {
    "main.py": '''"""Doc."""
from shop import rates
from shop.words import spell

def build():
    """Doc."""
    from shop.late import LIMIT
    return spell(LIMIT) + rates.VAT  # A comment.

def other():
    return "other"
''',
    "words.py": 'import re\nWORDS = open("words.txt")\ndef spell(n): return re.I, WORDS[n]\nUNUSED = 1\n',
    "words.txt": "one",
    "late.py": "LIMIT = 5\nprint('loaded')\n",
    "rates.py": "VAT = 18\n",
}


def version_after(root, file=None, old="", new=""):
    root.mkdir(parents=True)
    for name, text in FILES.items():
        assert name != file or old in text
        (root / name).write_text(text.replace(old, new) if name == file else text)
    return PackageSource(root).version(("shop.main", "build"))


@pytest.mark.parametrize(
    ("file", "old", "new", "counts"),
    [
        ("main.py", "+ rates", "- rates", True),
        ("words.py", "WORDS[n]", "WORDS[-n]", True),
        ("words.py", "import re", "import regex as re", True),
        ("words.txt", "one", "two", True),
        ("late.py", "5", "6", True),
        ("late.py", "loaded", "patched", True),
        ("rates.py", "18", "15", True),
        ("main.py", "Doc.", "Better.", False),
        ("main.py", "  # A comment.", "\n", False),
        ("main.py", '"other"', '"another"', False),
        ("words.py", "UNUSED = 1", "UNUSED = 2", False),
    ],
)
def test_a_version_changes_with_what_the_function_uses_and_nothing_else(tmp_path, file, old, new, counts):
    before, after = (
        version_after(tmp_path / "a" / "shop"),
        version_after(tmp_path / "b" / "shop", file, old, new),
    )
    assert (before != after) == counts


@pytest.mark.parametrize(
    ("file", "old", "new", "changed"),
    [
        ("assets/casebase/cases.py", "cases = build_cases(", "cases = 1 * build_cases(", {"build_casebase"}),
        ("law/statutes/statute_titles.txt", "Penal Code", "Penal Codex", {"make_record", "build_casebase"}),
    ],
)
def test_an_edit_to_this_package_redoes_only_the_assets_that_use_it(tmp_path, file, old, new, changed):
    functions = {
        "read_text": "documents.text",
        "make_chunks": "documents.extraction",
        "make_record": "documents.extraction",
        "build_casebase": "casebase.cases",
    }
    copy = shutil.copytree(PACKAGE, tmp_path / PACKAGE.name, ignore=shutil.ignore_patterns("__pycache__"))
    (copy / file).write_text((copy / file).read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    before, after = PackageSource(PACKAGE), PackageSource(copy)
    symbols = [(f"scaleqa_dagster.assets.{module}", name) for name, module in functions.items()]
    assert {symbol[1] for symbol in symbols if before.version(symbol) != after.version(symbol)} == changed
