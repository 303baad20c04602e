"""The matcher against a reading that goes through every word."""

import itertools
import random
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scaleqa_dagster.retrieval.exact.concordance import indexed_words, word_spans
from scaleqa_dagster.retrieval.exact.expressions import And, Near, Not, Or, Phrase
from scaleqa_dagster.retrieval.exact.grammar import parse
from scaleqa_dagster_tests.retrieval.indexes import index_of, search

WORDS = ["own", "owner", "ouster", "land", "title", "deed", "gift"]
TERMS = st.sampled_from([*WORDS, "own*", "o*", "absent"])
RUNS = st.lists(TERMS, min_size=1, max_size=3).map(" ".join)
PLACED = st.recursive(
    st.builds(Phrase, RUNS, st.none() | st.integers(0, 4)),
    lambda inner: (
        st.builds(Near, inner, st.sampled_from([1, 2, 5, "s", "p"]), inner)
        | st.builds(Or, st.tuples(inner, inner))
    ),
    max_leaves=4,
)
EXPRESSIONS = st.recursive(
    PLACED,
    lambda inner: (
        st.builds(Not, inner)
        | st.builds(And, st.tuples(inner, inner))
        | st.builds(Or, st.tuples(inner, inner))
    ),
    max_leaves=3,
)


def made_up(draw):
    gaps = [" "] * 8 + [", ", "-", ". ", ". ", ".\n\n"]
    text = "".join(draw.choice(WORDS) + draw.choice(gaps) for _ in range(draw.randint(0, 24))) + "deed."
    cuts = [found.start() for found in re.finditer(" ", text) if draw.random() < 0.2]
    return [text[a + 1 : b] for a, b in itertools.pairwise([-1, *cuts, len(text)])]


TEXTS = {f"j{seed}": made_up(random.Random(seed)) for seed in range(40)}


def read(passages):
    """Give each word with its place, its sentence and its paragraph."""
    text = " ".join(passages)
    return [
        {"word": each[0], "s": text.count(".", 0, each.start()), "p": text.count("\n\n", 0, each.start())}
        for each in re.finditer(r"\w+", text)
    ]


READ = [read(each) for each in TEXTS.values()]


def fits(term, word):
    return word["word"].startswith(term[:-1]) if term.endswith("*") else word["word"] == term


def places(expression, text):
    match expression:
        case Phrase(run, slop) if slop is None or " " not in run:
            terms = run.split()
            spans = {(at, at + len(terms)) for at in range(len(text) - len(terms) + 1)}
            return {(a, b) for a, b in spans if all(map(fits, terms, text[a:b]))}
        case Phrase(run, slop):
            terms, found = run.split(), set()
            for at in range(len(text)):
                window = range(at, min(at + len(terms) + slop, len(text)))
                for chosen in itertools.product(*([i for i in window if fits(t, text[i])] for t in terms)):
                    found |= {(i, i + 1) for i in chosen if len(set(chosen)) == len(terms)}
            return found
        case Or(parts):
            return set().union(*(places(part, text) for part in parts))
        case Near(left, reach, right):
            pairs = map(sorted, itertools.product(places(left, text), places(right, text)))
            return {span for a, b in pairs for span in (a, b) if are_near(a[1] - 1, b[0], reach, text)}


def are_near(one, other, reach, text):
    return one < other and (
        other - one <= reach if isinstance(reach, int) else text[one][reach] == text[other][reach]
    )


def holds(expression, text):
    match expression:
        case Not(part):
            return not holds(part, text)
        case And(parts) | Or(parts):
            return (all if isinstance(expression, And) else any)(holds(part, text) for part in parts)
    return bool(places(expression, text))


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return index_of(tmp_path_factory.mktemp("made_up"), **TEXTS)


@settings(max_examples=150)
@given(PLACED)
def test_hits_are_those_of_a_brute_force_reading(index, expression):
    starts = np.cumsum([0, *map(len, READ)])
    expected = [
        (a + at, b + at)
        for at, text in zip(starts, READ, strict=False)
        for a, b in sorted(places(expression, text))
    ]
    assert list(zip(*index.matcher().hits(expression), strict=True)) == expected


@given(EXPRESSIONS)
def test_a_printed_query_finds_and_counts_what_a_brute_force_reading_does(index, expression):
    assert parse(str(expression)) == expression
    expected = [holds(expression, text) for text in READ]
    assert index.matcher().judgments(expression).tolist() == expected
    found = search(index, str(expression), exact=True)
    assert found.total == sum(expected) and len(found.results) == min(5, found.total)
    assert all(expected[index.places[each.key]] for each in found.results)


@given(st.sampled_from(list(TEXTS)), st.data())
def test_any_run_of_words_is_found_and_shown_whole_across_passages(index, key, data):
    text = " ".join(TEXTS[key])
    spans = [each.span() for each in re.finditer(r"\w+", text)]
    first, last = sorted(data.draw(st.sampled_from(spans)) for _ in range(2))
    run = text[first[0] : last[1]]
    (only,) = search(index, f'"{run}"', hidden=TEXTS.keys() - {key}).results
    assert only.text == text[only.start : only.end]
    wanted = " ".join(re.findall(r"\w+", run))
    assert any(wanted in " ".join(re.findall(r"\w+", only.text[a:b])) for a, b in only.marks)


@given(st.text(st.sampled_from([*"ab1 .-“…ßﬁ½²ව්\u200d\u0301\n", "é"]), max_size=20))
def test_every_indexed_word_has_a_span(text):
    assert len(word_spans(text, {"ab": "a b"})) == len(indexed_words(text, {"ab": "a b"}))


@pytest.mark.parametrize(
    ("query", "keys"),
    [
        ('"in terms of"', ["glued", "parted"]),
        ("inter*", ["glued"]),
        ('"Madeup v. Sample is followed"', ["marked"]),
        ("විත්ති*", ["marked"]),
    ],
)
def test_glued_words_footnote_marks_and_sinhala(tmp_path, query, keys):
    texts = {
        "glued": ["Made interms of it."],
        "parted": ["In terms of it."],
        "marked": ["Madeup v. Sample¹² is followed. විත්තිකරු"],
    }
    index = index_of(tmp_path, {"interms": "in terms"}, **texts)
    assert sorted(each.key for each in search(index, query).results) == keys
