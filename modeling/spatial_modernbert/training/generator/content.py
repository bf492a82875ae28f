"""The text that pages are made of: invented, or drawn from a data folder's real tables and prose."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from faker import Faker

from ...inference.leaders import LEADER, TYPED_RULE
from ...inference.targets import count_header_rows
from ..annotated import UNIT_NOTE, Record
from ..sources import read_records
from .grid import Grid, GridCell, is_figure
from .trees import with_sections

LONGEST_CELL = 300  # characters
LONGEST_TITLE = 220
MOST_ROWS = 60
UNTRUSTED_ROW_TREES = ("totto",)  # sources whose row trees were made by a heuristic that often fails
PERIOD_NOTE = re.compile(r"\W*(as (of|at)|at|(for the )?(fiscal )?(years?|\w+ months) end(ed|ing))\s", re.IGNORECASE)


def printable(text: str) -> str:
    """Keep to the characters of the PDF standard fonts, and leave out what the reader takes for decoration."""
    text = TYPED_RULE.sub(
        " ", LEADER.sub(" ", re.sub(r"(\. ){2,}\.?", " ", text.replace("−", "-").replace("\xad", "")))
    )
    return " ".join(
        "".join(filter(str.isprintable, " ".join(text.split()).encode("cp1252", "ignore").decode("cp1252"))).split()
    )


@cache
def invented_text(locale: str = "en_US") -> dict[str, list[str]]:
    fake = Faker(locale)
    fake.seed_instance(0)
    makers = {
        "prose": lambda: fake.paragraph(nb_sentences=8),
        "name": fake.name,
        "company": fake.company,
        "country": fake.country,
        # Faker's Italian cities come out of a set, whose order differs from one process to the next.
        "city": fake.administrative_unit if locale == "it_IT" else fake.city,
        "street": fake.street_address,
        "job": fake.job,
        "postcode": fake.postcode,
        "phone": fake.phone_number,
        "email": fake.company_email,
        "iban": fake.iban,
    }
    return {kind: [printable(make()) for _ in range(300 if kind == "prose" else 1500)] for kind, make in makers.items()}


def read_texts(folder: Path) -> list[str]:
    return [text for record in read_records(folder, "train") if (text := printable(record["text"]))]


def record_to_grid(record: Record) -> Grid | None:
    """None for a table that is too odd to typeset."""
    source = [cell for cell in record["cells"] if cell["row"] + cell["row_span"] <= MOST_ROWS and cell["text"].strip()]
    places = [
        (cell["row"] + row, cell["col"] + col)
        for cell in source
        for row in range(cell["row_span"])
        for col in range(cell["col_span"])
    ]
    if not source or len(set(places)) < len(places) or max(len(cell["text"]) for cell in source) > LONGEST_CELL:
        return None
    header_end = count_header_rows((cell.get("kind"), cell["row"], cell["row"] + cell["row_span"]) for cell in source)
    has_trees = any("parent" in cell for cell in source)
    trusts_rows = has_trees and record.get("source") not in UNTRUSTED_ROW_TREES
    capitalise = all(cell["text"] == cell["text"].lower() for cell in source) and len(source) % 4

    def depth(cell: Record) -> int:
        return 0 if cell.get("parent") is None else 1 + depth(record["cells"][cell["parent"]])

    cells = []
    for cell in source:
        text, header, kind = printable(cell["text"]), cell["row"] < header_end, cell.get("kind")
        if not has_trees:  # the kinds of such a set are inferred, or follow another convention
            is_plain = kind == ("content" if cell["col"] else "row_header")
            kind = "caption" if UNIT_NOTE.match(text) else "column_header" if header else kind if is_plain else None
            kind = "caption" if header and not cell["col"] and PERIOD_NOTE.match(text) else kind
        place = cell["row"], cell["col"], text[:1].upper() + text[1:] if capitalise else text
        cells.append(
            GridCell(
                *place,
                cell["row_span"],
                cell["col_span"],
                header,
                total=cell["col"] == 0 and text.lower().startswith(("total", "net ")),
                kind=kind,
                depth=depth(cell) if trusts_rows else None,
            )
        )
    if not has_trees:
        cells = with_sections(sorted(cells, key=lambda cell: (cell.row, cell.col)))
    grid = Grid.of(cells, financial=any(cell.text.startswith("$") and is_figure(cell.text) for cell in cells))
    if (
        grid.cells and grid.cells[0].col_span == grid.n_cols and grid.cells[0].header
    ):  # a title, which pages get from their captions
        grid = grid.part(range(1, grid.n_rows), range(grid.n_cols))
    return grid if grid.n_cols > 1 and grid.header_rows <= 5 and grid.n_rows > grid.header_rows else None


class OwnPair(NamedTuple):
    """From the documents of a fine-tune."""

    key: str
    text: str
    label: str | None


@dataclass
class Content:
    """With no arguments everything is invented, so the generator needs no files."""

    prose: list[str] = field(default_factory=lambda: invented_text()["prose"])
    grids: list[list[Grid]] = field(default_factory=list)  # one list for each set
    grid_weights: list[float] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)  # row labels and column headers of the real tables
    headers: list[str] = field(default_factory=list)
    titles: list[str] = field(default_factory=list)
    products: list[str] = field(default_factory=list)
    own_pairs: list[list[OwnPair]] = field(default_factory=list)  # in groups that are drawn equally often
    locale: str = "en_US"

    @classmethod
    def from_folder(
        cls, data: Path, grid_sets: Mapping[str, float], prose_set: str | None, product_set: str | None
    ) -> Content:
        content = cls(grid_weights=list(grid_sets.values()))
        for name in grid_sets:
            records = list(read_records(data / name, "train"))
            content.grids.append([grid for record in records if (grid := record_to_grid(record))])
            content.titles += filter(None, (printable(record.get("title") or "")[:LONGEST_TITLE] for record in records))
        cells = [cell for grids in content.grids for grid in grids for cell in grid.cells if not is_figure(cell.text)]
        content.labels = sorted(
            {cell.text for cell in cells if cell.col == 0 and not cell.header and len(cell.text) < 140}
        )
        content.headers = sorted({cell.text for cell in cells if cell.header and cell.col and len(cell.text) < 70})
        content.prose = read_texts(data / prose_set) if prose_set else content.prose
        content.products = read_texts(data / product_set) if product_set else []
        return content

    def in_locale(self, locale: str) -> Content:
        prose = self.prose if locale.startswith("en") else invented_text(locale)["prose"]
        return replace(self, locale=locale, prose=prose)

    def product(self, rng: Random) -> str:
        return rng.choice(self.products) if self.products and rng.random() < 0.6 else self.phrase(rng, 1, 6)

    def real_grid(self, rng: Random) -> Grid:
        return rng.choice(rng.choices(self.grids, self.grid_weights)[0])

    def pick(self, rng: Random, kind: str) -> str:
        return rng.choice(invented_text(self.locale)[kind])

    def sentences(self, rng: Random, words: int) -> str:
        return " ".join(rng.choice(self.prose).split()[:words])

    def phrase(self, rng: Random, fewest: int, most: int) -> str:
        words, count = rng.choice(self.prose).split(), rng.randint(fewest, most)
        start = rng.randint(0, max(0, len(words) - count))
        text = " ".join(words[start : start + count]).strip(" ,.;") or "Other"
        return text.title() if count < 8 and rng.random() < 0.2 else text[:1].upper() + text[1:]

    def title(self, rng: Random) -> str:
        text = (
            rng.choice(self.titles) if self.titles and rng.random() < 0.5 else self.phrase(rng, 1, rng.choice([6, 28]))
        )
        return text[:1].upper() + text[1:]

    def label(self, rng: Random) -> str:
        return (
            rng.choice(self.labels)
            if self.labels and rng.random() < 0.85
            else self.phrase(rng, 1, rng.choice([3, 6, 16]))
        )

    def header(self, rng: Random) -> str:
        return (
            rng.choice(self.headers)
            if self.headers and rng.random() < 0.85
            else self.phrase(rng, 1, rng.choice([2, 6]))
        )
