from hypothesis import given, settings
from hypothesis import strategies as st

from scaleqa_dagster.text.editing import editable
from scaleqa_dagster_tests.text.examples import CAPTION, as_pdftotext, body, caption

PIECES = [
    "The court held",
    "it.",
    "de Mel1",
    "\n1 See it.\n",
    "appel-\n",
    "ලංකා",
    " ",
    "\n",
    "\n\n",
    "\f",
    "2",
    CAPTION,
]
written_texts = st.lists(st.sampled_from(PIECES), max_size=30).map(
    lambda pieces: "So " + "".join(pieces) + " be it."
)


def test_a_correction_changes_only_what_was_edited(read_text):
    text = read_text(as_pdftotext())
    corrected = read_text(editable(text).replace("a warehouse", "a small\nshop").replace("231", "232"))
    assert corrected.text == text.text.replace("a warehouse", "a small shop").replace("231", "232")
    assert corrected.page_at(corrected.text.index("expired")) == 3
    assert corrected.text[: corrected.footnotes[0].anchor].endswith("de Mel")


def test_the_caption_ends_where_the_person_says(read_text):
    text = read_text("One\nTwo\n=== opinion ===\nThree.[^9]\n\n12\n\n[^1]: A note with no mark.\n")
    assert (caption(text), body(text)) == ("One\nTwo", "Three.\n\n12")
    assert [(note.anchor, note.page) for note in text.footnotes] == [(None, None)]


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(written_texts)
def test_offsets_are_in_order_and_survive_the_round_trip(read_text, written):
    text = read_text(written)
    assert text.page_starts == sorted(text.page_starts)
    assert len(text.page_starts) == (written.count("\f") + 1 if "\f" in written else 0)
    edges = [
        0,
        text.body.start,
        text.body.end,
        *(edge for note in text.footnotes for edge in (note.start, note.end)),
    ]
    assert edges == sorted(edges)
    assert edges[-1] == len(text.text)
    assert read_text(editable(text)) == text.model_copy(update={"running_heads": []})
