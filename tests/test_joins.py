"""Which tables are joined, and into which rows and columns."""

from decimal import Decimal
from random import Random

import pytest

from join_samples import BANK_EDGES, BILL_EDGES, REPORT_EDGES, Leaf, items_of, joined, pages_of, rows_of
from spatial_modernbert import Document

YEARS = "Region|2025|2024"
NORTH, SOUTH = ["North|1,200|1,100", "East|310|290", "Coast|75|80"], ["South|640|655", "West|98|71", "Isles|12|15"]
BANK = "Date|Details|Paid out|Paid in|Balance"
BANK_LABELS = ("date", "description", "debit", "credit", "balance")
MARCH = ["13/03/2025|Rent|500.00||1,500.00", "14/03/2025|Salary||900.00|2,400.00", "15/03/2025|Grocer|40.10||2,359.90"]
APRIL = ["16/04/2025|Refund||20.00|2,379.90", "17/04/2025|Interest||1.10|2,381.00"]
BILL, BILL_LABELS = "Item|Qty|Price|Amount", ("description", "quantity", "unit_price", "amount")
BOLTS, NUTS = ["Bolts|4|2.50|10.00", "Screws|2|7.00|14.00"], ["Nuts|3|1.00|3.00", "Washers|5|0.20|1.00"]


def report(rows, header=YEARS, leaf=None, edges=REPORT_EDGES, **keys):
    return (leaf or Leaf()).table([header] * bool(header) + rows, edges, header=int(bool(header)), **keys)


def bank(rows, header=BANK, leaf=None, labels=BANK_LABELS, edges=BANK_EDGES, **keys):
    return report(rows, header, leaf, edges, labels=labels, **keys)


def bill(rows, header=BILL, leaf=None, **keys):
    return report(rows, header, leaf, BILL_EDGES, labels=BILL_LABELS, **keys)


@pytest.mark.parametrize("header", [YEARS, None])
def test_a_table_goes_on_with_or_without_its_header(header):
    document = joined(report(NORTH), report(SOUTH, header))
    assert (pages_of(document), rows_of(document)) == ([[1, 2]], [YEARS, *NORTH, *SOUTH])
    assert [cell.page for cell in document.tables[0].cells] == [1] * 12 + [2] * 9


def test_join_false_keeps_pages_apart():
    assert rows_of(joined(report(NORTH), report(SOUTH), join=False)) == [YEARS, *NORTH, YEARS, *SOUTH]


def test_a_repeated_header_is_traced_and_loads_back():
    document = joined(report(NORTH), report(SOUTH))
    merged = document.to_dict()["tables"][0]["regions"][1]["merged"]
    assert [(cell["text"], cell["row"], cell["col"], cell["page"], cell["words"]) for cell in merged] == [
        ("Region", 0, 0, 2, [0]),
        ("2025", 0, 1, 2, [1]),
        ("2024", 0, 2, 2, [2]),
    ]
    assert Document.from_dict(document.to_dict()).to_dict() == document.to_dict()


def test_a_first_row_that_was_taken_for_a_header_stays_data():
    document = joined(bank(MARCH), bank(APRIL[1:], APRIL[0]))
    assert document.tables[0].row_roles == ["header"] + ["item"] * 5
    assert items_of(document, "description", "credit")[3] == "Refund|20.00"


def test_a_repeated_header_that_was_taken_for_data_is_merged_away():
    assert rows_of(joined(report(NORTH), report([YEARS, *SOUTH], None))) == [YEARS, *NORTH, *SOUTH]


def test_a_header_that_is_alone_at_the_foot_of_a_page_heads_the_rows_of_the_next():
    document = joined(Leaf(740).table([BANK], BANK_EDGES, header=0), bank(MARCH, None))
    assert (rows_of(document), document.tables[0].header_rows) == ([BANK, *MARCH], 1)


@pytest.mark.parametrize(
    "title",
    [
        "Sales (continued)",
        "Umsatz (Fortsetzung)",
        "Ventes (suite)",
        "Omzet - vervolg",
        "Ventas (continuación)",
        "Vendite (segue)",
        "Table 1 (cont'd)",
        "Table 1. Sales",
    ],
)
def test_a_continued_or_repeated_title_is_no_title_of_its_own(title):
    first = report(NORTH, leaf=Leaf().text("Table 1. Sales", bold=True))
    assert pages_of(joined(first, report(SOUTH, leaf=Leaf().text(title, bold=True)))) == [[1, 2]]


