"""Time and memory to read a folder of statutes, to find nothing new in it, and to export its sections.

python benchmarks/statutes.py FOLDER_OF_STATUTES [--copies 1 10]
"""

import argparse
import json
import os
import shutil
import tempfile
from pathlib import Path

from measuring import Bench

from scaleqa_dagster.engine.ledger import Ledger
from scaleqa_dagster.home.store import Home

COLUMNS = ["Files", "Read", "First run", "Workers' time on scans", "Idle run", "`export sections`"]


def timed(bench: Bench, *arguments: object) -> str:
    """Run a command, and give its time and memory, and the processor time of all its processes."""
    before = sum(os.times()[2:4])
    run = bench.scaleqa(*arguments)
    return f"{run} ({sum(os.times()[2:4]) - before:.1f} CPU s)"


def share_on_scans(home: Path) -> float:
    ledger = Ledger(Home(home))
    texts, sections = (ledger.records(asset).values() for asset in ("statute_text", "statute_sections"))
    scans = (each for each in texts if json.loads(each.metadata_json).get("pages read by OCR"))
    return sum(each.seconds for each in scans) / sum(each.seconds for each in [*texts, *sections])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--copies", type=int, nargs="+", default=[1, 10], help="each copy is read anew")
    given = parser.parse_args()
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    for copies in given.copies:
        with tempfile.TemporaryDirectory() as scratch:
            bench = Bench(Path(scratch) / "acts", Path(scratch) / "home")
            for copy in range(copies):
                shutil.copytree(given.folder, bench.folder / str(copy))
            run = "run", "--acts", bench.folder, "--until", "statute_sections"
            first, idle, export = (timed(bench, *each) for each in (run, run, ("export", "sections")))
            held = json.loads(bench.scaleqa("status", "--json").output)["statutes"]
            cells = held["listed"], held["read"], first, f"{share_on_scans(bench.home):.0%}", idle, export
            print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()
