"""The README.md of a tuned model."""

from scaleqa_dagster.training.models import TrainingRecord


def model_card(record: TrainingRecord) -> str:
    """Write a model's card as Markdown, from the record of its training."""
    settings = "\n".join(f"| {name} | {value} |" for name, value in record.settings.items())
    prompt = f"`{record.prompt}`, before queries and passages alike" if record.prompt else "none"
    return f"""---
library_name: sentence-transformers
pipeline_tag: sentence-similarity
language: en
---
# SCaLe-QA {record.asset}

Made from `{record.base}` and Sri Lankan judgments. {record.method}

Load this folder with `SentenceTransformer`, and call `encode_query` and `encode_document`.

| Training | |
|---|---|
| Prompt | {prompt} |
| Judgments | {record.judgments} |
| Examples seen | {record.examples} |
| Steps | {len(record.losses)} |
| Loss, first and last step | {record.losses[0]:.3f}, {record.losses[-1]:.3f} |
| Device | {record.device} |
| Seconds | {record.seconds:.0f} |
| Seed | {record.seed} |
{settings}
"""
