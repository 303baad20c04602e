"""Checking a draft against a home. Nothing of the draft is stored, logged or sent anywhere."""

import threading
from pathlib import Path
from typing import TYPE_CHECKING

from scaleqa_dagster.drafts.collection import Collection
from scaleqa_dagster.drafts.models import DraftReport
from scaleqa_dagster.drafts.passages import Passages
from scaleqa_dagster.drafts.reading import LARGEST_DRAFT, read_draft
from scaleqa_dagster.drafts.report import check_text
from scaleqa_dagster.errors import DocumentError, UserError
from scaleqa_dagster.home.people import removed_keys
from scaleqa_dagster.law.citations.name_matching import party_tokens
from scaleqa_dagster.law.citations.registries import split_registry_words
from scaleqa_dagster.law.statutes.titles import short_title
from scaleqa_dagster.retrieval.lexical import stem
from scaleqa_dagster.retrieval.manifest import additions_notes

if TYPE_CHECKING:
    from scaleqa_dagster.research.library import Library

# What would keep a draft's words and names in memory after its check.
_MEMOISED = (stem, party_tokens, split_registry_words, short_title)
_turns = threading.Semaphore(4)  # Each check starts a process, so further uploads wait.


def check_draft(library: "Library", draft: str | Path | bytes) -> DraftReport:
    """Check a Word, PDF or text file, given as a path or as bytes, or raise UserError with the cause."""
    try:
        with _turns:
            text = read_draft(draft if isinstance(draft, bytes) else _content(Path(draft)))
            report = check_text(open_collection(library), text)
            return report.model_copy(update={"notes": report.notes + additions_notes(library.index.manifest)})
    except DocumentError as error:
        raise UserError(
            f"Cannot check {'the draft' if isinstance(draft, bytes) else str(draft)[:300]}: {error}."
        ) from None
    finally:
        for function in _MEMOISED:
            function.cache_clear()


def open_collection(library: "Library") -> Collection:
    """Gather what a draft is checked against."""
    passages = Passages(library.index, removed_keys(library.home))
    return Collection(library.citator.catalogue, passages, library.citator.leading)


def _content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(LARGEST_DRAFT + 1)
    except OSError as error:
        raise DocumentError((error.strerror or "it cannot be read").lower()) from None
