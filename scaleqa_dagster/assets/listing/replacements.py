"""Whether a file that has changed holds a new version of its document, or another document."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from scaleqa_dagster.assets.documents.corrections import read_correction_basis
from scaleqa_dagster.assets.documents.originals import latest_original
from scaleqa_dagster.assets.documents.statutes import SECTIONS, StoredStatute, read_statute_file
from scaleqa_dagster.assets.documents.text import read_file
from scaleqa_dagster.assets.listing.removals import read_removals
from scaleqa_dagster.assets.rows import StoredText
from scaleqa_dagster.casebase.duplicates import Signature, is_another_judgment, minhash_sketch
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.engine.workers import Workers
from scaleqa_dagster.home.files import file_hash
from scaleqa_dagster.home.kinds import JUDGMENT, STATUTE, DocumentKind
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import read_rows
from scaleqa_dagster.legislation.models import Enactment
from scaleqa_dagster.settings import Limits
from scaleqa_dagster.text.models import JudgmentText


def displaced_keys(project: Project, kind: DocumentKind, changed: Mapping[str, Path]) -> set[str]:
    """Find the keys whose file now holds another document. A file is read only if its bytes are new."""
    home, limits = project.home, project.settings.limits
    removals = {removal.row.key: removal for removal in read_removals(home, kind)} if changed else {}
    known: dict[str, list[Signature]] = {}
    for key, path in changed.items():
        if removal := removals.get(key):
            if readable_hash(path) not in [original.sha256 for original in removal.originals]:
                known[key] = [removal.likeness] if removal.likeness else []
        elif readable_hash(path) != _stored_hash(home, kind, key) and (
            signatures := _stored_signatures(home, kind, key)
        ):
            known[key] = signatures
    with Workers(project.settings, len(known)) as workers:
        found = dict(
            workers.run(partial(_read_signature, kind, limits), {key: changed[key] for key in known})
        )
    return {
        key
        for key, now in found.items()
        # An unreadable file is its own document's failure, unless that was removed and would hide it.
        if (
            all(is_another_judgment(now, then) for then in known[key])
            if isinstance(now, Signature)
            else key in removals
        )
    }


def signature_of(text: JudgmentText) -> Signature:
    """Take a text's sketch, case number and date."""
    from scaleqa_dagster.law.captions.heading import read_heading

    heading = read_heading(text)
    return Signature(
        sketch=minhash_sketch(text.text),
        case_number=heading.numbers[0].value if heading.numbers else None,
        decided=heading.decided.value if heading.decided else None,
    )


def statute_signature(statute: Enactment) -> Signature:
    """Take a statute's sketch, and its number and year in the place of a case number."""
    return Signature(
        sketch=minhash_sketch(" ".join(section.text for section in statute.sections)),
        case_number=f"{statute.number} of {statute.year}" if statute.number and statute.year else None,
        decided=None,
    )


def readable_hash(path: Path) -> str | None:
    """Hash a plain file, or give None if it cannot be read."""
    try:
        return file_hash(path) if path.is_file() else None
    except OSError:
        return None


def _stored_hash(home: Home, kind: DocumentKind, key: str) -> str | None:
    stored = read_correction_basis(home, key) or latest_original(home, key, kind)
    return stored.sha256 if stored else None


def _stored_signatures(home: Home, kind: DocumentKind, key: str) -> list[Signature]:
    if kind == STATUTE:
        return list(map(statute_signature, read_rows(home.table(SECTIONS, key), StoredStatute)))
    signatures = list(map(signature_of, read_rows(home.table("judgment_text", key), StoredText)))
    basis = read_correction_basis(home, key)
    return [*signatures, basis.signature] if basis and basis.signature else signatures


def _read_signature(kind: DocumentKind, limits: Limits, path: Path) -> Signature | None:
    try:
        if path.stat().st_size > limits.file_megabytes * 1e6:
            return None
        if kind == JUDGMENT:
            return signature_of(read_file(path, limits))
        from scaleqa_dagster.legislation.parsing import parse_statute

        return statute_signature(parse_statute(read_statute_file(path, limits)))
    except Exception:
        return None  # Fetching or reading it will give the reason.
