"""The per-document assets: what each is made from, and which code and settings decide it."""

from collections.abc import Callable
from dataclasses import dataclass

from scaleqa_dagster.pipeline.making import (
    WRITTEN_RECORDS,
    Output,
    fetch_original,
    make_cases,
    make_chunks,
    make_record,
    make_sentences,
    make_triplets,
    read_text,
)
from scaleqa_dagster.settings import Settings


@dataclass(frozen=True)
class Stage:
    name: str
    description: str
    needs: tuple[str, ...]
    make: Callable[..., Output]
    code: tuple[str, ...] = ()
    settings: Callable[[Settings], object] = lambda _: None
    other_tables: tuple[str, ...] = ()


RAW = Stage(
    "raw_judgments",
    "The file as fetched, with where it came from, when, and its hash. Earlier versions are kept.",
    needs=(),
    make=fetch_original,
)
TEXT = Stage(
    "judgment_text",
    "Clean text with its pages: caption, body and footnotes. Scans go through OCR; a correction wins.",
    needs=("raw_judgments",),
    make=read_text,
    code=("text/**/*.py", "decoding.py", "casebase/duplicates.py"),
)
STAGES = [
    RAW,
    TEXT,
    Stage(
        "chunks",
        "Passages of at most chunks.tokens tokens, cut by semchunk, each with its page and offsets.",
        needs=("judgment_text",),
        make=make_chunks,
        code=("text/**/*.py",),
        settings=lambda settings: (settings.tokenizer, settings.chunks.tokens),
    ),
    Stage(
        "sentences",
        "Whole sentences, by spaCy with rules for legal abbreviations.",
        needs=("judgment_text", "chunks"),
        make=make_sentences,
        code=("text/**/*.py",),
    ),
    Stage(
        "bm25_triplets",
        "Each sentence with its best BM25 match in its judgment, and one of its five worst.",
        needs=("sentences",),
        make=make_triplets,
        code=("training/bm25.py", "training/triplets.py"),
        settings=lambda settings: settings.seed,
    ),
    Stage(
        "case_records",
        "Court, number, date, bench, parties, questions of law, statutes, cases cited and outcome.",
        needs=("judgment_text", "sentences"),
        make=make_record,
        code=("law/**/*.py", "law/**/*.txt"),
    ),
]
# One judgment's share of the casebase: no asset of its own, but kept so that it is made only once.
CASES = Stage(
    "cases",
    "Each chunk of the body as a case.",
    needs=("chunks", "sentences", "case_records"),
    make=make_cases,
    code=("casebase/*.py", "law/**/*.py", "law/**/*.txt"),
    settings=lambda settings: settings.llm.identity,
    other_tables=(WRITTEN_RECORDS,),
)
