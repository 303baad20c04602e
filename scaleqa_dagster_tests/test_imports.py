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
SOURCES = {path.relative_to(ROOT): path.read_text(encoding="utf-8") for path in ROOT.rglob("*.py")}


def test_a_package_imports_only_those_before_it():
    backwards = [
        (str(path), imported)
        for path, source in SOURCES.items()
        for imported in re.findall(r"from scaleqa_dagster\.(\w+)", source)
        if path.parts[0] in ORDER and imported in ORDER[ORDER.index(path.parts[0]) + 1 :]
    ]
    assert backwards == []


def test_only_the_wiring_imports_dagster():
    importers = {
        path.parts[0] for path, source in SOURCES.items() if re.search(r"(import|from) dagster\b", source)
    }
    assert importers == {"defs", "definitions.py", "launching.py"}
