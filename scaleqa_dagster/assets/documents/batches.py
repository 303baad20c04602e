"""Making one per-document asset for many documents."""

from collections.abc import Collection, Iterator, Mapping
from functools import partial

from scaleqa_dagster.assets.documents.document import Document
from scaleqa_dagster.assets.documents.originals import fetch_documents, has_changed_since_listed
from scaleqa_dagster.assets.rows import Listed
from scaleqa_dagster.engine.document_cache import DocumentAsset, Outcome, attempt, update_documents
from scaleqa_dagster.engine.ledger import Update
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.engine.workers import Workers


def update_in_workers(
    project: Project,
    asset: DocumentAsset,
    rows: Mapping[str, Listed],
    workers: Workers,
    retry: bool = False,
    redo: bool = False,
) -> Iterator[Update]:
    """Bring the asset up to date for these documents, in the worker processes.

    With `retry`, failed ones are tried again, and files that have changed since the last refresh are fetched.
    """
    forced = set(rows) if redo else set()
    if retry and asset.name == asset.kind.raw:
        forced |= {key for key, row in rows.items() if has_changed_since_listed(row)}

    def run(keys: Collection[str]) -> Iterator[tuple[str, Outcome]]:
        documents = {key: Document(project.home, project.settings, rows[key], asset.kind) for key in keys}
        if asset.name == asset.kind.raw:
            return fetch_documents(project, asset.kind, workers, documents, forced)
        return workers.run(partial(attempt, asset.make), documents)

    return update_documents(project, asset, rows, run, retry, forced)
