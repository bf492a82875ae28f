import subprocess
from decimal import Decimal

import pytest

from samples import rows_to_words
from spatial_modernbert.inference.arranging import arranged
from spatial_modernbert.inference.layout import page_to_layout
from spatial_modernbert.inference.pdf_reader import open_pdf
from spatial_modernbert.inference.right_to_left import seen_to_read
from spatial_modernbert.inference.value_glyphs import fold_glyphs
from spatial_modernbert.inference.value_numbers import text_to_figure
from spatial_modernbert.inference.words_reader import record_to_page
from spatial_modernbert.inference.writing_systems import words_to_text
from spatial_modernbert.training.printing.browser import start_printer

HEBREW = [
    ["סעיף", "2026", "2025"],
    ["רווח (הפסד)", "(1,204.50)", "96.40"],
    ["הלוואות (ביאור 7)", "-310.00", "12.00"],
    ["רישיונות Microsoft Office, חדשים", "4.00", "(37.50)"],
    ["שָׁלוֹם ב-2031", "18.25", "7.00"],
]
ARABIC = [
    ["البند", "2026", "2025"],
    ["الربح (الخسارة)", "(١٬٢٠٤٫٥٠)", "٩٦٫٤٠"],
    ["استهلاك الآلات", "-٣١٠٫٠٠", "١٢٫٠٠"],
    ["إجمالي الأصول", "٤٫٠٠", "٣٧٫٥٠"],
]
ENGLISH = [["Store", "Bolts", "Nuts"], ["Leeds", "410", "95"], ["York", "72", "1,300"], ["Hull", "8", "640"]]


def table_html(rows, direction="rtl"):
    body = "".join(f"<tr><td>{row[0]}" + "".join(f"<td dir=ltr align=right>{own}" for own in row[1:]) for row in rows)
    return f"<table dir={direction} rules=all border=1 cellpadding=5>{body}</table>"


@pytest.fixture(scope="module")
def printed():
    def print_html(html):
        tab.set_content(f"<!doctype html><body style='font: 10pt \"Liberation Sans\"'>{html}")
        return tab.pdf(format="A4")

    with start_printer() as printer:
        tab = printer.context.new_page()
        yield print_html


def test_a_hebrew_table_counts_its_columns_from_the_right(shipped, printed):
    [table] = shipped.extract(printed(table_html(HEBREW))).tables
    assert table.to_rows() == HEBREW
    assert [cell.kind for cell in table.cells[3:6]] == ["row_header", "content", "content"]
    assert [cell.value for cell in table.cells if cell.col == 1][1:3] == [Decimal("-1204.50"), Decimal("-310.00")]
    assert table.cells[0].bbox[0] > table.cells[1].bbox[2]


def test_an_arabic_table_keeps_its_ligatures_and_its_digits(shipped, printed):
    if not subprocess.run(["fc-list", ":lang=ar"], capture_output=True, check=True).stdout:
        pytest.skip("no font has Arabic")
    [table] = shipped.extract(printed(table_html(ARABIC))).tables
    assert table.to_rows() == ARABIC
    assert table.cells[4].value == Decimal("-1204.50")


def test_tables_of_both_directions_share_a_page(shipped, printed):
    html = f"{table_html(HEBREW)}<p>The stock of each store is counted below.</p>{table_html(ENGLISH, 'ltr')}"
    assert [table.to_rows() for table in shipped.extract(printed(html)).tables] == [HEBREW, ENGLISH]


def test_a_hebrew_name_in_an_english_table_is_read_from_the_right(shipped, printed):
    rows = [*ENGLISH, ["Branch of תל אביב, north", "3", "(20)"]]
    assert shipped.extract(printed(table_html(rows, "ltr"))).tables[0].to_rows() == rows


def test_a_hebrew_name_on_an_english_page_leaves_its_key_and_the_other_lines_alone(printed):
    prose = "<p>The stock of each store is counted at the end of the month.</p>" * 4
    backwards = "<p><span style='position: relative; left: 80px'>Amount($)</span>"
    backwards += "<span style='position: relative; left: -50px; top: 9px'>Tax(%)</span></p>"
    pdf = printed(f"{prose}<p>To: אברהם כהן</p>{backwards}{prose}")
    with open_pdf(pdf) as pages:
        assert lines_as_read(pages[0])[4] == ["To:", "אברהם", "כהן"]
        assert {"Tax(%)", "Amount($)"} < {*pages[0].words}


def test_a_hebrew_table_may_lie_sideways(shipped, printed):
    prose = "<p>The stock of each store is counted at the end of the month.</p>" * 9
    html = f"{prose}<div style='width: 500px; height: 500px; rotate: 270deg'>{table_html(HEBREW)}</div>"
    assert [table.to_rows() for table in shipped.extract(printed(html)).tables] == [HEBREW]


