"""The laws that a question names. Only a judgment that speaks of them can answer it."""

import re

import numpy as np

from scaleqa_dagster.law.statutes.extraction import titles_meant
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.query.phrases import passages_with

MOST_NAMES = 6
_WORD = r"\(?(?!(?:The|Is|Are|Can|Does|Do|Under|In|Must|May|What|When|How|If)\b)[A-Z][\w'’-]{1,30}[,)]?"
_LAW = re.compile(
    rf"(?<![\w(])(?P<name>{_WORD}(?: (?:(?:of|and|on|to) (?:the )?)?{_WORD}){{0,7}}) "
    r"(?P<kind>Act|Ordinance|Code|Convention|Regulations|[Ll]aw)\b(?! of [A-Z])"
)
_PROVISION = re.compile(r"\b(?i:section|article) (?P<number>\d{1,3}[A-Z]{0,2})\b")
_THE_GENERAL_LAW = re.compile(r"Sri Lank\w+|Ceylon|Common|Case")


def judgments_with_named_laws(index: Index, question: str) -> dict[str, np.ndarray]:
    """Give each statute, system of law and section that the question names, with which judgments have it."""
    named = {}
    for law in list(_LAW.finditer(question))[:MOST_NAMES]:
        if _THE_GENERAL_LAW.fullmatch(law["name"]):
            continue
        # "Kandyan" will do for "Kandyan law", but "arbitration" will not for the Arbitration Act.
        is_distinctive = " " in law["name"] or law["kind"] == "law"
        titles = titles_meant(law[0])
        by_title = [any(statute.title in titles for statute in each.statutes) for each in index.judgments]
        named[law[0]] = _with_phrase(index, law["name"] if is_distinctive else law[0]) | by_title
    for provision in list(_PROVISION.finditer(question))[:MOST_NAMES]:
        named[provision[0]] = _with_phrase(index, provision["number"])
    return named


def _with_phrase(index: Index, phrase: str) -> np.ndarray:
    return np.logical_or.reduceat(passages_with(index, phrase), index.bounds[:-1])
