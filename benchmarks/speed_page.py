"""Every timing, written into docs/speed.md. `make bench` runs this.

It drives a browser with the tests' helpers, so the checkout must be on PYTHONPATH.
"""

import argparse
import platform
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

import torch
from growth import grow
from interfaces import AFTER_TRAINING, COMMANDS, command_times, page_times
from measuring import QUESTIONS, Bench, copy_files, shuffled_files, table
from serving import many_clients, one_client
from speed import STEPS, beside_peers
from whole_run import SHORTEST_SHOWN, first_run, refreshes

from scaleqa_dagster.devices import usable_cores
from scaleqa_dagster.home.files import delete
from scaleqa_dagster.settings import Models

TEMPLATE = Path(__file__).with_name("speed_page.md")
PAGE = Path(__file__).parents[1] / "docs" / "speed.md"
BETWEEN = "\n\n---\n\n"  # Parts the two halves of one measurement.
FOR_THE_PEERS = 500  # Judgments. The peers would take an hour over a few thousand.


def sections(judgments: Path, statutes: Path, sizes: list[int], work: Path) -> dict[str, Callable[[], str]]:
    """Give the function that measures each part of the page, in the order that they must run in."""
    files, acts = shuffled_files(judgments), shuffled_files(statutes)
    whole = Bench(work / "whole" / "judgments", work / "whole" / "home")
    grown = {size: Bench(work / str(size) / "judgments", work / str(size) / "home") for size in sizes}

    def by_size(heading: str, measure: Callable[[int], Mapping[str, str]]) -> str:
        columns = list(map(measure, sizes))
        short = f"under {SHORTEST_SHOWN} s"  # Only a short job can lack a figure.
        rows = ([name, *(column.get(name, short) for column in columns)] for name in columns[-1])
        return table([heading, *(f"{size:,} judgments" for size in sizes)], rows)

    def share_of_acts(size: int) -> list[Path]:
        return acts[: max(len(acts) * size // max(sizes), 1)]

    def whole_run() -> str:
        delete(work / "whole")
        return f"{first_run(whole, files, statutes)}{BETWEEN}{refreshes(whole, files)}"

    def peers() -> str:
        delete(work / "peers")
        drawn = copy_files(files[:FOR_THE_PEERS], work / "peers" / "judgments")
        return beside_peers(Bench(drawn, drawn.with_name("home"), Models().base, STEPS))

    return {
        "machine": machine,
        "sizes": lambda: " ".join(map(str, sizes)),
        "drawn": lambda: str(len(files[:FOR_THE_PEERS])),
        "whole_run": whole_run,
        "one_client": lambda: one_client(whole.home, QUESTIONS),
        "many_clients": lambda: many_clients(whole.home, QUESTIONS),
        "after_training": lambda: table(["Command", "Time"], command_times(whole, AFTER_TRAINING).items()),
        "peers": peers,
        "growth": lambda: by_size("", lambda size: grow(files, share_of_acts(size), size, work / str(size))),
        "commands": lambda: by_size("Command", lambda size: command_times(grown[size], COMMANDS)),
        "pages": lambda: by_size("Page", lambda size: page_times(grown[size].home)),
    }


def machine() -> str:
    gpu = torch.cuda.get_device_name() if torch.cuda.is_available() else "no GPU"
    processor = f"{platform.machine()}, {torch.backends.cpu.get_cpu_capability()}"
    return f"{platform.system()} with {usable_cores()} cores ({processor}) and {gpu}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judgments", type=Path)
    parser.add_argument("statutes", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1500, 15000], help="of the grown homes")
    parser.add_argument(
        "--work", type=Path, help="a folder to keep. A stopped run goes on from its last part"
    )
    given, parts = parser.parse_args(), {}
    with tempfile.TemporaryDirectory() as scratch:
        (work := Path(given.work or scratch)).mkdir(parents=True, exist_ok=True)
        for name, measure in sections(given.judgments, given.statutes, given.sizes, work).items():
            if not (kept := work / f"{name}.md").exists():
                kept.write_text(measure(), encoding="utf-8")
            parts[name] = kept.read_text(encoding="utf-8")
            print(parts[name], end="\n\n", flush=True)
    parts["first_run"], parts["refreshes"] = parts["whole_run"].split(BETWEEN)
    PAGE.write_text(TEMPLATE.read_text(encoding="utf-8").format(**parts), encoding="utf-8")


if __name__ == "__main__":
    main()
