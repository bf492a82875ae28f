import numpy as np
import pytest

from spatial_modernbert import Cell, Table
from spatial_modernbert.inference.grid import FoundCell
from spatial_modernbert.inference.layout import page_to_layout
from spatial_modernbert.inference.row_roles import kinds_to_roles
from spatial_modernbert.inference.table_titles import tables_to_headings
from spatial_modernbert.inference.table_units import set_units, text_to_scale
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


@pytest.mark.parametrize("prose", ["million in 2024, as prices rose", "Our products are used in millions of homes."])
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
    ],
)
def test_a_currency_is_a_code_only_where_the_page_settles_it(figures, outer, currency):
    assert units(YEARS, figures, outer)[2] == currency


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
