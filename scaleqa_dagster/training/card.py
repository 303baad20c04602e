"""The README.md of a tuned model."""

from scaleqa_dagster.training.models import TrainingRecord


def model_card(record: TrainingRecord) -> str:
    settings = "\n".join(f"| {name} | {value:g} |" for name, value in record.settings.items())
    prompt = f"`{record.prompt}`, before queries and passages alike" if record.prompt else "none"
    return f"""---
library_name: sentence-transformers
pipeline_tag: sentence-similarity
language: en
---
# SCaLe-QA {record.asset}

`{record.base}`, tuned without labels on Sri Lankan judgments. Each triplet is a sentence, its best BM25
match in the same judgment, and one of its five worst. The loss is angle-emb's `AngleLoss`.

Load this folder with `SentenceTransformer`, and call `encode_query` and `encode_document`.
Tuning can make a model worse: the `retrieval_metrics` asset compares this one with its base.

| Training | |
|---|---|
| Prompt | {prompt} |
| Judgments (train split only) | {record.judgments} |
| Triplets available | {record.triplets} |
| Triplets seen | {record.triplets_seen} |
| Steps | {len(record.losses)} |
| Loss, first and last step | {record.losses[0]:.3f}, {record.losses[-1]:.3f} |
| Device | {record.device} |
| Seconds | {record.seconds:.0f} |
| Seed | {record.seed} |
{settings}
"""
