"""The same tables upright, sideways and in other scripts: python benchmarks/directions.py [--model M]

Chromium prints them. It needs fonts for the scripts, such as Debian's fonts-dejavu-core and fonts-wqy-microhei.
"""

import argparse
import tomllib
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from markdown_rows import print_head, print_row

import spatial_modernbert
from spatial_modernbert import Document
from spatial_modernbert.training.printing.browser import start_printer

TABLES = 30
LANGUAGES = tomllib.loads(Path(__file__).with_name("directions_words.toml").read_text("utf-8"))
FULL_WIDTH = {code: code + 0xFEE0 for code in range(ord("!"), ord("~") + 1)}
ARABIC_DIGITS = str.maketrans("0123456789,.", "٠١٢٣٤٥٦٧٨٩٬٫")
CSS = """
@page { size: A4; margin: 40pt } body { margin: 0; font: 9pt/1.3 "Liberation Sans", "DejaVu Sans" }
section { break-after: page } table { border-collapse: collapse; font: inherit } :lang(ko) { word-break: keep-all }
th, td { padding: 0.25em 0.9em; vertical-align: bottom } td { text-align: right; white-space: nowrap }
td:first-child { text-align: start; white-space: normal; width: 17em } th:first-child { text-align: start }
.grid :is(th, td) { border: 0.5pt solid } .rows tr, .header thead { border-bottom: 0.5pt solid }
.spaced { width: 7em; text-align-last: justify; text-justify: inter-character }
.turned { width: 440pt; height: 440pt }
"""


@dataclass(frozen=True)
class Kind:
    language: str
    turn: int = 0  # degrees clockwise
    beside: str = ""  # what else is on a page with a turned table
    spaced: bool = False  # short labels are spread over one width


KINDS = {
    "English, upright": Kind("English"),
    "sideways, in upright prose": Kind("English", 270, "prose"),
    "sideways the other way, over a small upright table": Kind("English", 90, "table"),
    **{language: Kind(language) for language in list(LANGUAGES)[1:]},
    "Japanese, letter-spaced": Kind("Japanese", spaced=True),
}


def figure(random: Random, negative: str, decimals: int) -> str:
    digits = f"{10 ** random.uniform(1, 5.5):,.{decimals}f}"
    return random.choices([digits, negative.format(digits), "–"], [15, 4, 1])[0]


def invent_rows(seed: int, words: dict[str, Any], body_rows: range) -> list[list[str]]:
    """A seed gives the same table in each language. Where there are two header rows, the first spans the years."""
    random, (stub, spanner, note, total) = Random(seed), words["heads"]
    years, notes = [str(2026 - back) for back in range(random.randint(2, 3))], random.randint(0, 1)
    negative, decimals = random.choice(["({})", "-{}"]), random.choice([0, 0, 2])
    if words["code"] == "ja":
        negative = "△{}" if negative == "({})" else "▲{}"
    own_digits = {"ar": ARABIC_DIGITS, "ja": FULL_WIDTH}.get(words["code"], {}) if seed % 3 == 0 else {}
    rows = [[stub, *[note] * notes, *years]]
    if random.random() < 0.5:
        rows.insert(0, ["", *[""] * notes, spanner, *[""] * (len(years) - 1)])
    for label in [*random.sample(words["labels"], random.choice(body_rows)), total]:
        figures = [figure(random, negative, decimals).translate(own_digits) for _ in years]
        rows.append([label, *[random.choice(["", str(random.randint(2, 19))])] * notes, *figures])
    return rows


def rows_to_html(rows: list[list[str]], seed: int, spaced: bool = False) -> str:
    count, head, body = 1 + (not rows[0][0]), "", ""
    for row in rows[:count]:
        last = max(col for col, text in enumerate(row) if text)
        head += "<tr>" + "".join(f"<th>{text}" for text in row[:last]) + f"<th colspan={len(row) - last}>{row[last]}"
    for label, *figures in rows[count:]:
        body += f"<tr><td><div class={'spaced' if spaced and len(label) < 7 else 'plain'}>{label}</div>"
        body += "".join(f"<td dir=ltr>{text}" for text in figures)
    return f"<table class={['grid', 'rows', 'header', 'bare'][seed % 4]}><thead>{head}<tbody>{body}</table>"


def invent_page(seed: int, kind: Kind) -> tuple[str, list[list[list[str]]]]:
    """Its HTML, and the rows of its tables."""
    words = LANGUAGES[kind.language]
    tables, prose = [invent_rows(seed, words, range(4, 12))], f"<p>{words['prose'] * 4}</p>"
    middle = f"<p><b>{words['title']}</b></p>{rows_to_html(tables[0], seed, kind.spaced)}"
    if kind.turn:
        middle = f'<div class=turned style="transform: rotate({kind.turn}deg)">{middle}</div>'
    if kind.beside == "table":
        tables.append(invent_rows(seed + TABLES, words, range(2, 4)))
        middle += rows_to_html(tables[1], seed)
    direction, after = "rtl" if words["code"] in ("he", "ar") else "ltr", prose * (4 if kind.beside == "prose" else 1)
    return f"<section lang={words['code']} dir={direction}>{prose}{middle}{after}</section>", tables


def shape(rows: list[list[str]]) -> list[list[list[str]]]:
    """What each cell holds, whatever its order and spaces."""
    return [[sorted(filter(str.isalnum, text)) for text in row] for row in rows]


def score(document: Document, truths: list[list[list[list[str]]]]) -> list[int]:
    """The tables, those with the right grid, the exact ones, and those of them whose labels are all row headers."""
    counts = [0, 0, 0, 0]
    for number, tables in enumerate(truths, 1):
        found = [table for table in document.tables if table.regions[0].page == number]
        for rows in tables:
            exact = [table for table in found if table.to_rows() == rows]
            stubs = [cell for table in exact for cell in table.cells if not cell.col and cell.row > (not rows[0][0])]
            has_grid = any(shape(table.to_rows()) == shape(rows) for table in found)
            marks = True, has_grid, bool(exact), {cell.kind for cell in stubs} == {"row_header"}
            counts = [count + mark for count, mark in zip(counts, marks, strict=True)]
    return counts


def print_table(data: Path, model: str | None) -> None:
    """Needs nothing from `data`."""
    pipeline = spatial_modernbert.load(model)
    print_head("kind", "tables", "grid right", "exact", "and row headers right")
    with start_printer() as printer:
        tab = printer.context.new_page()
        for name, kind in KINDS.items():
            sections, truths = zip(*(invent_page(seed, kind) for seed in range(TABLES)), strict=True)
            tab.set_content(f"<!doctype html><style>{CSS}</style>{''.join(sections)}")
            document = pipeline.extract(tab.pdf(prefer_css_page_size=True), join=False)
            print_row(name, *score(document, list(truths)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    print_table(Path(), parser.parse_args().model)
