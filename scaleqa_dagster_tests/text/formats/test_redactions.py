import random
from io import BytesIO

import pytest
from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import ArrayObject, DictionaryObject, FloatObject, NameObject, NumberObject
from reportlab.lib.pagesizes import A4
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import stringWidth

from scaleqa_dagster_tests.pdfs import FONT, Scan, draw_lines, draw_scan, pdf_bytes, picture_of

LINE = "The witness, Imaginary Childname, was then at the school."
HIDDEN = "The witness, [REDACTED], was then at the school."


def box_over(words, line=LINE, top=780):
    start = 60 + stringWidth(line[: line.index(words)], FONT, 10)
    return start - 0.3, top - 3, stringWidth(words, FONT, 10) + 0.6, 13


BOX = X, Y, WIDTH, HEIGHT = box_over("Imaginary Childname")


def text(canvas):
    draw_lines(canvas, LINE)


def fill(colour=(0, 0, 0), alpha=1, box=BOX):
    def draw(canvas):
        canvas.saveState()
        canvas.setFillColorRGB(*colour, alpha=alpha)
        canvas.rect(*box, stroke=0, fill=1)
        canvas.restoreState()

    return draw


def marker_pen(canvas):
    canvas.setLineWidth(11)
    canvas.line(X, Y + 6, X + WIDTH, Y + 6)


def black_image(canvas):
    canvas.drawImage(ImageReader(Image.new("L", (2, 2))), *BOX)


def mosaic(canvas):
    canvas.drawImage(ImageReader(Image.frombytes("L", (30, 4), random.Random(0).randbytes(120))), *BOX)


def unseen_text(canvas):
    pen = canvas.beginText(60, 780)
    pen.setFont(FONT, 10)
    pen.setTextRenderMode(3)
    pen.textOut(LINE)
    pen.setTextRenderMode(0)
    canvas.drawText(pen)


def layers(*steps):
    return lambda canvas: [step(canvas) for step in steps]


def in_a_form(*steps):
    def draw(canvas):
        name = f"form{id(steps)}"
        canvas.beginForm(name)
        canvas.translate(-20, -300)
        layers(*steps)(canvas)
        canvas.endForm()
        canvas.saveState()
        canvas.translate(20, 300)
        canvas.doForm(name)
        canvas.restoreState()

    return draw


def scan(*steps, kind="JPEG"):
    def draw(canvas):
        file = BytesIO()
        picture_of(layers(*steps)).save(file, kind)
        canvas.drawImage(ImageReader(BytesIO(file.getvalue())), 0, 0, *A4)

    return draw


def annotated(page, subtype, rotation=0, **colours):
    def numbers(values):
        return ArrayObject(map(FloatObject, values))

    right, top = X + WIDTH, Y + HEIGHT
    entries = {
        "Subtype": NameObject(f"/{subtype}"),
        "Rect": numbers([X, Y, right, top]),
        "F": NumberObject(4),
    }
    if subtype != "Square":
        entries["QuadPoints"] = numbers([X, top, right, top, X, Y, right, Y])
    entries |= {name: numbers(colour) for name, colour in colours.items()}
    writer = PdfWriter(BytesIO(pdf_bytes(page)))
    writer.add_annotation(
        0, DictionaryObject({NameObject(f"/{name}"): each for name, each in entries.items()})
    )
    writer.pages[0].rotate(rotation)
    file = BytesIO()
    writer.write(file)
    return file.getvalue()


COVERED = {
    "black box": layers(text, fill()),
    "black highlighting": layers(fill(), text),
    "dark grey ground": layers(fill((0.15, 0.15, 0.15)), text),
    "nearly opaque box": layers(text, fill(alpha=0.9)),
    "white box": layers(text, fill((1, 1, 1))),
    "red box": layers(text, fill((1, 0, 0))),
    "box that leaves the tails": layers(text, fill(box=(X, Y + 2.5, WIDTH, 7.5))),
    "marker pen": layers(text, marker_pen),
    "black image": layers(text, black_image),
    "mosaic": layers(text, mosaic),
    "all in a form": in_a_form(text, fill()),
    "box in a form": layers(text, in_a_form(fill())),
    "text in a form": layers(in_a_form(text), fill()),
    "box on a scan that was read before": layers(scan(text), unseen_text, fill()),
    "white box on such a scan": layers(scan(text), unseen_text, fill((1, 1, 1))),
    "bar in such a scan": layers(scan(text, fill()), unseen_text),
    "bar in a PNG over its text": layers(text, scan(text, fill(), kind="PNG")),
    "box on a bare scan": layers(scan(text), fill()),
}


@pytest.mark.parametrize("page", COVERED.values(), ids=COVERED)
def test_covered_words_leave_only_a_mark(read, page):
    result = read("The first page has nothing to hide.", page)
    assert result.text.replace("] ,", "],").endswith(HIDDEN)
    assert result.redacted_pages == [2]
    assert "Childname" not in result.model_dump_json()


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize(
    ("subtype", "colours"),
    [("Square", {"IC": (0, 0, 0), "C": (0, 0, 0)}), ("Highlight", {"C": (0, 0, 0)}), ("Redact", {})],
)
def test_annotations_cover_words_too(read_file, subtype, colours, rotation):
    result = read_file("a.pdf", annotated(text, subtype, rotation, **colours))
    assert (result.text, result.redacted_pages) == (HIDDEN, [1])


