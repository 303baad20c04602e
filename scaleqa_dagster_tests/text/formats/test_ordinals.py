import pytest

from scaleqa_dagster.text.formats.ordinals import repair_ordinals


@pytest.mark.parametrize(
    ("seen", "meant"),
    [
        ("the 1*t and 2™4 accused", "the 1st and 2nd accused"),
        ("the 01% Respondent", "the 01st Respondent"),
        ('on 13" March and the 23™,', "on 13th March and the 23rd,"),
    ],
)
def test_damaged_ordinals_are_repaired(seen, meant):
    assert repair_ordinals(seen) == meant


@pytest.mark.parametrize(
    "text", ["interest at 21% and costs", 'a 3" blade', "a 45° angle", "marked “P 2” then"]
)
def test_signs_that_are_meant_stay(text):
    assert repair_ordinals(text) == text
