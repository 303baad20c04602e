"""The prefixes that a model expects before a query and before a passage."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from scaleqa_dagster.settings import Models

Role = Literal["query", "document"]
Prompts = dict[Role, str]

PROMPT_NAMES: dict[Role, tuple[str, ...]] = {
    "query": ("query",),
    "document": ("document", "passage", "corpus"),
}
# These families give their prefixes in the model card alone, and not in any file that is loaded.
CARD_PROMPTS: dict[str, Prompts] = {
    r"(multilingual-)?e5-(small|base|large)(-v2|-unsupervised)?": {
        "query": "query: ",
        "document": "passage: ",
    },
    r"bge-(small|base|large)-en(-v1\.5)?": {
        "query": "Represent this sentence for searching relevant passages: ",
        "document": "",
    },
}


def prompts_by_role(config: Mapping[str, Any]) -> Prompts:
    """Give each role's prefix, from the `prompts` and `default_prompt_name` of a model's configuration."""
    named, default = config["prompts"], config.get("default_prompt_name")
    # sentence-transformers adds an empty "document" to every model, which would hide a "passage".
    return {
        role: next(filter(None, map(named.get, (*names, default))), "")
        for role, names in PROMPT_NAMES.items()
    }


def card_prompts(base: str) -> Prompts:
    """Give the prefixes that the card of the model with this name asks for, or none if it is not known."""
    name = Path(base).name.lower()
    return next((prompts for family, prompts in CARD_PROMPTS.items() if re.fullmatch(family, name)), {})


def chosen_prompts(settings: Models) -> Prompts:
    """Give the prefixes that the user has set."""
    prompts: dict[Role, str | None] = {"query": settings.query_prefix, "document": settings.passage_prefix}
    return {role: prompt for role, prompt in prompts.items() if prompt is not None}
