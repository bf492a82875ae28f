"""The app in a real browser. Playwright waits on conditions, so these tests hold on a slow machine."""

import json
import re
import threading
from datetime import datetime

import pytest
from openpyxl import load_workbook
from playwright.sync_api import expect, sync_playwright
from space_browser import launch_chromium, upload
from spatial_modernbert.space.job import Job

from samples import draw_rows, edited, make_pdf
from space_samples import EXAMPLES, invoice_pdf, serving
from spatial_modernbert.exports.formats import Format

PATIENCE = 90  # seconds


@pytest.fixture(scope="module")
def served(shipped):
    with serving(shipped) as both:
        yield both


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=1000 * PATIENCE)
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture
def page(browser, served):
    """A new visitor. No test may cause an error in the page's scripts, or a request to another host."""
    page, faults = browser.new_page(viewport={"width": 1280, "height": 720}), []
    page.set_default_timeout(1000 * PATIENCE)
    page.on("pageerror", faults.append)
    page.on("console", lambda note: "Content Security Policy" in note.text and faults.append(note.text))
    page.on("request", lambda sent: sent.url.removeprefix("blob:").startswith(served[1]) or faults.append(sent.url))
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(served[1])
    page.locator(".drop").wait_for()
    yield page
    page.close()
    assert faults == []


def cell(page, text):
    return page.locator(".panel [data-target]").filter(has_text=re.compile(f"^{re.escape(text)}")).first


def field(page, label):
    return page.locator(".pairs tr", has=page.get_by_text(label, exact=True)).locator("td")


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def correct(page, place, **typed):
    place.click()
    for name, text in typed.items():
        page.locator(f".editor [name={name}]").fill(text)
    with page.expect_response("**/corrections"):
        page.keyboard.press("Enter")
    expect(page.locator("body.busy")).to_have_count(0)


def download(page, title, *, together=False):
    page.locator("summary", has_text="Download").click()
    if together:
        page.get_by_label("open files together").check()
    page.wait_for_timeout(120)  # Chromium drops the eleventh download of a quick run
    with page.expect_download() as started:
        page.locator(".menu button", has=page.get_by_text(title, exact=True)).click()
    return started.value


def sheets(page, **options):
    with download(page, "Workbook", **options).path().open("rb") as file:
        return {sheet.title: list(sheet.values) for sheet in load_workbook(file)}


def test_an_invoice_is_read_corrected_and_taken_away_as_a_workbook(page):
    upload(page, {"invoice.pdf": invoice_pdf(amount="494.00")})
    expect(field(page, "total_amount")).to_contain_text("£1,996.80")
    expect(page.locator(".badge.failed")).to_have_text("2 checks failed")
    correct(page, field(page, "due_date"), text="30/11/2026")
    open_tab(page, "Tables")
    expect(cell(page, "494.00")).to_contain_class("failed")
    expect(page.locator(".mark.failed[title='amount: 494.00']").first).to_be_visible()
    correct(page, cell(page, "494.00"), text="444.00")
    expect(page.locator(".badge.passed")).to_have_text("3 checks passed")
    correct(page, page.get_by_label("Label of column 1").first, label="work done")
    book = sheets(page)
    assert ("Mooring rope", 60, 7.4, 444) in book["Table 1"]
    fields = {row[0]: row[2] for row in book["Fields"]}
    assert (fields["due_date"], fields["total_amount"]) == (datetime(2026, 11, 30), 1996.8)
    item = dict(zip(*book["Line items"][:2], strict=True))
    assert (item["work_done"], item["amount"], item["failed_checks"]) == ("Mooring rope", 444, None)
    assert {row[1] for row in book["Checks"][1:]} == {"passed"}
    page.get_by_role("button", name="Undo", exact=True).click()
    expect(page.get_by_label("Label of column 1").first).to_have_text("description")
    page.locator("summary", has_text="Options").click()
    page.get_by_role("button", name="Undo all corrections").click()
    expect(cell(page, "494.00")).to_be_visible()