def test_a_continued_line_inside_the_table_is_no_row():
    assert rows_of(joined(report([*NORTH, "Continued on next page"]), report(SOUTH))) == [YEARS, *NORTH, *SOUTH]


def test_letterheads_address_blocks_and_footers_stand_between_the_parts():
    def page(number, rows):
        leaf = Leaf(40).text("Harbour Bank", bold=True).table(["Holder|A. Jones", "Branch|Leeds"], (50, 150), header=0)
        leaf.y += 20
        small_print = "Harbour Bank is a company of Leeds / and is watched over by those whose task it is to do so"
        return report(rows, leaf=leaf).text(small_print, y=700).text(f"Page {number} of 2", y=800)

    assert pages_of(joined(page(1, NORTH), page(2, SOUTH))) == [[1], [1, 2], [2]]


PROSE = "These figures leave out the shops that were sold / during the year, which the next table shows by themselves."
APART = {
    "own title": lambda: (report(NORTH), report(SOUTH, leaf=Leaf().text("Costs", bold=True))),
    "own title and no header": lambda: (report(NORTH), report(SOUTH, None, Leaf().text("Costs", bold=True))),
    "a title that ends in suite": lambda: (report(NORTH), report(SOUTH, leaf=Leaf().text("Junior suite", bold=True))),
    "a title that the first page lists": lambda: (
        report(NORTH, leaf=Leaf().text("Costs", y=300).text("Sales", bold=True)),
        report(SOUTH, leaf=Leaf().text("Costs", bold=True)),
    ),
    "another table continued": lambda: (
        report(NORTH, leaf=Leaf().text("Table 1. Sales")),
        report(SOUTH, leaf=Leaf().text("Table 2 (continued)")),
    ),
    "a running head that says continued": lambda: (
        report([*NORTH, "Total|1,585|1,470"], leaf=Leaf().text("Notes (continued)")),
        report(SOUTH, leaf=Leaf().text("Notes (continued)")),
    ),
    "other years": lambda: (report(NORTH), report(SOUTH, "Region|2024|2023")),
    "other years taken for data": lambda: (report(NORTH), report(["Region|2023|2022", *SOUTH], None)),
    "swapped columns": lambda: (bank(MARCH), bank(NORTH[:0] + APRIL[1:], "Date|Details|Paid in|Paid out|Balance")),
    "a closing total": lambda: (report([*NORTH, "Total|1,585|1,470"]), report(SOUTH)),
    "a total under the table": lambda: (bill(BOLTS).pair("Total", "24.00", "total_amount"), bill(NUTS)),
    "prose below": lambda: (report(NORTH).text(PROSE), report(SOUTH)),
    "prose above": lambda: (report(NORTH), report(SOUTH, leaf=Leaf(300).text(PROSE, y=120))),
    "another scale": lambda: (report(NORTH, scale="millions"), report(SOUTH, scale="thousands")),
    "the same rows again": lambda: (report(NORTH), report(["North|1|2", "East|3|4", "Coast|5|6"])),
    "a copy": lambda: (bank(MARCH), bank(MARCH)),
    "another invoice": lambda: (
        bill(BOLTS, leaf=Leaf().pair("Invoice", "A-1041", "invoice_number")),
        bill(NUTS, leaf=Leaf().pair("Invoice", "A-1042", "invoice_number")),
    ),
    "another account": lambda: (
        bank(MARCH, leaf=Leaf().pair("Account", "55010234", "account_number")),
        bank(APRIL, leaf=Leaf().pair("Account", "55010299", "account_number")),
    ),
    "a new first page": lambda: (bank(MARCH), bank(APRIL).text("Page 1 of 3", y=800)),
    "a plain title and no header": lambda: (report(NORTH), report(SOUTH, None, Leaf().text("Costs"), title="Costs")),
    "a missing sheet": lambda: (bank(MARCH).text("Page 2 of 5", y=800), bank(APRIL[1:]).text("Page 4 of 5", y=800)),
    "a plain title in the margin": lambda: (
        report(NORTH, leaf=Leaf(70).text("Statement of income", y=30)),
        report(SOUTH, leaf=Leaf(70).text("Statement of cash flows", y=30)),
    ),
    "other years under the same top row": lambda: tuple(
        Leaf().table(["Sales by|Year ended|Year ended", years, *rows], REPORT_EDGES, header=2)
        for years, rows in ((YEARS, NORTH), ("Region|2023|2022", SOUTH))
    ),
    "figures that follow by chance": lambda: (
        report(["North|300|700", "East|200|100"]).text(PROSE),
        report(["South|150|250", "West|1|2"]),
    ),
    "other columns": lambda: (bank(MARCH), report(SOUTH, None)),
}


