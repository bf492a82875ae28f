"""What the page is sent: plain data, which its script only ever sets as text."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from io import BytesIO
from typing import Any

from spatial_modernbert.exports.backdrops import open_backdrops
from spatial_modernbert.exports.grids import figure_columns
from spatial_modernbert.exports.notes import check_place, failed_rules, table_place, units_note
from spatial_modernbert.exports.records import is_ambiguous, merged_names
from spatial_modernbert.inference.check_outcomes import anchors
from spatial_modernbert.inference.document import Cell, Document, PageInfo, Region, Span, Table, to_plain
from spatial_modernbert.inference.headers import Outline
from spatial_modernbert.inference.page_tables import rounded

from .correct_cells import column_labels
from .draft import is_corrected, is_on_page
from .job import Job
from .printed import Printed

View = dict[str, Any]

UNSURE = 0.8  # the confidence below which a span is marked for review


def span_view(span: Span, failure: str | None, **more: Any) -> View:
    """Keys with nothing to say are left out, as a long table has tens of thousands of spans."""
    said = more | {
        "label": span.label,
        "value": span.value_type != "text" and to_plain(span.value),
        "failed": failure,
        "unsure": span.confidence < UNSURE,
        "ambiguous": is_ambiguous(span) and span.value_type,
        "corrected": is_corrected(span),
        "offPage": not is_on_page(span),
    }
    always = {"text": span.text, "page": span.page, "bbox": span.bbox, "confidence": span.confidence}
    return always | {key: value for key, value in said.items() if value}


def region_view(region: Region) -> View:
    merged = [{"bbox": cell.bbox, "kind": cell.kind or "content"} for cell in region.merged or ()]
    return {"page": region.page, "bbox": region.bbox, "merged": merged}


def table_view(table: Table, number: int, failed: Mapping[Any, str]) -> View:
    outline = Outline(table)

    def cell_view(index: int, cell: Cell) -> View:
        spans = {"rowSpan": cell.row_span > 1 and cell.row_span, "colSpan": cell.col_span > 1 and cell.col_span}
        view = span_view(cell, failed.get((number, index)), indent=outline.indent(index), **spans)
        return view | {"row": cell.row, "col": cell.col, "kind": outline.kinds[index]}

    return {
        "title": table.title,
        "units": units_note(table),
        "confidence": table.confidence,
        "unsure": table.confidence < UNSURE,
        "place": table_place(table, number + 1).capitalize(),
        "regions": list(map(region_view, table.regions)),
        "roles": table.row_roles,
        "headerRows": table.header_rows,
        "labels": column_labels(table),
        "figures": figure_columns(table, outline),
        "cells": [cell_view(index, cell) for index, cell in enumerate(table.cells)],
    }


def document_view(document: Document, printed: Printed) -> View:
    cells, fields, items = (failed_rules(document, key) for key in ("cells", "fields", "items"))
    words: dict[Hashable, str] = {
        anchor: rule
        for (table, index), rule in cells.items()
        for anchor in anchors(document.tables[table].cells[index])
    }

    def part_views(index: int, item: Mapping[str, Span]) -> list[View]:
        """A failed check names cells and whole items. Where it names no cell of this one, all its parts are marked."""
        own = [words.get(anchors(part)[0]) if index in items else None for part in item.values()]
        failures = own if any(own) else [items.get(index)] * len(item)
        return [span_view(part, failure) for part, failure in zip(item.values(), failures, strict=True)]

    indices = {id(pair): index for index, pair in enumerate(document.key_values)}
    return {
        "type": document.document_type,
        "pages": [
            {
                "page": page.page,
                "width": page.width,
                "height": page.height,
                "direction": printed.direction(page.page),
                "source": page.text_source,
                "error": page.error,
            }
            for page in document.pages
        ],
        "pairs": [
            span_view(
                pair, fields.get(pair.label) if document.fields.get(pair.label or "") is pair else None, key=pair.key
            )
            for pair in document.key_values
        ],
        "fields": [indices[id(pair)] for pair in document.fields.values()],
        "itemLabels": merged_names(document.line_items),
        "items": [part_views(index, item) for index, item in enumerate(document.line_items)],
        "tables": [table_view(table, number, cells) for number, table in enumerate(document.tables)],
        "checks": [
            {"rule": check["rule"], "passed": True, "message": check["message"]}
            if check["passed"]
            else check | {"where": check_place(document, check)}
            for check in document.checks
        ],
    }


def job_view(key: str, job: Job, known_revision: int | None) -> View:
    """With the Document only where it is not the one that the page has. None leaves it out."""
    with job.lock:
        document, view = (
            job.document,
            {
                "id": key,
                "name": job.upload.name,
                "state": "failed" if job.error else "done" if job.finished.is_set() else "reading",
                "error": job.error,
                "pagesDone": job.pages_done,
                "pageCount": job.page_count,
                "revision": job.revision,
                "options": {"pages": job.options.pages, "join": job.options.join},
                "corrections": [correction.model_dump() for correction in job.corrections],
            },
        )
    is_new = document and known_revision not in (None, view["revision"])
    return view | {"document": document_view(document, job.printed)} if document and is_new else view


def tags_view(job: Job, number: int, head: str) -> list[View]:
    """Each word's likeliest tag, before any decoding or correction. Empty where the head did not run."""
    if head not in job.tags.get(number, {}):
        return []
    page, names, (tags, chances) = job.printed.pages[number], job.tag_names(head), job.tags[number][head]
    return [
        {"text": word, "bbox": box, "tag": names[tag], "chance": round(chance, 3)}
        for word, box, tag, chance in zip(
            page.words, rounded(page.boxes, page), tags.tolist(), chances.tolist(), strict=True
        )
    ]


def page_picture(job: Job, page: PageInfo) -> bytes:
    """Turned so that its text can be read."""
    file = BytesIO()
    with open_backdrops(job.upload.content, job.options.password, colour=True) as draw:
        if picture := draw(page):
            picture = picture.rotate(90 * job.printed.direction(page.page), expand=True)
            picture.save(file, "JPEG", quality=88, subsampling=0)
    return file.getvalue()
