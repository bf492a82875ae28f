"""Shows PDFium a page's text upright and from the origin: elsewhere it finds other spaces and line ends."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from .pdfium_api import raw, returned, written


@contextmanager
def turned_in_place(page: Any, quarters: int, displayed: int) -> Iterator[tuple[float, float]]:
    """Meanwhile, the page's text is turned clockwise within a crop box that starts at (0, 0). Yields its size.

    PDFium takes the direction of lines from most of the text, so for a sideways block the page is only `displayed`
    turned, which sets the order of its characters.
    """
    left, bottom, right, top = box = page.get_bbox()
    size = (top - bottom, right - left) if quarters % 2 else (right - left, top - bottom)
    rotation = page.get_rotation()
    if not (quarters or displayed or rotation or left or bottom):
        yield size
        return
    turns = [
        (1, 0, 0, 1, -left, -bottom),
        (0, -1, 1, 0, -bottom, right),
        (-1, 0, 0, -1, right, top),
        (0, 1, -1, 0, top, -left),
    ]
    items = returned(raw.FPDFPage_GetObject, page.raw, np.arange(raw.FPDFPage_CountObjects(page)))
    items = items[np.isin(returned(raw.FPDFPageObj_GetType, items), (raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_FORM))]
    matrices = np.ascontiguousarray(written(raw.FPDFPageObj_GetMatrix, items), np.float32)
    returned(raw.FPDFPageObj_TransformF, items, ctypes.byref(raw.FS_MATRIX(*turns[quarters])))
    set_frame(page, (0, 0, *size), 90 * displayed)
    try:
        yield size
    finally:
        returned(raw.FPDFPageObj_SetMatrix, items, matrices.ctypes.data + matrices.strides[0] * np.arange(len(items)))
        set_frame(page, box, rotation)


def set_frame(page: Any, box: tuple[float, ...], rotation: int) -> None:
    page.set_mediabox(*box)
    page.set_cropbox(*box)
    page.set_rotation(rotation)
