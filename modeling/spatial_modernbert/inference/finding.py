"""Upright pages through the network and the decoders."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np

from .cell_decoding import with_trees
from .cell_targets import TITLE_TAGS
from .decode_fields import FoundFields, links_to_fields, tags_to_classes, tags_to_fields
from .edge_doubts import with_doubts_at_edges
from .figures import with_signs_joined, with_stacks_split
from .grid import FoundTable, is_table
from .layout import Layout
from .network import HeadsScorer
from .page import Array, Page
from .page_reading import LEAST_FIELD_CHANCE, PageReading, Reader, as_in_training
from .span_edges import with_whole_spans
from .strays import without_strays
from .targets import COLUMN_TAGS, ROW_TAGS
from .windows import Window, page_to_windows, stitch_all

FIELD_STRETCH = 2  # a field's meaning hangs on the whole page, so its windows are this much taller than a table's


@dataclass
class Findings:
    tables: list[FoundTable]
    in_header: Array  # [words] chance of being in a header row
    types: dict[str, float] = field(default_factory=dict)  # chance of each document type
    fields: FoundFields = field(default_factory=FoundFields)
    classes: Array | None = None  # [words, 1 + labels] chances, where the page has fields
    # [words, tags] chances from the heads "column" and "row" and, where they ran, "label" and "title".
    tags: dict[str, Array] = field(default_factory=dict)
    in_table: Array = field(default_factory=lambda: np.zeros(0))  # [words] chance of being in a table
    field_chance: float = 0.0  # that the page has pairs or line items


def window_ends(windows: list[Window]) -> list[float]:
    return [*(window.seam for window in windows[1:]), np.inf]


def add_fields(
    findings: Findings, readings: Iterable[PageReading], windows: list[Window], page: Page, layout: Layout
) -> None:
    """A pair or line item is taken from the window in whose own part of the page it starts."""
    chances = None
    for reading, window, end in zip(readings, windows, window_ends(windows), strict=True):
        config, part_chances = reading.config, reading.chances("label")
        if chances is None:
            chances, findings.types = np.zeros((len(page.words), part_chances.shape[1])), reading.types()
        counted = reading.page.boxes[:, 3] > window.seam
        chances[window.words[counted]] = part_chances[counted]
        if "key_value" in config.learnt_heads:
            roles = reading.chances("role")
            found = links_to_fields(part_chances, roles, reading.links, config.labels, reading.page)
            findings.fields.extend(found, window.words, counted & (reading.page.boxes[:, 3] <= end), reading.layout)
    if chances is not None:
        findings.tags["label"], findings.classes = chances, tags_to_classes(chances)
        if "key_value" not in config.learnt_heads:
            findings.fields = tags_to_fields(chances, findings.tables, config.labels, page, layout)
        findings.fields = with_whole_spans(findings.fields, findings.classes[:, 0], page, layout)


def parts_of(page: Page, layout: Layout, windows: list[Window]) -> Iterator[tuple[Page, Layout | None]]:
    for window in windows:
        yield (page, layout) if len(windows) == 1 else (page.select(window.words), None)


def find_all(reader: Reader, pages: Sequence[tuple[Page, Layout]]) -> Iterator[Findings]:
    """For pages of any height. Their windows share the network's batches."""
    jobs = [(page, layout, page_to_windows(page)) for page, layout in pages]
    readings = reader.read(chain.from_iterable(parts_of(*job) for job in jobs))
    for page, layout, windows in jobs:
        yield find(reader, islice(readings, len(windows)), page, layout, windows)


def find(
    reader: Reader, readings: Iterable[PageReading], page: Page, layout: Layout, windows: list[Window]
) -> Findings:
    config = reader.network.config
    findings, parts = Findings([], np.zeros(len(page.words)), in_table=np.zeros(len(page.words))), []
    states, owners = [], []
    has_cells = "cells" in config.learnt_heads
    heads = {"column": COLUMN_TAGS, "row": ROW_TAGS} | ({"title": TITLE_TAGS} if has_cells else {})
    findings.tags = {head: np.zeros((len(page.words), len(names))) for head, names in heads.items()}
    for reading, window, end in zip(readings, windows, window_ends(windows), strict=True):
        found, in_header = reading.tables()
        parts.append(window.onto_page(found))
        counted = reading.page.boxes[:, 3] > window.seam
        findings.in_header[window.words[counted]] = in_header[counted]
        findings.in_table[window.words[counted]] = reading.in_table()[counted]
        for head, chances in findings.tags.items():
            chances[window.words[counted]] = reading.chances(head)[counted]
        if has_cells:
            hidden, words = reading.states(counted & (reading.page.boxes[:, 3] <= end))
            states.append(hidden)
            owners.append(window.words[words])
        findings.types = findings.types or reading.types()
        findings.field_chance = max(findings.field_chance, reading.field_chance())
    tables = stitch_all(parts, windows, page)
    for repair in (without_strays, with_stacks_split, with_signs_joined):
        tables = [repair(table, page) for table in tables]
    findings.tables = with_doubts_at_edges(list(filter(is_table, tables)), findings.in_table, page)
    if states:
        scorer = HeadsScorer(reader.network, np.concatenate(states), np.concatenate(owners))
        findings.tables = with_trees(findings.tables, scorer, as_in_training(page, config))
    if findings.field_chance > LEAST_FIELD_CHANCE:
        taller = page_to_windows(page, FIELD_STRETCH)
        again = [reading] if len(windows) == 1 else reader.read(parts_of(page, layout, taller), skim=False)
        add_fields(findings, again, taller, page, layout)
    return findings
