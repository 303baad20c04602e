"""Word accuracy of OCR on real pages, rasterised with blur and tilt, against their own text layer.

python benchmarks/ocr_accuracy.py FOLDER [--pages 20] [--seed 0]
"""

import argparse
import random
import re
import time
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pypdfium2
from PIL import Image, ImageFilter

from scaleqa_dagster.text.formats.pdf import read_pdf_pages
from scaleqa_dagster.text.formats.text_layer import TextLayer
from scaleqa_dagster.text.lines import Page
from scaleqa_dagster.text.scripts import find_legacy_font_spans, sinhala_tamil_share

DPI = 200
BLUR = 1.0  # Pixels.
TILT = (0.5, 2.0)  # Degrees, either way.
FEWEST_WORDS = 50


def words(page: Page) -> list[str]:
    """In reading order. Case counts and punctuation does not."""
    return re.findall(r"\w+", unicodedata.normalize("NFKC", " ".join(line.text for line in page)))


def english_pages(folder: Path, draw: random.Random) -> Iterator[tuple[str, pypdfium2.PdfPage, list[str]]]:
    """One page from each PDF in turn. The engine reads no Sinhala, so pages with any are passed over."""
    files = sorted(folder.glob("*.pdf"))
    for path in draw.sample(files, len(files)):
        document = pypdfium2.PdfDocument(path)
        index = draw.randrange(len(document))
        page = document[index]
        layer = TextLayer(page)
        truth = words(layer.lines(find_cells=True))
        if (
            len(truth) >= FEWEST_WORDS
            and not sinhala_tamil_share(layer.text)
            and not find_legacy_font_spans(layer.text)
        ):
            yield f"{path.name} p{index + 1}", page, truth


def scan(page: pypdfium2.PdfPage, draw: random.Random, target: Path) -> None:
    image = page.render(scale=DPI / 72).to_pil().convert("L")
    tilt = draw.uniform(*TILT) * draw.choice([-1, 1])
    image = image.rotate(tilt, Image.Resampling.BICUBIC, fillcolor=255)
    image.filter(ImageFilter.GaussianBlur(BLUR)).save(target, resolution=DPI)


def errors(truth: list[str], seen: list[str]) -> int:
    """The fewest words replaced, lost or added. difflib overcounts on pages that repeat a paragraph."""
    row = list(range(len(seen) + 1))
    for done, expected in enumerate(truth, 1):
        above, row = row, [done]
        for index, word in enumerate(seen):
            row.append(min(above[index] + (word != expected), above[index + 1] + 1, row[index] + 1))
    return row[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    draw = random.Random(options.seed)
    results = []
    with TemporaryDirectory() as scratch:
        target = Path(scratch) / "scan.pdf"
        for name, page, truth in english_pages(options.folder, draw):
            scan(page, draw, target)
            started = time.process_time()
            [reading] = read_pdf_pages(target.read_bytes(), 1, lambda: None)
            wrong = errors(truth, words(reading.lines))
            results.append((len(truth), wrong, time.process_time() - started))
            print(f"{1 - wrong / len(truth):7.2%} of {len(truth):4} words  {name}", flush=True)
            if len(results) == options.pages:
                break
    if not results:
        parser.error(f"{options.folder} has no PDF with English text")
    total, wrong, seconds = map(sum, zip(*results, strict=True))
    pages = len(results)
    print(f"{1 - wrong / total:7.2%} of {total} words on {pages} pages, {seconds / pages:.1f} CPU s a page")


if __name__ == "__main__":
    main()
