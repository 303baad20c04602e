"""Whether a claim follows from its quote: a natural language inference (NLI) model, and rules for its gaps.

benchmarks/claims.py measures it.
"""

import re
import threading
from functools import cache

from scaleqa_dagster.casebase.wording import locate
from scaleqa_dagster.errors import UserError, first_line
from scaleqa_dagster.retrieval.lexical import terms
from scaleqa_dagster.retrieval.query.marks import FUNCTION_WORDS

LEAST_ENTAILMENT = 0.9
MOST_TOKENS = 512
LEAST_SHARE_OF_A_CONDITION = 1 / 3

_ASKS = re.compile(r"\?|\bwhether\b(?! or not)|\bquestions? of law\b", re.IGNORECASE)
_CONDITION = re.compile(
    r"\b(?:unless|if|provided|(?:so|as) long as|subject to|except|save|until|where|when|only after"
    r"|in the absence of)\b"
    r"(?:, however)?,?(?P<clause>[^,;.]{0,200})",
    re.IGNORECASE,
)
_NAME = re.compile(r"(?<=\s)[A-Z][a-z]+(?: [A-Z][a-z]+)*")
_NOT_LATIN = re.compile(r"[^\W\x00-\u024f]")

_loading = threading.Lock()


class EntailmentModel:
    """An NLI classifier on the CPU. Threads may share it."""

    def __init__(self, name: str) -> None:
        import torch
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        from scaleqa_dagster.retrieval.encoders.pretrained import name_or_cached_folder

        source = name_or_cached_folder(name)
        self._tokenizer = AutoTokenizer.from_pretrained(source)
        self._model = AutoModelForSequenceClassification.from_pretrained(source, dtype=torch.float32)
        self._model.requires_grad_(False)
        labels = {label.lower(): number for number, label in self._model.config.id2label.items()}
        if "entailment" not in labels:
            raise ValueError("it has no label 'entailment'")
        self._label, self._turn = labels["entailment"], threading.Lock()

    def probability(self, premise: str, hypothesis: str) -> float:
        """Give the probability of entailment, or 0 for a pair that is too long to be read whole."""
        with self._turn:
            inputs = self._tokenizer(premise, hypothesis, return_tensors="pt")
            if inputs["input_ids"].shape[1] > MOST_TOKENS:
                return 0
            return self._model(**inputs).logits.softmax(-1)[0, self._label].item()


def load_entailment_model(name: str) -> EntailmentModel:
    """Give the model from a folder or the hub. A process tries once, since a failure can take a minute."""
    with _loading:
        loaded = _load(name)
    if isinstance(loaded, str):
        raise UserError(f"Cannot load '{name}' (llm.entailment_model names it): {loaded}")
    return loaded


def follows(claim: str, quote: str, model: EntailmentModel) -> bool:
    """Say whether the quote, with nothing else, bears the claim out."""
    quote = " ".join(quote.split())
    return passes_rules(claim, quote) and model.probability(quote, claim) >= LEAST_ENTAILMENT


def passes_rules(claim: str, quote: str) -> bool:
    """Check what NLI models miss: they take a question for its answer, and overlook names and provisos."""
    if not terms(claim) or _NOT_LATIN.search(claim) or _ASKS.search(quote):
        return False
    figures = {term for term in terms(claim) if term[0].isdigit()}
    return (
        figures <= set(terms(quote))
        and all(locate(name, quote) for name in _NAME.findall(claim))
        and _keeps_conditions(claim, quote)
    )


def _keeps_conditions(claim: str, quote: str) -> bool:
    """Say whether the claim has some of the words that each of the quote's conditions adds."""
    claimed, unconditional = set(terms(claim)), set(terms(_CONDITION.sub(" ", quote))) | FUNCTION_WORDS
    added = (set(terms(match["clause"])) - unconditional for match in _CONDITION.finditer(quote))
    return all(len(own & claimed) >= LEAST_SHARE_OF_A_CONDITION * len(own) for own in added)


@cache
def _load(name: str) -> EntailmentModel | str:
    try:
        return EntailmentModel(name)
    except (OSError, ValueError, RuntimeError) as error:
        return first_line(error)
