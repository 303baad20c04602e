"""Reads how the court disposed of the case, from the closing sentences of one opinion."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from scaleqa_dagster.law.models import Outcome
from scaleqa_dagster.law.opinions.orders import DISMISSAL, Order, normalise_sentence, orders_in
from scaleqa_dagster.text.models import Sentence

_APPEAL = re.compile(r"(?i)(?<!of\s)(?<!civil\s)(?<!cross)(?<!cross.)appeals?\b")
_GAINS = re.compile(r"(?i)acquit|reduc|\bpart(?:ly|ially)\b|in part")
_VERDICTS = {Order.ALLOWS, Order.DISMISSES}
_CLOSING_SENTENCES = 60
_MOST_SENTENCES_BETWEEN_ORDERS = (
    5  # Sentences that order nothing, such as the terms of bail, between two that do.
)
_LONGEST_CLOSING_LINE = 45


@dataclass(frozen=True)
class Disposition:
    """The outcome of a case, with the sentences that order it."""

    outcome: Outcome
    sentences: list[Sentence]


class _Ordering(NamedTuple):
    sentence: Sentence
    orders: set[Order]


def read_disposition(sentences: list[Sentence]) -> Disposition | None:
    """The outcome given by the last run of orders among the sentences, or None."""
    run: list[_Ordering] = []
    since = 0
    for sentence in reversed(sentences[-_CLOSING_SENTENCES:]):
        since += 1
        if orders := orders_in(sentence.text):
            run.append(_Ordering(sentence, orders))
            since = 0
        elif since > _MOST_SENTENCES_BETWEEN_ORDERS and any(step.orders != {Order.OTHER} for step in run):
            break
    return Disposition(_classify_outcome(run), [step.sentence for step in reversed(run)]) if run else None


def is_closing_line(sentence: Sentence) -> bool:
    """Whether a sentence is a reporter's closing line, such as "Appeal allowed." """
    return len(sentence.text) < _LONGEST_CLOSING_LINE and not re.search(
        r"\b(?:I|[Ww]e|is|be)\b", sentence.text
    )


def _classify_outcome(run: list[_Ordering]) -> Outcome:
    """The outcome of a run of orders, which is given with the court's last word first."""
    orders = set().union(*(step.orders for step in run))
    verdicts = [step for step in run if step.orders & _VERDICTS]
    # An order on the appeal outranks one on the application that began the case below.
    on_appeal = [step for step in verdicts if _APPEAL.search(step.sentence.text)]
    # An appellant whose sentence is raised has gained nothing by the variation.
    if Order.ENHANCES in orders and not any(_GAINS.search(step.sentence.text) for step in run):
        orders -= {Order.VARIES, Order.ALLOWS_IN_PART, Order.RELIEVES_ACCUSED, Order.GIVES_RELIEF}
    if Order.ALLOWS_IN_PART in orders or _go_both_ways(on_appeal):
        return "partly allowed"
    if verdicts and Order.ALLOWS in (on_appeal or verdicts)[0].orders:
        return "allowed"
    if Order.VARIES in orders:
        return "partly allowed"
    if verdicts:
        return "partly allowed" if Order.RELIEVES_ACCUSED in orders else "dismissed"
    if Order.GIVES_RELIEF in orders:
        stands = any(Order.AFFIRMS in step.orders and "conviction" in step.sentence.text for step in run)
        return "partly allowed" if stands else "allowed"
    return "dismissed" if Order.AFFIRMS in orders else "other"


def _go_both_ways(verdicts: list[_Ordering]) -> bool:
    """One appeal is allowed and another dismissed."""
    dismissals = (
        match[0]
        for step in verdicts
        if Order.DISMISSES in step.orders
        for match in DISMISSAL.finditer(normalise_sentence(step.sentence.text))
    )
    return any(Order.ALLOWS in step.orders for step in verdicts) and any(map(_APPEAL.search, dismissals))
