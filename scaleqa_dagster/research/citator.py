"""What a judgment cites, and what cites an authority."""

import re
from contextlib import suppress
from typing import Any

from scaleqa_dagster.assets.corpus.judgments import JUDGMENTS, judgments_with_duplicates
from scaleqa_dagster.assets.corpus.standing import standings
from scaleqa_dagster.assets.listing.table import read_listing
from scaleqa_dagster.assets.rows import Judgment
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import UnknownName, UserError
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import query
from scaleqa_dagster.law.citations.case_numbers import case_numbers_in, find_case_numbers
from scaleqa_dagster.law.citations.extraction import find_citations
from scaleqa_dagster.law.citations.name_matching import same_case_name
from scaleqa_dagster.research.curation import find_row
from scaleqa_dagster.research.exports import export_citations

Entry = dict[str, Any]


def cites(project: Project, name: str) -> list[Entry]:
    """List the authorities that a judgment cites, and the decision that it is an appeal from."""
    keys = judgments_named(project.home, name)
    if len(keys) != 1:
        found = (
            f"fits several. Name one by its key: {', '.join(keys)}" if keys else "is no judgment in this home"
        )
        raise UserError(f"'{name}' {found}.")
    edges = (edge for edge in export_citations(project) if edge["source"] in keys)
    return _with_cautions(project, sorted(edges, key=lambda edge: edge["start"] or 0))


def cited_by(project: Project, name: str) -> list[Entry]:
    """List the judgments that cite an authority, in the corpus or outside it, or are appeals from it."""
    edges = list(export_citations(project))
    judgments = _judgments(project.home)
    targets = set(judgments_named(project.home, name)) or _authorities_named(project, edges, name)
    citing = (edge | _heading(judgments[edge["source"]]) for edge in edges if edge["target"] in targets)
    return _with_cautions(project, sorted(citing, key=_newest_first, reverse=True))


def _with_cautions(project: Project, edges: list[Entry]) -> list[Entry]:
    citing = standings(project.home, {edge["source"] for edge in edges})
    return [
        edge | {"cautions": citing[edge["source"]].cautions(edge["start"], edge["end"])} for edge in edges
    ]


def _authorities_named(project: Project, edges: list[Entry], name: str) -> set[str]:
    citations = find_citations(name) or find_citations(re.sub(r" Vs?\.? ", " v. ", name.title()))
    references = {ref for citation in citations for ref in citation.reports}
    references |= {number.canonical for number in find_case_numbers(name)}

    def cited_as(forms: set[str]) -> set[str]:
        return {edge["target"] for edge in edges if edge["citation"] in forms}

    if references:
        return cited_as(references) or cited_as(_with_parallel_citations(project, references))
    if names := [citation.name for citation in citations if citation.name]:
        return {edge["target"] for edge in edges if same_case_name(names[0], edge["name"] or "")}
    raise UserError(f"'{name}' is no file, case number, report citation or case name (A v. B).")


def _with_parallel_citations(project: Project, references: set[str]) -> set[str]:
    """Add each authority's other citations. The graph gives it one, and the user may know it by another."""
    sql = "SELECT c.reports || c.case_numbers AS forms FROM case_records, unnest(cases_cited) AS t(c)"
    rows = query(project.home, sql, "case_records")
    return references.union(*(row["forms"] for row in rows if references.intersection(row["forms"])))


def _judgments(home: Home) -> dict[str, Judgment]:
    listed = read_listing(home)
    judgments = {key: row for key, row in judgments_with_duplicates(home).items() if key in listed}
    if not judgments:
        raise UserError(f"{JUDGMENTS} is not made yet: use `scaleqa run`.")
    return judgments


def judgments_named(home: Home, name: str) -> list[str]:
    """Find judgments by key, file or case number. A duplicate stands for its first copy."""
    judgments = _judgments(home)
    with suppress(UnknownName):
        key = find_row(read_listing(home).values(), name).key
        return [judgments[key].duplicate_of or key] if key in judgments else []
    numbers = case_numbers_in(name)
    return [key for key, row in judgments.items() if not row.duplicate_of and numbers & set(row.numbers)]


def _heading(judgment: Judgment) -> Entry:
    return judgment.model_dump(include={"file", "title", "court", "case_number", "decided"})


def _newest_first(entry: Entry) -> str:
    return str(entry["decided"] or "")