def test_ocr_does_not_read_what_is_marked_for_redaction(read_file):
    result = read_file("a.pdf", annotated(scan(text), "Redact"))
    assert "[REDACTED]" in result.text and "Childname" not in result.text and result.redacted_pages == [1]


def sideways(*steps):
    def draw(canvas):
        canvas.translate(842, 0)
        canvas.rotate(90)
        layers(*steps)(canvas)

    return draw


def pen_stroke(canvas):
    canvas.setLineWidth(0.6)
    canvas.line(X, Y + 5.5, X + WIDTH, Y + 5.5)


STRIKE = fill(box=(X, Y + 5, WIDTH, 0.6))
STRUCK = {
    "a thin box": pdf_bytes(layers(text, STRIKE)),
    "a pen stroke": pdf_bytes(layers(text, pen_stroke)),
    "twice": pdf_bytes(layers(text, STRIKE, fill((1, 0, 0), box=(X, Y + 6.5, WIDTH, 0.6)))),
    "in a form": pdf_bytes(in_a_form(text, STRIKE)),
    "sideways": pdf_bytes(sideways(text, STRIKE)),
    "an annotation": annotated(text, "StrikeOut", C=(1, 0, 0)),
}


@pytest.mark.parametrize("content", STRUCK.values(), ids=STRUCK)
def test_struck_words_are_left_out(read_file, content):
    result = read_file("a.pdf", content)
    assert (result.text, result.redacted_pages) == ("The witness, , was then at the school.", [1])


def white_text(canvas):
    canvas.setFillGray(1)
    text(canvas)


WHOLE_LINE = (50, 775, 400, 17)
SHOWN = {
    "white on black": layers(fill(box=WHOLE_LINE), white_text),
    "highlighting": layers(fill((1, 1, 0)), text),
    "a see-through box": layers(text, fill((1, 1, 0), alpha=0.4)),
    "grey shading": layers(fill((0.7, 0.7, 0.7), box=WHOLE_LINE), text),
    "a frame": layers(text, lambda canvas: canvas.rect(*BOX)),
    "underlined": layers(text, fill(box=(X, Y + 1.5, WIDTH, 0.5))),
    "a rule above": layers(text, fill(box=(X, Y + 11, WIDTH, 0.5))),
    "a border that crosses the line": layers(text, fill(box=(20, Y + 5, 550, 0.5))),
    "a border down the page": layers(text, fill(box=(X + 12, Y - 20, 0.5, 50))),
    "a white rule": layers(fill((1, 1, 1), box=(X, Y + 5, WIDTH, 1)), text),
    "an unseen OCR layer": layers(scan(text), unseen_text),
    "an OCR layer under its scan": layers(text, scan(text)),
    "a scan's black edge": layers(scan(text, fill(box=(0, 0, 30, 842))), unseen_text),
}


@pytest.mark.parametrize("page", SHOWN.values(), ids=SHOWN)
def test_words_that_can_be_seen_stay(read, page):
    result = read(page)
    assert (result.text, result.redacted_pages) == (LINE, [])


def test_a_yellow_highlight_hides_nothing(read_file):
    assert read_file("a.pdf", annotated(text, "Highlight", C=(1, 1, 0))).text == LINE


def test_a_label_on_the_box_stays_and_the_name_beneath_goes(read):
    def label(canvas):
        canvas.setFillGray(1)
        draw_lines(canvas, "WITNESS NUMBER 1", left=X + 1)

    assert read(layers(text, fill(), label)).text.startswith("The witness, [REDACTED] WITNESS NUMBER 1")


def test_a_whole_line_under_a_white_box_goes_without_a_mark(read):
    result = read(
        layers(text, fill((1, 1, 1), box=WHOLE_LINE), lambda c: draw_lines(c, "It was so.", top=700))
    )
    assert (result.text, result.redacted_pages) == ("It was so.", [1])


def test_a_running_header_that_the_printer_whited_out_is_no_redaction(read):
    def page(number):
        return lambda canvas: draw_lines(canvas, f"Fictional Act {number}\n\n{'It is so. ' * number}")

    result = read(page(1), page(2), layers(page(3), fill((1, 1, 1), box=WHOLE_LINE)))
    assert result.redacted_pages == [] and "Fictional" not in result.text


def test_a_bar_printed_on_a_scan_is_marked_but_hides_nothing_in_the_file(read):
    result = read(lambda canvas: draw_scan(canvas, Scan(layers(text, fill()))))
    assert "[REDACTED]" in result.text and result.redacted_pages == []


@pytest.mark.parametrize("seed", range(15))
def test_any_words_can_be_covered_and_their_neighbours_stay(read, seed):
    words = LINE.split()
    start, end = sorted(random.Random(seed).sample(range(1, len(words) + 1), 2))
    before, secret = " ".join(words[:start]) + " ", " ".join(words[start:end])
    box = (60 + stringWidth(before, FONT, 10) - 1, Y, stringWidth(secret, FONT, 10) + 2, HEIGHT)
    assert read(layers(text, fill(box=box))).text.split() == [*words[:start], "[REDACTED]", *words[end:]]