@pytest.mark.parametrize("case", APART)
def test_two_tables_stay_two(case):
    assert pages_of(joined(*APART[case]())) == [[1], [2]]


def test_the_total_of_a_section_closes_nothing():
    assert pages_of(joined(report(["Europe", *NORTH, "Total Europe|1,585|1,470"]), report(SOUTH))) == [[1, 2]]


@pytest.mark.parametrize(
    ("gap", "pages"), [("blank", [[1, 3]]), ("unreadable", [[1], [3]]), ("unselected", [[1], [3]])]
)
def test_no_join_goes_over_a_page_that_may_hide_rows(gap, pages):
    assert pages_of(joined(bank(MARCH), gap, bank(APRIL))) == pages


def test_a_page_of_terms_is_passed_over_only_if_the_figures_go_on():
    assert pages_of(joined(bank(MARCH), Leaf().text(PROSE), bank(APRIL))) == [[1, 3]]
    assert pages_of(joined(report(NORTH), Leaf().text(PROSE), report(SOUTH))) == [[1], [3]]
    assert pages_of(joined(report(NORTH), Leaf().text("This page is left blank"), report(SOUTH))) == [[1, 3]]


@pytest.mark.parametrize("shift", [0, 70, -30])
def test_a_page_of_credits_with_no_header_has_credits(shift):
    """At 70 its credits stand where the first page has its balances."""
    edges = [edge + shift if edge > 0 else edge - shift for edge in BANK_EDGES]
    document = joined(
        bank(MARCH), bank(APRIL, None, labels=("date", "description", "", "debit", "balance"), edges=edges)
    )
    assert rows_of(document) == [BANK, *MARCH, *APRIL]
    assert items_of(document, "debit", "credit") == ["500.00|", "|900.00", "40.10|", "|20.00", "|1.10"]
    assert [cell.label for cell in document.tables[0].cells if cell.text == "1.10"] == ["credit"]


def test_a_column_that_is_empty_under_its_header_is_filled_on_a_later_page():
    debits = [MARCH[0], MARCH[2]]
    document = joined(bank(debits), bank(APRIL, None, labels=("date", "description", "", "amount", "balance")))
    assert items_of(document, "debit", "credit") == ["500.00|", "40.10|", "|20.00", "|1.10"]


def test_a_column_that_no_header_names_is_added_where_it_first_appears():
    rows = [MARCH[0], MARCH[2]]
    assert rows_of(joined(bank(rows, None), bank(APRIL, None))) == [*rows, *APRIL]


@pytest.mark.parametrize("faulty", [0, 1, 2])
def test_columns_that_the_model_merged_on_one_page_are_parted(faulty):
    pages = [[f"{name}{page}|{page}1|{page}2" for name in ("North", "South")] for page in (1, 2, 3)]
    leaves = [report(rows, cols=(0, 1, 1) if page == faulty else None) for page, rows in enumerate(pages)]
    assert rows_of(joined(*leaves)) == [YEARS, *pages[0], *pages[1], *pages[2]]


def test_debits_and_credits_that_the_model_took_for_one_column_are_parted():
    rows = [*APRIL, "18/04/2025|Fee|1.00||2,380.00"]
    document = joined(bank(MARCH), bank(rows, None, cols=(0, 1, 2, 2, 4)))
    assert items_of(document, "debit", "credit")[3:] == ["|20.00", "|1.10", "1.00|"]


def test_a_column_that_the_model_split_on_one_page_is_one():
    first = report(["North and the far hills|1|2", "East of the great river|3|4"])
    split = report(["South|coast|5|6", "West|isles|7|8"], None, edges=(50, 90, -400, -470))
    assert rows_of(joined(first, split))[3:] == ["South coast|5|6", "West isles|7|8"]


@pytest.mark.parametrize("header", [BILL, None])
def test_column_widths_may_differ_by_page(header):
    second = report(NUTS, header, edges=(50, -300, -410, -540), labels=BILL_LABELS)
    assert rows_of(joined(bill(BOLTS), second)) == [BILL, *BOLTS, *NUTS]


