"""The pages of a set that a model still reads wrongly, to be drawn more often."""

from __future__ import annotations

from typing import Any

from accelerate import PartialState
from accelerate.utils import gather_object

from ..inference.page_reading import Reader
from ..inference.targets import close_up_lanes
from ..inference.torch_network import TorchNetwork
from .annotated import AnnotatedPage
from .shelf import Shelf

Placed = tuple[list[int], tuple[int, int], tuple[int, int]]  # a cell's words, rows and columns


def outline(cells: list[Placed]) -> frozenset[Any]:
    words, rows, cols = zip(*cells, strict=True)
    return frozenset(zip(map(frozenset, words), close_up_lanes(rows), close_up_lanes(cols), strict=True))


def is_hard(reader: Reader, annotated: AnnotatedPage) -> bool:
    if annotated.tables is None:
        return False
    found = [
        [(cell.words, (cell.rows.start, cell.rows.stop), (cell.cols.start, cell.cols.stop)) for cell in table]
        for table in reader.read_page(annotated.page).tables()[0]
    ]
    true: list[list[Any]] = [
        [
            (cell["words"], *((cell[axis], cell[axis] + cell.get(f"{axis}_span", 1)) for axis in ("row", "col")))
            for cell in table["cells"]
        ]
        for table in annotated.tables
    ]
    return {*map(outline, found)} != {*map(outline, true)}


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
