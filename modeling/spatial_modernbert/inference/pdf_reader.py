"""PDFs to Pages."""

from __future__ import annotations

import logging
import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from .leaders import without_leaders
from .looks import with_shading
from .page import TURN, InputError, Page, centres, check_word_count, joined, turned_boxes
from .pdf_pictures import LONGEST_STAMP, find_pictures, point_length, with_pictures_read
from .pdf_shapes import Shapes, read_shapes
from .pdf_turning import set_frame, turned_in_place
from .pdf_words import read_words
from .pdfium_api import LOCK, pdfium, raw
from .right_to_left import with_spelling_as_read
from .turned_blocks import find_blocks

# PDFium keeps every font and picture that it has parsed until the file is closed, about 125 kB for a report page.
PAGES_PER_OPENING = 250  # a million pixels of a picture count as a page

# The fields of an XFA form are read without XFA, so pypdfium2's advice to rebuild it is of no use.
logging.getLogger(pdfium.PdfDocument.__module__).addFilter(lambda record: "XFA support" not in record.getMessage())


class PdfPages(Sequence[Page]):
    """The pages of an open PDF, each read when it is asked for."""

    def __init__(self, source: Path | bytes, password: str | None) -> None:
        self.source, self.password, self.pages_held = source, password, 0.0
        self.version, self.reader = file_version(source), open_document(source, password)
        self.lent: Any = None

    @property
    def document(self) -> Any:
        """For callers that draw pages or read tags, under LOCK. Unlike `reader`, it stays open until the end."""
        with LOCK:
            if self.lent is None:
                self.lent = open_document(self.source, self.password)
            return self.lent

    def __len__(self) -> int:
        with LOCK:
            return len(self.reader)

    def __getitem__(self, index: Any) -> Any:
        if not 0 <= index < len(self):
            raise IndexError(index)
        size = (0.0, 0.0)
        try:
            with LOCK:
                self.release_memory()
                with closing(load_page(self.reader, index)) as pdf_page:
                    size = pdf_page.get_size()
                    page, shapes = read_page(pdf_page)
                    self.pages_held += 1 + math.prod(shapes.largest_picture) / 1e6
                    typed, pictures = find_pictures(pdf_page, page, shapes)
            read = with_pictures_read(typed, pictures)  # slow, so outside the lock
            return replace(read, number=index + 1, watermark=page.watermark)
        except pdfium.PdfiumError:
            return Page.unreadable(index + 1, *size, "it is damaged")
        except InputError as error:
            return Page.unreadable(index + 1, *size, str(error))

    def release_memory(self) -> None:
        """A file that has been moved or replaced meanwhile is read on as it was opened."""
        if self.pages_held >= PAGES_PER_OPENING and file_version(self.source) == self.version:
            spent, self.reader, self.pages_held = self.reader, open_document(self.source, self.password), 0
            spent.close()

    def close(self) -> None:
        with LOCK:
            self.reader.close()
            if self.lent is not None:
                self.lent.close()


def file_version(source: Path | bytes) -> tuple[int, ...] | None:
    if isinstance(source, Path):
        with suppress(OSError):
            status = source.stat()
            return status.st_ino, status.st_size, status.st_mtime_ns
    return None


def open_document(source: Path | bytes, password: str | None) -> Any:
    with LOCK, ExitStack() as on_failure:
        try:
            document = on_failure.enter_context(closing(pdfium.PdfDocument(source, password=password)))
            document.init_forms()  # PDFium then draws the values of fields that were filled in but never drawn
        except UnicodeEncodeError as error:
            raise InputError("the password is not valid text") from error
        except pdfium.PdfiumError as error:
            if error.err_code == raw.FPDF_ERR_PASSWORD:
                raise InputError(
                    "the password is wrong"
                    if password
                    else "it is locked with a password. Give it with --password or password="
                ) from error
            if error.err_code == raw.FPDF_ERR_SECURITY:
                raise InputError("it is locked with a kind of encryption that PDFium cannot open") from error
            raise InputError("it is damaged, or not a PDF") from error
        on_failure.pop_all()
        return document


def open_pdf(source: Path | bytes, password: str | None = None) -> closing[PdfPages]:
    return closing(PdfPages(source, password))


