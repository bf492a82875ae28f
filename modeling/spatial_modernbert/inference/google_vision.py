"""Google Cloud Vision's text annotations, of pictures and of files."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from .given_geometry import GivenPage, quads_to_page, quads_to_sides, to_axes, to_coordinates, to_degrees
from .given_pages import PageReader, numbered
from .page import Array, InputError
from .service_json import Json, check_success, get, has, points_to_quad, reported_failure

HYPHEN = ("HYPHEN", 4)  # a break that stands for a printed hyphen; Python's SDK saves its number
WIDEST_JOIN = 0.6  # text heights between the pieces of one word; further apart, a missing break is a slip
ANNOTATIONS = ("fullTextAnnotation", "textAnnotations")


class Piece(NamedTuple):
    """What Vision calls a word: it sets punctuation apart, so that "1,234.50" may be five."""

    text: str
    quad: Array
    opens: bool  # a break stands before it
    closes: bool


def is_vision(response: Json) -> bool:
    return has(response, "responses", *ANNOTATIONS)


def outline_to_quad(outline: Json, width: float | None, height: float | None) -> Array:
    """A coordinate that is zero is left out."""
    if shares := get(outline, "normalizedVertices", None):
        if not (width and height):
            raise InputError("its vertices are normalized, but it has no width and height")
        return to_coordinates(points_to_quad(shares, 0), 2) * to_coordinates([width, height])
    return to_coordinates(points_to_quad(get(outline, "vertices"), 0), 2)


def page_to_pieces(page: Json, width: float | None, height: float | None) -> Iterator[Piece]:
    for paragraph in (paragraph for block in get(page, "blocks", []) for paragraph in get(block, "paragraphs", [])):
        for index, word in enumerate(get(paragraph, "words", [])):
            symbols = get(word, "symbols")
            found = [get(get(part, "property", {}), "detectedBreak", None) for part in (word, *symbols)]
            breaks = [gap for gap in found if gap is not None]  # one of unknown type is empty
            before = [get(gap, "isPrefix", False) for gap in breaks]
            hyphen = any(get(gap, "type", None) in HYPHEN for gap in breaks)
            text = "".join(get(symbol, "text", "") for symbol in symbols)
            quad = outline_to_quad(get(word, "boundingBox"), width, height)
            yield Piece(
                text + "-" * (hyphen and not text.endswith("-")), quad, any(before) or not index, not all(before)
            )


def annotations_to_pieces(annotations: list[Json]) -> Iterator[Piece]:
    """The first annotation is the whole text, whose spaces are the breaks."""
    whole, end = get(annotations[0], "description"), 0
    for annotation in annotations[1:]:
        text = get(annotation, "description")
        joined = whole.startswith(text, end)
        end = max(end, whole.find(text, end, end + len(text) + 8) + len(text))
        yield Piece(text, outline_to_quad(get(annotation, "boundingPoly"), None, None), not joined, False)


def joined_quad(first: Array, second: Array) -> Array | None:
    """The outline of two pieces, if they stand side by side on a line."""
    quads = np.stack([first, second])
    axes = to_axes(float(to_degrees(quads_to_sides(quads)[0].sum(0))))
    corners = quads @ axes.T
    starts, ends = corners.min(1), corners.max(1)
    (along, across), height = starts.max(0) - ends.min(0), (ends - starts)[:, 1].max()
    if along > WIDEST_JOIN * height or across > 0:
        return None
    (left, top), (right, bottom) = starts.min(0), ends.max(0)
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]]) @ axes


def pieces_to_page(pieces: list[Piece], width: float | None, height: float | None) -> GivenPage:
    words: list[str] = []
    quads: list[Array] = []
    closed = True
    for piece in pieces:
        if closed or piece.opens or (quad := joined_quad(quads[-1], piece.quad)) is None:
            words.append(piece.text)
            quads.append(piece.quad)
        else:
            words[-1], quads[-1] = words[-1] + piece.text, quad
        closed = piece.closes
    return quads_to_page(words, to_coordinates(quads, 4, 2), width, height)


def vision_to_page(response: Json) -> GivenPage:
    check_success(response)
    full = get(response, "fullTextAnnotation", {})
    if pages := get(full, "pages", None):
        if len(pages) > 1:
            raise InputError(f"one response holds {len(pages)} pages, and Vision gives each its own")
        size = get(pages[0], "width", None) or None, get(pages[0], "height", None) or None
        return pieces_to_page(list(page_to_pieces(pages[0], *size)), *size)
    if len(annotations := get(response, "textAnnotations", [])) > 1:
        return pieces_to_page(list(annotations_to_pieces(annotations)), None, None)
    if annotations or get(full, "text", "") or any(response[key] for key in response if key.lower() != "context"):
        raise InputError("it has no words with boxes. Ask Vision for DOCUMENT_TEXT_DETECTION")
    return pieces_to_page([], None, None)


def unwrapped(responses: list[Json]) -> Iterator[tuple[Json, int]]:
    """Each picture's response, and its file's count of pages. A batch holds files, and a file holds pictures."""
    for response in responses:
        if has(response, "responses") and not reported_failure(response):
            for picture, total in unwrapped(get(response, "responses")):
                yield picture, total or get(response, "totalPages", 0)
        else:
            yield response, 0


def read_vision(responses: list[Json]) -> dict[int, PageReader]:
    pages, count = [], 0
    for response, total in unwrapped(responses):
        number = has(response, "context") and get(get(response, "context"), "pageNumber", 0)
        pages.append((number, partial(vision_to_page, response)))
        count = max(count, int(total))
    return numbered(pages, count)
