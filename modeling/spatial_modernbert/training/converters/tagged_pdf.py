"""Tagged PDFs: the structure tree gives the cells, and our reader the words."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

from ...inference.arranging import arranged
from ...inference.layout import page_to_layout
from ...inference.page import Array, InputError, Page, hull
from ...inference.pdf_reader import PdfPages, load_page, open_pdf
from ...inference.pdfium_api import LOCK, pdfium
from ..annotated import Record, table_words
from ..printing.cell_joins import DoubtError
from ..printing.printed_pages import page_to_tables
from ..printing.prints import PageQuota
from ..printing.true_tables import survey_to_truth
from .samples import SPLITS, KeptPdf, Sample, page_to_record
from .structure_tree import UNTAGGED, PageTags, read_word_marks
from .tagged_grids import cells_to_survey, check_headings, check_lanes, check_plain_text, check_words, place_cells

LAYOUT = "files that end in .pdf and have tags"
NO_TAGS = "with no tags"


def tags_to_tables(tags: PageTags, numbers: dict[int, int], marks: Array, shown: Page) -> list[Record]:
    """`numbers` gives each cell's mark by the `id` of its tag, and `marks` each word's."""
    page, words = arranged(shown), defaultdict[int, list[int]](list)
    layout = page_to_layout(page)
    for word in layout.order.tolist():
        words[int(marks[word])].append(word)
    placed = [place_cells(table, numbers, words, page) for table in tags.tables]
    truth = survey_to_truth(cells_to_survey(tags.tables, placed, page))
    if truth.doubts:
        raise DoubtError(f"with tables {truth.doubts[min(truth.doubts)]}")
    for number, cells in truth.tables.items():
        check_lanes(placed[number])
        check_headings(cells)
        check_words(cells, marks, page, layout)
    tables = [{cell.numbers[0]: cell for cell in cells} for cells in truth.tables.values()]
    hosts = {number: mark for cells in tables for mark, cell in cells.items() for number in cell.numbers}
    marks = np.array([hosts.get(mark, 0) for mark in marks.tolist()])
    check_plain_text(layout.order[(marks[layout.order] == 0) & (page.angles[layout.order] == 0)], page, layout)
    records = page_to_tables(page, marks, tables)
    for record in records:
        own_words = table_words(record)
        record["bbox"] = hull(shown.boxes[own_words]).round(2).tolist()
    return records


def read_page(pages: PdfPages, index: int) -> Record | None:
    """None for a blank page. Raises DoubtError, whose message finishes "pages ..."."""
    with LOCK, closing(load_page(pages.document, index)) as pdf_page:
        tags = PageTags(pdf_page.raw)
        if not tags.contents:
            raise DoubtError(NO_TAGS)
        page = pages[index]
        if page.error or page.text_source != "pdf":
            raise DoubtError("that cannot be read from their text layer")
        if not page.words:
            return None
        cells = [cell for table in tags.tables for row in table.rows for cell in row]
        numbers = {id(cell): number for number, cell in enumerate(cells, 1)}
        by_content = {content: numbers[id(cell)] for cell in cells for content in cell.contents}
        marks = read_word_marks(pdf_page, page, dict.fromkeys(tags.contents, 0) | by_content)
    if (marks == UNTAGGED).mean() > 0.5:
        raise DoubtError("where most words have no tag")
    record = page_to_record("", page) | ({"angles": page.angles.tolist()} if page.angles.any() else {})
    return record | {"page": index + 1, "tables": tags_to_tables(tags, numbers, marks, page)}


def read_file(path: Path, name: str, split: str, left_out: Counter[str]) -> list[tuple[str, Record]]:
    pdf, records, doubts = KeptPdf(name, path.read_bytes()), list[Record](), defaultdict[str, list[str]](list)
    with open_pdf(pdf.content) as pages:
        for index in range(len(pages)):
            try:
                if record := read_page(pages, index):
                    records.append(record | {"id": f"{name}#{index + 1}", "doc": name, "pdf": pdf})
            except DoubtError as doubt:
                doubts[str(doubt)].append(str(index + 1))
            except pdfium.PdfiumError:
                doubts["that are damaged"].append(str(index + 1))
        if len(doubts.get(NO_TAGS, ())) == len(pages):
            raise InputError("it has no tags. Export it again as a tagged, or accessible, PDF")
    for reason, numbers in doubts.items():
        left_out[f"pages {reason}: {path}, page {', '.join(numbers)}"] = len(numbers)
    quota = PageQuota(None)
    with_tables_first = sorted(records, key=lambda record: not record["tables"])
    kept = [record for record in with_tables_first if quota.admits(record, left_out)]
    return [(split, record) for record in sorted(kept, key=lambda record: record["page"])]


def find_samples(source: Path) -> Iterator[Sample]:
    """A subfolder's name may give the split. Any other file is for training."""
    seen = Counter[str]()
    for path in [source] if source.is_file() else sorted(source.rglob("*")):
        parts = path.relative_to(source).parts or (path.name,)
        if path.suffix.lower() == ".pdf" and path.is_file() and not any(part.startswith(".") for part in parts):
            seen[path.stem] += 1
            name, left_out = path.stem + f"~{seen[path.stem]}" * (seen[path.stem] > 1), Counter[str]()
            yield Sample(str(path), partial(read_file, path, name, SPLITS.get(parts[0], "train"), left_out), left_out)