def test_a_hebrew_table_is_joined_across_pages(shipped, printed):
    rows = [HEBREW[0], *([f"לקוח מספר {number}", f"{7 * number}.50", f"({number}.00)"] for number in range(1, 60))]
    html = table_html(rows).replace("<tr>", "<thead><tr>", 1).replace("<tr><td>לקוח", "<tbody><tr><td>לקוח", 1)
    [table] = shipped.extract(printed(html)).tables
    assert ([region.page for region in table.regions], table.to_rows()) == ([1, 2], rows)


@pytest.mark.parametrize(
    ("pieces", "read"),
    [
        (["(7 ", "ב", ") ", "א"], "א (ב 7)"),
        (["-1,204.50 ", "א"], "א -1,204.50"),
        (["1 234 567 ", "א"], "א 1 234 567"),
        (["17% ", "א"], "א 17%"),
        (["ב", " ,Acme (UK) ", "א"], "א Acme (UK), ב"),
        (["(Acme Ltd) ", "א"], "א (Acme Ltd)"),
        (["31/12/2026 :", "א"], "א: 31/12/2026"),
    ],
)
def test_figures_and_latin_phrases_keep_their_order(pieces, read):
    assert seen_to_read("".join(pieces)) == read


def lines_as_read(page):
    layout = page_to_layout(arranged(page))
    return [
        [page.words[word] for word in layout.order if layout.lines[word] == line] for line in sorted({*layout.lines})
    ]


def test_tight_columns_are_mirrored_but_thousands_and_brackets_are_not():
    row = [("(", 10, 13), ("5.00", 30, 50), (")", 60, 63), ("1", 100, 105), ("200", 108, 123)]
    row += [("7.50", 150, 170), ("8.25", 176, 196), ("שלום", 300, 330)]
    words = {"words": [own[0] for own in row], "boxes": [[x0, 10, x1, 20] for _, x0, x1 in row], "width": 400}
    assert lines_as_read(record_to_page(words)) == [["שלום", "8.25", "7.50", "1", "200", "(", "5.00", ")"]]


def square_words(*lines):
    """Each line is its words and their left edges; a character is 10 wide."""
    placed = [(word, x, 50 + 16 * row) for row, line in enumerate(lines) for word, x in line]
    boxes = [[x, y, x + (5 if word.isascii() else 10) * len(word), y + 10] for word, x, y in placed]
    return {"words": [word for word, _, _ in placed], "boxes": boxes, "width": 400, "height": 300}


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        ([[("有形固定", 0)], [("資産", 0)]], "有形固定資産"),
        ([[("2026", 0)], [("年度", 0)]], "2026年度"),
        ([[("金額", 0)], [("Amount", 0)]], "金額 Amount"),
        ([[("山田", 0), ("太郎", 30)]], "山田 太郎"),
        ([[("資", 0), ("産", 20), ("計", 40)]], "資産計"),
        ([[("자", 0), ("산", 20)]], "자산"),
        ([[("토지", 0), ("및", 24)], [("건물", 0)]], "토지 및 건물"),
    ],
)
def test_only_printed_spaces_part_chinese_and_japanese_words(lines, text):
    page = record_to_page(square_words(*lines))
    words = list(range(len(page.words)))
    assert [words_to_text(words, page), words_to_text(words, page.turned(1))] == [text, text]


def test_labels_spread_over_their_column_are_one_cell(shipped):
    labels = [
        [("科", 20), ("目", 80)],
        [("現", 20), ("金", 80)],
        [("売", 20), ("掛", 50), ("金", 80)],
        [("その他流動資産", 20)],
    ]
    figures = [("2026", "2025"), ("1,200", "3,400"), ("5,600", "7,800"), ("9,100", "2,300")]
    lines = [[*label, (first, 170), (second, 250)] for label, (first, second) in zip(labels, figures, strict=True)]
    rows = shipped.extract(square_words(*lines)).tables[0].to_rows()
    assert [row[0] for row in rows] == ["科目", "現金", "売掛金", "その他流動資産"]


def test_columns_of_single_characters_stay_apart():
    lines = [[("部門", 20), ("従業員数", 100)], [("男", 100), ("女", 130)], [("営業", 20), ("12", 100), ("34", 130)]]
    lines += [[("製造", 20), ("56", 100), ("78", 130), ("有", 200), ("無", 230)]]
    page = record_to_page(square_words(*lines))
    assert arranged(page).boxes.tolist() == page.boxes.tolist()


def test_a_page_in_latin_letters_is_left_as_it_is():
    page = record_to_page(rows_to_words(ENGLISH))
    assert arranged(page) is page


@pytest.mark.parametrize(
    ("text", "digits", "sign"),
    [("－１，２０４．５０", "1,204.50", "-"), ("▲1,204", "1,204", "△"), ("(۱٬۲۰۴٫۵)", "1'204.5", "()")],
)
def test_other_digits_and_signs_make_figures(text, digits, sign):
    figure = text_to_figure(fold_glyphs(text))
    assert (figure.digits, figure.sign) == (digits, sign)
