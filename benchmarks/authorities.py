"""Leading authorities, measured with no labels: each query is the passage before one of the home's citations.

python benchmarks/authorities.py HOME

The citing judgment is hidden, and the query counts if another judgment cites the same authority.
"""

import argparse
import random
import statistics
import time
from collections import defaultdict
from itertools import islice
from pathlib import Path

from scaleqa_dagster.api import Library
from scaleqa_dagster.assets.rows import StoredText
from scaleqa_dagster.home.tables import read_rows
from scaleqa_dagster.law.citations.extraction import find_citations
from scaleqa_dagster.law.citations.law_reports import is_sri_lankan
from scaleqa_dagster.retrieval.authorities.models import Authority

QUERY_LENGTH = 600


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("--citations", type=int, default=2000, help="How many to draw.")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    library = Library(arguments.home)
    ranker = library.citator.ranker
    assert ranker, "No judgment of this home cites anything."
    citations = [
        (authority, citer)
        for authority in read_rows(library.home.table("authorities"), Authority)
        if authority.cited_by > 1 and authority.citations
        for citer in authority.citers_of_kind("cites")
        if citer.passages
    ]
    random.Random(arguments.seed).shuffle(citations)
    found, seconds = defaultdict(list), []
    for authority, citer in citations[: arguments.citations]:
        (text,) = read_rows(library.home.table("judgment_text", citer.edge.source), StoredText)
        end = citer.passages[0].start
        query = text.text[max(end - QUERY_LENGTH, 0) : end]
        if not text.body.start + QUERY_LENGTH < end < text.body.end or find_citations(query):
            continue
        best = [each.id for each in islice(ranker.rank(query, {citer.edge.source}), 10)]
        kind = (
            "Sri Lankan reports" if any(map(is_sri_lankan, authority.citations)) else "Unreported or foreign"
        )
        found[kind].append((authority.id in best[:1], authority.id in best))
        started = time.process_time()
        library.authorities(query)
        seconds.append(time.process_time() - started)
    for kind, hits in sorted(found.items()):
        first, tenth = map(statistics.fmean, zip(*hits, strict=True))
        print(f"{kind}: {len(hits)} queries, Recall@1 {first:.3f}, Recall@10 {tenth:.3f}")
    median, slow = statistics.median(seconds), statistics.quantiles(seconds, n=20)[-1]
    print(
        f"CPU time for ten authorities: median {median * 1000:.0f} ms, 95th percentile {slow * 1000:.0f} ms"
    )


if __name__ == "__main__":
    main()
