"""Search with a page of facts, measured with no labels: each query is how one of the home's judgments opens.

python benchmarks/precedents.py HOME

The sentences that cite are left out, the judgment itself is hidden, and the right answers are those it cites.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import ir_measures

from scaleqa_dagster.api import Library
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import query
from scaleqa_dagster.law.citations.extraction import find_citations
from scaleqa_dagster.retrieval.search import rank

WORDS = 500
CITED = "SELECT source, target FROM citation_graph WHERE resolved AND kind = 'cites'"


def page_of_facts(home: Home, key: str) -> str:
    rows = query(home, "SELECT text FROM sentences WHERE prose ORDER BY number", "sentences", keys=[key])
    return " ".join(" ".join(row["text"] for row in rows if not find_citations(row["text"])).split()[:WORDS])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    library = Library(parser.parse_args().home)
    index, cited, run = library.index, defaultdict(dict), {}
    for edge in query(library.home, CITED, "citation_graph"):
        cited[edge["source"]][edge["target"]] = 1
    for key in cited:
        if facts := page_of_facts(library.home, key):
            best = rank(index, facts, hidden={key}, exact=False).top(10)
            run[key] = {index.judgments[place].key: -float(at) for at, place in enumerate(best)}
    measures = [ir_measures.nDCG @ 10, ir_measures.R @ 10]
    print(
        f"{len(run)} queries: {ir_measures.calc_aggregate(measures, {key: cited[key] for key in run}, run)}"
    )


if __name__ == "__main__":
    main()
