"""Tables across pages, on generated documents: python benchmarks/joins.py [--model M]"""

import argparse
from collections import Counter
from decimal import Decimal
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path

from markdown_rows import print_head, print_row

import spatial_modernbert
from spatial_modernbert import Document
from spatial_modernbert.training.generator import draw_pdf
from spatial_modernbert.training.generator.long_documents import KINDS, LongDocument, long_statement, short_document

STATEMENTS, PAGES, SHORT_DOCUMENTS = 8, 60, 90
SIGNS = {"amount": 1, "credit": 1, "debit": -1}


def signed_amounts(document: Document) -> list[Decimal | None]:
    """None for an item with no sum, with two, or with one that has no value."""
    sums = [
        [(item[label].value, sign) for label, sign in SIGNS.items() if label in item] for item in document.line_items
    ]
    return [own[0][0] * own[0][1] if len(own) == 1 and isinstance(own[0][0], Decimal) else None for own in sums]


def count_in_order(found: list[object], true: list[object]) -> int:
    if found == true:
        return len(true)
    return sum(block.size for block in SequenceMatcher(None, found, true, autojunk=False).get_matching_blocks())


def score(document: Document, truth: LongDocument) -> Counter[str]:
    """Joins are counted by page break; a row is right if it has the true text in each of the true columns."""
    joins = {pair for table in document.tables for pair in pairwise(region.page for region in table.regions)}
    true_joins = {pair for table in truth.tables for pair in pairwise(table.pages)}
    rows = [
        tuple(row)
        for table in document.tables
        for row, role in zip(table.to_rows(), table.row_roles, strict=True)
        if role != "carried"
    ]
    true_rows = [
        tuple(" ".join(text.split()) for text in row) for own in truth.tables for row in (own.header, *own.rows)
    ]
    amounts = signed_amounts(document)
    return Counter(
        right=len(joins & true_joins),
        wrong=len(joins - true_joins),
        missed=len(true_joins - joins),
        apart=len(truth.tables) - 1,
        rows=len(true_rows),
        right_rows=count_in_order([*rows], [*true_rows]),
        amounts=len(truth.amounts),
        right_amounts=(right := count_in_order([*amounts], [*truth.amounts])),
        false_amounts=len(amounts) - right,
    )


def shares(counts: Counter[str]) -> list[object]:
    rows, amounts = (f"{counts[f'right_{name}']} of {counts[name]}" for name in ("rows", "amounts"))
    return [rows, amounts, counts["false_amounts"]]


def print_table(data: Path, model: str | None) -> None:
    """Needs nothing from `data`."""
    pipeline, measures = spatial_modernbert.load(model), ["exact rows", "signed amounts right", "false items"]
    print_head(f"statement of {PAGES} pages", "habits", "tables", *measures)
    for seed in range(STATEMENTS):
        truth = long_statement(seed, PAGES)
        document = pipeline.extract(draw_pdf(truth.canvases))
        habits = ", ".join(name.replace("_", " ") for name, has in vars(truth.habits).items() if has)
        print_row(f"seed {seed}", habits, len(document.tables), *shares(score(document, truth)))
    totals = {kind: Counter[str]() for kind in KINDS}
    for seed in range(SHORT_DOCUMENTS):
        truth = short_document(seed)
        totals[KINDS[seed % len(KINDS)]].update(score(pipeline.extract(draw_pdf(truth.canvases)), truth))
    print()
    print_head("short documents", "right joins", "missed joins", "wrong joins", "look-alike pairs", *measures)
    for kind, counts in totals.items():
        print_row(f"{kind}s", *(counts[name] for name in ("right", "missed", "wrong", "apart")), *shares(counts))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    print_table(Path(), parser.parse_args().model)
