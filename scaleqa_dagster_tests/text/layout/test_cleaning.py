import time

import pytest

from scaleqa_dagster.text.sentences import split_sentences
from scaleqa_dagster_tests.text.examples import (
    ACROSS_PAGES,
    CAPTION,
    FOOTNOTE,
    as_pdftotext,
    body,
    caption,
    paragraphs,
)

FULL_LINE = "The learned judge went through the whole of the evidence and then turned to"
PROSE = "This is an appeal from an order made by the court below."


@pytest.mark.parametrize("page_break", ["\f", ""])
@pytest.mark.parametrize("label", ["{}", "Page {} of 3", "{} | P a g e", "- {} -", "901/2099  Page {} of 3"])
def test_furniture_and_footnotes_leave_the_body(read_text, label, page_break):
    text = read_text(as_pdftotext(label, page_break))
    assert caption(text) == CAPTION
    assert paragraphs(text)[0] == "A. Fictional, J."
    assert ACROSS_PAGES in body(text)
    assert paragraphs(text)[-3:] == ["B. Imaginary, J.", "I agree.", "JUDGE OF THE SUPREME COURT"]
    [note] = text.footnotes
    assert (text.text[note.start : note.end], text.text[note.anchor - 6 : note.anchor]) == (
        FOOTNOTE,
        "de Mel",
    )
    assert text.page_at(text.text.index("expired")) == (3 if page_break else None)
    assert text.page_at(note.start) == (2 if page_break else None)


def test_blank_lines_everywhere_do_not_make_paragraphs(read_text):
    spaced = "\n\n".join(f"        {line}" for line in as_pdftotext().split("\n"))
    assert ACROSS_PAGES in body(read_text(spaced))


def test_a_page_label_stuck_to_a_line_takes_no_words_with_it(read_text):
    assert read_text(f"{FULL_LINE}Page 1 of 2\n\fthe law.\nPage 2 of 2\f").text == f"{FULL_LINE} the law."


@pytest.mark.parametrize(
    "line", ["I agree.", "JUDGE OF THE SUPREME COURT", "and thereby committed an offence"]
)
def test_words_that_end_two_pages_by_chance_are_kept(read_text, line):
    assert read_text(f"One view is taken.\n{line}\fAnother is taken.\n{line}\f").text.count(line) == 2


def test_marks_printed_after_their_notes_are_matched(read_text):
    text = read_text(f"{PROSE} See Silva1 and Perera.2\n\n1\n\n4 NLR 178.\n68 NLR 180.\n\n2\n\f")
    notes = [(note.mark, text.text[note.start : note.end]) for note in text.footnotes]
    assert notes == [("1", "4 NLR 178."), ("2", "68 NLR 180.")]
    assert body(text) == f"{PROSE} See Silva and Perera."


@pytest.mark.parametrize(
    "written", [f"{FULL_LINE} P1 and No.1 in\n1 Sri LR 5.", f"{FULL_LINE} clause1 and\n1 witness was called."]
)
def test_a_line_that_starts_with_a_number_is_not_a_footnote(read_text, written):
    assert read_text(written).text == written.replace("\n", " ")


@pytest.mark.parametrize(
    ("above", "below", "joined"),
    [
        ("the appel-", "lant", "the appellant"),
        ("the non-", "payment", "the non-payment"),
        ("a well-known and well-", "known", "well-known and well-known"),
        ("the accused, the appellant, the accused-", "appellant", "the accused-appellant"),
        ("dated 27-06-", "2019", "dated 27-06-2019"),
        ("the ofﬁcial afﬁ\u00ad", "davit", "the official affidavit"),
        ("the 1 st PeƟƟoner in Silva v.", "Perera", "the 1st Petitioner in Silva v. Perera"),
        ("the law in section", "12. It", "section 12. It"),
    ],
)
def test_lines_and_words_are_rejoined(read_text, above, below, joined):
    assert joined in read_text(f"{FULL_LINE} {above}\n{below} as well.").text


def test_headings_and_list_items_are_paragraphs(read_text):
    items = [
        "Grounds of Appeal",
        "The grounds are these:",
        "(a) that the notice was bad;",
        "(b) that rent was paid.",
    ]
    written = "\n".join([FULL_LINE, "the law.", *items, FULL_LINE, "the facts."])
    assert paragraphs(read_text(written))[1:-1] == items


@pytest.mark.parametrize(
    ("table", "opening"),
    [
        ("Before : A. Fictional, J.\nDecided on : 04.11.2099", "JUDGMENT\nA. Fictional, J."),
        ("BEFORE\n:\nA. Fictional, J.\nDECIDED ON\n:\n04/11/2099", "Fictional – J"),
        (
            "Before\nDecided on\n: A. Fictional, J.\nB. Imaginary, J.\n: 4th November, 2099",
            "A. Fictional, PC, J.",
        ),
        ("Before : A. Fictional, J.\nDecided on : 04.11.2099", ""),
        ("Before: A. Fictional, J.\nCounsel: C. Invented for the Appellant", "A. Fictional, J. (P/CA)"),
        ("SC Appeal 901/2099", "A. Fictional, C.J."),
    ],
)
def test_the_body_starts_at_the_name_or_heading_that_opens_it(read_text, table, opening):
    text = read_text(f"IN THE SUPREME COURT OF SRI LANKA\n{table}\n{opening}\n{PROSE}")
    assert body(text).split() == f"{opening} {PROSE}".split()


def test_a_law_report_has_its_name_for_a_caption_and_loses_its_margins(read_text):
    first, rest = f"{PROSE} " * 5 + "It concerns the", "property of the testator. " + " ".join([PROSE] * 5)
    name, author = "Fictional et al. v. Imaginary et al.", "August 5, 1914. Fictional J.—"
    text = read_text(
        f"{name}\n\n{author}\n{first}\n1 (1900) 4 N. L. R. 42.\n1914.\n( 92 )\nFictional J.\n{rest}\nSo."
    )
    assert caption(text) == name
    assert paragraphs(text) == [author, f"{first} {rest}", "So."]
    assert text.text[text.footnotes[0].start :] == "(1900) 4 N. L. R. 42."


def test_legacy_font_is_marked_and_unicode_is_kept(read_text):
    legacy, sinhala = "ú;a;slre úiska lsisÿ idlaIshla bosrsm;a lr ke;", "ශ්‍රී ලංකා ප්‍රජාතාන්ත්‍රික සමාජවාදී ජනරජය"
    text = read_text(
        f"{PROSE}\n\n{legacy}\n\n{PROSE} It was 5% of the café’s takings;but no more.\n\n{sinhala}"
    )
    assert [text.text[span.start : span.end] for span in text.gibberish] == [legacy]
    assert sinhala in text.text
    assert all(
        sentence.text.startswith(("This", "It")) for sentence in split_sentences(text, []) if sentence.prose
    )


@pytest.mark.parametrize(
    "unit", ["a", "A. ", "1\n", "a-\n", " ", "(", ". ", "Aa ", "ú;", "Before\n", "a1 b\n1 A\n"]
)
def test_repetition_is_read_in_linear_time(read_text, unit):
    split_sentences(read_text(f"{PROSE} {PROSE}"), [])
    started = time.process_time()
    split_sentences(read_text(f"Order {unit * (60_000 // len(unit))} made."), [])
    assert time.process_time() - started < 5
