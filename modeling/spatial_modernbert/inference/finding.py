"""One upright page through the model and a decoder."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import torch

from .decode_links import links_to_tables
from .decode_tags import tags_to_tables
from .figures import with_signs_joined, with_stacks_split
from .grid import FoundTable, is_table
from .layout import Layout, page_to_layout
from .losses import link_scores
from .page import Array, Page
from .strays import without_strays
from .targets import RELATIONS, split_tags
from .windows import page_to_windows, stitch_all


def word_chances(logits: Any, word_ids: Array, positions: str) -> Array:
    """[words, tags]. Where each token has a position, a word answers with its first."""
    chances = logits[0].float().softmax(-1).cpu().numpy()
    if positions == "words":
        return chances
    words, firsts = np.unique(word_ids, return_index=True)
    return chances[firsts[words >= 0]]


def decode(output: Any, config: Any, word_ids: Array, page: Page, layout: Layout) -> tuple[list[FoundTable], Array]:
    """The tables, and the chance that each word is in a header row."""
    rows = word_chances(output.row_logits, word_ids, config.positions)
    row_classes = split_tags(np.arange(rows.shape[1]))[0]
    in_header = rows[:, row_classes == 1].sum(1) / (rows[:, row_classes >= 0].sum(1) + 1e-12)
    if "links" not in config.learnt_heads:
        columns = word_chances(output.column_logits, word_ids, config.positions)
        chances = np.minimum(columns.max(1), rows.max(1))
        return tags_to_tables(columns.argmax(1), rows.argmax(1), chances, page, layout), in_header

    def links(relation: str, members: Array) -> Array:
        index = RELATIONS.index(relation)
        scores = link_scores(
            output.link_queries[0, index, members].float(), output.link_keys[0, index, members].float()
        )
        return scores.sigmoid_().cpu().numpy()

    return links_to_tables(output.flag_logits[0].float().sigmoid().cpu().numpy(), links, page, layout), in_header


def as_in_training(page: Page, config: Any) -> Page:
    """An input that the model never saw would be noise to it."""
    if "rules" not in config.learnt_inputs:
        page = replace(page, rules=page.rules[:0])
    return page if "bold" in config.learnt_inputs else replace(page, bold=None)


@torch.inference_mode()
def find_tables(model: Any, processor: Any, page: Page, layout: Layout) -> tuple[list[FoundTable], Array]:
    """As `decode`, for a page of any height."""
    readings = []
    in_header, windows = np.zeros(len(page.words)), page_to_windows(page)
    for window in windows:
        part = page.select(window.words)
        part_layout = layout if len(windows) == 1 else page_to_layout(part)
        encoding = processor.encode(as_in_training(part, model.config), part_layout)
        output = model(**processor.collate([encoding]).to(model.device))
        found, part_in_header = decode(output, model.config, encoding["word_ids"], part, part_layout)
        readings.append(window.onto_page(found))
        counted = part.boxes[:, 3] > window.seam
        in_header[window.words[counted]] = part_in_header[counted]
    tables = stitch_all(readings, windows, page)
    for repair in (without_strays, with_stacks_split, with_signs_joined):
        tables = [repair(table, page) for table in tables]
    return list(filter(is_table, tables)), in_header
