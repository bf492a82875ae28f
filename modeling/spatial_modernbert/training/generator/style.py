"""The look of a table."""

from __future__ import annotations

from dataclasses import dataclass, replace
from random import Random

from .canvas import CENTRE, LEFT, RIGHT

TOP, MIDDLE, BOTTOM = 0.0, 0.5, 1.0

# grid: every cell boxed. rows: a rule under every row. columns: rules between columns, and around the header.
# book: rules around the header and at the foot. accounts: short rules under headers and around totals.
RULINGS = ("grid", "rows", "columns", "book", "accounts", "none")
ITALIC_SHARES = {"header": 0.06, "section": 0.15, "caption": 0.45, "percent": 0.1}


@dataclass(frozen=True)
class TableStyle:
    """Lengths are in font sizes."""

    ruling: str
    outer_sides: bool
    striped: bool
    shaded_header: bool
    pad_x: float
    pad_y: float
    leading: float
    section_gap: float
    indent: float
    hanging_indent: float
    header_squeeze: float  # 0 wraps a header at every space, 1 at none
    even_columns: bool
    fill: float  # share of the spare width that the table takes
    stub_share: float  # share of that which goes to the widest column alone
    figure_align: float
    figures_inset: bool  # right-aligned figures stand as a block in the middle of their column
    text_align: float
    stub_align: float
    header_align: float | None  # None follows the column
    body_valign: float
    label_valign: float
    header_valign: float
    signs_apart: bool
    bold_header: bool
    bold_sections: bool
    bold_totals: bool
    spanning_sections: bool
    centred_sections: bool
    sideways_header: bool
    footnote_share: float
    header_scale: float
    justified: bool
    ruled_totals: bool  # rules across the whole table, not only under the figures
    overflowing_sections: bool  # a section's label runs on over the empty cells beside it
    overflowing_details: bool  # the lines under an item's name run on beneath its figures
    blank_rows: bool  # the gaps between sections are ruled as empty rows
    total_align: float
    bold_column: int | None
    underline_share: float
    span_align: float
    underlined_spans: bool
    italic_kinds: tuple[str, ...] = ()  # of "header", "section", "caption" and "percent"
    open_row_spans: bool = False  # a label that spans rows may stand at their top, although no rule shows its end
    gap_under_sections: float = 0.0  # as a share of the gap above them

    def unruled(self, rng: Random) -> TableStyle:
        """With no rule at all, but with room between its rows."""
        return replace(
            self,
            ruling="none",
            outer_sides=False,
            pad_y=max(self.pad_y, rng.uniform(0.11, 0.45)),
            shaded_header=rng.random() < 0.4,
            spanning_sections=self.spanning_sections and (self.centred_sections or self.open_row_spans),
        )

    @classmethod
    def of_a_journal(cls, rng: Random) -> TableStyle:
        """Journals mark up a section's label across the table, and a group's label down its rows, ruled or not."""
        style, aligns = cls.random(rng, financial=False, wordy=False), rng.choice([LEFT, LEFT, CENTRE])
        return replace(
            style,
            ruling=rng.choices(["book", "rows", "none"], [85, 10, 5])[0],
            outer_sides=False,
            pad_y=rng.choice([style.pad_y, rng.uniform(0.15, 0.6)]),
            figure_align=rng.choice([aligns] * 6 + [RIGHT]),
            text_align=aligns,
            header_align=rng.choice([None, aligns]),
            span_align=rng.choice([aligns, CENTRE]),
            stub_align=LEFT,
            body_valign=TOP,
            label_valign=TOP,
            header_valign=rng.choice([TOP, TOP, TOP, BOTTOM]),
            spanning_sections=True,
            centred_sections=rng.random() < 0.08,
            overflowing_sections=True,
            sideways_header=False,
            signs_apart=False,
            open_row_spans=True,
        )

    @classmethod
    def random(cls, rng: Random, *, financial: bool, wordy: bool) -> TableStyle:
        def chance(share: float) -> bool:
            return rng.random() < share

        weights = [8, 12, 2, 24, 48, 6] if financial else [55, 18, 3, 12, 6, 6] if wordy else [42, 13, 9, 24, 7, 5]
        ruling = rng.choices(RULINGS, weights)[0]
        boxed, accounts = ruling == "grid", ruling == "accounts"
        leading = rng.uniform(1.08, 1.32)
        pad_y = rng.choice([0, 0.03, 0.1, 0.15, 0.25, 0.4, 0.7]) * rng.uniform(0.6, 1.2)
        if wordy and ruling not in ("grid", "rows"):
            pad_y += rng.uniform(0.1, 0.4)  # or no reader could tell the rows apart
        valign = rng.choice(
            [TOP, TOP, TOP, MIDDLE]
            if wordy
            else [BOTTOM] * 6 + [TOP, MIDDLE]
            if financial
            else [TOP, TOP, MIDDLE, MIDDLE, BOTTOM]
        )
        spanning_sections = chance(0.7 if boxed else 0.05 if financial else 0.15)
        justified = chance(0.2 if boxed else 0.1 if wordy else 0)
        return cls(
            ruling=ruling,
            outer_sides=chance(0.85 if boxed else 0.5 if ruling == "columns" else 0 if accounts else 0.15),
            striped=chance(0.5 if accounts else 0.12),
            shaded_header=chance(0.05 if accounts else 0.25),
            pad_x=rng.uniform(0.12, 0.8) if boxed else rng.uniform(0.18, 1.0),
            pad_y=pad_y,
            leading=leading,
            section_gap=rng.choice([0, 0, rng.uniform(0.2, 1.3)]),
            indent=0 if chance(0.4) else rng.uniform(0.5, 2),
            hanging_indent=rng.uniform(0.4, 1.5)
            if chance(0.6 if financial else 0.1 if boxed or wordy else 0.35)
            else 0,
            header_squeeze=rng.choice([0, 0.1, 0.3, 0.5, 1]),
            even_columns=chance(0.6),
            fill=rng.choice([1, 1, rng.random()]),
            stub_share=rng.uniform(0.5, 1) if financial and chance(0.8) else rng.choice([0, 0, rng.random()]),
            figure_align=RIGHT
            if financial and chance(0.9)
            else rng.choice([RIGHT, RIGHT, CENTRE, CENTRE, LEFT] if chance(0.6) else [RIGHT, CENTRE]),
            figures_inset=chance(0.05 if financial else 0.3),
            text_align=rng.choice([LEFT, LEFT, CENTRE] if not wordy else [LEFT] * 7 + [CENTRE]),
            stub_align=CENTRE if not financial and chance(0.12) else LEFT,
            header_align=LEFT if justified and chance(0.6) else rng.choice([CENTRE, CENTRE, None]),
            body_valign=valign,
            label_valign=rng.choice([TOP, MIDDLE]),
            header_valign=BOTTOM
            if accounts or (financial and not boxed)
            else rng.choice([TOP, MIDDLE, MIDDLE, BOTTOM, BOTTOM]),
            signs_apart=chance(0.8 if financial else 0.15),
            bold_header=chance(0.7),
            bold_sections=chance(0.55),
            bold_totals=chance(0.45),
            spanning_sections=spanning_sections,
            centred_sections=spanning_sections and chance(0.25 if boxed else 0.7),
            sideways_header=not financial and not wordy and chance(0.025),
            footnote_share=rng.choice([0, 0, 0, 0.12]),
            header_scale=rng.choice([1, 1, rng.uniform(0.75, 1.1)]),
            justified=justified,
            ruled_totals=chance(0.25 if accounts else 0.75 if financial else 0.4),
            overflowing_sections=not boxed and ruling != "columns" and chance(0.6),
            overflowing_details=False,
            blank_rows=chance(0.3),
            total_align=RIGHT if chance(0.08) else LEFT,
            bold_column=rng.choice([0, 1, 1]) if chance(0.2) else None,
            underline_share=rng.choice([0] * 12 + [0.1, 0.5]),
            span_align=CENTRE if accounts or chance(0.86) else rng.choice([LEFT, LEFT, LEFT, RIGHT]),
            underlined_spans=chance(0.72),
            italic_kinds=tuple(kind for kind, share in ITALIC_SHARES.items() if chance(share)),
        )
