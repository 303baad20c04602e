"""What is drawn from one judgment's text: its chunks, sentences, triplets, record, voices and mentions.

Libraries that are slow to import are imported by the function that needs them, in its worker process.
"""

from collections import Counter

from scaleqa_dagster.assets.documents.document import PREVIEW_CHARACTERS, Document
from scaleqa_dagster.engine.document_cache import Output
from scaleqa_dagster.law.models import CaseMention, CaseRecord
from scaleqa_dagster.law.voices.models import SentenceVoice
from scaleqa_dagster.text.models import Chunk, Sentence
from scaleqa_dagster.training.models import Triplet

SMALLEST_MEAN_CHUNK = 0.2  # Of chunks.tokens.


def make_chunks(document: Document) -> Output:
    """Cut the text into passages of at most `chunks.tokens`."""
    from scaleqa_dagster.text.chunking import chunk_judgment

    size = document.settings.chunks.tokens
    chunks = chunk_judgment(document.text(), document.settings.tokenizer, size)
    tokens, longest = sum(chunk.tokens for chunk in chunks), max((c.tokens for c in chunks), default=0)
    metadata = {
        "chunks": len(chunks),
        "tokens": tokens,
        "longest in tokens": longest,
        "preview": next((chunk.text[:PREVIEW_CHARACTERS] for chunk in chunks if chunk.part == "body"), ""),
    }
    warnings = []
    if longest > size:
        warnings.append(f"has a chunk of {longest} tokens, over {size}")
    elif len(chunks) > 3 and tokens < SMALLEST_MEAN_CHUNK * size * len(chunks):
        warnings.append(f"fell into scraps: {len(chunks)} chunks of {tokens} tokens in all")
    return Output(document.write("chunks", Chunk, chunks), metadata, warnings)


def make_sentences(document: Document) -> Output:
    """Split the text into sentences, each tied to the chunk in which it starts."""
    from scaleqa_dagster.text.sentences import split_sentences

    sentences = split_sentences(document.text(), document.read("chunks", Chunk))
    prose = [sentence for sentence in sentences if sentence.prose]
    preview = [{"page": sentence.page, "text": sentence.text[:PREVIEW_CHARACTERS]} for sentence in prose[:3]]
    metadata = {"sentences": len(sentences), "of running text": len(prose), "preview": preview}
    return Output(document.write("sentences", Sentence, sentences), metadata)


def make_triplets(document: Document) -> Output:
    """Mine a BM25 triplet for each sentence of running text."""
    from scaleqa_dagster.training.triplets import mine_triplets

    prose = [sentence.text for sentence in document.read("sentences", Sentence) if sentence.prose]
    triplets = mine_triplets(prose, document.settings.seed)
    metadata = {"triplets": len(triplets), "preview": [triplet.model_dump() for triplet in triplets[:1]]}
    return Output(document.write("bm25_triplets", Triplet, triplets), metadata)


def make_record(document: Document) -> Output:
    """Read the judgment's record by rules."""
    from scaleqa_dagster.law.record import read_record

    record = read_record(document.text(), document.read("sentences", Sentence))
    metadata = record.model_dump(
        include={"title", "court", "case_number", "decided", "outcome", "summary"}
    ) | {
        "judges": "; ".join(record.judges),
        "statutes": "; ".join(statute.title for statute in record.statutes),
        "cases cited": len(record.cases_cited),
    }
    return Output(document.write("case_records", CaseRecord, [record]), metadata)


def make_voices(document: Document) -> Output:
    """Work out whose words each sentence gives."""
    from scaleqa_dagster.law.voices.attribution import read_voices

    (record,) = document.read("case_records", CaseRecord)
    voices = read_voices(document.text(), document.read("sentences", Sentence), record)
    counts = Counter(each.voice for each in voices)
    metadata = {f"sentences: {voice}": count for voice, count in counts.items()}
    return Output(document.write("sentence_voices", SentenceVoice, voices), metadata)


def make_mentions(document: Document) -> Output:
    """Find every mention of the cases cited, and what the court does with each."""
    from scaleqa_dagster.law.treatments.mentions import read_mentions

    (record,) = document.read("case_records", CaseRecord)
    mentions = read_mentions(document.text(), record, document.read("sentence_voices", SentenceVoice))
    metadata = Counter(f"mentions: {each.verdict or 'no verdict'}" for each in mentions)
    return Output(document.write("case_mentions", CaseMention, mentions), metadata)
