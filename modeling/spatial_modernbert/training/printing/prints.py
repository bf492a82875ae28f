"""A document, printed a few pages at a time, to page records."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from random import Random

from ..annotated import Record
from ..converters import Printing
from ..converters.samples import KeptPdf
from .browser import MARK_BITS, OpenDocument
from .looks import Look, random_look
from .printed_pages import page_to_tables, pdf_to_records
from .survey import Block
from .true_tables import Truth, survey_to_truth

PAGE_HEIGHT = 950  # pixels, roughly
LONGEST_STRETCH = 5 * PAGE_HEIGHT  # after which no more tables are taken in
BARE_SHARE = 0.12  # of the pages kept: those with no table


@dataclass
class PageQuota:
    most: int | None
    kept: int = 0
    bare: int = 0

    @property
    def is_full(self) -> bool:
        return self.kept == self.most

    def admits(self, record: Record, left_out: Counter[str]) -> bool:
        if self.is_full:
            return False
        if not record["tables"] and self.bare > BARE_SHARE * self.kept:
            left_out["pages with no table, of which there are enough"] += 1
            return False
        self.kept += 1
        self.bare += not record["tables"]
        return True


def print_blocks(
    document: OpenDocument, truth: Truth, blocks: range, look: Look, name: str, left_out: Counter[str]
) -> list[Record]:
    """Tables in doubt are taken out first, so that the rest of their pages can be kept."""
    numbers = [number for index in blocks for number in document.survey.blocks[index].tables]
    counter = count(1)
    tables = [{next(counter): cell for cell in truth.tables[number]} for number in numbers if number in truth.tables]
    if next(counter) > 1 << 3 * MARK_BITS:
        left_out["tables with too many cells"] += len(tables)
        return []
    marks = {number: mark for cells in tables for mark, cell in cells.items() for number in cell.numbers}
    pdf = KeptPdf(name, document.print(blocks, marks, [number for number in numbers if number in truth.doubts], look))
    records = pdf_to_records(pdf.content, lambda page, own: {"tables": page_to_tables(page, own, tables)}, left_out)
    return [record | {"id": f"{name}#{record['page']}", "pdf": pdf} for record in records]


def stretches_around(blocks: Sequence[Block], wanted: Sequence[int], rng: Random) -> Iterator[range]:
    """Runs of blocks that hold those `wanted`, each once, with some of the text around them."""
    done, waiting = 0, list(reversed(wanted))
    while waiting:
        first = last = waiting.pop()
        while waiting and blocks[waiting[-1]].top - blocks[last].bottom < PAGE_HEIGHT:
            if blocks[waiting[-1]].bottom - blocks[first].top > LONGEST_STRETCH:
                break
            last = waiting.pop()
        top, bottom = (
            blocks[first].top - rng.uniform(0.1, 0.7) * PAGE_HEIGHT,
            blocks[last].bottom + rng.uniform(0.1, 0.5) * PAGE_HEIGHT,
        )
        while first > done and blocks[first - 1].bottom > top:
            first -= 1
        while last + 1 < (waiting[-1] if waiting else len(blocks)) and blocks[last + 1].top < bottom:
            last += 1
        done = last + 1
        yield range(first, done)


def plan_stretches(blocks: Sequence[Block], truth: Truth, rng: Random) -> list[range]:
    """Those around the tables, and a few around lists and notes, which teach what is no table."""
    true = [index for index, block in enumerate(blocks) if not truth.tables.keys().isdisjoint(block.tables)]
    plain = [index for index, block in enumerate(blocks) if block.has_text and index not in true]
    laid_out = [
        index for index in plain if blocks[index].tables and truth.doubts.keys().isdisjoint(blocks[index].tables)
    ]
    others = laid_out or plain
    wanted = sorted(true + rng.sample(others, min(len(others), 1 + int(BARE_SHARE * len(true)))))
    stretches = list(stretches_around(blocks, wanted, rng))
    rng.shuffle(stretches)
    return stretches


def document_to_records(
    document: OpenDocument, name: str, split: str, printing: Printing, left_out: Counter[str]
) -> list[Record]:
    rng, truth = Random(f"{printing.seed} {name}"), survey_to_truth(document.survey)
    left_out.update(f"tables {doubt}" for doubt in truth.doubts.values())
    stretches = (own for _ in range(printing.prints) for own in plan_stretches(document.survey.blocks, truth, rng))
    kept, quota = list[Record](), PageQuota(printing.most_pages(split))
    for number, blocks in enumerate(stretches, 1):
        records = print_blocks(document, truth, blocks, random_look(rng), f"{name}-{number}", left_out)
        kept += [record | {"doc": name} for record in records if quota.admits(record, left_out)]
        if quota.is_full:
            break
    return kept
