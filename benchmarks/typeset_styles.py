"""Publishers' table styles. They share nothing with the training generator, and must never be trained on."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Style:
    """Lengths are in ems, but for `size`, which is in points."""

    name: str
    engine: Literal["reportlab", "chromium"]
    font: str
    size: float
    rules: Literal["grid", "rows", "booktabs", "header", "none"]
    figures: Literal["left", "center", "right"] = "right"
    headers: Literal["left", "center", "right"] = "center"  # one that spans columns is always centred
    header_valign: Literal["top", "middle", "bottom"] = "bottom"
    body_valign: Literal["top", "middle", "bottom"] = "top"
    header_width: float = 6  # a longer header wraps
    padding: tuple[float, float] = (0.6, 0.25)  # across, down
    indent: float = 1  # for each level of the row tree
    hang: float = 0  # of a row label's later lines
    header_fill: str | None = None
    header_ink: str = "#000000"
    stripe: str | None = None
    bold_headers: bool = True
    bold_sections: bool = False
    capitalised: bool = True
    full_width: bool = False
    title_label: str = ""

    @property
    def underlines_spanners(self) -> bool:
        return self.rules in ("booktabs", "header")


# fmt: off
STYLES = [
    Style(name="annual_report", engine="reportlab", font="Liberation Serif", size=9.5, rules="header",
          stripe="#cceeff", body_valign="bottom", padding=(0.7, 0.12), hang=0.5, indent=1.2, bold_sections=True,
          full_width=True),
    Style(name="office_grid", engine="reportlab", font="Liberation Sans", size=8.5, rules="grid", figures="center",
          header_fill="#d9d9d9", header_valign="middle", body_valign="middle", capitalised=False,
          title_label="Table {}: "),
    Style(name="booktabs", engine="reportlab", font="DejaVu Serif", size=8, rules="booktabs", headers="right",
          header_width=8, bold_headers=False, title_label="Table {}. "),
    Style(name="unruled", engine="reportlab", font="Carlito", size=10, rules="none", headers="right",
          padding=(0.8, 0.15), indent=1.5, bold_sections=True, capitalised=False),
    Style(name="wiki", engine="chromium", font="DejaVu Sans", size=8, rules="grid", figures="left", header_width=10,
          header_fill="#eaecf0", header_valign="middle", body_valign="middle", padding=(0.4, 0.2), indent=1.6),
    Style(name="statistics", engine="chromium", font="Liberation Sans Narrow", size=9, rules="rows", headers="right",
          header_width=5, body_valign="bottom", indent=0.8, bold_sections=True, full_width=True,
          title_label="Table {} "),
    Style(name="banded", engine="chromium", font="Carlito", size=9.5, rules="none", header_fill="#1f3864",
          header_ink="#ffffff", stripe="#f0f0f0", header_valign="middle", padding=(0.6, 0.35), bold_sections=True,
          full_width=True),
    Style(name="journal", engine="chromium", font="Caladea", size=9, rules="booktabs", figures="center",
          header_valign="top", header_width=7, padding=(0.7, 0.15), hang=0.5, bold_headers=False, capitalised=False),
]
# fmt: on
