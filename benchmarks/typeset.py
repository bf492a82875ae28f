"""Typeset a set of grid records as PDF pages with references: python benchmarks/typeset.py SET CACHE [--split S]"""

import argparse
import gzip
import json
import random
from collections import Counter
from pathlib import Path

import pypdfium2
import typeset_chromium
import typeset_reportlab
from typeset_layout import table_to_sheet
from typeset_styles import STYLES, Style

from spatial_modernbert.metric.table_scores import as_printed
from spatial_modernbert.training.annotated import Record
from spatial_modernbert.training.sources import read_records

WRITERS = {"reportlab": typeset_reportlab.write_pdf, "chromium": typeset_chromium.write_pdf}
FEW_RECORDS = 50  # a set this small is set in every style, or its score would depend on the draw


def record_to_reference(record: Record, style: Style) -> Record:
    """The table as it will be printed. Rows and columns that hold nothing are closed up."""

    def printed(text: str) -> str:
        return text[:1].upper() + text[1:] if style.capitalised else text

    cells = [cell | {"text": printed(cell["text"])} for cell in record["cells"]]
    for axis in ("row", "col"):
        starts = sorted({cell[axis] for cell in cells})
        for cell in cells:
            covered = [start for start in starts if cell[axis] <= start < cell[axis] + cell[f"{axis}_span"]]
            cell[axis], cell[f"{axis}_span"] = starts.index(cell[axis]), len(covered)
    for cell in cells:
        if record.get("source") == "totto" and cell["kind"] == "row_header":  # its row trees cannot be trusted
            cell.pop("parent", None)
    label = style.title_label.format(random.Random(record["id"]).randint(1, 20))
    return {"cells": cells} | ({"title": label + printed(record["title"])} if record.get("title") else {})


def is_whole(page: pypdfium2.PdfPage, table: Record) -> bool:
    """Whether every character of the table is on the page."""
    wanted = table.get("title", "") + "".join(cell["text"] for cell in table["cells"])
    # PDFium reports a hyphen at the end of a line as U+0002.
    found = page.get_textpage().get_text_bounded().replace("\x02", "-")
    return Counter(as_printed(" ".join(wanted))) <= Counter(as_printed(" ".join(found)))


def typeset_style(records: list[Record], style: Style, folder: Path, split: str) -> list[Record]:
    tables, pdf = [record_to_reference(record, style) for record in records], f"pdf/{split}-{style.name}.pdf"
    ids = [f"{record['id']}#{style.name}" for record in records]
    sheets = [table_to_sheet(table, style, seed) for table, seed in zip(tables, ids, strict=True)]
    WRITERS[style.engine](sheets, style, folder / pdf)
    with pypdfium2.PdfDocument(folder / pdf) as document:
        if len(document) != len(tables):
            raise RuntimeError(f"{folder / pdf}: {len(tables)} tables were set on {len(document)} pages")
        return [
            {"id": ids[index], "source": record.get("source"), "style": style.name, "pdf": pdf, "page": index + 1}
            | {"whole": is_whole(document[index], tables[index]), "tables": [tables[index]]}
            for index, record in enumerate(records)
        ]


def typeset_set(grids: Path, cache: Path, split: str = "dev") -> Path:
    """The folder of a set of page records, one table a page. One that is already in `cache` is kept.

    Each record also has its `style`, its `source`, and `whole`, which is false if the page lacks any of its text.
    """
    folder = cache / grids.name
    index = folder / f"{split}.jsonl.gz"
    if index.exists():
        return folder
    records = list(read_records(grids, split))
    random.Random(0).shuffle(records)
    (folder / "pdf").mkdir(parents=True, exist_ok=True)
    pages = []
    for turn, style in enumerate(STYLES):
        pages += typeset_style(
            records if len(records) <= FEW_RECORDS else records[turn :: len(STYLES)], style, folder, split
        )
    index.write_bytes(gzip.compress("".join(json.dumps(page) + "\n" for page in pages).encode()))
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--split", default="dev")
    arguments = parser.parse_args()
    folder = typeset_set(arguments.set, arguments.cache, arguments.split)
    pages = list(read_records(folder, arguments.split))
    broken = [page["id"] for page in pages if not page["whole"]]
    print(f"{folder}: {len(pages)} pages, of which {len(broken)} lack some of their text", *broken, sep="\n")


if __name__ == "__main__":
    main()
