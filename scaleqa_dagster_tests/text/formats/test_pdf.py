import subprocess
import sys

import pytest

from scaleqa_dagster.errors import DocumentError
from scaleqa_dagster.settings import Limits
from scaleqa_dagster.text.formats import ocr
from scaleqa_dagster.text.reading import read_judgment
from scaleqa_dagster.text.sentences import split_sentences
from scaleqa_dagster_tests.pdfs import Scan, draw_lines, draw_scan, pdf_bytes, write_pdf
from scaleqa_dagster_tests.text.examples import ACROSS_PAGES, CAPTION, FOOTNOTE, PAGES, caption

TYPED = "The first page was typed, and so it has a text layer."
SCANNED = "The second page was scanned by the registry of the court."


def printed(number):
    def draw(canvas):
        # As in Word's output, the furniture comes first in the file.
        draw_lines(canvas, f"Page {number} of 3", left=280, top=40)
        draw_lines(canvas, "SC Appeal 901/2099", top=815, size=8)
        draw_lines(canvas, PAGES[number - 1])
        if number == 2:
            draw_lines(canvas, f"^1^ {FOOTNOTE}", top=70, size=8)

    return draw


def test_a_sentence_is_whole_across_a_footnote_a_page_number_and_a_header(read):
    text = read(*map(printed, (1, 2, 3)))
    [sentence] = [sentence for sentence in split_sentences(text, []) if sentence.text == ACROSS_PAGES]
    assert (sentence.page, text.page_at(sentence.end - 1)) == (2, 3)
    assert text.text[text.page_starts[2] :].startswith("expired")
    assert caption(text) == CAPTION
    assert text.running_heads == ["SC Appeal 901/2099"]
    [note] = text.footnotes
    assert (note.mark, note.page, text.text[note.start : note.end]) == ("1", 2, FOOTNOTE)
    assert text.text[: note.anchor].endswith("de Mel")


def test_a_raised_mark_is_told_from_the_year_before_it(read):
    def draw(canvas):
        draw_lines(canvas, "The Act was amended in 2019^4^ and has\nstood since then\nwithout any change.")
        draw_lines(canvas, "^4^ Act No. 9 of 2019.", top=70, size=8)

    text = read(draw)
    assert text.text[: text.footnotes[0].anchor] == "The Act was amended in 2019"


def test_ligatures_and_broken_words_become_plain_words(read):
    text = read("The ofﬁcial afﬁdavit was tendered to the Regis-\ntrar by the accused-\nAppellant.")
    assert text.text == "The official affidavit was tendered to the Registrar by the accused-Appellant."


def test_a_caption_in_two_columns_keeps_its_case_number_whole(read):
    def draw(canvas):
        left = ["", "SC Appeal No.", "901/2099", ""]
        right = ["In the matter of an appeal", "Fictional Traders,", "12/3, Example Road,", "Colombo 7."]
        draw_lines(canvas, "IN THE SUPREME COURT OF SRI LANKA", left=180, top=800)
        for row, cells in enumerate(zip(left, right, strict=True)):
            draw_lines(canvas, cells[0], top=780 - 15 * row)
            draw_lines(canvas, cells[1], left=320, top=780 - 15 * row)
        draw_lines(canvas, "Decided on : 04.11.2099\nA. Fictional, J.\nThe appeal is dismissed.", top=600)

    lines = "SC Appeal No.\n901/2099\nIn the matter of an appeal\nFictional Traders,\n12/3, Example Road,"
    assert lines in caption(read(draw))


def test_a_page_set_sideways_reads_the_same(read):
    def draw(canvas):
        canvas.rotate(90)
        draw_lines(canvas, "The schedule was printed across\nthe length of the page.", top=-100)

    assert read(draw).text == "The schedule was printed across the length of the page."


def test_only_the_scanned_page_goes_through_ocr(tmp_path):
    path = write_pdf(tmp_path / "a.pdf", TYPED, Scan(SCANNED), "")
    ticks = []
    text = read_judgment(path, Limits(), lambda: ticks.append(1))
    assert text.text.split() == f"{TYPED} {SCANNED}".split()
    assert (text.ocr_pages, len(text.page_starts), len(ticks)) == ([2], 3, 4)
    assert text.page_at(text.text.index("second")) == 2


@pytest.mark.parametrize(
    "scan", [Scan(SCANNED, stamp="Scanned with a phone"), Scan(SCANNED, tilt=-4), Scan(SCANNED, tilt=180)]
)
def test_stamped_tilted_and_upturned_scans_are_read(read, scan):
    assert SCANNED in read(scan).text


def test_a_text_layer_that_spells_nothing_is_replaced(read):
    def draw(canvas):
        draw_lines(canvas, "WKH VHFRQG SDJH ZDV VFDQQHG\n" * 20)
        draw_scan(canvas, Scan(SCANNED))

    assert read(draw).text == SCANNED


@pytest.mark.parametrize(
    "page",
    ["", Scan(""), "Professor Fictional Name\n" * 30, "ú;a;slre idlaIshla bosrsm;a lr ke;\n" * 20],
    ids=["blank", "blank scan", "names", "legacy font"],
)
def test_pages_that_ocr_cannot_improve_cost_none(read, monkeypatch, page):
    monkeypatch.setattr(ocr, "recognise", lambda image: pytest.fail("OCR ran"))
    assert read(TYPED, page).ocr_pages == []


def test_a_huge_page_is_rasterised_at_the_usual_size(read):
    assert SCANNED in read(Scan(SCANNED), size=(100_000, 141_000)).text


def test_typed_pages_load_neither_ocr_nor_spacy(tmp_path):
    script = (
        "import sys, pathlib, scaleqa_dagster.settings as s, scaleqa_dagster.text.reading as r;"
        "r.read_judgment(pathlib.Path(sys.argv[1]), s.Limits());"
        "print({'tesserocr', 'spacy', 'torch'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, write_pdf(tmp_path / "a.pdf", TYPED)]
    assert subprocess.check_output(command, text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("content", "limits", "reason"),
    [
        (b"", {}, "empty"),
        (b"<html>Not found</html>", {}, "corrupt"),
        (pdf_bytes(TYPED)[:400], {}, "corrupt"),
        (pdf_bytes(TYPED, password="secret"), {}, "password-protected"),
        (pdf_bytes("", ""), {}, "no text"),
        (pdf_bytes(Scan(""), size=(14_000, 3)), {}, "absurd size"),
        (pdf_bytes(TYPED, TYPED), {"pages": 1}, "2 pages, over the limit of 1"),
        (pdf_bytes(TYPED), {"characters": 10}, "limit of 10 characters"),
    ],
    ids=["empty", "html", "cut short", "locked", "blank", "sliver", "pages", "characters"],
)
def test_a_bad_pdf_is_refused_with_its_cause(tmp_path, content, limits, reason):
    path = tmp_path / "unusual-name.pdf"
    path.write_bytes(content)
    with pytest.raises(DocumentError, match=reason) as refusal:
        read_judgment(path, Limits(**limits))
    assert path.stem not in str(refusal.value)
