"""A static model's vectors: the sum of one stored vector a token. With no PyTorch, it loads at once."""

from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from math import sqrt
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from scipy import sparse
from tokenizers import Tokenizer

TEXTS_AT_ONCE = 2048
WORDS_KEPT = 20_000


class StaticEncoder:
    """A static embedding model: a tokenizer, and one vector for each token."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._tokenizer = plain_tokenizer(folder)
        self._vectors = load_file(folder / "model.safetensors")["embedding.weight"]
        self._word_vector = lru_cache(WORDS_KEPT)(partial(_text_vector, self._tokenizer, self._vectors))

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """Give each text's unit vector, which is the direction of the sum of its tokens' vectors."""
        if len(texts) == 1:
            return _text_vector(self._tokenizer, self._vectors, texts[0])[None]
        tokens = token_ids(self._tokenizer, texts)
        starts = np.cumsum([0, *map(len, tokens)])
        shape = len(texts), len(self._vectors)
        counts = sparse.csr_array(
            (np.ones(starts[-1], np.float32), np.concatenate(tokens), starts), shape=shape
        )
        return l2_normalize(counts @ self._vectors)

    def encode_words(self, words: Iterable[str]) -> np.ndarray:
        """Give what `encode` does, and remember the vectors, since the same words come again and again."""
        return np.array(list(map(self._word_vector, words)))


def _text_vector(tokenizer: Tokenizer, vectors: np.ndarray, text: str) -> np.ndarray:
    total = vectors[tokenizer.encode(text, add_special_tokens=False).ids].sum(axis=0, dtype=np.float32)
    return total / max(sqrt(total @ total), 1e-12)


def plain_tokenizer(folder: Path) -> Tokenizer:
    """Load a model's tokenizer, with no padding and no truncation."""
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def whole_words(tokenizer: Tokenizer) -> set[str]:
    """Give a tokenizer's vocabulary as words, without the marks that some put at a word's start."""
    return {token.lstrip("▁Ġ") for token in tokenizer.get_vocab()}


def token_ids(tokenizer: Tokenizer, texts: Sequence[str]) -> list[np.ndarray]:
    """Tokenise each text, with no special tokens."""
    return [
        np.array(encoding.ids, np.int32)
        for start in range(0, len(texts), TEXTS_AT_ONCE)
        for encoding in tokenizer.encode_batch_fast(
            texts[start : start + TEXTS_AT_ONCE], add_special_tokens=False
        )
    ]


def l2_normalize(vectors: np.ndarray) -> np.ndarray:
    """Scale each row to unit length. A row of zeros stays so."""
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