def load_page(document: Any, index: int) -> Any:
    """Filled form fields and typed-on text are annotations, which have no text until they are flattened."""
    page = document[index]
    kinds = []
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        kinds.append(raw.FPDFAnnot_GetSubtype(annotation))
        raw.FPDFPage_CloseAnnot(annotation)
    if {*kinds}.isdisjoint((raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT)):
        return page
    with closing(page):
        for number, kind in reversed(list(enumerate(kinds))):
            if kind in (raw.FPDF_ANNOT_WATERMARK, raw.FPDF_ANNOT_HIGHLIGHT):  # they would become words and shading
                raw.FPDFPage_RemoveAnnot(page, number)
        # Flattening writes the page's boxes anew, and would lose those that it inherits.
        set_frame(page, page.get_bbox(), page.get_rotation())
        raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
    return document[index]


def words_at_rotation(page: Any, quarters: int, more: int = 0) -> Page:
    """As read with the page turned so far clockwise, and displayed `more` further. Placed on the page unturned."""
    with turned_in_place(page, quarters, more % 4) as (width, height), closing(page.get_textpage()) as text_page:
        words = read_words(text_page.raw)
    return replace(words, boxes=words.boxes + np.tile([0, height], 2), width=width, height=height).turned(-quarters)


def with_blocks_read_upright(page: Page, read_turned: Callable[[int], Page]) -> Page:
    """An upright page without leaders. The words that run as a sideways table does are read again, turned upright."""
    parts = []
    for quarters in sorted({block.quarters for block in find_blocks(page)}):
        readings = page, read_turned(-quarters)
        first, second = (own.select(np.flatnonzero(own.angles == 90 * quarters)) for own in readings)
        # A word takes the direction of its first character, so the two readings may share the text out differently.
        part = second if sorted("".join(first.words)) == sorted("".join(second.words)) else first
        parts.append(without_leaders(replace(part, rules=part.rules[:0]).turned(-quarters)).turned(quarters))
        page = page.select(np.flatnonzero(page.angles != 90 * quarters))
    if not parts:
        return without_leaders(page)
    parts.insert(0, without_leaders(page))
    looks = np.vstack([part.looks for part in parts if part.looks is not None])
    readers = np.repeat(np.arange(len(parts)), [len(part.words) for part in parts])
    looks[:, TURN] = np.argsort(np.lexsort((looks[:, TURN], readers)))  # each reading counts from 0
    return replace(joined(parts), looks=looks)


def read_page(page: Any) -> tuple[Page, Shapes]:
    """Its text layer and what it draws, both as displayed."""
    shown_quarters = page.get_rotation() // 90
    left, bottom, right, top = page.get_bbox()
    words = words_at_rotation(page, shown_quarters)
    upright_quarters = -words.main_direction % 4
    if words.words and upright_quarters != shown_quarters:
        words = words_at_rotation(page, upright_quarters)
    shapes, origin = read_shapes(page.raw, point_length(words)), np.array([left, -top, left, -top])
    size = np.array([right - left, top - bottom])

    def placed(found: Page) -> Page:
        moved = replace(found, rules=shapes.rules - origin, text_source="pdf")
        sized = replace(moved, width=float(size[0]), height=float(size[1]))
        return with_shading(crop(sized), shapes.shading - origin).turned(upright_quarters)

    result = placed(words)
    if np.count_nonzero(result.angles % 90) > max(len(result.words) / 2, LONGEST_STAMP):
        raise InputError("most of its text is slanted. Straighten the page first")
    result = with_blocks_read_upright(result, lambda more: placed(words_at_rotation(page, upright_quarters, more)))
    result = with_spelling_as_read(result)
    check_word_count(len(result.words))
    pictures, curves = (
        turned_boxes(np.clip(boxes - origin, 0, np.tile(size, 2)), size[0], size[1], shown_quarters)
        for boxes in (shapes.pictures, shapes.curves)
    )
    shown = result.turned(shown_quarters - upright_quarters)
    return shown, replace(shapes, rules=shown.rules, pictures=pictures, curves=curves)


def crop(page: Page) -> Page:
    size, middles = np.array([page.width, page.height]), centres(page.boxes)
    shown = ((middles >= 0) & (middles <= size)).all(1)
    rules = page.rules[((page.rules[:, 2:] >= 0) & (page.rules[:, :2] <= size)).all(1)]
    return replace(
        page if shown.all() else page.select(np.flatnonzero(shown)), rules=np.clip(rules, 0, np.tile(size, 2))
    )
