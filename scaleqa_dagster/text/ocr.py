"""Reads a scanned page with RapidOCR, whose models come inside its wheel."""

from functools import cache
from typing import Any

import cv2
import numpy as np
import pypdfium2
from numpy.typing import NDArray

from scaleqa_dagster.errors import DocumentError
from scaleqa_dagster.text.lines import Line, Page, reading_order

Image = NDArray[Any]  # Grey, one byte a pixel.

LONG_SIDE = 2000  # Pixels, whatever size the page claims: about 170 dpi on A4.
POINTS_PER_PIXEL = 842 / LONG_SIDE
TILTS = np.arange(-5, 5.01, 0.1)  # Degrees.
# One thread, because the pipeline runs a process on each core.
ENGINE_SETTINGS = {
    "EngineConfig.onnxruntime.intra_op_num_threads": 1,
    "EngineConfig.onnxruntime.inter_op_num_threads": 1,
    "Global.log_level": "critical",
    "Global.use_cls": False,  # It turns good lines upside down.
    "Rec.rec_batch_num": 1,  # A batch is padded to its longest line.
}

cv2.setNumThreads(1)


def rasterise(page: pypdfium2.PdfPage) -> Image:
    short, long = sorted(page.get_size())
    if not long / 20 < short:
        raise DocumentError(f"a page has an absurd size, {short:,.0f} by {long:,.0f} points")
    return page.render(scale=LONG_SIDE / long, grayscale=True).to_numpy().squeeze().copy()


def is_blank(image: Image) -> bool:
    """Less ink than one short word. Specks of dust are smoothed away first."""
    return np.count_nonzero(_ink(cv2.medianBlur(image, 3))) < 100


def recognise(image: Image) -> Page:
    found = _engine()(cv2.cvtColor(_straightened(image), cv2.COLOR_GRAY2BGR))
    if not getattr(found, "txts", None):
        return []
    boxes = found.boxes * POINTS_PER_PIXEL
    # A box's height follows its letters' shapes, so it says nothing sure about the type's size.
    size = float(np.median(np.ptp(boxes[:, :, 1], axis=1))) * 0.8
    return reading_order(
        [
            Line(f"{text} ", float(box[:, 0].min()), float(box[:, 0].max()), float(box[:, 1].mean()), size)
            for box, text in zip(boxes, found.txts, strict=True)
        ]
    )


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params=ENGINE_SETTINGS)


def _ink(image: Image) -> Image:
    return image < np.median(image) - 50


def _straightened(image: Image) -> Image:
    """Turns the page to the angle at which its ink falls into the sharpest rows."""
    ys, xs = np.nonzero(_ink(image[::2, ::2]))
    width = image.shape[1]

    def sharpness(tilt: float) -> float:
        rows = np.bincount((ys - xs * np.tan(np.radians(tilt)) + width).astype(int))
        return float(np.square(rows).sum())

    turn = cv2.getRotationMatrix2D((width / 2, len(image) / 2), float(max(TILTS, key=sharpness)), 1)
    paper = (float(np.median(image)),)
    return cv2.warpAffine(image, turn, (width, len(image)), flags=cv2.INTER_CUBIC, borderValue=paper)
