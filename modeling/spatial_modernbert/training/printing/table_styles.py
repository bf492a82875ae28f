"""A table's design, drawn at random, as CSS."""

from __future__ import annotations

from dataclasses import dataclass
from random import Random

RULINGS = {"grid": 9, "rows": 4, "booktabs": 5, "header": 2, "columns": 2, "frame": 1, "tiles": 1, "none": 2}
BOXED = ("grid", "tiles")  # each cell's extent shows
DARK_FILLS = ("#000", "#404040", "#17365d", "#00587c", "#7b1e2b", "#2e6b4f", "#4f81bd", "#5b4a8a", "#c0504d")
LIGHT_FILLS = ("#eee", "#ddd", "#c8c8c8", "#dbe5f1", "#e2efda", "#fff2cc", "#fde9d9", "#e5dfec", "#daeef3")


@dataclass(frozen=True)
class TableStyle:
    """What the HTML must know. `css` is the rest, as rules nested in the element around the table."""

    css: str
    ruling: str
    size: float  # points
    padding: float  # ems at each side of a cell
    figures: str  # alignments
    texts: str
    headers: str | None  # None follows the column
    stripes: str | None
    indent: float  # ems a level
    spanning_sections: bool
    centred_sections: bool
    bold_totals: bool
    title_place: str  # above, below or row
    notes_place: str  # below or row


def ruling_to_css(ruling: str, rng: Random) -> str:
    ink = rng.choice(["#000"] * 4 + ["#555", "#999", "#bbb", rng.choice(DARK_FILLS)])
    thin = f"1px {rng.choice(['solid'] * 14 + ['dotted'])} {ink}"
    thick = rng.choice([f"1px solid {ink}", f"1px solid {ink}", f"2px solid {ink}", f"3px double {ink}"])
    ends = f"tr.top > * {{ border-top: {thick} }} .last {{ border-bottom: {thick} }}"
    header = f".over-body {{ border-bottom: {rng.choice([thin, thick])} }}"
    spanners = f"thead .spans > div {{ border-bottom: {thin}; padding-bottom: 0.2em }}" * (rng.random() < 0.8)
    frame = f"table {{ border: {thick} }}"
    gaps = f"table {{ border-collapse: separate; border-spacing: {rng.choice([1, 2, 2, 3])}px }}"
    return {
        "grid": f"td {{ border: {thin} }}" + rng.choice(["", "", frame, frame + header, gaps, gaps + frame]),
        "rows": f"td {{ border-bottom: {thin} }}" + rng.choice(["", ends, ends + header, frame]),
        "booktabs": ends + header + spanners,
        "header": header + spanners + f"tr.total > * {{ border-top: {thin} }}" * (rng.random() < 0.5),
        "columns": f"td {{ border-inline: {thin} }} thead td {{ border: {thin} }} {frame}",
        "frame": frame + header + spanners,
        "tiles": f"{gaps} td {{ background: {rng.choice(LIGHT_FILLS)} }}",
        "none": spanners,
    }[ruling]


