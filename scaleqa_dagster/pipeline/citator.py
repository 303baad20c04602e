"""What a judgment cites, what cites an authority, and the judgments under a statute's section."""

import re
from contextlib import suppress
from difflib import get_close_matches
from typing import Any

from scaleqa_dagster.errors import UnknownJudgment, UserError
from scaleqa_dagster.law.case_numbers import case_numbers_in, find_case_numbers
from scaleqa_dagster.law.citations import find_citations
from scaleqa_dagster.law.name_keys import same_case_name
from scaleqa_dagster.law.statutes import find_statutes
from scaleqa_dagster.pipeline.curation import find_row
from scaleqa_dagster.pipeline.exports import export_citations
from scaleqa_dagster.pipeline.judgments import JUDGMENTS, judgments_with_duplicates
from scaleqa_dagster.pipeline.listing import read_listing
from scaleqa_dagster.pipeline.project import Project
from scaleqa_dagster.pipeline.rows import Judgment
from scaleqa_dagster.tables import query

Entry = dict[str, Any]


def cites(project: Project, name: str) -> list[Entry]:
    """The authorities that a judgment cites, and the decision that it is an appeal from."""
    keys = _judgments_named(project, _judgments(project), name)
    if len(keys) != 1:
        found = (
            f"fits several. Name one by its key: {', '.join(keys)}" if keys else "is no judgment in this home"
        )
        raise UserError(f"'{name}' {found}.")
    edges = (edge for edge in export_citations(project) if edge["source"] in keys)
    return sorted(edges, key=lambda edge: edge["start"] or 0)


def cited_by(project: Project, name: str) -> list[Entry]:
    """The judgments that cite an authority, in the corpus or outside it, or are appeals from it."""
    edges = list(export_citations(project))
    judgments = _judgments(project)
    targets = set(_judgments_named(project, judgments, name)) or _authorities_named(project, edges, name)
    citing = (edge | _heading(judgments[edge["source"]]) for edge in edges if edge["target"] in targets)
    return sorted(citing, key=_newest_first, reverse=True)


def under(project: Project, statute: str, section: str | None) -> list[Entry]:
    """Section 12 covers 12(1) and 12(1)(a), and not 120 or 12A."""
    judgments = _judgments(project)
    titles = {statute.casefold(), *(found.title.casefold() for found in find_statutes(statute.title()))}
    wanted = "".join((section or "").casefold().split()).lstrip("abcdefghijklmnopqrstuvwxyz.§0")
    sql = "SELECT key, unnest(statutes, recursive := true) FROM case_records"
    rows = list(query(project.home, sql, "case_records"))
    known = {row["title"].casefold(): row["title"] for row in rows if row["key"] in judgments}
    if titles.isdisjoint(known):
        close = "; ".join(known[title] for title in get_close_matches(statute.casefold(), known))
        raise UserError(f"No judgment here names '{statute}'." + (f" Nearest: {close}." if close else ""))
    entries = []
    for row in rows:
        judgment = judgments.get(row["key"])
        if judgment and not judgment.duplicate_of and row["title"].casefold() in titles:
            sections = [
                s for s in row["sections"] if not wanted or f"{s}(".casefold().startswith(f"{wanted}(")
            ]
            if sections or not wanted:
                entries.append(_heading(judgment) | {"statute": row["title"], "sections": sections})
    return sorted(entries, key=_newest_first, reverse=True)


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
    """The graph gives an authority one citation, and the user may know it by another."""
    sql = "SELECT c.reports || c.case_numbers AS forms FROM case_records, unnest(cases_cited) AS t(c)"
    rows = query(project.home, sql, "case_records")
    return references.union(*(row["forms"] for row in rows if references.intersection(row["forms"])))


def _judgments(project: Project) -> dict[str, Judgment]:
    listed = read_listing(project.home)
    judgments = {key: row for key, row in judgments_with_duplicates(project.home).items() if key in listed}
    if not judgments:
        raise UserError(f"{JUDGMENTS} is not made yet: use `scaleqa run`.")
    return judgments


def _judgments_named(project: Project, judgments: dict[str, Judgment], name: str) -> list[str]:
    with suppress(UnknownJudgment):
        key = find_row(read_listing(project.home).values(), name).key
        return [judgments[key].duplicate_of or key] if key in judgments else []
    numbers = case_numbers_in(name)
    return [key for key, row in judgments.items() if not row.duplicate_of and numbers & set(row.numbers)]


def _heading(judgment: Judgment) -> Entry:
    return judgment.model_dump(include={"file", "title", "court", "case_number", "decided"})


def _newest_first(entry: Entry) -> str:
    return str(entry["decided"] or "")
