"""Which files are copies or versions of one judgment, and which of them serves."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import PurePosixPath
from typing import NamedTuple

from scaleqa_dagster.assets.documents.corrections import read_correction_basis
from scaleqa_dagster.assets.rows import Listed, StoredText
from scaleqa_dagster.casebase.duplicates import Signature, earlier_relatives, is_same_judgment
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import query, read_rows

COPIES = """SELECT COLUMNS('^(key|sketch|corrected|ocr_pages|read_from|case_number|decided)$')
FROM judgment_text JOIN case_records USING (key)"""
NAMED_AS_LATER = re.compile("correct|amend|revis|redact|anonymi", re.IGNORECASE)
UNCORRECTED = " before its correction"  # No key has a space.


class Copy(NamedTuple):
    """One file that was read, with what decides whether it serves."""

    row: Listed
    signature: Signature
    sha256: str | None
    corrected: bool
    by_ocr: bool

    @property
    def kind(self) -> tuple[str, bool]:
        """The file's suffix, and whether it is a scan."""
        return PurePosixPath(self.row.file).suffix.lower(), self.by_ocr

    @property
    def is_named_as_later(self) -> bool:
        """True if the file's name says that it is a corrected version."""
        return bool(NAMED_AS_LATER.search(self.row.file))


class Versions(NamedTuple):
    """All the files of one judgment."""

    copies: list[Copy]  # In the order of the listing.
    serving: Copy
    relative: str | None  # The first earlier file of another judgment whose text is much like this one's.
    wording: Callable[[str], str]  # Hashes the words of a key's text.

    def is_superseded(self, copy: Copy) -> bool:
        """Tell whether a copy's words differ from those that serve."""
        return copy is not self.serving and self.wording(copy.row.key) != self.wording(self.serving.row.key)

    def copies_of_version(self, copy: Copy) -> list[Copy]:
        """Find the copies with the same bytes or the same words as this one."""
        words = self.wording(copy.row.key)
        return [
            each
            for each in self.copies
            if (copy.sha256 and each.sha256 == copy.sha256) or self.wording(each.row.key) == words
        ]

    def doubts(self) -> list[str]:
        """Describe each version that a person may have meant to serve."""
        serving, notes = self.serving, []
        for copy in filter(self.is_superseded, self.copies):
            file = copy.row.file
            if serving.corrected and copy.row.arrival > serving.row.arrival and copy.sha256 != serving.sha256:
                notes.append(
                    f"{file} is a later version of {serving.row.file}, whose correction still serves"
                )
            elif not (serving.corrected or copy.row.vanished):
                notes.append(
                    f"{file} and {serving.row.file} are one judgment in different words, and the second "
                    "serves. `scaleqa remove FILE --version` takes out the wrong one"
                )
        return notes


def find_versions(home: Home, rows: Mapping[str, Listed]) -> list[Versions]:
    """Group the listed files that have a record into judgments, in the order of the listing."""
    copies = _read_copies(home, rows)
    signatures = {}
    for key, copy in copies.items():
        # A correction may rewrite so much that only the text it replaced resembles the other copies.
        if copy.corrected and (basis := read_correction_basis(home, key)) and basis.signature:
            signatures[key + UNCORRECTED] = basis.signature
        signatures[key] = copy.signature
    twins: dict[str, list[str]] = defaultdict(list)
    relatives: dict[str, list[str]] = defaultdict(list)
    for name, others in earlier_relatives(signatures):
        key = name.removesuffix(UNCORRECTED)
        for other_name in (each for each in others if each.removesuffix(UNCORRECTED) != key):
            other, pair = other_name.removesuffix(UNCORRECTED), (signatures[name], signatures[other_name])
            is_twin = is_same_judgment(*pair) or _took_its_place(copies[key], copies[other])
            (twins if is_twin else relatives)[key].append(other)

    first_copy: dict[str, str] = {}
    by_bytes: dict[str, str] = {}
    groups: dict[str, list[Copy]] = defaultdict(list)
    for key, copy in copies.items():
        twin = next(iter(twins[key]), by_bytes.setdefault(copy.sha256 or key, key))
        first_copy[key] = first_copy.get(twin, key)
        groups[first_copy[key]].append(copy)
    wording = cache(partial(_wording, home))
    return [
        Versions(group, _serving(group, wording), next(iter(relatives[first]), None), wording)
        for first, group in groups.items()
    ]


def _read_copies(home: Home, rows: Mapping[str, Listed]) -> dict[str, Copy]:
    if not (home.stored_keys("judgment_text") and home.stored_keys("case_records")):
        return {}
    read = {each["key"]: each for each in query(home, COPIES, "judgment_text", "case_records")}
    return {
        key: Copy(row, Signature(**each), each.get("read_from"), each["corrected"], bool(each["ocr_pages"]))
        for key, row in rows.items()
        if (each := read.get(key))
    }


def _took_its_place(later: Copy, earlier: Copy) -> bool:
    """Tell whether a like text under the same number replaced a deleted file, though its date may differ."""
    number = later.signature.case_number
    return bool(number and number == earlier.signature.case_number and earlier.row.vanished)


def _serving(copies: list[Copy], wording: Callable[[str], str]) -> Copy:
    """Choose a person's correction, or else the newest version, and of its copies the first that is there."""
    if len(copies) == 1:
        return copies[0]
    # Another kind of file reads a little differently, so it does not displace the first that is still there.
    present = sorted((copy for copy in copies if not copy.row.vanished), key=lambda copy: copy.by_ocr)
    versions: dict[str, list[Copy]] = defaultdict(list)
    for copy in copies:
        versions[wording(copy.row.key)].append(copy)

    def preference(version: list[Copy]) -> tuple[int, ...]:
        return (
            any(copy.corrected for copy in version),
            not present or any(copy.kind == present[0].kind or copy.is_named_as_later for copy in version),
            min(copy.row.arrival for copy in version),  # One more copy of an old version does not renew it.
            any(not copy.row.vanished for copy in version),
            any(copy.is_named_as_later for copy in version),
        )

    return max(
        max(versions.values(), key=preference), key=lambda copy: (copy.corrected, not copy.row.vanished)
    )


def _wording(home: Home, key: str) -> str:
    """Hash a text's words without their order, which differs between readers of one caption."""
    (text,) = read_rows(home.table("judgment_text", key), StoredText)
    return fingerprint(sorted(re.findall(r"\w+", text.text.casefold())))
