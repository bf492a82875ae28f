import numpy as np
import pytest

from spatial_modernbert import Cell, Document, Table, to_long
from spatial_modernbert.inference.grid import FoundCell
from spatial_modernbert.inference.layout import page_to_layout
from spatial_modernbert.inference.row_roles import kinds_to_roles, summing_rows
from spatial_modernbert.inference.table_titles import tables_to_headings
from spatial_modernbert.inference.table_units import set_units
from spatial_modernbert.inference.unit_notes import note_to_currency, text_to_scale
from spatial_modernbert.inference.values import Evidence, fill_values
from spatial_modernbert.inference.words_reader import words_to_page


@pytest.mark.parametrize(
    ("text", "scale"),
    [
        ("(in millions, except per share)", "millions"),
        ("Dollars in thousands; shares in millions", "thousands"),
        ("2019 €m", "millions"),
        ("US$’000", "thousands"),
        ("in TEUR", "thousands"),
        ("in Mio. €", "millions"),
        ("(en milliers d’euros)", "thousands"),
        ("en miles de millones", "billions"),
        ("(miles de euros)", "thousands"),
        ("(x € 1.000)", "thousands"),
        ("k€", "thousands"),
        ("£bn", "billions"),
        ("(Rs. in crores)", "crores"),
        ("Loans over $5 million", None),
        ("Less than $1,000", None),
        ("$20 000 to $59 999", None),
        ("Rate per 1,000", None),
        ("1 in 1,000", None),
        ("Depth (m)", None),
        ("Distance in miles", None),
        ("Form 10-K", None),
        ("$5M", None),
        ("Price € m²", None),
        ("Thousand Oaks, CA", None),
        ("Miles de Vries", None),
        ("(Shares in thousands, dollars in millions)", "millions"),
        ("Dollars and shares in thousands", "thousands"),
    ],
)
def test_a_scale_is_read_from_a_note_and_not_from_an_amount(text, scale):
    assert (text_to_scale(text) or [None])[0] == scale


def units(headers, figures=("1", "2"), outer=()):
    place = {"page": 1, "bbox": [0, 0, 1, 1], "confidence": 1}
    cells = [Cell(row=0, col=col, text=text, kind="column_header", **place) for col, text in enumerate(headers)]
    cells += [Cell(row=1, col=0, text="Sales", kind="row_header", **place)]
    cells += [Cell(row=1, col=col, text=text, kind="content", **place) for col, text in enumerate(figures, 1)]
    table = Table(
        regions=[], n_rows=2, n_cols=len(headers), confidence=1, row_roles=kinds_to_roles(cells, 2), cells=cells
    )
    set_units(table, outer)
    assert [cell.text for cell in cells[-len(figures) :]] == list(figures)
    return table.scale, table.scale_note, table.currency


YEARS = ["Item", "2025", "2024"]


def test_a_note_above_the_table_gives_its_scale_with_the_exceptions():
    outer = ["Results were as follows (in millions of euros, except per share):"]
    assert units(YEARS, outer=outer) == ("millions", "in millions of euros, except per share", "EUR")


@pytest.mark.parametrize(
    "prose",
    ["million in 2024, as prices rose", "million, as prices rose", "We sell in thousands of cities. Our fees were:"],
)
def test_prose_above_a_table_gives_no_scale(prose):
    assert units(YEARS, outer=[prose]) == (None, None, None)


def test_columns_in_different_scales_give_none():
    assert units(["Item", "Sales (millions)", "Staff (thousands)"])[0] is None


def test_the_scale_of_one_column_in_three_is_not_the_tables():
    assert units(["Item", "Gallons (in millions)", "Price", "Staff"], ["1", "2", "3"])[0] is None


def test_units_over_each_column_give_scale_and_currency():
    assert units(["Item", "2025 £m", "2024 £m"]) == ("millions", "2025 £m", "GBP")


@pytest.mark.parametrize(
    ("figures", "outer", "currency"),
    [
        (["$ 1", "2"], [], "$"),
        (["$ 1", "2"], ["(in thousands of Canadian dollars)"], "CAD"),
        (["1 €", "2 €"], [], "EUR"),
        (["$1", "€2"], [], None),
        (["1", "2"], ["All amounts in EUR"], "EUR"),
        (["1", "2"], ["We borrowed EUR 5 from Sterling"], None),
    ],
)
def test_a_currency_is_a_code_only_where_the_page_settles_it(figures, outer, currency):
    assert units(YEARS, figures, outer)[2] == currency


@pytest.mark.parametrize(
    ("text", "currency"),
    [
        ("Sterling Bank", None),
        ("Euro area", None),
        ("Euro", "EUR"),
        ("in TEUR", "EUR"),
        ("US$’000", "USD"),
        ("£m", "GBP"),
    ],
)
def test_a_currencys_name_counts_only_as_a_unit(text, currency):
    assert note_to_currency(text) == currency


