import random
from io import BytesIO

import pytest
from PIL import Image
from pypdf import PdfWriter
from reportlab.lib.utils import ImageReader

from scaleqa_dagster.errors import DocumentError
from scaleqa_dagster_tests.pdfs import Scan, draw_lines, draw_scan, pdf_bytes, picture_of

ABOVE = "The lease was read to the tenant by the notary, and he signed it in the office.\n" * 6
PASTED = "The tenant shall not sublet the premises to any other person."
BELOW = "The appeal is dismissed."
STAMP = "\n".join(
    f"This copy is certified by the registry under its {rule} rule, and is void if it is altered."
    for rule in ("first", "second", "third", "fourth", "fifth", "sixth")
)


def partly_a_picture(canvas):
    draw_lines(canvas, ABOVE)
    canvas.drawImage(ImageReader(picture_of(PASTED).crop((0, 125, 1488, 175))), 0, 600, 595, 20)
    draw_lines(canvas, BELOW, top=500)


def test_a_pasted_picture_is_read_in_its_place(read):
    text = read(partly_a_picture)
    assert (text.text.split(), text.ocr_pages) == (f"{ABOVE} {PASTED} {BELOW}".split(), [1])


def test_so_it_is_on_a_page_that_is_stored_on_its_side(read_file):
    def sideways(canvas):
        canvas.translate(842, 0)
        canvas.rotate(90)
        partly_a_picture(canvas)

    writer, file = PdfWriter(BytesIO(pdf_bytes(sideways, size=(842, 595)))), BytesIO()
    writer.pages[0].rotate(90)
    writer.write(file)
    assert read_file("a.pdf", file.getvalue()).text.split() == f"{ABOVE} {PASTED} {BELOW}".split()


def test_a_long_stamp_neither_hides_a_scan_nor_joins_its_words(read):
    def stamped(canvas):
        draw_scan(canvas, Scan("\n" * 10 + PASTED))
        draw_lines(canvas, STAMP, top=90, size=8)

    text = read(stamped)
    assert (text.text, text.running_heads) == (PASTED, [STAMP.replace("\n", " ")])


def test_a_stamp_across_a_scan_does_not_erase_the_words_beneath(read):
    def stamped(canvas):
        draw_scan(canvas, Scan("\n" * 20 + PASTED))
        canvas.rotate(45)
        draw_lines(canvas, "CERTIFIED", left=350, top=180, size=60)

    assert PASTED in read(stamped).text


def test_a_photograph_adds_no_noise(read):
    def illustrated(canvas):
        draw_lines(canvas, PASTED)
        noise = Image.frombytes("L", (12, 8), random.Random(0).randbytes(96))
        canvas.drawImage(ImageReader(noise), 100, 300, 300, 200)

    text = read(illustrated)
    assert (text.text, text.ocr_pages, text.warnings) == (PASTED, [], [])


def test_a_scan_that_cannot_be_read_is_named(read):
    noise = Scan("xq zzkv jjw qqx vkz wxq zkj\n" * 3)
    assert read(PASTED, noise).warnings == ["could not be read on page 2"]


def tiff(*images, **options):
    file = BytesIO()
    images[0].save(file, "TIFF", save_all=True, append_images=images[1:], **options)
    return file.getvalue()


def test_each_page_of_a_tiff_is_read(read_file):
    pages = [picture_of(page).point(lambda level: 255 * (level > 160), "1") for page in (PASTED, "", BELOW)]
    text = read_file("a.TIF", tiff(*pages, compression="group4"))
    assert (text.text.split(), text.ocr_pages) == (f"{PASTED} {BELOW}".split(), [1, 3])
    assert text.page_at(text.text.index("appeal")) == 3


@pytest.mark.parametrize(
    "save",
    [
        lambda page: tiff(page.resize((page.width, page.height // 2)), dpi=(180, 90)),
        lambda page: tiff(page.convert("I").point(lambda level: level * 200 + 9000).convert("I;16")),
        lambda page: tiff(
            Image.merge("LA", (page.point(lambda _: 0), page.point(lambda level: 255 - level)))
        ),
        lambda page: tiff(page.convert("CMYK"), compression="tiff_lzw"),
    ],
    ids=["fax", "16 bits", "transparent", "cmyk"],
)
def test_kinds_of_tiff(read_file, save):
    assert read_file("a.tiff", save(picture_of(BELOW))).text == BELOW


BLANK = Image.new("L", (80, 100), 255)


@pytest.mark.parametrize(
    ("content", "limits", "reason"),
    [
        (b"not a picture", {}, "corrupt"),
        (tiff(BLANK)[:2000], {}, "corrupt"),
        (tiff(BLANK, BLANK)[:8130], {}, "corrupt"),
        (tiff(BLANK), {}, "no text"),
        (tiff(BLANK.resize((3000, 2))), {}, "absurd size"),
        (tiff(BLANK, BLANK), {"pages": 1}, "2 pages, over the limit"),
    ],
    ids=["other", "cut short", "cut between pages", "blank", "sliver", "pages"],
)
def test_a_bad_tiff_is_refused_with_its_cause(read_file, content, limits, reason):
    with pytest.raises(DocumentError, match=reason):
        read_file("a.tif", content, **limits)
