"""Small PDFs for tests. A page is a string of lines, a `Scan` of one, or a function that draws it."""

from dataclasses import dataclass
from io import BytesIO
from textwrap import wrap

import pypdfium2
from PIL import Image, ImageFilter
from reportlab.lib.pagesizes import A4
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

FONT = "Vera"  # It comes with reportlab and is embedded, so pages look the same on every machine.
pdfmetrics.registerFont(TTFont(FONT, "Vera.ttf"))


@dataclass
class Scan:
    """A picture of a page, with `stamp` as the only real text on it."""

    text: str
    tilt: float = 1.0
    stamp: str = ""


def pdf_bytes(*pages, password=None, size=A4):
    buffer = BytesIO()
    canvas = Canvas(buffer, pagesize=size, encrypt=password, invariant=True)
    for page in pages:
        if isinstance(page, Scan):
            draw_scan(canvas, page, size)
        elif callable(page):
            page(canvas)
        else:
            draw_lines(canvas, page)
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


def printed(path):
    """A text file as a PDF."""
    lines = [
        part for line in path.read_text(encoding="utf-8").splitlines() for part in wrap(line, 95) or [""]
    ]
    return pdf_bytes(*("\n".join(lines[at : at + 48]) for at in range(0, len(lines), 48)))


def write_pdf(path, *pages, password=None, size=A4):
    path.write_bytes(pdf_bytes(*pages, password=password, size=size))
    return path


def draw_lines(canvas, text, left=60, top=780, size=10):
    """`^1^` is drawn as a raised footnote mark. Lines are not wrapped."""
    for number, line in enumerate(text.split("\n")):
        pen = canvas.beginText(left, top - 1.5 * size * number)
        for index, piece in enumerate(line.split("^")):
            raised = index % 2
            pen.setFont(FONT, size * (0.6 if raised else 1))
            pen.setRise(size * 0.35 * raised)
            pen.textOut(piece)
        canvas.drawText(pen)


def picture_of(page):
    return pypdfium2.PdfDocument(pdf_bytes(page))[0].render(scale=2.5).to_pil().convert("L")


def draw_scan(canvas, scan, size=A4):
    image = picture_of(scan.text)
    image = image.rotate(scan.tilt, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    canvas.drawImage(ImageReader(image.filter(ImageFilter.GaussianBlur(0.8))), 0, 0, *size)
    draw_lines(canvas, scan.stamp, top=30)
