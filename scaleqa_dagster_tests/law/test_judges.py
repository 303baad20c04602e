import random

import pytest

from scaleqa_dagster.law.judges import Bench, find_judges, identify_judges

BENCHES = [
    *[Bench(["Kamal B. Samplesinghe", "P. Mockwardena"], 2022)] * 3,
    Bench(["Kamal Samplesinha", "P Mockwardhana"], 2023),
    Bench(["Samplesinghe", "Priyan Mockwardena"], 2021),
    Bench(["J. A. N. de Example", "Anil Madeup"], 2010),
    Bench(["Janak De Example", "A. L. Shiran Madeup"], 2021),
    Bench(["Anil Madeup", "Madeup"], 2017),
    *[Bench(["Brander"], 1910)] * 2,
    Bench(["Bbandeb"], 1911),
]
PEOPLE = identify_judges(BENCHES)


def groups(people):
    return {frozenset(person.spellings) for person in people if len(person.spellings) > 1}


def test_spellings_join_and_namesakes_stay_apart():
    assert groups(PEOPLE) == {
        frozenset({"Kamal B. Samplesinghe", "Kamal Samplesinha", "Samplesinghe"}),
        frozenset({"P. Mockwardena", "P Mockwardhana", "Priyan Mockwardena"}),
        frozenset({"A. L. Shiran Madeup", "Madeup"}),  # Not the Madeup whom he sat beside.
        frozenset({"Brander", "Bbandeb"}),
    }


def test_the_order_of_the_judgments_does_not_matter():
    chance = random.Random(14)
    for _ in range(20):
        assert identify_judges(chance.sample(BENCHES, len(BENCHES))) == PEOPLE


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("J. A. N. De Example", {"J. A. N. de Example"}),
        ("Hon. Justice JAN de Example, C.J.", {"J. A. N. de Example"}),
        ("de example", {"J. A. N. de Example", "Janak De Example"}),
        ("K. Samplesingha", {"Kamal B. Samplesinghe"}),
        ("Kamal", {"Kamal B. Samplesinghe"}),
        ("R. Samplesinghe", set()),
        ("Justice", set()),
    ],
)
def test_a_typed_name_finds_its_bearers(typed, names):
    assert {person.name for person in find_judges(typed, PEOPLE)} == names
