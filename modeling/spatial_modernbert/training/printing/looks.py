"""Paper, margins, zoom and type for one print."""

from __future__ import annotations

from random import Random
from typing import NamedTuple

PAPERS = {(612, 792): 8, (595, 842): 8, (612, 1008): 1, (567, 737): 1, (792, 612): 2, (842, 595): 2}  # points: weight
# Debian's TrueType fonts, as Chromium embeds other kinds without the names that tell the reader what is bold.
FONTS = {
    "'Liberation Serif', serif": 5,
    "'Liberation Sans', sans-serif": 5,
    "'Liberation Sans Narrow', sans-serif": 1,
    "Carlito, sans-serif": 3,
    "Caladea, serif": 2,
    "'Open Sans', sans-serif": 1,
    "Lato, sans-serif": 1,
    "Roboto, sans-serif": 1,
    "'PT Sans', sans-serif": 1,
    "'PT Serif', serif": 1,
    "'DejaVu Sans Condensed', sans-serif": 1,
}
WHOLE_ROWS = "tr { break-inside: avoid !important }"


class Look(NamedTuple):
    css: str
    zoom: float = 1.0


def random_font(rng: Random) -> str:
    return rng.choices([*FONTS], [*FONTS.values()])[0]


def random_paper(rng: Random) -> tuple[str, int]:
    """The rules for the pages, and the width of their text in points."""
    width, height = rng.choices([*PAPERS], [*PAPERS.values()])[0]
    across, down = rng.randint(20, 72), rng.randint(24, 80)
    page = f"@page {{ size: {width}pt {height}pt !important; margin: {down}pt {across}pt !important }}"
    return page + WHOLE_ROWS, width - 2 * across


def random_look(rng: Random) -> Look:
    """For a document that has a design of its own, which some looks keep."""
    css, _ = random_paper(rng)
    if rng.random() < 0.7:
        css += f"body, body * {{ font-family: {random_font(rng)} !important }}"
    if rng.random() < 0.25:
        css += "body, body * { background-color: transparent !important; color: black !important }"
    if rng.random() < 0.25:
        padding = f"{rng.uniform(0, 3):.1f}pt !important"
        css += f"td:not(:empty) {{ padding-top: {padding}; padding-bottom: {padding} }}"
    if rng.random() < 0.15:
        css += "body * { break-before: auto !important; break-after: auto !important }"
    return Look(css, round(rng.uniform(0.68, 1.05), 2))