def table_of(*rows):
    """A cell is "K text", with K for its kind: H, R, C (caption) or = (content). Each + widens its span."""
    kinds, cells = {"H": "column_header", "R": "row_header", "C": "caption", "=": "content"}, []
    for row, texts in enumerate(rows):
        for col, text in enumerate(texts):
            if text:
                mark, text = text.split(" ", 1)
                place = {"row": row, "col": col, "col_span": len(mark), "page": 1, "bbox": [col, row] * 2}
                cells.append(Cell(text=text, kind=kinds[mark[0]], confidence=1, **place))
    roles = kinds_to_roles(cells, len(rows))
    table = Table(regions=[], n_rows=len(rows), n_cols=3, confidence=1, row_roles=roles, cells=cells)
    set_units(table, [])
    fill_values(Document(source=None, pages=[], tables=[table]), Evidence())
    return table


def units_of_figures(table):
    long = to_long(table).query("kind == 'content'").fillna({"scale": "", "currency": ""})
    return list(zip(long["scale"], long["currency"], strict=True))


def test_a_caption_on_the_period_does_not_hide_one_on_units():
    table = table_of(["C (In millions)"], ["C Year ended June 30", "H 2025"], ["R Sales", "= 5"])
    assert table.scale == "millions"


def test_a_figure_has_the_units_of_its_nearest_note():
    table = table_of(
        ["", "H Number of shares", "H Cost"],
        ["R Opening", "= 900", "= 1"],
        ["C ($ in millions)"],
        ["R Bought", "= 5", "= 6"],
        ["R Price per share", "", "= 7"],
        ["R Fees (in thousands)", "", "= 8"],
    )
    assert units_of_figures(table) == [
        ("", ""),
        ("", ""),
        ("millions", ""),
        ("millions", "$"),
        ("", "$"),
        ("thousands", "$"),
    ]


def test_columns_keep_their_own_currencies():
    assert units_of_figures(table_of(["", "H EUR", "H USD"], ["R Fee", "= 1", "= 2"])) == [("", "EUR"), ("", "USD")]
    assert units_of_figures(table_of(["", "H Local", "H USD"], ["R Fee", "= 1", "= 2"])) == [("", ""), ("", "USD")]


def test_a_second_block_has_its_own_year_in_every_export():
    first = [["", "H+ 2022"], ["", "H Cost", "H Value"], ["R Bonds", "= 1", "= 2"]]
    table = table_of(*first, ["", "H+ 2021"], ["", "H Cost", "H Value"], ["R Bonds", "= 3", "= 4"])
    assert list(to_long(table)["column_path"]) == ["2022 > Cost", "2022 > Value", "2021 > Cost", "2021 > Value"]
    assert table.to_pandas().to_dict("list") == {
        "column 0": ["Bonds", "Bonds"],
        "Cost": [1, 3],
        "Value": [2, 4],
        "block": ["2022", "2021"],
    }
    assert table.to_pandas(row_index=True).loc[("2021", "Bonds"), "Value"] == 4


def test_a_band_in_the_body_replaces_only_the_level_that_it_is_like():
    table = table_of(["", "H Men", "H Women"], ["", "H+ number"], ["R A", "= 1"], ["", "H+ percent"], ["R A", "= 2"])
    assert list(to_long(table).query("kind == 'content'")["column_path"]) == ["Men > number", "Men > percent"]


def test_one_percentage_does_not_make_amounts_percentages():
    table = table_of(["", "H 2025"], ["R Growth", "= 5.1%"], ["R Sales", "= 700"])
    assert table.to_pandas()["2025"].tolist() == ["5.1%", 700]


def test_a_total_is_told_from_a_product_by_its_sum():
    rows = [("France", 100), ("Spain", 300), ("Total Europe", 400), ("Total SE", 300), ("China", 10), ("Total", 710)]
    assert summing_rows(table_of(*([f"R {name}", f"= {figure}"] for name, figure in rows))) == {2, 5}


def titles(*lines):
    """Each line is a tag and its text. Lines tagged as "cell" that follow one another are a table."""
    words, boxes, tags, tables = [], [], [], []
    for number, (tag, text) in enumerate(lines):
        if tag == "cell" and (not number or lines[number - 1][0] != "cell"):
            tables.append([])
        for place, word in enumerate(text.split()):
            if tag == "cell":
                tables[-1].append(FoundCell([len(words)], range(number, number + 1), range(place, place + 1), 1))
            words.append(word)
            boxes.append([40 * place, 13 * number, 40 * place + 36, 13 * number + 10])
            tags.append({"B": 2 if place else 1, "IB": 2 if place else 3}.get(tag, 0))
    page = words_to_page(words, boxes, None, None)
    return [heading.title for heading in tables_to_headings(tables, np.eye(4)[tags], page, page_to_layout(page))]


def test_a_title_is_the_nearest_one_above_with_all_its_lines():
    lines = [("B", "Chapter two"), ("B", "Sales by"), ("IB", "region"), ("O", "(in millions)"), ("cell", "a 1")]
    assert titles(*lines, ("O", "Some prose"), ("cell", "b 2")) == ["Sales by region", None]


def test_only_a_numbered_title_may_stand_below_its_table():
    assert titles(("cell", "a 1"), ("B", "Table 3: Sales")) == ["Table 3: Sales"]
    assert titles(("cell", "a 1"), ("B", "Outlook")) == [None]
