"""Homes of two sizes, with the time and memory that each takes to build and to refresh."""

import random
import re
import time
from pathlib import Path

from measuring import Bench, copy_files, duration, plain_text
from whole_run import job_seconds

from scaleqa_dagster.home.files import delete
from scaleqa_dagster_tests.commands import Scaleqa
from scaleqa_dagster_tests.running import chromium, new_page, serving

ONE_WORD_IN = 10  # Enough that no copy is taken for a duplicate.
PAGES = {
    "lineage": ("/assets/chunks?view=lineage", "judgment_text"),
    "partitions": ("/assets/sentences?view=partitions", "{:,}"),
}


def varied(text: str, copy: int) -> str:
    """Other words here and there, and other serial numbers, so that it is a case of its own."""
    chance, words = random.Random(copy), re.findall(r"\b[a-z]+\b", text)
    text = re.sub(r"\b\d{1,3}(?=/\d)", lambda serial: str(int(serial[0]) + 1000 * copy), text)
    return re.sub(
        r"\b[a-z]+\b", lambda word: word[0] if chance.randrange(ONE_WORD_IN) else chance.choice(words), text
    )


def write_corpus(files: list[Path], size: int, folder: Path) -> None:
    folder.mkdir(parents=True)
    for place, file in enumerate(files[:size]):
        text = plain_text(file) if place + len(files) < size else ""
        for copy, number in enumerate(range(place, size, len(files))):
            if copy:
                (folder / f"{number}.txt").write_text(varied(text, copy), encoding="utf-8", errors="replace")
            else:
                (folder / f"{number}{file.suffix}").write_bytes(file.read_bytes())


def grow(files: list[Path], acts: list[Path], size: int, root: Path) -> dict[str, str]:
    """Make a home of this size as far as its first index, and then give it one more judgment."""
    delete(root)
    bench = Bench(root / "judgments", root / "home")
    write_corpus(files[1:], size, bench.folder)
    sources = "--source", bench.folder, "--acts", copy_files(acts, root / "acts")
    first = bench.scaleqa("run", *sources, "--until", "search_index")
    times = {
        "Statutes": str(len(acts)),
        "To the first search": str(first),
        **{f"… of which the job `{job}`": duration(spent) for job, spent in job_seconds(bench.home).items()},
        "A run with nothing new": str(bench.up_to("search_index")),
    }
    before = bench.status()["searchable"]
    copy_files(files[:1], bench.folder)
    times["One new judgment, until it is searchable"] = str(bench.up_to("index_additions"))
    if bench.status()["searchable"] != before + 1:
        raise SystemExit(f"{files[0]} did not become searchable.")
    bench.up_to("search_index")
    return times | dagster_pages(bench.home, size + 1)


def dagster_pages(home: Path, size: int) -> dict[str, str]:
    with serving(Scaleqa(home), "ui") as address, chromium() as browser:
        page, times = new_page(browser, address), {}
        page.goto("/deployment/locations")
        page.get_by_text("Loaded").first.wait_for()
        for name, (path, shown) in PAGES.items():
            started = time.perf_counter()
            page.goto(path)
            page.get_by_text(shown.format(size)).first.wait_for()
            times[f"Dagster's {name} page"] = duration(time.perf_counter() - started)
        return times
