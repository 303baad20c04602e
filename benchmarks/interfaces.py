"""Each command from a cold start, and each page of a warm site."""

import json
import shlex
import statistics
import tempfile
from pathlib import Path
from urllib.parse import quote

from measuring import QUESTIONS, Bench, duration, site

from scaleqa_dagster.api import Library

DRAFT = Path(__file__).parents[1] / "docs" / "sample-draft.txt"
REPEATS = 5
# A word in capitals stands for something of the home, which `_stand_ins` picks.
COMMANDS = [
    "status",
    "search QUESTION",
    "search QUESTION --passages",
    "search EXACT",
    "ask QUESTION",
    "show KEY",
    "text KEY",
    "cites KEY",
    "cited-by AUTHORITY",
    "authorities QUESTION",
    "under STATUTE",
    "statute STATUTE",
    "check DRAFT",
    "searches list",
    "answers list",
    "evaluate QUERIES",
    "export cases",
    "export citations",
    "export sections",
    "export sentences",
]
AFTER_TRAINING = [
    "search SINHALA",
    "export metrics",
    "export scores",
    "export metrics --trec RUNS",
    "export casebase --dataset DATASET",
    "review export SHEET",
    "experiments list",
]
PAGES = [
    "/",
    "/search?q=QUESTION",
    "/search?q=EXACT&sort=newest",
    "/search?q=COMMONEST",
    "/search.csv?q=QUESTION",
    "/ask?q=QUESTION",
    "/judgments/KEY",
    "/api/find?judgment=KEY&q=court",
    "/authorities?q=QUESTION",
    "/authorities/AUTHORITY",
    "/statutes",
    "/statute?title=STATUTE",
    "/searches",
    "/retained",
    "/coverage",
]


def command_times(bench: Bench, commands: list[str]) -> dict[str, str]:
    """Run each command once, in a process of its own."""
    named = _stand_ins(bench.home)
    return {
        f"`{command}`": duration(
            bench.scaleqa(*(named.get(word, word) for word in shlex.split(command))).seconds
        )
        for command in commands
    }


def page_times(home: Path) -> dict[str, str]:
    """Give each page's median time, with another question each time."""
    named, times = _stand_ins(home), {}
    with site(home) as (client, _):
        for page in PAGES:
            addresses = (_filled(page, named | {"QUESTION": each}) for each in QUESTIONS[:REPEATS])
            times[f"`{page}`"] = [client.get(address).elapsed for address in addresses]
        draft = DRAFT.read_bytes()
        times["`POST /api/check`"] = [
            client.post("/api/check", content=draft).elapsed for _ in range(REPEATS)
        ]
    return {page: duration(statistics.median(each).total_seconds()) for page, each in times.items()}


def _filled(page: str, named: dict[str, str]) -> str:
    for name, value in named.items():
        page = page.replace(name, quote(value, safe=""))
    return page


def _stand_ins(home: Path) -> dict[str, str]:
    scratch = Path(tempfile.mkdtemp(dir=home.parent))
    library, queries = Library(home), scratch / "queries.jsonl"
    statutes, found = library.statutes(), [library.search(question).results[0] for question in QUESTIONS]
    labelled = (
        {"id": str(number), "query": question, "relevant": [result.key]}
        for number, (question, result) in enumerate(zip(QUESTIONS, found, strict=True))
    )
    queries.write_text("\n".join(map(json.dumps, labelled)), encoding="utf-8")
    library.save_search(QUESTIONS[0])
    return {
        "QUESTION": QUESTIONS[0],
        "EXACT": "(bail OR remand*) AND exceptional /3 circumstances",
        "COMMONEST": "the /s of",
        "SINHALA": "ඉඩමේ අයිතිය ඔප්පු කළ යුත්තේ කවුද?",
        "KEY": found[0].key,
        "AUTHORITY": library.authorities(QUESTIONS[0])[0].id,
        "STATUTE": max(statutes, key=statutes.__getitem__),
        "DRAFT": str(DRAFT),
        "QUERIES": str(queries),
        "RUNS": str(scratch / "runs"),
        "DATASET": str(scratch / "dataset"),
        "SHEET": str(scratch / "review.csv"),
    }