def test_one_column_that_has_moved_is_no_new_column():
    assert rows_of(joined(report(NORTH), report(SOUTH, None, edges=(50, -350, -470)))) == [YEARS, *NORTH, *SOUTH]


def test_the_label_of_a_total_makes_no_column_of_its_own():
    rows = [f"Nuts {size}||3|1.00|3.00" for size in "ABCDEF"]
    last = report([*rows, "|Total|||42.00"], None, edges=(50, 300, *BILL_EDGES[1:]))
    assert joined(bill(BOLTS), last).tables[0].n_cols == 4


def test_a_turned_page_is_joined_and_keeps_its_own_boxes():
    document = joined(report(NORTH), report(SOUTH, None, Leaf(turn=1)))
    assert rows_of(document) == [YEARS, *NORTH, *SOUTH]
    assert document.tables[0].cells[12].bbox == [733, 50, 742, 72.5]


@pytest.mark.parametrize("with_header", [False, True])
def test_a_last_page_with_one_row_that_the_model_missed_is_read(with_header):
    last = (Leaf().line(BANK, BANK_EDGES) if with_header else Leaf()).line(APRIL[0], BANK_EDGES)
    document = joined(bank(MARCH), last.text("Thank you", y=300))
    assert rows_of(document) == [BANK, *MARCH, APRIL[0]]
    assert document.line_items[-1]["credit"].value == Decimal("20.00")


@pytest.mark.parametrize("is_taken_for_header", [False, True])
def test_a_table_goes_on_after_a_page_of_missed_rows_that_leave_a_column_empty(is_taken_for_header):
    rent = "15/03/2025|Rent|9.90||2,350.00"
    last = bank(APRIL[1:], APRIL[0]) if is_taken_for_header else bank(APRIL, None)
    document = joined(bank(MARCH), Leaf().line(rent, BANK_EDGES), last)
    assert (pages_of(document), rows_of(document)) == ([[1, 2, 3]], [BANK, *MARCH, rent, *APRIL])


def test_a_row_that_the_model_missed_as_an_item_is_one_but_a_total_is_not():
    document = joined(bill(BOLTS), bill([*NUTS, "Total|14||28.00"], None, no_items=(0, 2)))
    assert items_of(document, "description", "amount") == ["Bolts|10.00", "Screws|14.00", "Nuts|3.00", "Washers|1.00"]


def test_a_quantity_and_its_unit_are_parted_on_a_page_where_the_model_saw_no_items():
    first = bill(["Bolts|4 kg|2.50|10.00", "Screws|2 kg|7.00|14.00"])
    document = joined(first, report(["Nuts|3 kg|1.00|3.00", "Pins|5 m|0.20|1.00"], None, edges=BILL_EDGES))
    assert items_of(document, "quantity", "unit", "amount")[2:] == ["3|kg|3.00", "5|m|1.00"]


def test_a_span_that_is_part_of_its_cell_stays_so_where_that_is_usual():
    class Clipped(Leaf):
        def sheet(self, number):
            sheet = super().sheet(number)
            for span in (item["description"] for item in sheet.result.items):
                span.text, span.words = span.text.split()[0], span.words[:1]
            return sheet

    first, second = (bill([row.replace("|", " (boxed)|", 1) for row in own], leaf=Clipped()) for own in (BOLTS, NUTS))
    assert items_of(joined(first, second), "description") == ["Bolts", "Screws", "Nuts", "Washers"]


def test_one_page_settles_the_decimal_mark_of_all():
    document = joined(report(["North|1.200,5|2", "East|3,25|4"]), report(["South|1.300|5", "West|2.100|7"], None))
    assert [cell.value for cell in document.tables[0].cells if cell.text == "1.300"] == [1300]


CARRIED = [
    ("Carried forward", "Brought forward"),
    ("Balance c/f", "Balance b/f"),
    ("Übertrag", "Übertrag von Seite 1"),
    ("À reporter", "Report"),
    ("Transport", "Transport"),
    ("Suma y sigue", "Suma anterior"),
    ("A riportare", "Riporto"),
    ("Subtotal", "Subtotal"),
]


