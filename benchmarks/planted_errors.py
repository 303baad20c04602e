"""How many planted errors `scaleqa check` catches, and how many citations it questions with none planted.

    python benchmarks/planted_errors.py --home HOME FOLDER... [--half 0] [--seed 0] [--list]

The folders' judgments serve as drafts. One whose case number is in the home is left out. Each round plants
one error in every named citation and every quotation that follows a case's name, of a kind drawn at random.
"""

import argparse
import random
import re
import time
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

from measuring import judgment_files

from scaleqa_dagster.drafts.citation_verdicts import judge_citations
from scaleqa_dagster.drafts.citations import find_draft_citations
from scaleqa_dagster.drafts.heading import as_a_draft
from scaleqa_dagster.drafts.report import check_quotations, check_text
from scaleqa_dagster.law.captions.heading import read_heading
from scaleqa_dagster.law.citations.case_numbers import find_case_numbers
from scaleqa_dagster.law.citations.extraction import find_citations
from scaleqa_dagster.law.citations.law_reports import ReportCitation, find_reports
from scaleqa_dagster.research.drafts import open_collection
from scaleqa_dagster.research.library import Library
from scaleqa_dagster.settings import Limits
from scaleqa_dagster.text.models import JudgmentText
from scaleqa_dagster.text.reading import read_judgment

# Found without the checker's own rules, so that a quotation which it overlooks counts against it.
QUOTATION = re.compile(r"\s[Vv][Ss]?\.?\s[A-Z][^“”\"]{5,300}[“\"]([A-Z….][^“”\"]{80,3000})[”\"]")
PLAIN_WORD = re.compile(r"(?<= )[a-z]{2,}(?= )")
OTHER_SERIES = {"NLR": ["SLR", "CLW"], "Sri LR": ["NLR", "BLR"], "AC": ["QB", "WLR"]}
PAGE_CHARACTERS = 2000


class Plant(NamedTuple):
    kind: str
    start: int
    end: int
    text: str
    is_known: bool  # The home has the authority's true citation, or the quotation's words.


def written(report: ReportCitation, **wrong: object) -> str:
    parts = vars(report) | wrong
    year = f"({parts['year']})" if parts["year"] else None
    return " ".join(str(each) for each in (year, parts["volume"], parts["series"], parts["page"]) if each)


def mistyped(number: int, draw: random.Random) -> int:
    """Change one figure, turn the figures round, or take any other number."""
    while True:
        figures, at = str(number), draw.randrange(len(str(number)))
        changed = figures[:at] + draw.choice("0123456789") + figures[at + 1 :]
        wrong = int(draw.choice([changed, changed, figures[::-1], str(draw.randint(1, 550))]))
        if wrong and wrong != number:
            return wrong


def citation_plants(text: str, others: list[ReportCitation], knows, draw: random.Random) -> Iterator[Plant]:
    seen = set()
    for citation in find_citations(text):
        if not (citation.name and citation.citation) or citation.citation in seen:
            continue
        seen.add(citation.citation)
        span, is_known = text[citation.start : citation.end], knows(citation.citation)
        if report := next((each for each in find_reports(span) if each.canonical == citation.citation), None):
            other = draw.choice([each for each in others if each.canonical != report.canonical])
            kinds = {
                "page": written(report, page=mistyped(report.page, draw)),
                "another case's": written(other),
            }
            if report.volume:
                near = [
                    each
                    for each in range(max(report.volume - 2, 1), report.volume + 3)
                    if each != report.volume
                ]
                kinds["volume"] = written(report, volume=draw.choice(near))
            if report.year and report.year not in (1978, 1979):  # Those two share their volumes.
                kinds["year"] = written(report, year=report.year + draw.choice([-10, -2, -1, 1, 2, 10]))
            if report.series in OTHER_SERIES:
                kinds["series"] = written(report, series=draw.choice(OTHER_SERIES[report.series]))
            kind = draw.choice(sorted(kinds))
            if not report.series.startswith("AIR"):
                yield Plant(
                    kind, citation.start + report.start, citation.start + report.end, kinds[kind], is_known
                )
        elif number := next(iter(find_case_numbers(span)), None):
            serial = re.compile(r"\d+").search(text, citation.start + number.start)
            yield Plant("case number", *serial.span(), str(mistyped(int(serial[0]), draw)), is_known)


def quotation_plants(text: str, located: list[range], draw: random.Random) -> Iterator[Plant]:
    vocabulary = PLAIN_WORD.findall(text)
    for quotation in QUOTATION.finditer(text):
        words = list(PLAIN_WORD.finditer(text, *quotation.span(1)))
        if len(words) < 8:
            continue
        word, negations = draw.choice(words), [each for each in words if each[0] == "not"]
        other = draw.choice([each for each in vocabulary if each != word[0]])
        kinds = {
            "changed word": (word.start(), word.end(), other),
            "dropped word": (word.start(), word.end() + 1, ""),
            "added word": (word.start(), word.start(), f"{other} "),
        }
        if negations:
            negation = draw.choice(negations)
            kinds['dropped "not"'] = (negation.start(), negation.end() + 1, "")
        kind = draw.choice(sorted(kinds))
        yield Plant(kind, *kinds[kind], any(kinds[kind][0] in span for span in located))


