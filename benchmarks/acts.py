"""Times the reading of a folder of statutes, beside pypdf with a regular expression, and counts gaps.

python benchmarks/acts.py FOLDER [--sections OUT_FOLDER]

A file has a gap if a whole number below its last section's starts no section. An edition that leaves out
its repealed sections has gaps too. `--sections` writes each reader's sections as JSON Lines.
"""

import argparse
import json
import logging
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from measuring import plain_text

from scaleqa_dagster.errors import DocumentError
from scaleqa_dagster.legislation.models import Section
from scaleqa_dagster.legislation.parsing import missing_numbers, parse_statute
from scaleqa_dagster.legislation.reading import READERS, read_statute_text
from scaleqa_dagster.settings import Limits

NUMBERED_LINE = re.compile(r"(?m)^\s*(\d{1,3}[A-Z]?)\.")


class Reading(NamedTuple):
    sections: list[Section]
    by_ocr: bool = False


def scaleqa(file: Path) -> Reading:
    try:
        statute = parse_statute(read_statute_text(file.read_bytes(), file.suffix.lower(), Limits()))
    except DocumentError as error:
        print(f"  {file.name}: {error}")
        return Reading([])
    if missing := missing_numbers(statute.sections):
        print(f"  {file.name}: no {', '.join(map(str, missing))}")
    return Reading(statute.sections, bool(statute.ocr_pages))


def pypdf_and_regex(file: Path) -> Reading:
    """Splits at every line that starts with a number and a full stop."""
    text = (
        plain_text(file)
        if file.suffix == ".pdf"
        else re.sub("<[^>]*>", "\n", file.read_text(errors="replace"))
    )
    parts = NUMBERED_LINE.split(text)[1:]
    return Reading(
        [Section(number=number, text=text) for number, text in zip(parts[::2], parts[1::2], strict=True)]
    )


def is_unbroken(sections: list[Section]) -> bool:
    """Whether the numbers rise from 1 with no gap, and none comes twice."""
    whole = [int(section.number) for section in sections if section.number.isdigit()]
    return whole == list(range(1, len(whole) + 1)) and not missing_numbers(sections)


def measure(reader: Callable[[Path], Reading], files: list[Path], folder: Path | None) -> str:
    seconds, scans = {False: 0.0, True: 0.0}, 0
    readings = {}
    for file in files:
        started = time.process_time()
        readings[file] = reading = reader(file)
        seconds[reading.by_ocr] += time.process_time() - started
        scans += reading.by_ocr
    if folder:
        rows = (
            {"file": file.name, "section": section.number, "text": section.text}
            for file, reading in readings.items()
            for section in reading.sections
        )
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{reader.__name__}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    read = [reading.sections for reading in readings.values() if reading.sections]
    return (
        f"| {reader.__name__} | {len(read)} of {len(files)} | {sum(map(is_unbroken, read))} "
        f"| {seconds[False]:.1f} | {seconds[True]:.1f}, for {scans} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sections", type=Path)
    arguments = parser.parse_args()
    logging.getLogger("pypdf").setLevel(logging.ERROR)
    files = [
        file for file in sorted(arguments.folder.rglob("*")) if file.suffix.lower() in (*READERS, ".txt")
    ]
    rows = [measure(reader, files, arguments.sections) for reader in (scaleqa, pypdf_and_regex)]
    print(
        "| Reader | Files read | Unbroken numbers | CPU seconds | And for files with OCR "
        "|\n|---|---|---|---|---|"
    )
    print("\n".join(rows))


if __name__ == "__main__":
    main()
