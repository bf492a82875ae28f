"""The tables in a PDF page's structure tree, and the marked content that each word is drawn in."""

from __future__ import annotations

import ctypes
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...inference.figures import is_sign
from ...inference.page import Array, Page, centres, turned_boxes
from ...inference.pdf_characters import read_characters
from ...inference.pdfium_api import raw
from ..printing.cell_joins import DoubtError
from ..printing.printed_pages import letter_counts

UNTAGGED = -1  # PDFium's number for content outside the tree, such as a running head
LONGEST_SPAN = 1000


@dataclass
class TaggedCell:
    row_span: int
    col_span: int
    heading: bool
    in_head: bool
    contents: list[int] = field(default_factory=list)  # numbers of marked content


@dataclass
class TaggedTable:
    outer: int  # the table that it is inside, or -1
    rows: list[list[TaggedCell]] = field(default_factory=list)


def element_type(element: Any) -> str:
    """After the document's role map."""
    name = ctypes.create_string_buffer(raw.FPDF_StructElement_GetType(element, None, 0))
    raw.FPDF_StructElement_GetType(element, name, len(name))
    return name.raw.decode("utf-16-le", "replace").rstrip("\0")


def read_span(element: Any, name: bytes) -> int:
    span = ctypes.c_float()
    for index in range(raw.FPDF_StructElement_GetAttributeCount(element)):
        attributes = raw.FPDF_StructElement_GetAttributeAtIndex(element, index)
        value = attributes and raw.FPDF_StructElement_Attr_GetValue(attributes, name)
        if value and raw.FPDF_StructElement_Attr_GetNumberValue(value, span):
            return int(min(max(span.value, 1), LONGEST_SPAN))
    return 1


class PageTags:
    """PDFium shows only the elements that have content on the page, so a table's empty cells may be missing."""

    def __init__(self, pdf_page: Any) -> None:
        self.tables: list[TaggedTable] = []
        self.contents: set[int] = set()
        if tree := raw.FPDF_StructTree_GetForPage(pdf_page):
            try:
                for index in range(raw.FPDF_StructTree_CountChildren(tree)):
                    if element := raw.FPDF_StructTree_GetChildAtIndex(tree, index):
                        self.visit(element, -1, None, "")
            finally:
                raw.FPDF_StructTree_Close(tree)

    def visit(self, element: Any, table: int, cell: TaggedCell | None, group: str) -> None:
        """`table`, `cell` and the row `group` are those that the element is in."""
        kind = element_type(element)
        if kind == "Table":
            self.tables.append(TaggedTable(table))
            table, cell, group = len(self.tables) - 1, None, ""
        elif kind in ("TR", "TH", "TD") and (table < 0 or cell or not (kind == "TR" or self.tables[table].rows)):
            raise DoubtError("with rows or cells that are in no table")
        elif kind == "TR":
            self.tables[table].rows.append([])
        elif kind in ("TH", "TD"):
            spans = read_span(element, b"RowSpan"), read_span(element, b"ColSpan")
            self.tables[table].rows[-1].append(cell := TaggedCell(*spans, kind == "TH", group == "THead"))
        elif kind in ("THead", "TBody", "TFoot"):
            group = kind
        for index in range(raw.FPDF_StructElement_CountChildren(element)):
            if child := raw.FPDF_StructElement_GetChildAtIndex(element, index):
                self.visit(child, table, cell, group)
            elif (content := raw.FPDF_StructElement_GetChildMarkedContentID(element, index)) >= 0:
                self.contents.add(content)
                if cell:
                    cell.contents.append(content)
            elif table >= 0 and not cell and kind in ("Table", group):  # a row that a span may count
                self.tables[table].rows.append([])


def read_word_marks(pdf_page: Any, page: Page, marks: dict[int, int]) -> Array:
    """For each word of the page as displayed, the highest mark of its characters. `marks` is by marked content.

    A positive mark is a cell's, which no word may share with another cell.
    """
    with closing(pdf_page.get_textpage()) as text_page:
        characters = read_characters(text_page.raw)
        owners = (raw.FPDFText_GetTextObject(text_page.raw, index) for index in characters.indices.tolist())
        own = np.array([marks.get(raw.FPDFPageObj_GetMarkedContentID(owner), UNTAGGED) for owner in owners])
    left, bottom, right, top = pdf_page.get_bbox()
    boxes = characters.boxes - [left, -top, left, -top]
    x, y = centres(turned_boxes(boxes, right - left, top - bottom, pdf_page.get_rotation() // 90)).T
    telling = np.array([not is_sign(character) for character in characters.text])  # a sign goes with its figure
    found, drawn, read = np.full(len(page.words), UNTAGGED), defaultdict[int, str](str), defaultdict[int, str](str)
    for word in np.flatnonzero(page.angles % 90 == 0).tolist():  # the box of a watermark covers other words
        x0, y0, x1, y1 = page.boxes[word]
        covered = (x0 <= x) & (x <= x1) & (y0 <= y) & (y <= y1)
        inside = own[covered & telling if (covered & telling).any() else covered]
        found[word] = inside.max(initial=UNTAGGED)
        read[found[word]] += page.words[word]
        if ((inside > 0) & (inside != found[word])).any():
            raise DoubtError("where the text of two cells runs together")
    for mark, character in zip(own.tolist(), characters.text, strict=True):
        drawn[mark] += character
    if any(letter_counts(text).keys() != letter_counts(read[mark]).keys() for mark, text in drawn.items() if mark > 0):
        raise DoubtError("where a cell's words are not those of its tag")
    return found
