"""The page that an overlay is drawn on: a PDF's or a picture's own, or else its words set in their boxes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache, partial
from typing import Any

from PIL import Image, ImageDraw, ImageFont

from ..inference.document import PageInfo
from ..inference.page import InputError, Page
from ..inference.pdf_reader import PdfPages, load_page
from ..inference.pdfium_api import LOCK, pdfium
from ..inference.reading import Source, open_pages
from ..inference.words_reader import GivenPages
from .notes import without_controls

Word = tuple[str, Sequence[float], int]  # text, box, and direction in degrees clockwise
Backdrop = Callable[[PageInfo], Image.Image | None]  # of `picture_size`; None where there is no picture

LONG_SIDE, LEAST_WIDTH, LONGEST_SIDE = 1800, 700, 8000  # pixels; a till roll needs more length than a sheet


@cache
def font(size: int) -> Any:
    """Pillow's own font has little beyond ASCII, so one of the system's comes first."""
    for name in ("DejaVuSans.ttf", "Arial.ttf", "arial.ttf"):
        with suppress(OSError):
            return ImageFont.truetype(name, size)
    return ImageFont.load_default(size)


def picture_size(page: PageInfo) -> tuple[int, int]:
    long, short = max(page.width, page.height), min(page.width, page.height)
    scale = min(max(LONG_SIDE / long, LEAST_WIDTH / short), LONGEST_SIDE / long)
    return max(round(page.width * scale), 1), max(round(page.height * scale), 1)


def words_to_picture(words: Iterable[Word], page: PageInfo) -> Image.Image:
    picture = Image.new("L", picture_size(page), 255)
    scale, letters = picture.width / page.width, font(32)
    for text, box, angle in words:
        x0, y0, x1, y1 = (round(min(max(side * scale, 0), max(picture.size))) for side in box)
        text = " ".join(without_controls(text).split())[:200]
        ink = Image.new("L", (max(round(letters.getlength(text)), 1), 40))
        ImageDraw.Draw(ink).text((0, 0), text, 255, letters)
        ink = ink.rotate(-angle, expand=True).resize((max(x1 - x0, 1), max(y1 - y0, 1)))
        picture.paste(0, (x0, y0), ink)
    return picture


def check_same_page(page: PageInfo, size: Sequence[float] | None) -> None:
    if size is None or any(
        abs(own - given) > 0.01 * own for own, given in zip((page.width, page.height), size, strict=True)
    ):
        raise InputError(f"it has no page {page.page} of the size that was read. Is it the same file?")


def draw_page(pages: Any, page: PageInfo, *, colour: bool) -> Image.Image:
    """Only a PDF keeps its `colour`: a picture is shown as OCR saw it."""
    index, size = page.page - 1, picture_size(page)
    if isinstance(pages, GivenPages):  # an OCR service may number its pages from anywhere
        given = pages[pages.numbers.index(page.page)] if page.page in pages.numbers else Page.blank(0, 0, 0, None)
        check_same_page(page, (given.width, given.height))
        return words_to_picture(zip(given.words, given.boxes.tolist(), given.angles.tolist(), strict=True), page)
    if not 0 <= index < len(pages):
        check_same_page(page, None)
    if isinstance(pages, PdfPages):
        try:
            with LOCK, closing(load_page(pages.document, index)) as pdf_page:
                check_same_page(page, pdf_page.get_size())
                with closing(pdf_page.render(size[0] / page.width, grayscale=not colour)) as bitmap:
                    picture = bitmap.to_pil().convert("RGB" if colour else "L")
            # PDFium rounds the size up. Cutting that pixel off is quicker and sharper than scaling.
            is_rounded = all(0 <= own - wanted <= 1 for own, wanted in zip(picture.size, size, strict=True))
            return picture.crop((0, 0, *size)) if is_rounded else picture.resize(size)
        except pdfium.PdfiumError as error:
            raise InputError(f"page {page.page} is damaged") from error
    grey, own_size = pages.decoded(pages.frames[index])
    check_same_page(page, own_size)
    return Image.fromarray(grey).resize(size)


@contextmanager
def open_backdrops(source: Source, password: str | None, *, colour: bool = False) -> Iterator[Backdrop]:
    if source is None:
        yield lambda page: None
    else:
        with open_pages(source, password) as pages:
            yield partial(draw_page, pages, colour=colour)
