import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scaleqa_dagster.drafts.comparison import compare, stretches_of

RULE = (
    "The keeper of a lighthouse is not bound to trim the lamp by day, and his judgment on the state of the "
    "weather cannot be reviewed within 14 days, unless the harbour master has given a lawful "
    "order in writing."
)
BEFORE, AFTER = (
    "The facts are simple, and the keeper has told them well. ",
    " The appeal must therefore be allowed.",
)
SCAN = (
    "The facts aresimple, and the keeperhas told them well. The keeper ofa lighthouse is not bonnd to "
    "trim tbe lamp by day, and his judg-ment on thestate of the\n1 (1909) 13 N. L. R. 947.\n( 73 )\n"
    "weather cannot he reviewed within 14 days, unless the harbour 1910. Wendt J. Keeper v. Master master "
    "has given alawful order in writing. The appeal must therefore be allowed."
)
GLUED = {"aresimple": "are simple", "keeperhas": "keeper has", "thestate": "the state", "alawful": "a lawful"}
VOCABULARY = {
    *(BEFORE + RULE + AFTER).lower().replace(",", "").replace(".", "").split(),
    "unlawful",
    "he",
    "now",
}


def compared(quotation, source=BEFORE + RULE + AFTER):
    return compare(stretches_of(quotation), source, lambda word: 100 if word in VOCABULARY else 1, GLUED)


def differences(quotation, source=BEFORE + RULE + AFTER):
    comparison = compared(quotation, source)
    assert not comparison.uncovered
    return [(quotation[each.start : each.end], each.original) for each in comparison.changes]


@pytest.mark.parametrize("source", [BEFORE + RULE + AFTER, SCAN], ids=["clean", "scan"])
@pytest.mark.parametrize(
    "quotation",
    [
        RULE,
        RULE.upper(),
        RULE.replace(",", " —").replace("lighthouse", "light-house").replace("cannot", "can not"),
        RULE.replace("judgment", "judgement").replace("harbour", "harbor").replace(" and ", " & "),
        "[t]he keeper of a lighthouse is not bound to trim the lamp",
        "The keeper … is not bound to trim the lamp by day . . . unless the harbour master has given",
        "[A lampman] is not bound to trim [it] by day, and [the] judgment on the state of the weather",
        "The keeper of a lighthouse is not bound (emphasis added) to trim[] the lamp² by day [emphasis mine]",
        "is not bound to trim the lamp by day, and his judgment on the stat[us] of the weather",
        "is not bound to trim the lamp SC Appeal 990/2023 JUDGMENT Page 3 of 9 by day, and his judgment",
    ],
)
def test_what_is_no_alteration(quotation, source):
    assert differences(quotation, source) == []


@pytest.mark.parametrize("source", [BEFORE + RULE + AFTER, SCAN], ids=["clean", "scan"])
@pytest.mark.parametrize(
    ("right", "wrong", "shown"),
    [
        ("is not", "is", ("", "not")),
        ("is not", "is now", ("now", "not")),
        ("cannot", "can", ("can", "cannot")),
        ("14 days", "40 days", ("40", "14")),
        ("a lawful", "a unlawful", ("unlawful", "lawful")),
        ("by day", "by day only", ("only", "")),
        ("The keeper", "No keeper", ("No", "The")),
        ("in writing", "in person", ("person", "writing")),
        ("order in writing", "order writing", ("", "in")),
    ],
)
def test_an_alteration_is_shown(right, wrong, shown, source):
    ((draft, original),) = differences(RULE.replace(right, wrong), source)
    assert draft.startswith(shown[0]) and original.startswith(shown[1])
    assert (bool(draft), bool(original)) == tuple(map(bool, shown))


def test_any_one_word_changed_dropped_or_added_is_seen():
    draw, words = random.Random(0), RULE.split()
    for _ in range(200):
        at = draw.choice([at for at in range(1, len(words) - 1) if not words[at].isdigit()])
        put = draw.choice([[], ["seldom"], ["seldom", words[at]]])
        assert len(differences(" ".join([*words[:at], *put, *words[at + 1 :]]))) == 1


def test_an_ellipsis_or_a_late_start_that_hides_a_negative_is_noted():
    assert compared("The keeper of a lighthouse is … bound to trim the lamp").hidden_negations == ["not"]
    assert compared("bound to trim the lamp by day").hidden_negations == ["not"]
    assert compared("The keeper … is not bound to trim the lamp").hidden_negations == []


def test_a_negative_beside_a_page_header_is_not_lost_with_it():
    source = RULE.replace("is not", "is SC Appeal 990/2023 JUDGMENT Page 3 of 9 not")
    assert differences(RULE, source) == []
    ((draft, original),) = differences(RULE.replace("is not", "is"), source)
    assert (draft, original.split()[-1]) == ("", "not")


def test_parts_that_change_places_are_noted():
    assert compared("his judgment on the state of the weather … The keeper of a lighthouse").is_reordered
    assert not compared("The keeper of a lighthouse … his judgment on the state of the weather").is_reordered


@given(
    *[st.lists(st.sampled_from([*RULE.split()[:12], "…", "[", "]", "”", "\n", "7", "ofa"]), max_size=30)] * 2
)
def test_differences_lie_in_order_within_the_quotation(quoted, source):
    quotation = " ".join(quoted)
    edges = [edge for each in compared(quotation, " ".join(source)).changes for edge in each[:2]]
    assert [0, *edges, len(quotation)] == sorted([0, *edges, len(quotation)])


def test_what_another_court_left_out_of_its_quotation_is_neither_confirmed_nor_questioned():
    quoted = "He said: “The keeper of a lighthouse is not bound … by day, and his judgment on the state”."
    comparison = compared(RULE, quoted)
    assert comparison.changes == []
    assert [words[0].text for words in comparison.uncovered] == ["to", "of"]


def test_a_rare_word_of_a_clean_judgment_is_not_taken_for_a_misprint_of_another_as_rare():
    source = "The right of the mortgagor to redeem is not lost by delay."
    assert differences(source.replace("gor", "gee"), source) == [("mortgagee", "mortgagor")]
