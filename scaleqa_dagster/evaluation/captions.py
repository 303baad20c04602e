"""The words under every figure: who wrote the questions, who reviewed them, and what may flatter a row."""

from collections import Counter
from collections.abc import Iterable

from scaleqa_dagster.casebase.models import EXTRACTIVE
from scaleqa_dagster.evaluation.hybrid import HybridTestSet

MOST_NAMES = 4


def is_synthetic(test_set: HybridTestSet) -> bool:
    """Tell whether any query is extractive. Those resemble the training signal, and flatter a tuned model."""
    return any(question.generator == EXTRACTIVE for question in test_set.questions)


def describe_test_set(test_set: HybridTestSet, not_held_out: int, left_out: int) -> str:
    """Say what was measured on.

    `not_held_out` counts the ranked judgments outside the test split, and `left_out` the user's questions
    that could not be placed. A reviewer is named as they named themselves, since a model can review too.
    """
    questions, cases = test_set.questions, test_set.cases
    reviewers = [question.reviewer or "" for question in questions if question.reviewed]
    reviewed = f"{len(reviewers)} reviewed by {_tally(reviewers)}" if reviewers else "none reviewed here"
    judgments = len({case.judgment for case in cases})
    sentences = [
        f"{'Synthetic: ' * is_synthetic(test_set)}{len(questions)} questions "
        f"({_tally(question.generator for question in questions)}), {reviewed}, "
        f"over {len(cases)} cases of {judgments} {'' if not_held_out else 'test '}judgments."
    ]
    if loose := sum(question.loose for question in questions):
        sentences.append(
            f"For want of related cases, {loose} of the questions join two that may be unrelated."
        )
    if left_out:
        sentences.append(f"Left out, as a source could not be placed: {left_out} more.")
    if not_held_out:
        sentences.append(f"Not held out from training or validation: {not_held_out} of the judgments.")
    if copied := sum(any(test_set.copies[source] for source in own) for own in test_set.sources):
        sentences.append(
            f"A near copy of a source counts as right, which bears on {copied} of the questions."
        )
    return " ".join(sentences)


def _tally(names: Iterable[str]) -> str:
    """List the names with their counts, commonest first, or give the only one."""
    counts = Counter(names).most_common()
    if len(counts) == 1:
        return counts[0][0]
    others = [f"{len(counts) - MOST_NAMES} others"] * (len(counts) > MOST_NAMES)
    return ", ".join([*(f"{name}: {count}" for name, count in counts[:MOST_NAMES]), *others])
