"""What the checks catch, and how often they fail on sound input: python benchmarks/accuracy.py DATA --parts checks"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

from markdown_rows import print_head, print_row

import spatial_modernbert
from spatial_modernbert import Cell, Document, Span, Table
from spatial_modernbert.inference.checks import run_checks
from spatial_modernbert.inference.pipeline_table_extraction import TableExtractionPipeline
from spatial_modernbert.inference.values import NUMBER_LABELS, Evidence, fill_values
from spatial_modernbert.metric import list_misses
from spatial_modernbert.training.annotated import AnnotatedPage, Record
from spatial_modernbert.training.evaluation import predict_set
from spatial_modernbert.training.generator import Content, draw_pdf, generate_page
from spatial_modernbert.training.generator.canvas import Canvas
from spatial_modernbert.training.sources import read_records

PAGES, PLANTS = 800, 2  # generated pages, and wrong digits tried on each, one at a time
FACTORS = ("quantity", "unit_price", "amount")
CHECKED_LABELS = NUMBER_LABELS | {"iban"}
CHECKABLE = "the page has the figures to show it"


def failures(checks: Iterable[Record]) -> list[Record]:
    return [check for check in checks if not check["passed"]]


def print_invoices(pipeline: TableExtractionPipeline, data: Path) -> None:
    """A document is correctly read if the metric finds no miss and no spare item."""
    print_head("`invoices` document", "correctly read", "failed check", "message")
    counts: Counter[str] = Counter()
    for prediction, record in zip(*predict_set(pipeline, data / "invoices"), strict=True):
        is_right, failed = not list_misses([prediction], [record]), failures(prediction["checks"])
        counts.update(all=1, right=is_right, alarms=is_right and bool(failed))
        for check in failed:
            print_row(record["id"], "yes" if is_right else "no", check["rule"], check["message"])
    print(f"\n{counts['right']} of {counts['all']} are correctly read, and {counts['alarms']} of those fail a check.\n")


def digits(words: list[str], span: Record) -> int:
    return int(re.sub(r"\D", "", "".join(words[word] for word in span["words"])) or 0)


def obstacle(truth: AnnotatedPage, item: Record, label: str, planted: list[str]) -> str:
    """Why no arithmetic could show the wrong digit. It goes by the page's truth, not by what the checks did."""
    if not item.keys() >= {*FACTORS}:
        if label != "amount":
            return "its line prints a quantity or a price, not both"
        labels = {pair["label"] for pair in truth.key_values or ()}
        has_balances = labels >= {"opening_balance", "closing_balance"} or "balance" in item
        has_sum = has_balances or labels & {"subtotal", "total_amount"} or "unit_price" in item
        return CHECKABLE if has_sum else "an amount with no price, on a page with no sum"
    old, new, amount = *(digits(words, item[label]) for words in (truth.page.words, planted)), item["amount"]
    is_lost = digits(truth.page.words, amount) * abs(new - old) < old
    return "it moves the amount by less than its last digit" if is_lost else CHECKABLE


def is_named(document: Document, checks: Iterable[Record], boxes: Iterable[Any]) -> bool:
    """Whether a check names a cell or an item that holds the middle of one of the boxes."""
    spans: list[Span] = [document.tables[table].cells[cell] for check in checks for table, cell in check["cells"]]
    spans += [span for check in checks for item in check["items"] for span in document.line_items[item].values()]
    return any(
        span.bbox[0] <= (x0 + x1) / 2 <= span.bbox[2] and span.bbox[1] <= (y0 + y1) / 2 <= span.bbox[3]
        for x0, y0, x1, y1 in boxes
        for span in spans
    )


def plant(canvas: Canvas, truth: AnnotatedPage, rng: Random) -> Iterator[tuple[Record, str, list[str]]]:
    """The page's words with one digit changed. Each digit of each quantity, price and amount is as likely."""
    places = [
        (item, label, word, match.start())
        for item in truth.line_items or ()
        for label in FACTORS
        for word in item.get(label, {"words": ()})["words"]
        for match in re.finditer(r"\d", canvas.words[word])
    ]
    for item, label, word, place in rng.sample(places, min(PLANTS, len(places))):
        words, text = list(canvas.words), canvas.words[word]
        words[word] = text[:place] + rng.choice("0123456789".replace(text[place], "")) + text[place + 1 :]
        yield item, label, words


