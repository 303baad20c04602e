import random

import pytest

from scaleqa_dagster.errors import DocumentError
from scaleqa_dagster_tests.text.examples import as_pdftotext


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings_and_line_ends_read_alike(read_text, encoding, line_end):
    written = as_pdftotext().replace("warehouse", "“café” – worth £5 –")
    text = read_text(written.replace("\n", line_end).encode(encoding))
    assert text == read_text(written)
    assert "“café” – worth £5 –" in text.text


@pytest.mark.parametrize(
    ("written", "encoding"),
    [
        ("It’s so.", "cp1252"),
        ("The court’s order.", "cp1252"),
        ("Café", "cp1252"),
        ("It’s so.", "utf-8"),
        ("ශ්‍රී ලංකා இலங்கை", "utf-16"),
        ("ශ්‍රී ලංකා இலங்கை", "utf-8"),
        ("ú;a;slre idlaIshla ÿkafka ke;", "utf-8"),
        ("ú;a;slre idlaIshla ÿkafka ke;", "cp1252"),
    ],
)
def test_short_and_odd_texts_decode(read_text, written, encoding):
    assert read_text(written.encode(encoding)).text == written


@pytest.mark.parametrize(
    ("content", "limits", "reason"),
    [
        (b"", {}, "empty"),
        (b" \n\f \n", {}, "no text"),
        (b"\xef\xbb\xbf", {}, "no text"),
        (bytes(500), {}, "not text"),
        *((random.Random(seed).randbytes(size), {}, "not text") for seed in range(3) for size in (200, 5000)),
        (b"one\ftwo\fthree\f", {"pages": 2}, "3 pages"),
        (b"The appeal is dismissed.", {"characters": 10}, "limit of 10 characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_text_file_is_refused_with_its_cause(read_text, content, limits, reason):
    with pytest.raises(DocumentError, match=reason):
        read_text(content, **limits)
