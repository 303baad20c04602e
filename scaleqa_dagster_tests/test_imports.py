"""Imports run one way, as docs/architecture.md says."""

import re
from pathlib import Path

import scaleqa_dagster

ROOT = Path(scaleqa_dagster.__file__).parent
ORDER = [
    "sources",
    "text",
    "law",
    "casebase",
    "training",
    "retrieval",
    "answering",
    "evaluation",
    "pipeline",
    "research",
    "web",
    "defs",
    "commands",
]
IMPORT = re.compile(r"(?:from|import) scaleqa_dagster(?:\.| import )(\w+)")
SOURCES = {path.relative_to(ROOT): path.read_text(encoding="utf-8") for path in ROOT.rglob("*.py")}


def test_a_package_imports_only_those_before_it():
    backwards = [
        (str(path), imported)
        for path, source in SOURCES.items()
        for imported in IMPORT.findall(source)
        if path.parts[0] in ORDER and imported in ORDER[ORDER.index(path.parts[0]) + 1 :]
    ]
    assert backwards == []


def test_the_shared_modules_import_no_package():
    above_the_packages = {"api.py", "cli.py", "definitions.py", "launching.py"}
    importers = {
        str(path)
        for path, source in SOURCES.items()
        if len(path.parts) == 1 and set(ORDER) & set(IMPORT.findall(source))
    }
    assert importers == above_the_packages
    assert {path.parts[0] for path in SOURCES if len(path.parts) > 1} == set(ORDER)


def test_only_the_wiring_imports_dagster():
    importers = {
        path.parts[0] for path, source in SOURCES.items() if re.search(r"(import|from) dagster\b", source)
    }
    assert importers == {"defs", "definitions.py", "launching.py"}
