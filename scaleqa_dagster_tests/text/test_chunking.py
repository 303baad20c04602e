import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.text.chunking import chunk_judgment
from scaleqa_dagster.text.sentences import split_sentences
from scaleqa_dagster.text.tokens import token_counter
from scaleqa_dagster_tests.text.examples import as_pdftotext, body_only

PIECES = [
    "The court",
    "held.",
    "Silva v.",
    "ලංකා",
    "x" * 40,
    "(See p. 3.)",
    " ",
    " ",
    "  ",
    "\n",
    "\n\n",
    "\t",
    "\xa0",
]


@pytest.fixture(params=["wordpiece", "cl100k"])
def tokenizer(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("blank", ["", " \n\n "])
def test_blank_text_has_no_chunks(tokenizer, blank):
    assert chunk_judgment(body_only(blank), tokenizer, 50) == []


def test_a_special_token_is_ordinary_text(tokenizer):
    [chunk] = chunk_judgment(body_only("<|endoftext|>"), tokenizer, 50)
    assert chunk.text == "<|endoftext|>"
    assert chunk.tokens > 1


def test_chunks_end_where_sentences_do(tokenizer):
    sentence = "It was so held in Perera v. Silva by Mr. Justice Fictional."
    size = token_counter(tokenizer)(sentence) * 5 // 2
    chunks = chunk_judgment(body_only(" ".join([sentence] * 6)), tokenizer, size)
    assert [chunk.text for chunk in chunks] == [f"{sentence} {sentence}"] * 3


def test_a_heading_is_not_left_alone(wordpiece):
    chunks = chunk_judgment(body_only("Facts\n\n" + " ".join(["It was so held."] * 10)), wordpiece, 55)
    assert chunks[0].text.startswith("Facts\n\nIt was")


def test_parts_never_share_a_chunk(read_text, wordpiece):
    chunks = chunk_judgment(read_text(as_pdftotext()), wordpiece, 10_000)
    assert [(chunk.part, chunk.page) for chunk in chunks] == [("caption", 1), ("body", 1), ("footnote", 2)]


def test_counts_equal_the_tokenizers_own_without_truncation_or_padding(wordpiece):
    reference = Tokenizer.from_file(f"{wordpiece}/tokenizer.json")
    reference.no_truncation()
    reference.no_padding()
    for text in "a", as_pdftotext(), "ලංකා café\x1c\xa0s.12(1)":
        assert token_counter(wordpiece)(text) == len(reference.encode(text, add_special_tokens=False))


def test_a_folder_without_a_tokenizer_is_refused(tmp_path):
    with pytest.raises(UserError, match="Cannot load the tokenizer"):
        token_counter(str(tmp_path))


def test_passages_are_exact_slices_that_cover_every_word(tokenizer):
    @settings(derandomize=True, database=None, deadline=None, max_examples=150)
    @given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), st.integers(4, 60))
    def check(written, size):
        text = body_only(written)
        chunks = chunk_judgment(text, tokenizer, size)
        sentences = split_sentences(text, chunks)
        for passages in chunks, sentences:
            assert all(written[passage.start : passage.end] == passage.text != "" for passage in passages)
            assert "".join("".join(passage.text for passage in passages).split()) == "".join(written.split())
        assert all(chunk.tokens == token_counter(tokenizer)(chunk.text) <= size for chunk in chunks)
        assert all(chunks[each.chunk].start <= each.start < chunks[each.chunk].end for each in sentences)

    check()