@pytest.mark.parametrize("degrees", [0, 90])
def test_a_field_is_picked_on_the_upright_page_and_saved_as_training_data(page, degrees):
    upload(page, {"invoice.pdf": edited(invoice_pdf(), lambda own: own.set_rotation(degrees))})
    expect(page.locator(".paper img")).to_have_js_property("naturalHeight", 1800)
    page.get_by_role("button", name="Add a field").click()
    page.locator(".editor [name=label]").fill("Berth")
    page.get_by_role("button", name="Pick on page").click()
    paper = page.locator(".paper").bounding_box()
    for (x, y), act in zip([(86, 360), (130, 378)], [page.mouse.down, page.mouse.up], strict=True):
        page.mouse.move(paper["x"] + x * paper["width"] / 612, paper["y"] + y * paper["width"] / 612)
        act()
    expect(field(page, "berth")).to_have_text("7 West")
    mark = page.locator(".mark[title='berth: 7 West']")
    place = mark.evaluate("(mark) => [mark.style.left, mark.style.top].map(parseFloat)")
    assert place == pytest.approx([14, 46], abs=1)  # per cent of the page
    saved = json.loads(download(page, "Save as training data").path().read_text())
    words = [saved["pages"][0]["words"][word] for word in saved["fields"]["berth"]["words"]]
    assert (saved["new_labels"], words) == (["berth"], ["7", "West"])
    expect(page.locator(".notes")).to_contain_text('spatial-modernbert train "invoice.training.json"')


def test_the_first_page_is_shown_before_the_last_is_read_and_a_cell_shows_its_place(page, monkeypatch):
    may_go_on, watch = threading.Event(), Job.watch

    def held_up(job, own, findings):
        if own.number == 3:
            may_go_on.wait(PATIENCE)
        watch(job, own, findings)

    monkeypatch.setattr(Job, "watch", held_up)
    page.get_by_role("button", name="Bank statement").click()
    expect(page.locator(".toolbar")).to_contain_text("Reading page 3 of 3")
    expect(field(page, "account_number")).to_have_text("40718265")
    expect(page.locator(".paper img")).to_have_js_property("naturalHeight", 1800)
    may_go_on.set()
    expect(page.locator(".badge.passed")).to_have_text("2 checks passed")
    open_tab(page, "Line items")
    cell(page, "389.60").click()
    expect(page.get_by_role("combobox", name="Page")).to_have_value("3")
    chosen, mark = page.locator(".paper .chosen"), page.locator(".mark.content[title='credit: 389.60']")
    expect(chosen).to_be_in_viewport()
    assert chosen.get_attribute("style") == mark.get_attribute("style")
    page.locator(".mark.content[title='debit: 123.76']").click()
    expect(page.locator(".panel .chosen")).to_have_text("123.76")
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".panel .chosen")).to_have_text("Card payment Fixings Direct")


def test_a_report_shows_merged_headers_a_row_tree_and_raw_tags(page):
    page.get_by_role("button", name="Annual report").click()
    expect(cell(page, "Year ended 31 December")).to_have_attribute("colspan", "4")
    expect(cell(page, "Ferries")).to_have_css("padding-left", "8px")
    expect(cell(page, "Passengers")).to_have_css("padding-left", "24px")
    for view, tag in [("column", "412.6: B-col_1"), ("row", "Passengers: B-row")]:
        page.get_by_role("combobox", name="View").select_option(view)
        expect(page.locator(f".mark.tag[title^='{tag}']")).to_be_visible()
    open_tab(page, "JSON")
    expect(page.locator("pre")).to_contain_text('"scale": "millions"')


def test_a_long_table_is_drawn_in_parts_that_follow_the_page(page):
    def drawing(first):
        rows = [[f"Part {number}", "2", "1.50", "3.00"] for number in range(first, first + 40)]
        return lambda canvas: draw_rows(canvas, [["Description", "Qty", "Price", "Amount"], *rows])

    upload(page, {"parts.pdf": make_pdf(*map(drawing, range(1000, 1160, 40)))})
    expect(page.get_by_role("combobox", name="Page").locator("option")).to_have_count(4)
    open_tab(page, "Tables")
    expect(page.locator(".grid tbody tr")).to_have_count(100)
    page.get_by_role("combobox", name="Page").select_option("4")
    expect(cell(page, "Part 1120")).to_be_in_viewport()
    expect(page.locator(".steps").first).to_contain_text("Rows 101–160 of 160")