def has_right_figures(document: Document, truth: AnnotatedPage) -> bool:
    fields = {pair["label"]: pair["text"] for pair in truth.key_values or () if pair["label"] in CHECKED_LABELS}
    items = [{label: item[label]["text"] for label in item.keys() & CHECKED_LABELS} for item in truth.line_items or ()]
    return not list_misses([document.to_dict()], [{"fields": fields, "line_items": items}])


def print_planted(pipeline: TableExtractionPipeline) -> None:
    content, tried, caught, alarms = Content(), Counter[str](), Counter[str](), Counter[str]()
    for seed in (f"checks-{number}" for number in range(PAGES)):
        canvas = generate_page(seed, content, business_share=1)
        truth, document = canvas.annotated(), pipeline.extract(draw_pdf([canvas]))
        before, is_right = failures(document.checks), has_right_figures(document, truth)
        alarms.update(right=is_right, failed=bool(before), false=bool(before) and is_right)
        for item, label, words in plant(canvas, truth, Random(seed)):
            document = pipeline.extract(draw_pdf([replace(canvas, words=words)]))
            new = [check for check in failures(document.checks) if check not in before]
            boxes = [canvas.boxes[word] for name in FACTORS if name in item for word in item[name]["words"]]
            for group in ("all", f"`{label}`", obstacle(truth, item, label, words)):
                tried[group] += 1
                caught[group] += is_named(document, new, boxes)
    print_head("wrong digits in generated line items", "planted", "caught", "%")
    for group in sorted(tried, key=lambda name: (name != "all", name[0] != "`", -tried[name])):
        print_row(group, tried[group], caught[group], f"{100 * caught[group] / tried[group]:.1f}")
    print(f"\nWith nothing planted, {alarms['failed']} of the {PAGES} pages fail a check:", end=" ")
    print(f"{alarms['false']} of the {alarms['right']} whose figures are all read right.\n")


def grid_to_checks(record: Record) -> list[Record]:
    """On a grid with its true kinds and tree, and no roles but its header rows."""
    keys = ("text", "row", "col", "row_span", "col_span", "kind", "parent")
    cells = [
        Cell(page=1, bbox=[own["col"], own["row"]] * 2, confidence=1, **{key: own[key] for key in keys if key in own})
        for own in record["cells"]
    ]
    n_rows, n_cols = max(cell.row + cell.row_span for cell in cells), max(cell.col + cell.col_span for cell in cells)
    body = min((cell.row for cell in cells if cell.kind in ("content", "row_header")), default=0)
    roles = ["header" if row < body else None for row in range(n_rows)]
    table = Table(regions=[], n_rows=n_rows, n_cols=n_cols, confidence=1, row_roles=roles, cells=cells)
    document, evidence = Document(source=None, pages=[], tables=[table]), Evidence()
    evidence.observe(["the", "of", "and"] * 5 + [word for cell in cells for word in cell.text.split()])  # English
    fill_values(document, evidence)
    return run_checks(document)


def print_real(pipeline: TableExtractionPipeline, data: Path) -> None:
    """No set says which of its sums are wrong as printed, so a failure here may be a true one."""

    def print_counts(name: str, results: list[list[Record]]) -> None:
        print_row(name, len(results), sum(map(bool, results)), sum(bool(failures(checks)) for checks in results))

    print_head("set", "documents", "with a check", "with a failed check")
    for name in ("sroie", "cord_r", "tagged_reports", "icdar2013"):
        print_counts(f"`{name}`", [document.get("checks", []) for document in predict_set(pipeline, data / name)[0]])
    for name in ("hitab", "aitqa", "multihiertt"):
        grids: dict[str, list[Record]] = {}
        for record in read_records(data / name, "train"):
            grids.setdefault(", from Wikipedia" * (record.get("source") == "totto"), []).append(record)
        for origin, records in sorted(grids.items()):
            print_counts(f"`{name}` train grids{origin}", [grid_to_checks(own) for own in records if own["cells"]])


def print_table(data: Path, model: str | None) -> None:
    pipeline = spatial_modernbert.load(model)
    print_invoices(pipeline, data)
    print_planted(pipeline)
    print_real(pipeline, data)
