"""A scan saved as a TIFF file, of one page or many."""

import warnings
from collections.abc import Callable, Iterator
from io import BytesIO

from PIL import Image, ImageOps, ImageSequence

from scaleqa_dagster.errors import DocumentError
from scaleqa_dagster.text.formats import ocr
from scaleqa_dagster.text.limits import check_page_count
from scaleqa_dagster.text.lines import PageReading
from scaleqa_dagster.text.scripts import is_legible

SUBFILE_TYPE = 254  # The tag whose lowest bit marks a thumbnail.


def read_tiff_pages(
    content: bytes, page_limit: int, on_page: Callable[[], None], *, merged: bool = True
) -> Iterator[PageReading]:
    """Yield each page's lines, read by OCR: word by word, unless they are `merged`."""
    for image in _page_images(content, page_limit):
        on_page()
        if ocr.is_blank(image):
            yield PageReading([])
        else:
            lines = ocr.recognise(image, merged=merged)
            yield PageReading(lines, by_ocr=bool(lines), illegible=not is_legible(lines))


def _page_images(content: bytes, page_limit: int) -> Iterator[Image.Image]:
    try:
        with Image.open(BytesIO(content), formats=["TIFF"]) as file:
            with warnings.catch_warnings():
                # Pillow only warns of a file that breaks off between pages, and gives the pages before.
                warnings.filterwarnings("error", "Corrupt EXIF|Truncated File|Possibly corrupt")
                check_page_count(getattr(file, "n_frames", 1), page_limit)
            for frame in ImageSequence.Iterator(file):
                if not frame.getexif().get(SUBFILE_TYPE, 0) & 1:
                    yield _prepared(frame)
    except Image.DecompressionBombError as error:
        raise DocumentError("a page has too many pixels: scan it at 600 dpi or less") from error
    # Pillow raises whichever of these its parser meets.
    except (OSError, ValueError, TypeError, SyntaxError, KeyError, EOFError, UserWarning) as error:
        raise DocumentError("the file is corrupt, or is not a TIFF") from error


def _prepared(frame: Image.Image) -> Image.Image:
    """The page upright, in greyscale, with square pixels, and of the size at which OCR reads."""
    across, down = (float(dpi) for dpi in frame.info.get("dpi", (1, 1)))
    stretch = across / down if across > 1 and down > 1 else 1  # A fax has half as many rows as columns.
    image = ImageOps.exif_transpose(frame)
    if image.mode.startswith("I;16"):
        image = image.convert("I").point(lambda level: level / 257)
    elif image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    width, height = image.width, image.height * stretch
    ocr.check_page_shape(width, height)
    scale = ocr.LONG_SIDE / max(width, height)
    return image.convert("L").resize((round(width * scale), round(height * scale)), Image.Resampling.BICUBIC)
