"""Tables that have no pages, set in HTML among prose and printed by Chromium in many designs."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from random import Random

from ..annotated import Record
from ..generator.content import LONGEST_TITLE, Content, printable, record_to_grid
from ..generator.invented import text_grid
from ..printing.articles import TitledGrid, grids_to_article
from ..printing.browser import Printer, start_printer
from ..printing.grid_html import excerpt
from ..printing.prints import PageQuota, print_blocks
from ..printing.true_tables import survey_to_truth
from ..sources import json_records
from . import Printing
from .samples import SPLITS, Sample

LAYOUT = "a train.jsonl.gz of records with `cells`, or folders that have one"
GRIDS_AN_ARTICLE = 5
INVENTED_SHARE = 0.2  # tables of wrapped text, lists and paragraphs, of which the public sets have few


@dataclass
class Material:
    grids: dict[str, list[TitledGrid]] = field(default_factory=lambda: defaultdict(list))  # by split
    prose: list[str] = field(default_factory=list)

    def add(self, split: str, record: Record, left_out: Counter[str]) -> tuple[()]:
        if "text" in record and "cells" not in record:
            self.prose += filter(None, [printable(record["text"])])
        elif grid := record_to_grid(
            record | {"cells": [{"row_span": 1, "col_span": 1} | cell for cell in record["cells"]]}
        ):
            title = printable(record.get("title") or "")[:LONGEST_TITLE]
            self.grids[split].append(TitledGrid(grid, title[:1].upper() + title[1:]))
        else:
            left_out["grids that have one column, cells that overlap, or a very long cell or header"] += 1
        return ()


def print_article(
    printer: Printer,
    grids: Sequence[TitledGrid],
    content: Content,
    split: str,
    name: str,
    rng: Random,
    quota: PageQuota,
    left_out: Counter[str],
) -> list[tuple[str, Record]]:
    chosen = [TitledGrid(excerpt(grid, rng), title) for grid, title in grids]
    chosen += [
        TitledGrid(text_grid(rng, content, rng.randint(4, 18)), "") for _ in grids if rng.random() < INVENTED_SHARE
    ]
    rng.shuffle(chosen)
    html, look, too_wide = grids_to_article(chosen, content, rng)
    left_out.update(["grids that are too wide for their page"] * too_wide)
    with printer.open(html.encode()) as document:
        blocks = range(len(document.survey.blocks))
        records = print_blocks(document, survey_to_truth(document.survey), blocks, look, name, left_out)
    return [(split, record | {"doc": name}) for record in records if quota.admits(record, left_out)]


def find_samples(source: Path, printing: Printing) -> Iterator[Sample]:
    """First one for each record, which only gathers it, so that a bad one is named. Then one for each print."""
    material = Material()
    for name, split in SPLITS.items():
        for path in [*source.glob(f"{name}.jsonl.gz")] or sorted(source.glob(f"*/{name}.jsonl.gz")):
            for number, record in enumerate(json_records(path), 1):
                left_out = Counter[str]()
                yield Sample(f"{path}, record {number}", partial(material.add, split, record, left_out), left_out)
    if not material.grids:
        return
    content = Content(prose=material.prose) if material.prose else Content()
    with start_printer() as printer:
        for split, grids in material.grids.items():
            rng, quota = Random(f"{printing.seed} {split}"), PageQuota(printing.most_pages(split))
            order = [grid for _ in range(printing.prints) for grid in rng.sample(grids, len(grids))]
            for number, start in enumerate(range(0, len(order), GRIDS_AN_ARTICLE), 1):
                if quota.is_full:
                    break
                name, own, left_out = f"{split}-{number}", order[start : start + GRIDS_AN_ARTICLE], Counter[str]()
                read = partial(print_article, printer, own, content, split, name, Random(rng.random()), quota, left_out)
                yield Sample(f"{source}, print {name}", read, left_out)