@pytest.mark.parametrize("join", [True, False])
@pytest.mark.parametrize(("foot", "head"), CARRIED)
def test_carried_rows_are_kept_but_are_no_items(foot, head, join):
    document = joined(bill([*BOLTS, f"{foot}|||24.00"]), bill([f"{head}|||24.00", *NUTS]), join=join)
    roles = [role for table in document.tables for role in table.row_roles if role != "header"]
    assert roles == ["item", "item", "carried", "carried", "item", "item"]
    assert items_of(document, "amount") == ["10.00", "14.00", "3.00", "1.00"]


@pytest.mark.parametrize("name", ["Transport", "Report", "Van"])
def test_goods_that_are_named_like_a_carried_sum_stay_items(name):
    document = joined(bill(BOLTS), bill([f"{name}|||35.00", *NUTS]))
    assert items_of(document, "description")[2] == name


@pytest.mark.parametrize("join", [True, False])
def test_carried_balances_are_not_the_statements_own(join):
    first = bank(MARCH, leaf=Leaf().pair("Balance brought forward", "2,000.00", "opening_balance"))
    first.pair("Balance carried forward", "2,359.90", "closing_balance")
    second = bank(APRIL, leaf=Leaf().pair("Balance brought forward", "2,359.90", "opening_balance"))
    document = joined(first, second.pair("Balance carried forward", "2,381.00", "closing_balance"), join=join)
    assert len(document.tables) == 2 - join
    labelled = [(pair.label, pair.text) for pair in document.key_values if pair.label]
    assert labelled == [("opening_balance", "2,000.00"), ("closing_balance", "2,381.00")]


def test_a_carried_sum_is_no_total_where_only_its_page_is_read():
    document = joined(bill([*BOLTS, "Übertrag|||24.00"]).pair("Übertrag", "24.00", "subtotal"), "unselected")
    assert (document.tables[0].row_roles[-1], len(document.line_items), document.fields) == ("carried", 2, {})


def test_carried_lines_outside_the_table_become_its_rows():
    first = bill(BOLTS).line("Carried forward|||24.00", BILL_EDGES)
    document = joined(first, bill(NUTS, None, Leaf().line("Brought forward|||24.00", BILL_EDGES)))
    assert document.tables[0].row_roles == ["header", "item", "item", "carried", "carried", "item", "item"]


SPLITS = {
    "a row of its own": lambda: bank(["|Market Street", *APRIL]),
    "outside the table": lambda: bank(APRIL, None, Leaf().text("Market Street", 120)),
    "under a carried row": lambda: bank(["|Brought forward|||2,359.90", "|Market Street", *APRIL]),
    "in a carried row": lambda: bank(["|Brought forward / Market Street|||2,359.90", *APRIL]),
    "in the header": lambda: bank(APRIL, BANK.replace("Details", "Details / Market Street")),
    "all that the page has": lambda: Leaf().text("Market Street", 120),
}


@pytest.mark.parametrize("case", SPLITS)
def test_the_tail_of_a_split_row_joins_its_cell_and_its_item(case):
    document = joined(bank(MARCH, leaf=Leaf(700)), SPLITS[case]())
    assert rows_of(document)[3] == "15/03/2025|Grocer Market Street|40.10||2,359.90"
    assert items_of(document, "description")[2] == "Grocer Market Street"
    tail = document.tables[0].regions[1].merged[-1]
    assert (tail.text, tail.row, tail.col, tail.page) == ("Market Street", 3, 1, 2)


def test_a_row_whose_figures_fall_on_the_next_page_is_one_item():
    document = joined(bank([*MARCH, "16/04/2025|Refund of"]), bank(["|order 77||20.00|2,379.90", APRIL[1]]))
    assert rows_of(document)[4] == "16/04/2025|Refund of order 77||20.00|2,379.90"
    assert items_of(document, "date", "description", "credit")[3:] == [
        "16/04/2025|Refund of order 77|20.00",
        "17/04/2025|Interest|1.10",
    ]


def test_lines_above_the_figures_go_to_the_next_page_where_rows_end_in_their_figures():
    rows = [f" / 1{day}/03/2025|Shop / number {day}| / 5.00|| / {day}.00" for day in range(5)]
    document = joined(bank([*rows, "15/03/2025|Grocer|1.00||3.00", "|Refund"]), bank(["16/04/2025|Amazon||2.00|5.00"]))
    assert items_of(document, "description", "credit")[5:] == ["Grocer|", "Refund Amazon|2.00"]


