"""Amazon Textract's blocks, whose coordinates are shares of a page of unknown shape."""

from __future__ import annotations

import re
from functools import partial

import numpy as np

from .given_geometry import GivenPage, ink_extent, quads_to_page, quads_to_sides, strokes_to_skew, to_coordinates
from .given_pages import PageReader, group_by_page, numbered, refuse
from .page import Array, InputError
from .service_json import Json, check_success, get, has, points_to_quad
from .text_files import keyword

NARROW, WIDE = re.compile(r"[fijlrtI.,:;'!|()\[\]/ -]"), re.compile(r"[mwA-HK-Z%&@]")
LETTER_WIDTH, NARROWER, WIDER = 0.53, 0.24, 0.16  # in font sizes, between Helvetica and Times
LETTER_ERROR = 1.3  # factor by which a narrow or wide font may mislead
LEAST_TELLING_SKEW = 1  # degrees
USUAL_ASPECT = 0.75  # between A4 and Letter, for a page with no words to measure
INCOMPLETE = "Textract's result goes on in another response (NextToken). Save all the responses, as one list"


def is_textract(response: Json) -> bool:
    return has(response, "jobStatus", "expenseDocuments", "documentMetadata") or any(
        has(block, "blockType") for block in get(response, "blocks", [])[:1]
    )


def block_to_quad(block: Json) -> list[list[float]]:
    geometry = get(block, "geometry")
    if polygon := get(geometry, "polygon", None):
        return points_to_quad(polygon)
    left, top, width, height = (float(get(get(geometry, "boundingBox"), n)) for n in ("left", "top", "width", "height"))
    return [[left, top], [left + width, top], [left + width, top + height], [left, top + height]]


def children(block: Json) -> list[str]:
    links = get(block, "relationships", [])
    return [child for link in links if keyword(get(link, "type")) == "child" for child in get(link, "ids")]


def letters_to_aspect(words: list[str], quads: Array) -> float:
    """The page's width over its height: that at which the words are as long as their letters make them."""
    aspects = []
    for word, along, down in zip(words, *quads_to_sides(quads), strict=True):
        axis = int(abs(along[1]) > abs(along[0]))
        length, font = abs(along[axis]), abs(down[1 - axis]) / sum(ink_extent(word))
        if length and font and word.isascii() and sum(map(str.isalnum, word)) > 1:
            letters = LETTER_WIDTH * len(word) - NARROWER * len(NARROW.findall(word)) + WIDER * len(WIDE.findall(word))
            aspects.append(np.log(letters * font / length) * (-1 if axis else 1))
    return float(np.exp(np.median(aspects))) if aspects else USUAL_ASPECT


def estimate_aspect(words: list[str], quads: Array) -> float:
    """On a skewed page only one aspect makes the words' corners square, and that is exact. A photo may have none."""
    rough = letters_to_aspect(words, quads)
    along, down = quads_to_sides(quads)
    across, upwards = (along * down).sum(0)
    slanted = abs(strokes_to_skew(along * [rough, 1])) > LEAST_TELLING_SKEW and across * upwards < 0
    exact = float(np.sqrt(-upwards / across)) if slanted else rough
    return exact if 1 / LETTER_ERROR < exact / rough < LETTER_ERROR else rough


def blocks_to_page(blocks: list[Json], paginated: bool) -> GivenPage:
    by_id = {get(block, "id", index): block for index, block in enumerate(blocks)}
    kinds = {key: keyword(get(block, "blockType")) for key, block in by_id.items()}
    # A page's children include tables and forms, which users may strip from a result that they know to be whole.
    parents = ("page", "line") if paginated else ("line",)
    lost = any(child not in by_id for key in by_id if kinds[key] in parents for child in children(by_id[key]))
    if lost or (paginated and "page" not in kinds.values()):
        raise InputError("some of its blocks are missing. Save all the responses whole, as one list")
    places = {key: place for place, key in enumerate(key for key in by_id if kinds[key] == "word")}
    members = [children(by_id[key]) for key in by_id if kinds[key] == "line"]
    if members and not places:
        raise InputError("it has LINE blocks but no WORD blocks")
    if other := [child for line in members for child in line if child not in places]:
        raise InputError(f"block {other[0]!r:.40} is in a LINE, but its type is {kinds[other[0]]!r:.40} and not WORD")
    lines = [[places[child] for child in line] for line in members]
    words = [get(by_id[key], "text") for key in places]
    quads = to_coordinates([block_to_quad(by_id[key]) for key in places], 4, 2)
    width = estimate_aspect(words, quads)
    return quads_to_page(words, quads * [width, 1], width, 1.0, lines)


def read_textract(responses: list[Json]) -> dict[int, PageReader]:
    """The responses are the parts of one job, or else each is a document's next page."""
    tokens = [get(response, "nextToken", None) for response in responses]
    paginated = any(tokens) or any(has(response, "jobStatus") for response in responses)
    parts, warnings, total = [], dict[int, str](), 0
    for response in responses:
        check_success(response)
        total = max(total, int(get(get(response, "documentMetadata", {}), "pages", 0)))
        for warning in get(response, "warnings", []):
            cause = f"Textract could not read it: {get(warning, 'errorCode', 'no cause given')!r:.60}"
            warnings |= dict.fromkeys(get(warning, "pages", []), cause)
        for document in get(response, "expenseDocuments", [response]):
            for index, block in enumerate(get(document, "blocks")):
                opens = keyword(get(block, "blockType", None)) == "page" or not (index or paginated)
                parts.append((get(block, "page", 1), opens, block))
    pages: list[tuple[int, PageReader]] = [
        (number, partial(blocks_to_page, blocks, paginated)) for number, blocks in group_by_page(parts)
    ]
    if all(tokens):
        pages[-1:] = [(pages[-1][0] if pages else 1, partial(refuse, INCOMPLETE))]
    readers = numbered(pages, max([total, *warnings]))
    return {n: partial(refuse, warnings[n]) if n in warnings else read for n, read in readers.items()}