def test_a_batch_keeps_its_good_files_and_downloads_in_every_format(page):
    locked = make_pdf(draw_rows, encrypt="sesame")
    upload(page, {"notes.pdf": b"no PDF", "locked.pdf": locked, "a.pdf": invoice_pdf("A-71"), "b.pdf": invoice_pdf()})
    expect(page.get_by_role("alert")).to_have_text("notes.pdf: it is damaged, or not a PDF.")
    page.get_by_role("button", name="locked.pdf", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("it is locked with a password")
    page.get_by_label("Password").fill("sesame")
    page.get_by_role("button", name="Read again").click()
    expect(page.locator(".paper img")).to_have_js_property("naturalHeight", 1800)
    page.get_by_role("button", name="a.pdf", exact=True).click()
    header, *rows = sheets(page, together=True)["Documents"]
    numbers = {row[0]: row[header.index("invoice_number")] for row in rows}
    assert numbers == {"notes.pdf": None, "locked.pdf": None, "a.pdf": "A-71", "b.pdf": "A-1001"}
    expect(page.locator(".notes")).to_have_text("Left out: notes.pdf: it is damaged, or not a PDF.")
    titles = page.locator(".menu button strong").all_text_contents()
    assert len(titles) == len(Format) + 1
    endings = "-csv.zip -items.csv -summary.csv -long.csv .jsonl .html .md .txt -overlay.zip .training.jsonl".split()
    assert [download(page, title).suggested_filename for title in titles[1:]] == [f"documents{end}" for end in endings]


def test_markup_in_a_document_its_name_or_a_correction_stays_text(page):
    markup = "<i id=ours>rope"
    upload(page, {f"{markup}.pdf": invoice_pdf(description=markup)})
    correct(page, field(page, "invoice_number"), text=markup)
    expect(page.locator(".notes")).to_contain_text(markup)
    for tab in ("Fields", "Line items", "Tables", "JSON", "API"):
        open_tab(page, tab)
        expect(page.locator(".panel")).to_contain_text(markup)
        expect(page.locator("#ours")).to_have_count(0)


def test_corrections_outlast_a_deleted_file_and_a_reload_and_closing_deletes_it(page, served):
    shelf = served[0].desk.shelf
    upload(page, {"invoice.pdf": invoice_pdf()})
    correct(page, field(page, "invoice_number"), text="50172")
    shelf.clear()
    open_tab(page, "JSON")
    with page.expect_response("**/corrections"):
        page.get_by_role("button", name="Read it again").click()
    page.reload()
    expect(field(page, "invoice_number")).to_have_text("50172")
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        page.get_by_role("button", name="Close invoice.pdf").click()
    assert not shelf.compartments


def test_a_lost_request_or_a_wrong_choice_of_pages_can_be_got_over(page):
    page.route("**/app/documents", lambda route: route.fulfill(status=502), times=1)
    page.route("**/app/documents/*?revision=*", lambda route: route.fulfill(status=502), times=1)
    upload(page, {"invoice.pdf": invoice_pdf()})
    page.get_by_role("button", name="Try again").click()
    page.locator("summary", has_text="Options").click()
    page.get_by_role("textbox", name="Pages").fill("9")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("page 9 was asked for")
    page.get_by_role("textbox", name="Pages").fill("1")
    page.keyboard.press("Enter")
    expect(field(page, "invoice_number")).to_have_text("A-1001")


def test_reviewing_never_puts_a_second_guess_in_a_fields_place(page, monkeypatch):
    show = Job.show

    def with_a_rival(job, document):
        rival = next(pair for pair in document.key_values if pair.text == "50172")
        for span in document.spans():
            span.confidence = 1
        rival.label, rival.confidence = "invoice_number", 0.5
        show(job, document)

    monkeypatch.setattr(Job, "show", with_a_rival)
    upload(page, {"invoice.pdf": invoice_pdf()})
    cell(page, "50172").click()
    expect(page.locator(".editor .primary")).to_have_text("Make it the field")
    expect(page.locator(".editor .remarks")).to_contain_text("The invoice_number is now “A-1001”.")
    expect(page.locator(".badge.unsure")).to_have_count(0)


def test_on_a_phone_a_scans_uncertain_cells_are_reviewed_in_turn(page, monkeypatch):
    monkeypatch.setattr("spatial_modernbert.space.view.UNSURE", 0.99)  # so that some are, however good the weights
    page.set_viewport_size({"width": 375, "height": 700})
    upload(page, {"receipt.jpg": (EXAMPLES / "scanned-receipt.jpg").read_bytes()})
    expect(field(page, "total_amount")).to_contain_text("£38.83")
    review = page.locator(".badge.unsure")
    left = int(review.text_content().split()[0])
    review.click()
    expect(page.locator(".panel .chosen")).to_contain_class("unsure")
    page.get_by_role("button", name="Confirm").click()
    expect(review).to_have_text(f"{left - 1} to review ›")
    for part in (".paper .chosen", ".panel .chosen.unsure", ".editor .primary", "summary:has-text('Download')"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.9)
    for part in (".zoom", ".history"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.9)
