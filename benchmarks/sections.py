"""Scores and times the sections that questions find, on a home with statutes.

    python benchmarks/sections.py HOME

sections.tsv has model-written questions, each with the sections that answer it or with "-" if no statute of
the development collection does. Its odd lines chose the thresholds, and its even lines were held out.
"""

import sys
import time
from collections import Counter
from pathlib import Path

from scaleqa_dagster.api import Library, SectionQuote


def is_right(quote: SectionQuote, label: str) -> bool:
    """Say whether a section is one that a label such as "Penal:92,93" gives."""
    law, _, numbers = label.partition(":")
    return quote.law.startswith(law) and quote.section in numbers.split(",")


def main(home: str) -> None:
    """Print the counts for each half of the questions, and the CPU time of a search."""
    library = Library(home)
    rows = [line.split("\t") for line in Path(__file__).with_suffix(".tsv").read_text("utf-8").splitlines()]
    library.search(rows[0][1])
    for name, half in (("development", rows[0::2]), ("held out", rows[1::2])):
        counts, started = Counter[str](), time.process_time()
        for label, question in half:
            sections = library.search(question).sections
            kind = "no statute answers" if label == "-" else "a statute answers"
            counts[kind] += 1
            counts[f"{kind}: some section shown"] += bool(sections)
            counts[f"{kind}: right section first"] += any(is_right(each, label) for each in sections[:1])
            counts[f"{kind}: right section shown"] += any(is_right(each, label) for each in sections)
        print(f"{name}: {1000 * (time.process_time() - started) / len(half):.0f} ms a search")
        print(*(f"  {what}: {count}" for what, count in sorted(counts.items()) if count), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1])
