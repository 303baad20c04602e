"""What a judgment cites, and what cites an authority."""

import re
from typing import Any

from scaleqa_dagster.assets.corpus.standing import standings
from scaleqa_dagster.assets.rows import Judgment
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.home.tables import query
from scaleqa_dagster.law.citations.case_numbers import find_case_numbers
from scaleqa_dagster.law.citations.extraction import find_citations
from scaleqa_dagster.law.citations.name_matching import same_case_name
from scaleqa_dagster.research.exports import export_citations
from scaleqa_dagster.research.lookup import judgments_named, listed_judgments, one_judgment_named

Entry = dict[str, Any]


def cites(project: Project, name: str) -> list[Entry]:
    """List the authorities that a judgment cites, and the decision that it is an appeal from."""
    key = one_judgment_named(project.home, name)
    edges = (edge for edge in export_citations(project) if edge["source"] == key)
    return _with_cautions(project, sorted(edges, key=lambda edge: edge["start"] or 0))


def cited_by(project: Project, name: str) -> list[Entry]:
    """List the judgments that cite an authority, in the corpus or outside it, or are appeals from it."""
    edges = list(export_citations(project))
    judgments = listed_judgments(project.home)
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


def _heading(judgment: Judgment) -> Entry:
    return judgment.model_dump(include={"file", "title", "court", "case_number", "decided"})


def _newest_first(entry: Entry) -> str:
    return str(entry["decided"] or "")
