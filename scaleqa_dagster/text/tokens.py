"""Making and counting tokens as an encoder does, without loading the encoder."""

from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import tiktoken
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import RemoteEntryNotFoundError
from tokenizers import Tokenizer
from tokenizers.pre_tokenizers import BertPreTokenizer

from scaleqa_dagster.errors import UserError, first_line

TIKTOKEN = "cl100k_base"


@cache
def token_counter(tokenizer: str) -> Callable[[str], int]:
    """Return a function that counts tokens by tiktoken, a hub model or a model folder.

    Special tokens such as [CLS] are left out.
    """
    try:
        if tokenizer == TIKTOKEN:
            encoding = tiktoken.get_encoding(TIKTOKEN)
            return lambda text: len(encoding.encode_ordinary(text))
        model = _load_tokenizer(tokenizer)
    except Exception as error:  # `tokenizers` raises bare Exceptions.
        raise UserError(f"Cannot load the tokenizer {tokenizer!r}: {first_line(error)}") from error
    model.no_truncation()
    model.no_padding()

    def count(text: str) -> int:
        return len(model.encode(text, add_special_tokens=False))

    if not isinstance(model.pre_tokenizer, BertPreTokenizer):
        return count
    # WordPiece never looks across a space, so the count is a sum over words, and words repeat.
    count_word = lru_cache(maxsize=100_000)(count)
    return lambda text: sum(map(count_word, text.replace("\n", " ").split(" ")))


def unpadded_tokenizer(wrapped: Any, length: int) -> Tokenizer:
    """Copy the Rust tokenizer out of transformers' slower wrapper, set to truncate and not to pad."""
    plain = Tokenizer.from_str(wrapped.backend_tokenizer.to_str())
    plain.no_padding()
    plain.enable_truncation(length)
    return plain


def check_vocabulary(wrapped: Any) -> None:
    """Raise ValueError for the tokenizer that transformers makes when it finds no vocabulary file."""
    if len(wrapped) <= len(wrapped.all_special_tokens) + 1:  # SentencePiece adds its mark for a space.
        raise ValueError("it has no vocabulary, such as tokenizer.json or vocab.txt")


def _load_tokenizer(model: str) -> Tokenizer:
    if file := _tokenizer_file(model):
        return Tokenizer.from_file(file)
    # An older model has only vocab.txt or the like, which takes transformers and its slow import.
    from transformers import AutoTokenizer

    wrapped: Any = AutoTokenizer.from_pretrained(model, trust_remote_code=False)
    check_vocabulary(wrapped)
    return wrapped.backend_tokenizer


def _tokenizer_file(model: str) -> str | None:
    if Path(model).is_dir():
        return str(file) if (file := Path(model) / "tokenizer.json").exists() else None
    cached = try_to_load_from_cache(model, "tokenizer.json")
    if cached is not None:  # The cache also remembers that a model has no such file.
        return cached if isinstance(cached, str) else None
    try:
        return hf_hub_download(model, "tokenizer.json")
    except RemoteEntryNotFoundError:
        return None
