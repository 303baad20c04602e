import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scaleqa_dagster.law.first_letters import first_letters, with_first_letters

ATOMS = st.sampled_from(["a", "B", " ", "[a-c]", "[^a]", r"\w", r"\]", "-", r"\b", "^", "$", "(?<=a)", ""])
FORMS = ["{}{}", "(?:{}|{})", "(?:{})?{}", "(?:{})+?{}", "(?i:{}){}", "(?={}){}", "(?!{}){}", "({}){{0,2}}{}"]
PATTERNS = st.recursive(
    ATOMS, lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner), max_leaves=6
)


@pytest.mark.parametrize(
    ("pattern", "letters"),
    [
        (r"\b(?:[Ii]n [Rr]e|Re|[Ee]x [Pp]arte)", "EIRei"),
        (r"(?<!the )(?:a )?(?i:code)", "Cac"),
        (r"(?=leave|issue)\w+", "il"),
        (r"\w+ held", None),
        (r"(?:held)?", None),
    ],
)
def test_the_first_letters_of_a_pattern(pattern, letters):
    assert first_letters(pattern) == letters


@settings(max_examples=400)
@given(PATTERNS, st.sampled_from([0, re.IGNORECASE]))
def test_the_lookahead_changes_no_match(pattern, flags):
    text = "aA bB cC-]abc Ba x"
    plain, quick = (re.compile(each, flags) for each in (pattern, with_first_letters(pattern)))
    assert [match.regs for match in quick.finditer(text)] == [match.regs for match in plain.finditer(text)]
