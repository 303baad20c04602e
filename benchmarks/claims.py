"""How many true and false claims pass the check of a language model's answer.

python benchmarks/claims.py [NLI_MODEL ...]

The pairs of claims.tsv are fictional, model-written and model-labelled. The rules and the threshold were
chosen on its `tuning` set. The `held out` set was written afterwards, and then led to three more words that
open a condition: docs/answers.md gives its figures from before and after.
"""

import csv
import sys
import time
from pathlib import Path

from scaleqa_dagster.answering.entailment import LEAST_ENTAILMENT, load_entailment_model, passes_rules
from scaleqa_dagster.answering.prose import claim_as_shown
from scaleqa_dagster.settings import Llm


def measure(name: str, pairs: list[dict[str, str]]) -> None:
    """Print what the model passes, alone and with the rules, and then each false claim that both pass."""
    model, started = load_entailment_model(name), time.perf_counter()
    texts = [(claim_as_shown(pair["claim"]), pair["quote"]) for pair in pairs]
    alone = [model.probability(quote, claim) >= LEAST_ENTAILMENT for claim, quote in texts]
    both = [passed and passes_rules(*text) for passed, text in zip(alone, texts, strict=True)]
    print(f"{name}: {(time.perf_counter() - started) / len(pairs):.2f} s a claim")
    for group in sorted({(pair["set"], pair["kind"] == "follows") for pair in pairs}):
        own = [i for i, pair in enumerate(pairs) if (pair["set"], pair["kind"] == "follows") == group]
        counts = f"alone {sum(alone[i] for i in own)}, with the rules {sum(both[i] for i in own)}"
        print(f"  {group[0]}, of {len(own)} {'true' if group[1] else 'false'} claims: {counts}")
    for pair, passed in zip(pairs, both, strict=True):
        if passed and pair["kind"] != "follows":
            print(f"  wrongly passed ({pair['kind']}): {pair['claim']}")


if __name__ == "__main__":
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for model_name in sys.argv[1:] or [Llm().entailment_model]:
        measure(model_name, rows)
