"""Azure Document Intelligence's analyzeResult, and the readResults of its forerunners."""

from __future__ import annotations

from functools import partial

from .given_geometry import GivenPage, quads_to_page, to_coordinates
from .given_pages import PageReader, numbered
from .page import InputError
from .service_json import Json, check_success, get, has, points_to_quad

OUTLINES = ("polygon", "boundingPolygon", "boundingBox")


def is_azure(response: Json) -> bool:
    """An SDK saves the result without its envelope."""
    return has(response, "analyzeResult", "readResults", "lastUpdatedDateTime") or (
        has(response, "pages")
        and (
            has(response, "modelId")
            or any(has(word, *OUTLINES) for page in get(response, "pages") for word in get(page, "words", [])[:1])
        )
    )


def azure_to_page(page: Json) -> GivenPage:
    lines = get(page, "lines", [])
    words = get(page, "words", None) or [word for line in lines for word in get(line, "words")]
    outlines = [next(filter(None, (get(word, name, None) for name in OUTLINES)), None) for word in words]
    if not all(outlines):
        raise InputError("its words have no polygons. Analyse the document as a PDF or a picture")
    texts = [get(word, "content" if has(word, "content") else "text") for word in words]
    quads = to_coordinates(list(map(points_to_quad, outlines)), 4, 2)
    return quads_to_page(texts, quads, get(page, "width", None), get(page, "height", None))


def read_azure(responses: list[Json]) -> dict[int, PageReader]:
    pages = []
    for response in responses:
        check_success(response)
        result = get(response, "analyzeResult", response)
        pages += get(result, "readResults" if has(result, "readResults") else "pages")
    numbers = [has(page, "pageNumber", "page") and get(page, "pageNumber", page.get("page")) for page in pages]
    return numbered([(number, partial(azure_to_page, page)) for number, page in zip(numbers, pages, strict=True)])
