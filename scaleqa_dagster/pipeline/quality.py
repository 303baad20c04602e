"""Checks on the listing, on what was read and on the models in service. They warn, and stop nothing."""

from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from scaleqa_dagster.engine.ledger import Facts
from scaleqa_dagster.pipeline.listing import LISTING, read_listing, read_scrapes
from scaleqa_dagster.pipeline.project import Project
from scaleqa_dagster.pipeline.sources import SITES

FEWEST_CHARACTERS_A_PAGE = 200
MOST_GIBBERISH = 0.5
SMALLEST_MEAN_CHUNK = 0.2  # Of chunks.tokens.


class Check(NamedTuple):
    name: str
    asset: str
    description: str
    problems: Callable[[Project], list[str]]
    findings: Callable[[Project], Facts] = lambda _: {}  # Shown whether or not it passes.


def _listing_problems(project: Project) -> list[str]:
    return [
        scrape.error
        or f"{source} lists {scrape.listed} judgments, down from {scrape.listed_before}; all are kept"
        for source, scrape in read_scrapes(project).items()
        if scrape.error or scrape.listed < scrape.listed_before
    ]


def _freshness_problems(project: Project) -> list[str]:
    days = project.settings.sources.stale_days
    return [
        f"the newest judgment that {source} lists is of {scrape.newest}, over {days} days ago"
        for source, scrape in read_scrapes(project).items()
        if source in SITES and scrape.newest and (date.today() - scrape.newest).days > days
    ]


def _text_problems(project: Project) -> list[str]:
    problems = []
    for file, facts in _facts_by_file(project, "judgment_text"):
        if facts["characters"] < FEWEST_CHARACTERS_A_PAGE * facts["pages"]:
            problems.append(f"{file} gave only {facts['characters']} characters from {facts['pages']} pages")
        elif facts["characters in a legacy font"] > MOST_GIBBERISH * facts["characters"]:
            problems.append(f"{file} is mostly in a legacy font that cannot be read")
    return problems


def _chunk_problems(project: Project) -> list[str]:
    size = project.settings.chunks.tokens
    problems = []
    for file, facts in _facts_by_file(project, "chunks"):
        if facts["longest in tokens"] > size:
            problems.append(f"{file} has a chunk of {facts['longest in tokens']} tokens, over {size}")
        elif facts["chunks"] > 3 and facts["tokens"] < SMALLEST_MEAN_CHUNK * size * facts["chunks"]:
            problems.append(
                f"{file} fell into scraps: {facts['chunks']} chunks of {facts['tokens']} tokens in all"
            )
    return problems


def _language_model_problems(project: Project) -> list[str]:
    facts = project.ledger.facts("casebase")
    records, groups = facts.get("records that the model failed on", []), facts.get("by generator", [])
    return [f"the record of {row['file']} is by rules alone: {row['problem']}" for row in records] + [
        f"{row['cases']} cases are by rules alone: {row['problem']}" for row in groups if row["problem"]
    ]


def _serving_problems(project: Project) -> list[str]:
    facts = project.ledger.facts("serving_models")
    lost = [
        f"{row['model']} does not serve: {row['why']}" for row in facts.get("decisions", []) if row["lost"]
    ]
    return lost + list(filter(None, [facts.get("problem")]))


def _serving_decisions(project: Project) -> Facts:
    decisions = project.ledger.facts("serving_models").get("decisions", [])
    return {row["model"]: f"In service: {row['serves'] or 'none'}, as {row['why']}." for row in decisions}


def _facts_by_file(project: Project, asset: str) -> list[tuple[str, Facts]]:
    works = project.ledger.of(asset)
    rows = read_listing(project.home)
    return [(rows[key].file, work.facts) for key, work in works.items() if work.version and key in rows]


CHECKS = [
    Check(
        "listing_is_whole",
        LISTING,
        "Every source answered, and none lists fewer than before.",
        _listing_problems,
    ),
    Check(
        "listing_is_fresh",
        LISTING,
        "Each site lists a judgment of the last sources.stale_days.",
        _freshness_problems,
    ),
    Check(
        "text_is_readable",
        "judgment_text",
        "No judgment is nearly empty or mostly gibberish.",
        _text_problems,
    ),
    Check(
        "chunks_are_in_size",
        "chunks",
        "No chunk is over the size, and no judgment is in scraps.",
        _chunk_problems,
    ),
    Check(
        "model_answered",
        "casebase",
        "The language model, if any, wrote every item.",
        _language_model_problems,
    ),
    Check(
        "tuned_models_earn_their_place",
        "serving_models",
        "Each tuned model that could be measured beats its base on validation queries.",
        _serving_problems,
        _serving_decisions,
    ),
]