def test_unlabelled_rows_among_the_totals_are_no_items():
    edges, labels = (50, -540), ("description", "amount")
    first = report(["Design|10.00", "Print|14.00"], "Item|Amount", edges=edges, labels=labels)
    rows = ["Postage|3.00", "Total|27.00", "Paid by card|27.00"]
    document = joined(first, report(rows, None, edges=edges, labels=labels, no_items=(0, 1, 2)))
    assert items_of(document, "description") == ["Design", "Print", "Postage"]


def test_in_a_table_of_text_a_row_with_no_first_cell_is_a_tail_unless_others_have_none():
    def rows(first):
        return rows_of(
            joined(*(report(own, "Term|Meaning", edges=(50, 200)) for own in (first, ["|Board", "Cap|Limit"])))
        )

    assert rows(["Fee|A charge", "Rate|Set by our"])[2] == "Rate|Set by our Board"
    assert rows(["Fee|A charge", "|A levy"])[2:4] == ["|A levy", "|Board"]


def test_a_section_label_at_a_break_is_no_tail():
    assert rows_of(joined(report(["Europe", *NORTH]), report(["Asia", *SOUTH])))[4:6] == ["Coast|75|80", "Asia||"]
    assert rows_of(joined(report([*NORTH, "Asia"]), report(SOUTH)))[4:6] == ["Asia||", "South|640|655"]


def outlined(parents, caption=None):
    """Kinds, roles and links for a report's table; `parents` maps row labels to those of their parents."""

    def then(table):
        places = {cell.text: index for index, cell in enumerate(table.cells)}
        for cell in table.cells:
            cell.kind = "column_header" if cell.row < table.header_rows else "content" if cell.col else "row_header"
            cell.kind = "caption" if cell.text == caption else cell.kind
            cell.parent = places.get(parents.get(cell.text))
            cell.caption = places.get(caption) if cell.kind == "content" else None
            if cell.kind == "row_header":
                alone = sum(other.row == cell.row for other in table.cells) == 1
                table.row_roles[cell.row] = "section" if alone else "total" if "Total" in cell.text else "item"

    return then


def parents_of(document):
    cells = document.tables[0].cells
    return {cell.text: cells[cell.parent].text for cell in cells if cell.parent is not None}


@pytest.mark.parametrize("indent", ["", "  "])
def test_an_open_section_goes_on_until_the_next(indent):
    first = report(["Europe", f"{indent}North|1|2"], then=outlined({"North": "Europe"}))
    second = report([f"{indent}South|3|4", "Asia", f"{indent}East|5|6"], then=outlined({"East": "Asia"}))
    assert parents_of(joined(first, second)) == {"North": "Europe", "South": "Europe", "East": "Asia"}


def test_a_row_outside_the_open_section_is_not_its_child():
    first = report(["Assets", "  Fixed"], then=outlined({"Fixed": "Assets"}))
    second = report(["    Land|3|4", "    Plant|1|1", "Total assets|4|5"], then=outlined({}))
    assert parents_of(joined(first, second)) == {
        "Fixed": "Assets",
        "Land": "Fixed",
        "Plant": "Fixed",
        "Total assets": "Assets",
    }


@pytest.mark.parametrize("titles", [("2024", "2025"), ("Mechanical", "Civil")])
def test_a_title_is_no_page_number(titles):
    leaves = (
        report(rows, leaf=Leaf().text(title, bold=True)) for rows, title in zip((NORTH, SOUTH), titles, strict=True)
    )
    assert pages_of(joined(*leaves)) == [[1], [2]]


@pytest.mark.parametrize(("header", "count"), [("Description|2025|2024", 0), ("Description|Price|Amount", 3)])
def test_years_side_by_side_are_no_line_items(header, count):
    leaf = report(NORTH, header, labels=("description", "unit_price", "amount"), then=outlined({}))
    assert len(joined(leaf).line_items) == count


def test_quantities_that_count_up_by_chance_outweigh_no_title():
    first = bill(["5|Bolts|2.00|10.00", "1|Pins|3.00|3.00", "2|Nuts|7.00|14.00"], leaf=Leaf().text("Leeds", bold=True))
    second = bill(["3|Oil|9.00|27.00", "8|Tape|5.00|40.00"], leaf=Leaf().text("Bristol", bold=True))
    assert pages_of(joined(first, second)) == [[1], [2]]


@pytest.mark.parametrize(("kind", "rows", "label"), [(bill, BOLTS, "Labour"), (report, NORTH, "(2) Other regions")])
def test_a_section_at_the_head_of_a_page_is_no_tail(kind, rows, label):
    document = joined(kind(rows), kind([label, *(NUTS if kind is bill else SOUTH)]))
    assert rows_of(document)[len(rows) + 1].rstrip("|") == label


