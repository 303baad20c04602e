"""The README.md of a tuned model."""

from collections.abc import Mapping

from scaleqa_dagster.training.models import TrainingRecord


def model_card(record: TrainingRecord, prompts: Mapping[str, str | None]) -> str:
    """Write a model's card as Markdown, from the record of its training and its prompts."""
    settings = "\n".join(f"| {name} | {value} |" for name, value in record.settings.items())
    query, passage = (f"`{prompts[role]}`" if prompts[role] else "none" for role in ("query", "document"))
    validation = ", ".join(f"{loss:.3f} after {steps}" for steps, loss in record.validation.items())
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
| Before a query | {query} |
| Before a passage | {passage} |
| Judgments | {record.judgments} |
| Examples seen | {record.examples} |
| Steps | {len(record.losses)} |
| Loss, first and last step | {record.losses[0]:.3f}, {record.losses[-1]:.3f} |
| Validation loss, by steps done | {validation or "not measured"} |
| Device | {record.device} |
| Seconds | {record.seconds:.0f} |
| Seed | {record.seed} |
{settings}
"""
