"""Time and memory to the first search as a corpus grows, and how promptly Dagster's pages then open.

python benchmarks/growth.py FOLDER_OF_JUDGMENTS [--sizes 1500 15000]
"""

import argparse
import json
import random
import re
import tempfile
import time
from pathlib import Path

from measuring import Bench, judgment_files, plain_text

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
        text = plain_text(file)
        for copy, number in enumerate(range(place, size, len(files))):
            if copy:
                (folder / f"{number}.txt").write_text(varied(text, copy), encoding="utf-8", errors="replace")
            else:
                (folder / f"{number}{file.suffix}").write_bytes(file.read_bytes())


def page_seconds(home: Path, size: int) -> str:
    with serving(Scaleqa(home), "ui") as address, chromium() as browser:
        page, times = new_page(browser, address), []
        page.goto("/deployment/locations")
        page.get_by_text("Loaded").first.wait_for()
        for name, (path, shown) in PAGES.items():
            started = time.perf_counter()
            page.goto(path)
            page.get_by_text(shown.format(size)).first.wait_for()
            times.append(f"{name} {time.perf_counter() - started:.1f} s")
        return ", ".join(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1500, 15000])
    parser.add_argument("--homes", type=Path, help="a new folder to work in, which is kept")
    given = parser.parse_args()
    files = judgment_files(given.folder)
    random.Random(0).shuffle(files)
    rows = ["| Judgments | Searchable | To the first search | One search | UI pages |", "|---" * 5 + "|"]
    with tempfile.TemporaryDirectory() as scratch:
        for size in given.sizes:
            root = Path(given.homes or scratch) / str(size)
            bench = Bench(root / "judgments", root / "home")
            write_corpus(files, size, bench.folder)
            run, search = bench.up_to("search_index"), bench.scaleqa("search", "Who must prove title?")
            searchable = json.loads(bench.scaleqa("status", "--json").output)["searchable"]
            rows.append(f"| {size} | {searchable} | {run} | {search} | {page_seconds(bench.home, size)} |")
    print("\n".join(rows))


if __name__ == "__main__":
    main()
