"""Whose words the index's sentences give, as search and answers look it up."""

from bisect import bisect_left, bisect_right
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
from pydantic import TypeAdapter

from scaleqa_dagster.law.voices.models import SentenceVoice, speaks_for_the_law

VOICES_FILE = "voices.arrow"

_VOICES = TypeAdapter(list[SentenceVoice])


class Voices:
    """The rows of sentence_voices, each with the number of the passage in which it starts, in order."""

    def __init__(self, table: pa.Table, passages: int) -> None:
        self._passages = table["passage"].to_numpy()
        self._table = table.drop_columns("passage")
        self._bounds = np.searchsorted(self._passages, np.arange(passages + 1))

    @classmethod
    def load(cls, folder: Path, passages: int) -> "Voices | None":
        """Map a build's voices into memory, or give None if it was built without them."""
        if not (file := folder / VOICES_FILE).exists():
            return None
        return cls(pa.ipc.open_file(pa.memory_map(str(file))).read_all(), passages)

    def joined(self, added: "Voices") -> "Voices":
        """Give these voices, and then those of the passages that follow."""
        earlier = len(self._bounds) - 1
        numbers = np.concatenate([self._passages, added._passages + earlier])
        table = pa.concat_tables([self._table, added._table]).append_column("passage", pa.array(numbers))
        return Voices(table, earlier + len(added._bounds) - 1)

    def of_passages(self, first: int, end: int) -> list[SentenceVoice]:
        """Give the voices of the sentences that start in a range of passages."""
        return self._rows(self._bounds[first], self._bounds[end])

    def overlapping(self, first: int, end: int, start: int, stop: int) -> list[SentenceVoice]:
        """Give those of a range of one judgment's passages that overlap a span of its text."""
        starts, ends = self._spans
        rows = self._bounds[first], self._bounds[end]
        return self._rows(bisect_right(ends, start, *rows), bisect_left(starts, stop, *rows))

    def _rows(self, first: int, end: int) -> list[SentenceVoice]:
        return _VOICES.validate_python(self._structs[first:end].to_pylist())

    @cached_property
    def _structs(self) -> pa.ChunkedArray:
        return self._table.to_struct_array()

    @cached_property
    def _spans(self) -> tuple[np.ndarray, np.ndarray]:
        return self._table["start"].to_numpy(), self._table["end"].to_numpy()

    @cached_property
    def holding_shares(self) -> np.ndarray:
        """For each passage, the share of its text in which the court or its authority states law."""
        voice, kind, asks, holding, start, end = (
            self._table[name].to_numpy()
            for name in ("voice", "quoted_kind", "asks", "holding", "start", "end")
        )
        states_law = speaks_for_the_law(voice, kind) & ~asks & (holding > 0)
        count = len(self._bounds) - 1
        whole = np.bincount(self._passages, end - start, count)
        return np.bincount(self._passages, (end - start) * states_law, count) / np.maximum(whole, 1)