def test_the_subtotal_of_a_first_section_is_not_carried():
    first = bill(["Materials", *BOLTS, "Subtotal|||24.00"], no_items=[4])
    assert "carried" not in joined(first, bill(["Labour", *NUTS])).tables[0].row_roles


@pytest.mark.parametrize(("line", "parent"), [("Asia", "Asia"), ("See the notes.", "Europe")])
def test_a_section_label_left_at_the_foot_of_a_page_becomes_a_row(line, parent):
    first = report(["Europe", "  North|1|2", "  East|5|6"], then=outlined({"North": "Europe", "East": "Europe"}))
    document = joined(first.text(line), report(["  South|3|4", "  West|7|8"], then=outlined({})))
    assert parents_of(document)["South"] == parent


def test_an_outdented_last_row_alone_on_its_page_is_kept():
    last = Leaf().line("Net result of all|1,585|1,470", REPORT_EDGES)
    assert rows_of(joined(report([f"    {row}" for row in NORTH]), last))[-1] == "Net result of all|1,585|1,470"


def test_a_tree_goes_on_by_indentation():
    first = report(["Assets", "  Current", "    Cash|1|2"], then=outlined({"Current": "Assets", "Cash": "Current"}))
    second = report(["    Stock|3|4", "  Land|5|6", "Equity|7|8"], None, then=outlined({}))
    parents = {"Current": "Assets", "Cash": "Current", "Stock": "Current", "Land": "Assets"}
    assert parents_of(joined(first, second)) == parents


def test_a_repeated_section_label_hands_its_rows_to_the_first():
    first = report(["Europe", "North|1|2"], then=outlined({"North": "Europe"}))
    second = report(["Europe (continued)", "South|3|4"], then=outlined({"South": "Europe (continued)"}))
    document = joined(first, second)
    assert (rows_of(document)[3], parents_of(document)) == ("South|3|4", {"North": "Europe", "South": "Europe"})


@pytest.mark.parametrize("header", ["(in millions)|2025|2024", None])
def test_a_caption_governs_the_next_page_too(header):
    first = report(NORTH, "(in millions)|2025|2024", then=outlined({}, "(in millions)"), scale="millions")
    table = joined(first, report(SOUTH, header, then=outlined({}, "(in millions)"))).tables[0]
    assert ([cell.caption for cell in table.cells if cell.kind == "content"], table.scale) == ([0] * 12, "millions")


@pytest.mark.parametrize("seed", range(150))
def test_whatever_is_joined_no_word_is_lost_or_doubled_and_no_cells_overlap(seed):
    rng = Random(seed)
    odd = ["|Market Street", "|Carried forward|||9.00", "Continued", "16/04/2025|Refund of", "|||7.00|8.00", BANK]
    leaves = []
    for page in range(rng.randint(2, 5)):
        rows = [f"1{page}/03/2025|Shop {row}|{rng.choice(['5.00|', '|6.00'])}|{page}{row}.00" for row in range(4)]
        rows = rng.sample(odd, rng.randint(0, 2)) + rows[: rng.randint(1, 4)] + rng.sample(odd, rng.randint(0, 2))
        cols = rng.choice([None, None, (0, 1, 2, 2, 4), (0, 0, 2, 3, 4), (0, 1, 2, 3, 3)])
        edges = rng.choice([BANK_EDGES, BANK_EDGES, (50, 130, -370, -450, -540)])
        leaves.append(bank(rows, rng.choice([BANK, None]), cols=cols, edges=edges))
    document, words = joined(*leaves), []
    for table in document.tables:
        merged = [cell for region in table.regions for cell in region.merged or []]
        words += [(cell.page, word) for cell in (*table.cells, *merged) for word in cell.words]
        places = [(cell.row, col) for cell in table.cells for col in range(cell.col, cell.col + cell.col_span)]
        assert places == sorted(set(places))
        assert {row for row, _ in places} == set(range(table.n_rows)) == set(range(len(table.row_roles)))
        assert {col for _, col in places} == set(range(table.n_cols))
        assert "header" not in table.row_roles[table.header_rows :]
    assert sorted(words) == [(page, word) for page, leaf in enumerate(leaves, 1) for word in range(len(leaf.words))]
