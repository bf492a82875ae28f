"""The pages of a set that a model still reads wrongly, to be drawn more often."""

from __future__ import annotations

from typing import Any

import numpy as np
from accelerate import PartialState
from accelerate.utils import gather_object

from ..inference.cell_decoding import tables_to_grid
from ..inference.page import Array
from ..inference.page_reading import Reader
from ..inference.targets import OUTSIDE, ROW_START, TABLE, tables_to_targets
from ..inference.torch_network import TorchNetwork
from .annotated import AnnotatedPage
from .shelf import Shelf


def outlines(grid: Array) -> set[frozenset[tuple[int, ...]]]:
    """For each table of `grid_labels`, its words with their rows and columns, however tables and cells are numbered."""
    places = np.column_stack([np.arange(len(grid)), grid[:, ROW_START:]])
    tables = {*grid[:, TABLE].tolist()} - {OUTSIDE}
    return {frozenset(map(tuple, places[grid[:, TABLE] == table].tolist())) for table in tables}


def is_hard(reader: Reader, annotated: AnnotatedPage) -> bool:
    if annotated.tables is None:
        return False
    reading = reader.read_page(annotated.page)
    found = tables_to_grid(reading.tables()[0], len(annotated.page.words))
    return outlines(found) != outlines(tables_to_targets(annotated.tables, reading.layout)["grid_labels"])


def with_hard_pages_repeated(model: Any, processor: Any, pages: Shelf, times: int) -> Shelf:
    """The processes share the reading."""
    if times == 1:
        return pages
    state = PartialState()
    own = range(state.process_index, len(pages), state.num_processes)
    model.to(state.device).eval()
    reader = Reader(TorchNetwork(model, processor), processor.tokenizer.backend_tokenizer)
    hard = gather_object([index for index in own if is_hard(reader, pages[index])])
    return pages.with_repeats(sorted(hard) * (times - 1))
