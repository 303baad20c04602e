from hypothesis import given
from hypothesis import strategies as st

from scaleqa_dagster.casebase.duplicates import Signature, earlier_relatives, is_same_judgment, minhash_sketch
from scaleqa_dagster_tests.commands import SAMPLES

TEXTS = [sample.read_text(encoding="utf-8") for sample in SAMPLES]


def like(text, number=None):
    return Signature(sketch=minhash_sketch(text), case_number=number, decided=None)


def test_different_judgments_in_one_layout_are_unrelated():
    assert not any(
        found for _, found in earlier_relatives({str(i): like(text) for i, text in enumerate(TEXTS)})
    )


@given(st.sampled_from(TEXTS), st.lists(st.integers(0, 600), max_size=4))
def test_a_copy_with_a_few_misread_words_is_the_same_judgment(text, places):
    words = text.upper().split()
    for place in places:
        words[place] = "misread"
    original, copy = like(text, "1/2020"), like(" ".join(words))
    assert dict(earlier_relatives({"original": original, "copy": copy}))["copy"] == ["original"]
    assert is_same_judgment(original, copy)
    assert not is_same_judgment(original, like(text, "2/2020"))
