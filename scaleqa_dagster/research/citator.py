"""What a judgment cites, what is said of an authority, and which ones lead on a point."""

import re
import threading
from contextlib import suppress
from typing import Any

from scaleqa_dagster.assets.corpus.standing import standings
from scaleqa_dagster.assets.serving.authority_index import (
    AuthorityIndexBuild,
    builds_folder,
    read_authority_index_build,
)
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import NoIndex, UnknownName, UserError
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.law.citations.case_numbers import case_numbers_in
from scaleqa_dagster.research.catalogue import CatalogueReader
from scaleqa_dagster.research.exports import export_citations
from scaleqa_dagster.research.lookup import judgments_named, one_judgment_named
from scaleqa_dagster.retrieval.authorities.catalogue import Catalogue, Likeness, is_only_a_citation
from scaleqa_dagster.retrieval.authorities.models import Authority
from scaleqa_dagster.retrieval.authorities.ranking import AuthorityRanker
from scaleqa_dagster.retrieval.authorities.views import (
    AuthorityReport,
    Leading,
    Summary,
    leading_authorities,
    report_on,
    summarise,
)
from scaleqa_dagster.retrieval.encoders.static import StaticEncoder
from scaleqa_dagster.retrieval.manifest import additions_notes, read_manifest
from scaleqa_dagster.retrieval.search import check_query

LONGEST_NAME = 500
_FILE_NAME = re.compile(r"\w\.[A-Za-z]{3,4}$")
_OF_THE_CITING = {"file", "title", "court", "case_number", "decided", "cautions", "cited_as", "passages"}

Entry = dict[str, Any]


class Citator:
    """A home's authorities. It is safe to share between threads, and follows each new run by itself."""

    def __init__(self, home: Home) -> None:
        self._home, self._reader = home, CatalogueReader(home)
        self._ranker: tuple[AuthorityIndexBuild, AuthorityRanker] | None = None
        self._opening = threading.Lock()

    @property
    def catalogue(self) -> Catalogue:
        """The catalogue as it stands now."""
        return self._reader.now()

    def named(self, name: str) -> list[Authority]:
        """List what an identifier, file, case number, report citation or name may mean, likeliest first."""
        if len(name) > LONGEST_NAME:
            raise UserError(f"The name has {len(name):,} characters, over the limit of {LONGEST_NAME}.")
        catalogue, name = self.catalogue, name.strip()
        check_query(name)
        if authority := catalogue.get(name):
            return [authority]
        found = catalogue.find(name)
        # A file may be called "a-v-b.txt" or "SC 1 of 2020.pdf".
        if not found or (name.rpartition(".")[2].isalpha() and "." in name[-6:]):
            with suppress(UnknownName):
                found = list(filter(None, map(catalogue.get, judgments_named(self._home, name)))) or found
        if found is None:
            raise UnknownName(f"'{name}' is no file, case number, report citation or case name (A v. B).")
        return found

    def meant_by(self, query: str) -> list[Summary]:
        """List the authorities that a query names, if it is no more than a name or a citation."""
        check_query(query)
        if len(query) > LONGEST_NAME or not is_only_a_citation(query):
            return []
        return [summarise(each) for each in self.catalogue.find(query) or []]

    def report(self, name: str) -> AuthorityReport:
        """Give all that is said of the authority that a name most likely means."""
        if not (found := self.named(name)):
            reason = f"No judgment here is or cites '{name}'. That does not show that there is no such case."
            raise UnknownName(" ".join([reason, *additions_notes(read_manifest(self._home))]))
        return self._report_on(found[0], found)

    def reports(self, name: str) -> list[AuthorityReport]:
        """Give the report on the likeliest authority, or on each held decision that has this case number."""
        found, numbers = self.named(name), case_numbers_in(name)
        numbered = [each for each in found if each.held and numbers.intersection(each.held.numbers)]
        return [self._report_on(each, found) for each in numbered or found[:1]]

    def cited_by(self, report: AuthorityReport) -> list[Entry]:
        """List an authority's edges, newest first, each with its passages and the rest of the report."""
        authority = self.catalogue.get(report.id)
        edges = (
            {(each.edge.source, each.edge.kind): each.edge for each in authority.citers} if authority else {}
        )
        shared = {
            "target_file": report.judgment and report.judgment.file,
            "authority": report.model_dump(exclude={"citing"}),
        }
        return [
            edges[each.key, each.kind].model_dump() | each.model_dump(include=_OF_THE_CITING) | shared
            for each in report.citing
            if (each.key, each.kind) in edges
        ]

    def _report_on(self, authority: Authority, others: list[Authority]) -> AuthorityReport:
        catalogue = self.catalogue
        matches = catalogue.by_name(authority.name) if authority.name else []
        namesakes = [each for each, likeness in matches if likeness != Likeness.shortened or each.cited_by]
        others = [each for each in others if each.cited_by or not authority.cited_by]
        return report_on(catalogue, authority, others + namesakes)

    def leading(self, query: str, k: int = 10) -> list[Leading]:
        """Give the `k` authorities on which courts most rely for a point, each with its proposition."""
        check_query(query)
        if k < 1:
            raise UserError("k must be at least 1.")
        ranker, catalogue = self.ranker, self.catalogue
        return (
            leading_authorities(catalogue, query, ranker.rank(query, catalogue.hidden), k) if ranker else []
        )

    @property
    def ranker(self) -> AuthorityRanker | None:
        """The index of citing contexts that is in service, or None if no judgment cites anything."""
        home = self._home
        with self._opening:
            while True:
                if not (build := read_authority_index_build(home)):
                    raise NoIndex(
                        f"{home.root} has no index of authorities yet. Make one with `scaleqa run`."
                    )
                if not build.folder:
                    return None
                if self._ranker and self._ranker[0] == build:
                    return self._ranker[1]
                try:
                    encoder = StaticEncoder(home.models / build.static_model) if build.static_model else None
                    self._ranker = build, AuthorityRanker(builds_folder(home) / build.folder, encoder)
                except FileNotFoundError:
                    if read_authority_index_build(home) == build:  # Otherwise a new build took its place.
                        raise


def cites(project: Project, name: str) -> list[Entry]:
    """List the authorities that a judgment cites, and the decision that it is an appeal from."""
    key = one_judgment_named(project.home, name)
    edges = [edge for edge in export_citations(project) if edge["source"] == key]
    standing, catalogue = standings(project.home, [key])[key], Citator(project.home).catalogue
    return [
        edge
        | {
            "cautions": standing.cautions(edge["start"], edge["end"]),
            "authority": summarise(authority) if (authority := catalogue.get(edge["target"])) else None,
        }
        for edge in sorted(edges, key=lambda edge: edge["start"] or 0)
    ]
