"""Documents built by hand, as the decoders would give them, for the checks."""

from itertools import count

from spatial_modernbert.inference.checks import run_checks
from spatial_modernbert.inference.document import Cell, Document, KeyValue, PageInfo, Span, Table
from spatial_modernbert.inference.values import NUMBER_LABELS, Evidence, fill_values

LINE_COLUMNS = "description quantity unit_price amount"


class Sheet:
    """Each call prints under the last. Rows and pairs are texts parted by "|"."""

    def __init__(self, kind="invoice"):
        self.document = Document(source=None, document_type=kind, pages=[], tables=[])
        self.words = count()
        self.page(1)

    def page(self, number, error=None):
        self.document.pages.append(PageInfo(page=number, width=600, height=800, text_source="pdf", error=error))
        self.number, self.y = number, 0
        return self

    def place(self, text, col):
        bbox = [60 * col, self.y, 60 * col + 50, self.y + 8]
        return {"text": text, "page": self.number, "bbox": bbox, "confidence": 0.99, "words": [next(self.words)]}

    def pairs(self, *lines):
        """Each is "key|text" or "key|text|label". The first of a label is the field."""
        for line in lines:
            self.y += 10
            key, text, label = [*line.split("|"), None][:3]
            pair = KeyValue(**self.place(text, 5), key=key, label=label)
            self.document.key_values.append(pair)
            self.document.fields |= {label: pair} if label and label not in self.document.fields else {}
        return self

    def items(self, *rows, columns=LINE_COLUMNS, header=None):
        """A column named "-" has no label. A row that starts with "role:" is no item."""
        labels = [None if name == "-" else name for name in columns.split()]
        table = self.add_table([header or columns.replace(" ", "|"), *rows], labels)
        for row, role in enumerate(table.row_roles):
            if role is None:
                table.row_roles[row] = "item"
                cells = [cell for cell in table.cells if cell.row == row and cell.label]
                keys = ("text", "label", "page", "bbox", "confidence", "words")
                item = {cell.label: Span(**{key: getattr(cell, key) for key in keys}) for cell in cells}
                self.document.line_items.append(item)
        return self

    def table(self, *rows):
        """The first row is the header. Leading spaces make a row the child of the last one with fewer."""
        self.add_table(rows, [None] * 20)
        return self

    def add_table(self, rows, labels):
        cells, roles, ancestors = [], [], {}
        for row, line in enumerate(rows):
            self.y += 10
            role, _, rest = line.partition(":")
            role, line = (role, rest) if role in ("total", "carried") else (None, line)
            roles.append(role if row else "header")
            depth = len(line) - len(line.lstrip())
            for col, text in enumerate(line.strip().split("|")):
                if text:
                    label = labels[col] if not role or labels[col] in NUMBER_LABELS else None
                    cells.append(Cell(**self.place(text, col), row=row, col=col, label=label))
                    if row and not col and not any(labels):
                        cells[-1].kind, cells[-1].parent = "row_header", ancestors.get(depth - 1)
                        ancestors[depth] = len(cells) - 1
        n_cols = max(cell.col for cell in cells) + 1
        table = Table(regions=[], n_rows=len(rows), n_cols=n_cols, confidence=0.99, row_roles=roles, cells=cells)
        self.document.tables.append(table)
        return table

    def finished(self):
        evidence = Evidence()
        evidence.observe(["the", "of", "and"] * 5 + [span.text for span in self.document.spans()])
        fill_values(self.document, evidence)
        return self.document

    def checks(self):
        return run_checks(self.finished())

    def passed(self):
        """The rules that held, where none failed."""
        checks = self.checks()
        assert [check["message"] for check in checks if not check["passed"]] == []
        return [check["rule"] for check in checks]

    def blamed(self):
        """For each failure, the texts of its cells and the labels of its fields."""
        return [
            [self.document.tables[table].cells[cell].text for table, cell in check["cells"]] + check["fields"]
            for check in self.checks()
            if not check["passed"]
        ]
