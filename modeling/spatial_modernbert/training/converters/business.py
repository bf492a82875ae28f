"""The generator's invoices, orders, receipts, statements and forms, set in HTML and printed by Chromium."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..annotated import Record
from ..generator import Content, generate_page
from ..printing.browser import Printer, start_printer
from ..printing.canvas_prints import print_canvases
from . import Printing
from .samples import Sample

LAYOUT = "the sets `prose` and `products`, or neither"
USUAL_PAGES = 100
PAGES_A_PRINT = 10
MOST_TRIES = 4  # prints for each that would do if no page were dropped


def print_pages(
    printer: Printer,
    content: Content,
    seed: int,
    split: str,
    number: int,
    kept: list[str],
    most: int,
    left_out: Counter[str],
) -> list[tuple[str, Record]]:
    seeds = [f"printed {seed} {split} {number} {page}" for page in range(min(PAGES_A_PRINT, most - len(kept)))]
    canvases = {own: generate_page(own, content, business_share=1) for own in seeds}
    records = print_canvases(printer, canvases, f"{split}-{number}", left_out)
    kept += [record["id"] for record in records]
    return [(split, record) for record in records]


def find_samples(source: Path, printing: Printing) -> Iterator[Sample]:
    prose, products = (name if (source / name).is_dir() else None for name in ("prose", "products"))
    content = Content.from_folder(source, {}, prose, products)
    with start_printer() as printer:
        for split in ("train", "dev"):
            most, kept = printing.most_pages(split) or USUAL_PAGES, list[str]()
            for number in range(1, MOST_TRIES * (most // PAGES_A_PRINT + 2)):
                if len(kept) == most:
                    break
                left_out = Counter[str]()
                read = partial(print_pages, printer, content, printing.seed, split, number, kept, most, left_out)
                yield Sample(f"{source}, print {split}-{number}", read, left_out)
