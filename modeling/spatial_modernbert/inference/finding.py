"""One upright page through the model and a decoder."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import torch

from .cell_decoding import with_trees
from .cell_scoring import HeadsScorer
from .cell_targets import TITLE_TAGS
from .decode_fields import FoundFields, links_to_fields, tags_to_classes, tags_to_fields
from .decode_links import links_to_tables
from .decode_tags import tags_to_tables
from .edge_doubts import with_doubts_at_edges
from .field_targets import SPAN_RELATIONS
from .figures import with_signs_joined, with_stacks_split
from .grid import FoundTable, is_table
from .layout import Layout, page_to_layout
from .links import DIRECTED, Links, vectors_to_links
from .page import Array, Page
from .span_edges import with_whole_spans
from .strays import without_strays
from .targets import COLUMN_TAGS, RELATIONS, ROW_TAGS, split_tags
from .windows import Window, page_to_windows, stitch_all

FIELD_STRETCH = 2  # a field's meaning hangs on the whole page, so its windows are this much taller than a table's
LEAST_FIELD_CHANCE = 0.1  # that a page has fields, below which the field layers are not run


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


def as_in_training(page: Page, config: Any) -> Page:
    """An input that the model never saw would be noise to it."""
    if "rules" not in config.learnt_inputs:
        page = replace(page, rules=page.rules[:0])
    if "looks" not in config.learnt_inputs:
        page = replace(page, looks=None)
    return page if "bold" in config.learnt_inputs else replace(page, bold=None)


class Reading:
    """One pass of the model over a page, or over a window of it."""

    def __init__(self, model: Any, processor: Any, page: Page, layout: Layout | None = None) -> None:
        self.model, self.config, self.page, self.layout = model, model.config, page, layout or page_to_layout(page)
        encoding = processor.encode(as_in_training(page, model.config), self.layout)
        self.word_ids, self.inputs = encoding["word_ids"], processor.collate([encoding]).to(model.device)
        self.output = dict(model(**self.inputs, with_fields=False))

    def chances(self, head: str) -> Array:
        """[words, classes]. Where each token has a position, a word answers with its first."""
        if f"{head}_logits" not in self.output:
            hidden = self.output["last_hidden_state"]
            present = torch.ones(hidden.shape[:2], dtype=torch.bool, device=hidden.device)
            self.output |= self.model.field_outputs(hidden, present, *map(self.inputs.get, ("anchors", "spellings")))
        chances = self.output[f"{head}_logits"][0].float().softmax(-1).cpu().numpy()
        return chances if self.config.positions == "words" else self.at_first_tokens(chances)

    def at_first_tokens(self, values: Array) -> Array:
        """From an entry for each token to one for each word."""
        words, firsts = np.unique(self.word_ids, return_index=True)
        return values[firsts[words >= 0]]

    def states(self, words: Array) -> tuple[torch.Tensor, Array]:
        """The encoder's output at each position of the words that the mask `words` chooses, and each one's word."""
        owners = np.arange(len(words)) if self.config.positions == "words" else self.word_ids
        chosen = np.flatnonzero(np.append(words, False)[owners])
        return self.output["last_hidden_state"][0, chosen], owners[chosen]

    @property
    def links(self) -> Links:
        def vectors(relation: str) -> tuple[Array, Array]:
            name, names = ("link", RELATIONS) if relation in RELATIONS else ("span", SPAN_RELATIONS)
            name, place = (relation, 0) if relation == DIRECTED else (name, (0, names.index(relation)))
            queries, keys = (self.output[f"{name}_{side}"][place].float().cpu().numpy() for side in ("queries", "keys"))
            return queries, keys

        return vectors_to_links(vectors, self.config.decoding_biases)

    def in_table(self) -> Array:
        """The chance for each word."""
        if "links" in self.config.learnt_heads:
            return self.output["flag_logits"][0, :, 0].float().sigmoid().cpu().numpy()
        return 1 - self.chances("column")[:, 0]

    def tables(self) -> tuple[list[FoundTable], Array]:
        """The tables, and the chance that each word is in a header row."""
        rows = self.chances("row")
        row_classes = split_tags(np.arange(rows.shape[1]))[0]
        in_header = rows[:, row_classes == 1].sum(1) / (rows[:, row_classes >= 0].sum(1) + 1e-12)
        if "links" in self.config.learnt_heads:
            flags = self.output["flag_logits"][0].float().sigmoid().cpu().numpy()
            lone_line = self.config.decoding_biases.get("lone_line", 0)
            return links_to_tables(flags, self.links, self.page, self.layout, lone_line), in_header
        columns = self.chances("column")
        sure = np.minimum(columns.max(1), rows.max(1))
        return tags_to_tables(columns.argmax(1), rows.argmax(1), sure, self.page, self.layout), in_header

    def types(self) -> dict[str, float]:
        if "document_type" not in self.config.learnt_heads:
            return {}
        return dict(
            zip(self.config.document_types, self.output["page_logits"][0, :-1].float().softmax(0).tolist(), strict=True)
        )

    def field_chance(self) -> float:
        if "label" not in self.config.learnt_heads or "page_logits" not in self.output:
            return float("label" in self.config.learnt_heads)
        return float(self.output["page_logits"][0, -1].sigmoid())


def window_ends(windows: list[Window]) -> list[float]:
    return [*(window.seam for window in windows[1:]), np.inf]


def add_fields(
    findings: Findings, readings: Iterable[Reading], windows: list[Window], page: Page, layout: Layout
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


@torch.inference_mode()
def find(model: Any, processor: Any, page: Page, layout: Layout) -> Findings:
    """For a page of any height."""

    def read(windows: list[Window]) -> Iterator[Reading]:
        for window in windows:
            yield Reading(model, processor, page.select(window.words), layout if len(windows) == 1 else None)

    findings, parts = Findings([], np.zeros(len(page.words)), in_table=np.zeros(len(page.words))), []
    windows, states, owners = page_to_windows(page), [], []
    has_cells = "cells" in model.config.learnt_heads
    heads = {"column": COLUMN_TAGS, "row": ROW_TAGS} | ({"title": TITLE_TAGS} if has_cells else {})
    findings.tags = {head: np.zeros((len(page.words), len(names))) for head, names in heads.items()}
    for reading, window, end in zip(read(windows), windows, window_ends(windows), strict=True):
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
        scorer = HeadsScorer(model.cell_heads, torch.cat(states), np.concatenate(owners))
        findings.tables = with_trees(findings.tables, scorer, as_in_training(page, model.config))
    if findings.field_chance > LEAST_FIELD_CHANCE:
        taller = page_to_windows(page, FIELD_STRETCH)
        add_fields(findings, [reading] if len(windows) == 1 else read(taller), taller, page, layout)
    return findings