def planted(text: JudgmentText, plants: list[Plant]) -> tuple[JudgmentText, list[int]]:
    """Give the text with the errors in it, and where each now lies."""

    def moved(offset):
        return offset and offset + sum(len(p.text) - p.end + p.start for p in plants if p.start < offset)

    def span(each):
        return each.model_copy(
            update={name: moved(at) for name, at in each if name in ("start", "end", "anchor")}
        )

    words = text.text
    for plant in sorted(plants, key=lambda plant: -plant.start):
        words = words[: plant.start] + plant.text + words[plant.end :]
    moves = {"body": span(text.body), "footnotes": list(map(span, text.footnotes))}
    return text.model_copy(update={"text": words} | moves), [moved(plant.start) for plant in plants]


def citations_caught(
    collection, text: JudgmentText, plants: list[Plant]
) -> Iterator[tuple[Plant, bool, str]]:
    text, offsets = planted(text, plants)
    cited = find_draft_citations(text)
    verdicts = list(zip(cited, judge_citations(collection, cited), strict=True))
    for plant, at in zip(plants, offsets, strict=True):
        there = [(c, v) for c, v in verdicts if any(p.start <= at + 1 <= p.end + 12 for p in c.places)]
        said = [f"{each.as_written} | {verdict.status}: {verdict.reason}" for each, verdict in there]
        yield plant, any(verdict.status == "miscited" for _, verdict in there), " ".join(said)


def checked_quotations(collection, text: JudgmentText) -> list:
    cited = find_draft_citations(text)
    verdicts = dict(zip(cited, judge_citations(collection, cited), strict=True))
    return [pair for pair in check_quotations(collection, text, verdicts) if pair[1]]


def quotations_caught(
    collection, text: JudgmentText, plants: list[Plant]
) -> Iterator[tuple[Plant, bool, str]]:
    """An error counts as caught only if a difference is shown at its place."""
    text, offsets = planted(text, plants)
    checked = checked_quotations(collection, text)
    for plant, at in zip(plants, offsets, strict=True):
        there = [(at - span.start, each) for span, each in checked if span.start <= at < span.end]
        caught = any(d.start - 20 <= offset <= d.end + 20 for offset, each in there for d in each.differences)
        said = [f"{each.status}: {each.reason} {each.notes}" for _, each in there]
        yield plant, caught, f"{text.text[at - 30 : at + 30]!r} {said}"


def read_drafts(folders: list[Path], half: int | None, held: set[str]) -> dict[str, JudgmentText]:
    files = [file for folder in folders for file in judgment_files(folder)]
    files = [file for file in files if half in (None, zlib.crc32(file.name.encode()) % 2)]
    texts = {file.name: read_judgment(file, Limits()) for file in files}
    return {
        name: as_a_draft(text)
        for name, text in texts.items()
        if not any(
            n.canonical in held
            for own in read_heading(text).numbers[:1]
            for n in find_case_numbers(own.value)
        )
    }


def measure(collection, drafts: dict[str, JudgmentText], seed: int, rounds: int, listing: bool) -> None:
    others = [
        each for text in drafts.values() for each in find_reports(text.text) if each.series in OTHER_SERIES
    ]
    statuses, counts, seconds = Counter(), Counter(), []
    for name, text in drafts.items():
        started = time.process_time()
        report = check_text(collection, text)
        if 25 <= len(text.text) / PAGE_CHARACTERS <= 40:
            seconds.append(time.process_time() - started)
        statuses.update(each.status for each in [*report.authorities, *report.quotations])
        for each in report.authorities:
            if listing and each.status == "miscited":
                print(f"QUESTIONED {name}: {each.as_written} | {each.reason}")
        located = [
            range(s.start, s.end) for s, each in checked_quotations(collection, text) if each.compared_with
        ]
        for number in range(rounds):
            draw = random.Random(f"{seed} {name} {number}")
            citations = list(citation_plants(text.text, others, collection.catalogue.by_reference, draw))
            outcomes = {"citations": citations_caught(collection, text, citations)}
            outcomes["quotations"] = quotations_caught(
                collection, text, list(quotation_plants(text.text, located, draw))
            )
            for group, plants in outcomes.items():
                for plant, caught, said in plants:
                    for row in (f"{group}: {plant.kind}", f"{group}: all", "total"):
                        counts.update(
                            [(row, "all", caught), *[(row, "known", caught)] * bool(plant.is_known)]
                        )
                    if listing and plant.is_known and not caught:
                        print(f"MISSED {plant.kind}", repr(text.text[plant.start : plant.end]), said)
    print(f"{len(drafts)} drafts. With nothing planted: {dict(statuses)}")
    cited = sum(statuses[each] for each in ("found", "miscited", "unknown"))
    print(f"Citations questioned: {statuses['miscited']} of {cited} ({statuses['miscited'] / cited:.1%})")
    for row in sorted({row for row, *_ in counts}):
        shares = [
            (counts[row, among, True], counts[row, among, True] + counts[row, among, False])
            for among in ("all", "known")
        ]
        print(
            f"{row:32}",
            *(
                f"{among} {a}/{b} = {a / max(b, 1):.1%}".ljust(28)
                for among, (a, b) in zip(("all", "known"), shares, strict=True)
            ),
        )
    if seconds:
        print(
            f"CPU seconds for {len(seconds)} drafts of 25 to 40 pages, once read:",
            f"median {median(seconds):.2f}, most {max(seconds):.2f}",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--home", required=True)
    parser.add_argument(
        "--half", type=int, choices=[0, 1], help="Half of the files. Half 0 was used to write the rules."
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--list", action="store_true", help="Print each missed error and questioned citation."
    )
    options = parser.parse_args()
    collection = open_collection(Library(options.home))
    held = {number for judgment in collection.passages.index.judgments for number in judgment.numbers}
    measure(
        collection,
        read_drafts(options.folders, options.half, held),
        options.seed,
        options.rounds,
        options.list,
    )


if __name__ == "__main__":
    main()
