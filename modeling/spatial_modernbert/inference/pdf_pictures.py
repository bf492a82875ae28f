"""The parts of a PDF page whose words are not in its text layer, drawn for OCR."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .ocr_loading import MAX_PIXELS, MOST_READ_PIXELS, NO_TEXT_LAYER, IllegibleError, check_pixels, load_ocr
from .page import Array, InputError, Page, areas_of, centres, hull, joined
from .pdf_shapes import Shapes
from .pdfium_api import pdfium, raw, returned
from .picture_screening import SCREENING_SCALE, holds_print, pictures_to_regions
from .writing_systems import has_any

MARGIN = 0.1  # share of the page at each edge where a scan gets its stamps and page numbers
LONGEST_STAMP = 12  # words elsewhere on a scan, such as "Exhibit 12"
FEWEST_LAYER_WORDS = 50  # over a picture, for them to be its text layer, or for it to be their stationery
LARGEST_LOGO, LARGEST_LETTERHEAD = 0.03, 0.15  # shares of the page
MOST_LOGO_CURVES, FEWEST_LETTERING_CURVES = 30, 120  # outlines; a letter has one to three
READING_SCALE = 300 / 72  # pixels a point
LEAST_PAGE_PIXELS = 4e6  # a scan can be set on a page of any size
UNKNOWN = re.compile("[\ufffd\ue000-\uf8ff]")
TALLEST_PRINT = 0.035  # share of the page's longer side, for a word typed over a picture to be more than a watermark
USUAL_TEXT_HEIGHTS = (4, 40)  # points
UNMAPPED_FONTS = "its fonts do not say which characters they draw"
UNMAPPED_FIGURES = "a font does not say which characters some of its figures or words have"
PARTLY_A_PICTURE = "part of it is a picture of text"


@dataclass(frozen=True)
class Picture:
    grey: Array
    region: Array  # on the page as displayed
    need: str  # why it has to be read


def point_length(page: Page) -> float:
    """In the page's units. PDFium does not tell /UserUnit, so text of an unlikely size is taken for 10 points."""
    heights = np.sort((page.boxes[:, 2:] - page.boxes[:, :2])[np.arange(len(page.words)), (page.angles % 180 == 0) * 1])
    if len(heights) <= LONGEST_STAMP:
        return 1
    usual = float(heights[len(heights) // 2])
    return usual / 10 if usual > 0 and not USUAL_TEXT_HEIGHTS[0] < usual < USUAL_TEXT_HEIGHTS[1] else 1


def render(pdf_page: Any, page: Page, region: Array, scale: float) -> Array:
    if (region[2:] - region[:2]).min() * scale < 3:
        return np.full((1, 1), 255, np.uint8)
    margins = np.array([region[0], page.height - region[3], page.width - region[2], region[1]]).clip(0)
    bitmap = pdf_page.render(scale, crop=tuple(margins.tolist()), grayscale=True)
    try:
        return bitmap.to_numpy().reshape(bitmap.height, bitmap.width).copy()
    finally:
        bitmap.close()


def draw_picture(pdf_page: Any, page: Page, region: Array, need: str) -> Picture:
    if page.width * page.height > MAX_PIXELS:
        raise InputError(
            f"it measures {page.width:,.0f} x {page.height:,.0f} points, and the limit for OCR is {MAX_PIXELS:,} "
            "square points"
        )
    scale = max(READING_SCALE, math.sqrt(LEAST_PAGE_PIXELS / (page.width * page.height)))
    scale = min(scale, math.sqrt(MOST_READ_PIXELS / (region[2:] - region[:2]).prod()))
    grey = render(pdf_page, page, region, scale)
    if not np.ptp(grey):
        # PDFium draws nothing for a picture that it cannot decode, which would pass for a blank page.
        for picture in pdf_page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]):
            if not (bitmap := raw.FPDFImageObj_GetBitmap(picture)):
                raise pdfium.PdfiumError("a picture cannot be decoded")
            raw.FPDFBitmap_Destroy(bitmap)
    return Picture(grey, region, need)


def words_within(page: Page, region: Array) -> int:
    middles = centres(page.boxes)
    return int(((region[:2] < middles) & (middles < region[2:])).all(1).sum())


def shows_print(pdf_page: Any, page: Page, region: Array, tables_only: bool) -> bool:
    scale = SCREENING_SCALE * min(
        1 / min(point_length(page), 1), 1200 / min(page.width, page.height)
    )  # a large page has large print
    typed = (page.boxes - np.tile(region[:2], 2)) * scale
    return holds_print(render(pdf_page, page, region, scale), typed, tables_only=tables_only)


def has_unusable_fonts(page: Page) -> bool:
    """A font that does not say which characters it draws gives replacement or private characters."""
    if not has_any(UNKNOWN, page.words):
        return False
    text = "".join(word for word in page.words if len(word) > 1 or word == "\ufffd")  # a bullet is private too
    return len(UNKNOWN.findall(text)) > 0.2 * len(text)


def find_unreadable(page: Page) -> Array:
    """Figures that have an unknown character, and words that have little else. A bullet or a rating is neither."""
    found = np.zeros(len(page.words), bool)
    if has_any(UNKNOWN, page.words):
        for index, word in enumerate(page.words):
            if unknown := UNKNOWN.findall(word):
                is_lost = len(unknown) > max(len(word) / 2, 1) and (len({*unknown}) > 1 or "\ufffd" in unknown)
                found[index] = is_lost or any(map(str.isdigit, word))
    return found


