"""The way into OCR, and its limits. It needs no optional package until a picture is read."""

from __future__ import annotations

from collections.abc import Callable

from .page import Array, InputError, Page

MAX_PIXELS = 160_000_000  # A4 at 1,200 dpi and A0 at 300 dpi have 139 million
MOST_READ_PIXELS = 36_000_000  # a larger picture is shrunk to this first
# As a Hub repo's code, this file runs where the package and its extras are unknown.
IS_PACKAGED = __name__.startswith("spatial_modernbert.")
OCR_PACKAGES = '"spatial-modernbert[ocr]"' if IS_PACKAGED else '"rapidocr<3.11" onnxruntime opencv-python-headless'
NO_OCR = f"and OCR is not installed. Run: pip install {OCR_PACKAGES}"
NO_TEXT_LAYER = "there is no text layer"


class IllegibleError(InputError):
    """What looked like text reads as noise."""


def check_pixels(width: float, height: float) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(f"it has {width:,.0f} x {height:,.0f} pixels, and the limit is {MAX_PIXELS:,} a page")


def load_ocr(need: str) -> Callable[[Page, Array, Array], Page]:
    """`with_picture_read`, or an error that begins with why it is needed."""
    try:
        from .picture_ocr import with_picture_read
    except ModuleNotFoundError as error:
        raise InputError(f"{need}, {NO_OCR}") from error
    except ImportError as error:  # such as an OpenCV that is not headless, on a machine with no libGL
        raise InputError(f"{need}, and OCR cannot be loaded: {' '.join(str(error).split())}") from error
    return with_picture_read