def random_table_style(rng: Random, text_size: float) -> TableStyle:
    ruling, is_dense = rng.choices([*RULINGS], [*RULINGS.values()])[0], rng.random() < 0.25
    has_row_lines = ruling in (*BOXED, "rows")
    size = round(text_size * (rng.uniform(0.68, 0.85) if is_dense else rng.uniform(0.82, 1)), 1)
    padding = round(rng.uniform(0.2, 0.7) if ruling in BOXED else rng.uniform(0.4, 0.6 if is_dense else 1.2), 2)
    above = rng.uniform(0.03, 0.2) if is_dense else rng.uniform(0.05 if has_row_lines else 0.15, rng.choice([0.3, 0.6]))
    valign = rng.choice(
        ["top", "top", "top", "middle", "middle", "bottom"] if has_row_lines else ["top"] * 4 + ["bottom"]
    )
    dark, light = f"background: {rng.choice(DARK_FILLS)}; color: white", f"background: {rng.choice(LIGHT_FILLS)}"
    emphasis = rng.choice(
        ["font-weight: bold"] * 6 + ["font-style: italic", "font-weight: bold; font-style: italic", "", ""]
    )
    section = rng.choice(["font-weight: bold"] * 3 + ["font-style: italic", f"font-weight: bold; {light}", ""])
    stub = rng.choice([""] * 7 + ["font-weight: bold", "font-style: italic", light])
    title_place = rng.choice(["above"] * 7 + ["below"] + ["row"] * (3 if ruling in (*BOXED, "frame", "columns") else 0))
    is_framed = title_place != "row" and rng.random() < 0.14
    aside = rng.choice(["left", "left", "center"])
    css = f"""
        font-size: {size}pt; line-height: {rng.uniform(1.05, 1.2 if is_dense else 1.4):.2f};
        margin: {rng.uniform(0.9, 2.5):.1f}em 0; break-inside: {rng.choice(["avoid", "avoid", "auto"])};
        {f"border: 1px solid; padding: {rng.uniform(0.2, 1):.1f}em;" * is_framed}
        table {{ border-collapse: collapse; font: inherit; width: {rng.choice(["100%", "100%", "85%", "auto"])};
                 margin: 0 {"auto" if aside == "center" else "0"} }}
        td {{ padding: {above:.2f}em {padding}em; vertical-align: {valign} }}
        {ruling_to_css(ruling, rng)}
        tbody td[rowspan] {{ vertical-align: {rng.choice([valign, "middle"]) if has_row_lines else "middle"} }}
        thead td:not([data-plain]) {{ {emphasis}; {rng.choice(["", "", "", light, light, dark])};
                 vertical-align: {rng.choice(["bottom", "bottom", "middle", "middle", "top"])};
                 text-transform: {rng.choice(["none"] * 15 + ["uppercase"])} }}
        thead {{ display: {rng.choice(["table-header-group"] * 3 + ["table-row-group"])} }}
        td.stub {{ {stub} }} tr.section > td {{ {section} }}
        td.stub > div {{ {rng.choice(["", "", "padding-left: 0.7em; text-indent: -0.7em"])} }}
        td p {{ margin: 0; text-indent: 0; text-align: inherit }}
        td p + p {{ margin-top: {rng.uniform(0.2, 0.9) if has_row_lines else 0:.1f}em }}
        td p.item {{ padding-left: 0.8em; text-indent: -0.8em;
                     margin-top: {rng.choice([0, 0, 0.2]) * has_row_lines}em }}
        .title {{ text-align: {aside}; font-size: {rng.uniform(1, 1.2):.2f}em; break-after: avoid;
                  {rng.choice(["font-weight: bold"] * 3 + ["font-style: italic", ""])} }}
        div.title {{ margin: {rng.uniform(0.2, 0.9):.1f}em 0 }}
        div.notes {{ margin-top: {rng.uniform(0.2, 0.8):.1f}em }}
        .notes {{ font-size: {rng.uniform(0.8, 1):.2f}em; {rng.choice(["", "", "", "font-style: italic"])} }}"""
    return TableStyle(
        css,
        ruling,
        size,
        padding,
        figures=rng.choice(["right"] * 4 + ["center"] * 3 + ["left"]),
        texts=rng.choice(["left"] * 7 + ["center", "center", "justify" if ruling in BOXED else "left"]),
        headers=rng.choice([None, "center"] if ruling in (*BOXED, "columns") else [None, None, None, "center"]),
        stripes=rng.choice(LIGHT_FILLS) if rng.random() < 0.18 else None,
        indent=round(rng.uniform(0.8, 1.8), 1),
        spanning_sections=rng.random() < 0.6,
        centred_sections=ruling in (*BOXED, "rows") and rng.random() < 0.15,
        bold_totals=rng.random() < 0.6,
        title_place=title_place,
        notes_place="row" if ruling in (*BOXED, "frame", "columns") and rng.random() < 0.35 else "below",
    )
