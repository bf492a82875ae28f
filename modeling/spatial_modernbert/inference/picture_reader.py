"""Picture files and PIL images to Pages."""

from __future__ import annotations

import importlib
import math
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from .ocr_loading import MAX_PIXELS, MOST_READ_PIXELS, NO_OCR, NO_TEXT_LAYER, check_pixels, load_ocr
from .page import Array, InputError, Page

FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "GIF", "BMP")
ORIENTATION, SUBFILE_TYPE = 0x0112, 0x00FE  # TIFF and EXIF tags
MOST_FRAMES = 10_000  # Pillow's search for a frame slows with the square of their number
# The warning filters are the whole process's, and a caller's PIL image may be in several threads at once.
DECODING = threading.RLock()


def pillow(module: str) -> Any:
    try:
        return importlib.import_module(f"PIL.{module}")
    except ImportError as error:
        raise InputError(f"{NO_TEXT_LAYER}, {NO_OCR}") from error


@contextmanager
def decoding() -> Iterator[None]:
    """Pillow's decoders raise errors of a dozen types, and warn of damaged metadata and of sizes that we allow."""
    too_large = pillow("Image").DecompressionBombError
    try:
        with DECODING, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="PIL")
            yield
    except InputError:
        raise
    except too_large as error:
        raise InputError(f"it has too many pixels: the limit is {MAX_PIXELS:,} a page") from error
    except MemoryError:
        raise InputError("the picture does not fit in the memory that is left") from None
    except Exception as error:
        raise InputError("the picture is damaged or cut short") from error


def to_grey(image: Any) -> Any:
    """As it looks on white paper, in 8 bits."""
    if image.mode.startswith(("I", "F")):  # Pillow would clip these at 255
        values = np.nan_to_num(np.asarray(image, np.float32)).clip(0)
        return pillow("Image").fromarray((values * (255 / (values.max() or 1))).astype(np.uint8))
    if image.mode == "LAB":
        return image.getchannel("L")
    if not image.has_transparency_data:
        return image.convert("L")
    grey, alpha = image.convert("LA" if image.mode == "La" else "RGBA").convert("LA").split()
    # Light lettering on nothing was made for a dark ground.
    is_light = alpha.getextrema()[1] > 0 and not any(grey.histogram(alpha.point(lambda value: value > 127))[:200])
    ground = pillow("Image").new("L", image.size, 0 if is_light else 255)
    ground.paste(grey, mask=alpha)
    return ground


def pixel_aspect(image: Any) -> float:
    """A pixel's height over its width: about 2 in a fax of standard resolution."""
    across, down = map(float, image.info.get("dpi") or image.info.get("resolution") or (1, 1))
    return across / down if down > 0 and 0.2 < across / down < 5 else 1


def decode(image: Any) -> tuple[Array, tuple[int, int]]:
    """The current frame in grey with square pixels, and its size in its own pixels, both after EXIF's turn."""
    check_pixels(*image.size)
    if not all(image.size):
        raise InputError("it has no pixels")
    aspect = pixel_aspect(image) ** (-1 if image.getexif().get(ORIENTATION) in (5, 6, 7, 8) else 1)
    image.load()
    grey = to_grey(pillow("ImageOps").exif_transpose(image) if image.getexif().get(ORIENTATION, 1) != 1 else image)
    square = np.array(grey.size) * [max(1 / aspect, 1), max(aspect, 1)]
    square = np.ceil(square * min(math.sqrt(MOST_READ_PIXELS / square.prod()), 1)).astype(int)
    return np.asarray(grey.resize(tuple(square.tolist()))), grey.size


def find_frames(image: Any) -> list[int]:
    """The frames of a TIFF that are pages, not thumbnails or masks. One that cannot be reached is the last."""
    frames = []
    for frame in range(MOST_FRAMES + 1):
        try:
            image.seek(frame)
            if not image.tag_v2.get(SUBFILE_TYPE, 0) & 0b101:
                frames.append(frame)
        except EOFError:
            break
        except Exception:  # reading the frame will say so
            frames.append(frame)
            if image.tell() != frame:
                break
    else:
        raise InputError(f"it has over {MOST_FRAMES:,} frames, which is the limit. Split it into smaller files")
    return frames or [0]


class PicturePages(Sequence[Page]):
    """Each page is read when it is asked for."""

    def __init__(self, source: Any, frames: list[int]) -> None:
        self.source, self.frames = source, frames

    def __len__(self) -> int:
        return len(self.frames)

    def decoded(self, frame: int) -> tuple[Array, tuple[int, int]]:
        with decoding(), opened(self.source) as image:
            if image.format == "TIFF":
                image.seek(frame)
            return decode(image)

    def __getitem__(self, index: Any) -> Any:
        frame, size = self.frames[index], (0, 0)
        try:
            grey, size = self.decoded(frame)
            return load_ocr(NO_TEXT_LAYER)(Page.blank(index + 1, *size, "ocr"), grey, np.array([0, 0, *size], float))
        except InputError as error:
            return Page.unreadable(index + 1, *size, str(error))


@contextmanager
def opened(source: Any) -> Iterator[Any]:
    """A file is opened anew for each page, as a failed frame leaves Pillow in no known state."""
    if isinstance(source, Path | bytes):
        with pillow("Image").open(BytesIO(source) if isinstance(source, bytes) else source, formats=FORMATS) as image:
            yield image
    else:
        frame = source.tell()
        try:
            yield source
        finally:
            source.seek(frame)


def portable(image: Any) -> Any:
    """A PIL image as another process can read it. Pickling keeps one frame, and none of a TIFF's tags."""
    with decoding(), opened(image):
        if image.format != "TIFF":
            return image
        if find_frames(image) == [0]:
            image.seek(0)
            return image.copy()
        image.fp.seek(0)
        return image.fp.read()


def read_picture(source: Any) -> PicturePages:
    """From a path, the bytes of a file or a PIL image. Only a TIFF has several pages."""
    with decoding(), opened(source) as image:
        return PicturePages(source, find_frames(image) if image.format == "TIFF" else [0])
