"""Pages whose tables and items are given, as a model would have read each on its own."""

import numpy as np

from spatial_modernbert.inference.document import Cell, Document, KeyValue, PageInfo, Region, Span, Table
from spatial_modernbert.inference.extraction import fill_document
from spatial_modernbert.inference.join_parts import Sheet
from spatial_modernbert.inference.joining import Joiner
from spatial_modernbert.inference.layout import page_to_layout
from spatial_modernbert.inference.page import Page, hull
from spatial_modernbert.inference.page_fields import PageResult
from spatial_modernbert.inference.values import Evidence

LETTER, HEIGHT, PITCH = 4.5, 9, 14  # points
# A text column is given by its left edge, and one of figures by minus its right edge.
BANK_EDGES, REPORT_EDGES, BILL_EDGES = (50, 120, -400, -470, -540), (50, -400, -470), (50, -380, -460, -540)


class Leaf:
    """Rows are written as "a|b|c", and "/" breaks a cell's line."""

    def __init__(self, top=100, turn=0):
        self.words, self.boxes, self.bold, self.y, self.turn = [], [], [], top, turn
        self.tables, self.items, self.pairs = [], [], []

    def write(self, text, edge, y, bold=False):
        first = len(self.words)
        for number, line in enumerate(text.split(" / ")):
            x = edge if edge > 0 else -edge - LETTER * len(line)
            for word in line.split(" "):
                if word:
                    self.words.append(word)
                    self.bold.append(bold)
                    self.boxes.append([x, y + 11 * number, x + LETTER * len(word), y + 11 * number + HEIGHT])
                x += LETTER * (len(word) + 1)
        return list(range(first, len(self.words)))

    def text(self, text, edge=50, y=None, bold=False):
        self.write(text, edge, self.y if y is None else y, bold)
        self.y += PITCH * (1 + text.count(" / ")) * (y is None)
        return self

    def pair(self, key, text, label):
        self.pairs.append((key, self.write(key, 300, self.y), self.write(text, 400, self.y), label))
        self.y += PITCH
        return self

    def line(self, row, edges):
        """A row that the model left out."""
        for text, edge in zip(row.split("|"), edges, strict=False):
            self.write(text, edge, self.y)
        self.y += PITCH
        return self

    def table(self, rows, edges, header=1, labels=(), no_items=(), cols=None, **keys):
        """`cols` gives the column that the model saw each printed one in."""
        cells = {}
        for number, row in enumerate(rows):
            for col, (text, edge) in enumerate(zip(row.split("|"), edges, strict=False)):
                if words := self.write(text, edge, self.y):
                    cells.setdefault((number, cols[col] if cols else col), []).extend(words)
            self.y += PITCH + 11 * max(text.count(" / ") for text in row.split("|"))
        self.tables.append((cells, len(rows), header, labels, no_items, keys))
        return self

    def sheet(self, number):
        count = len(self.words)
        page = Page(self.words, np.array(self.boxes, float), 595, 842, np.zeros(count, int), np.array(self.bold))
        page = Page(**vars(page) | {"number": number}).turned(self.turn)

        def span(words):
            text = " ".join(self.words[word] for word in words)
            bbox = hull(page.boxes[words]).tolist()
            return {"text": text, "page": number, "bbox": bbox, "confidence": 0.95, "words": list(words)}

        pairs = [KeyValue(**span(words), key=key, key_words=own, label=label) for key, own, words, label in self.pairs]
        result = PageResult([], pairs, [], [], {})
        for found, n_rows, header, labels, no_items, keys in self.tables:
            used = sorted({col for _, col in found})
            cells = [
                Cell(**span(words), row=row, col=used.index(col), label=labels[col] if labels else None)
                for (row, col), words in found.items()
            ]
            roles = ["header"] * header + [None] * (n_rows - header)
            items = {}
            for cell in cells:
                if cell.label and cell.row >= header and cell.row not in no_items:
                    items.setdefault(cell.row, {})[cell.label] = Span(**span(cell.words), label=cell.label)
            for row, item in items.items():
                if len(item) > 1:
                    result.items.append(item)
                    roles[row] = "item"
            region = Region(page=number, bbox=hull(np.array([cell.bbox for cell in cells])).tolist())
            table = Table(
                regions=[region], n_rows=n_rows, n_cols=len(used), confidence=0.95, row_roles=roles, cells=cells
            )
            result.tables.append(table)
            keys.pop("then", lambda table: None)(table)
            vars(table).update(keys)
        upright = page.upright()
        return Sheet(page, upright, page_to_layout(upright), result)


def joined(*leaves, join=True):
    """A leaf may also be "blank", "unreadable" or "unselected"."""
    joiner, document = Joiner(len(leaves), join=join), Document(source=None, pages=[], tables=[])
    for number, leaf in enumerate(leaves, 1):
        if leaf == "blank":
            joiner.skip(Page.blank(number, 595, 842, "pdf"))
        elif leaf == "unreadable":
            joiner.skip(Page.unreadable(number, 595, 842, "it is damaged"))
        elif leaf != "unselected":
            joiner.add(leaf.sheet(number))
            document.pages.append(PageInfo(page=number, width=595, height=842, text_source="pdf", error=None))
    fill_document(document, joiner.finish(), Evidence())
    return document


def pages_of(document):
    return [[region.page for region in table.regions] for table in document.tables]


def rows_of(document):
    return ["|".join(row) for table in document.tables for row in table.to_rows()]


def items_of(document, *labels):
    return ["|".join(item[label].text if label in item else "" for label in labels) for item in document.line_items]
