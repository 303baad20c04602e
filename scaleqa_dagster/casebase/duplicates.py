"""Finding near-duplicate judgments by MinHash (bottom-k sketches), in time linear in their number."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date
from heapq import nsmallest

from pydantic import BaseModel

SHINGLE_WORDS = 5
SKETCH_SIZE = 128
PROBES = 12  # Texts that are 70% alike miss all of these hashes about once in a million.
LARGEST_BUCKET = 200  # A hash in more judgments than this comes from a stock phrase.
RELATED_JACCARD = 0.7
SAME_JACCARD = 0.85
RETOUCHED_JACCARD = 0.95  # Too alike for connected cases, whose parties differ.
UNRELATED_JACCARD = 0.3


class Signature(BaseModel, frozen=True):
    """What a judgment is recognised by: its text's MinHash sketch, its case number and its date."""

    sketch: list[int]
    case_number: str | None
    decided: date | None


def minhash_sketch(text: str) -> list[int]:
    """Give the text's bottom-k sketch: the smallest hashes of its five-word shingles."""
    words = re.findall(r"\w+", text.casefold())
    shingles = zip(*(words[skip:] for skip in range(min(SHINGLE_WORDS, len(words)))), strict=False)
    return nsmallest(SKETCH_SIZE, {zlib.crc32(" ".join(each).encode()) for each in shingles}) or [0]


def estimate_jaccard(a: Signature, b: Signature) -> float:
    """Estimate the Jaccard similarity of two texts' shingles from their sketches."""
    first, second = set(a.sketch), set(b.sketch)
    sample = sorted(first | second)[:SKETCH_SIZE]
    return len(first.intersection(second, sample)) / len(sample)


def is_same_judgment(a: Signature, b: Signature) -> bool:
    """Say whether the texts are near-duplicates, and neither case numbers nor dates clash.

    Connected cases often get one text under their own numbers, and each must stay findable.
    """
    conflict = any(x and y and x != y for x, y in [(a.case_number, b.case_number), (a.decided, b.decided)])
    return not conflict and estimate_jaccard(a, b) >= SAME_JACCARD


def is_another_judgment(now: Signature, then: Signature) -> bool:
    """Say whether a file that has changed holds another judgment, and not a new version of its own."""
    similarity = estimate_jaccard(now, then)
    if now.case_number and then.case_number:
        if now.case_number != then.case_number:
            return similarity < RETOUCHED_JACCARD
        # One number can have two judgments, but a retyped scan may share few words with its OCR.
        return bool(
            now.decided and then.decided and now.decided != then.decided and similarity < RELATED_JACCARD
        )
    return similarity < UNRELATED_JACCARD


def earlier_relatives(judgments: Mapping[str, Signature]) -> Iterator[tuple[str, list[str]]]:
    """Yield each key with the keys before it whose text is much like its own, earliest first."""
    keys = list(judgments)
    seen: defaultdict[int, list[int]] = defaultdict(list)
    for position, (key, signature) in enumerate(judgments.items()):
        buckets = [seen[value] for value in signature.sketch[:PROBES]]
        own = set(signature.sketch)
        # Most candidates share a stock phrase and no more, which counting shows without sorting.
        candidates = [
            earlier
            for earlier in sorted(set().union(*buckets))
            if len(own.intersection(judgments[keys[earlier]].sketch)) >= RELATED_JACCARD * len(own)
        ]
        yield (
            key,
            [
                keys[i]
                for i in candidates
                if estimate_jaccard(signature, judgments[keys[i]]) >= RELATED_JACCARD
            ],
        )
        for bucket in buckets:
            if len(bucket) < LARGEST_BUCKET:
                bucket.append(position)