def find_sprawling(page: Page) -> Array:
    """The words whose boxes may hold much of a picture that lies under them. A slide's many large words do not."""
    thickness = (page.boxes[:, 2:] - page.boxes[:, :2]).min(1)
    slanted, is_tall = page.angles % 90 != 0, thickness > TALLEST_PRINT * max(page.width, page.height)
    is_stamp = len({page.words[word] for word in np.flatnonzero(is_tall & ~slanted)}) <= LONGEST_STAMP
    return slanted | (is_tall & is_stamp)


@contextmanager
def hidden(texts: Array) -> Iterator[None]:
    """Those pieces of text are not drawn meanwhile."""
    returned(raw.FPDFPageObj_SetIsActive, texts, np.zeros(len(texts), int))
    try:
        yield
    finally:
        returned(raw.FPDFPageObj_SetIsActive, texts, np.ones(len(texts), int))


def find_pictures(pdf_page: Any, page: Page, shapes: Shapes) -> tuple[Page, list[Picture]]:
    """The page with those of its words that can be used, and what OCR has to add. All as displayed."""
    whole = np.array([0, 0, page.width, page.height])
    if has_unusable_fonts(page):
        blank = Page.blank(page.number, page.width, page.height, "ocr")
        return blank, [draw_picture(pdf_page, page, whole, UNMAPPED_FONTS)]
    # The whole page, as OCR needs the lines around a word to find its size and its way up.
    pictures = [draw_picture(pdf_page, page, whole, UNMAPPED_FIGURES)] if find_unreadable(page).any() else []
    if not whole[2:].all() or (not len(shapes.pictures) and len(shapes.curves) <= MOST_LOGO_CURVES):
        return page, pictures
    sprawling = find_sprawling(page)
    with hidden(shapes.texts) if sprawling.any() else nullcontext():  # a watermark would spoil the print under it
        drawn, error = find_print(pdf_page, page, sprawling, shapes)
    return replace(page, error=error), drawn + pictures


def find_print(pdf_page: Any, page: Page, sprawling: Array, shapes: Shapes) -> tuple[list[Picture], str | None]:
    """The pictures and lettering that show print, and why some of them cannot be drawn."""
    size = np.array([page.width, page.height])
    whole = np.append([0, 0], size)
    covered = areas_of(shapes.pictures).sum() / size.prod()
    body = np.append(MARGIN * size, (1 - MARGIN) * size)
    drawn = covered > (LARGEST_LETTERHEAD if page.words else LARGEST_LOGO) or len(shapes.curves) > MOST_LOGO_CURVES
    if not words_within(page, body) and (covered > 2 / 3 or (drawn and len(page.words) < 40)):
        check_pixels(*shapes.largest_picture)
        return [draw_picture(pdf_page, page, whole, NO_TEXT_LAYER)], None
    page = page.select(np.flatnonzero(~sprawling))  # a watermark or a cover's title: the picture has to tell which
    regions = [
        region
        for region in pictures_to_regions(shapes.pictures, size)
        if words_within(page, region) < FEWEST_LAYER_WORDS
    ]
    if len(shapes.curves) >= FEWEST_LETTERING_CURVES:
        lettering = (hull(shapes.curves) + np.array([-4, -4, 4, 4])).clip(0, np.tile(size, 2))
        regions += [lettering] * bool((lettering[2:] - lettering[:2] > 20).all())
    is_stamped_scan = covered > 2 / 3 and words_within(page, body) < LONGEST_STAMP
    need = NO_TEXT_LAYER if is_stamped_scan else PARTLY_A_PICTURE
    try:
        if regions:
            check_pixels(*shapes.largest_picture)
        regions = [region for region in regions if shows_print(pdf_page, page, region, not is_stamped_scan)]
        return [draw_picture(pdf_page, page, region, need) for region in regions], None
    except InputError as error:
        if is_stamped_scan:
            raise
        return [], f"a picture on it cannot be read: {error}"


def with_picture_read(page: Page, picture: Picture) -> Page:
    """Words that would hide what OCR finds give way to it, and come back where it finds nothing."""
    yielding = find_unreadable(page) if picture.need == UNMAPPED_FIGURES else find_sprawling(page)
    kept = page.select(np.flatnonzero(~yielding))
    read = load_ocr(picture.need)(kept, picture.grey, picture.region)
    if len(read.words) == len(kept.words):
        return page
    found = read.select(np.arange(len(kept.words), len(read.words)))
    rest = page.select(np.array([i for i in np.flatnonzero(yielding) if not words_within(found, page.boxes[i])], int))
    if not rest.words:
        return read
    rest, level = (replace(own, rules=own.rules[:0]) for own in (rest, rest.level or rest))
    return replace(joined([read, rest]), level=joined([read.level or read, level]), text_source="pdf+ocr")


def with_pictures_read(page: Page, pictures: list[Picture]) -> Page:
    """Where OCR fails, a page that has text of its own keeps it, beside the error."""
    for picture in pictures:
        try:
            page = with_picture_read(page, picture)
        except InputError as error:
            if picture.need not in (PARTLY_A_PICTURE, UNMAPPED_FIGURES):
                raise
            # The hatching of a chart can pass for words.
            if picture.need == UNMAPPED_FIGURES or not isinstance(error, IllegibleError):
                page = replace(page, error=str(error))
    return page
