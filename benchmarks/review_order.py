"""How early `label` puts the pages that have a faulty table: python benchmarks/review_order.py DATA [--model M]"""

import argparse
from pathlib import Path

from markdown_rows import print_head, print_row

import spatial_modernbert
from spatial_modernbert.labelling.files import InputFile
from spatial_modernbert.labelling.rows import RowMaker
from spatial_modernbert.metric import score_tables
from spatial_modernbert.training.sources import read_records

SET = "tagged_reports"
SHARES = (0.1, 0.25, 0.5)


def faults_in_order(folder: Path, model: str | None) -> list[bool]:
    """Whether each dev page has a table that is missed, invented or not as printed, the least certain page first."""
    pipeline, pages = spatial_modernbert.load(model), []
    for record in read_records(folder, "dev"):
        maker, path = RowMaker(pipeline.model.config), folder / record["pdf"]
        document = pipeline.extract(path, pages=record["page"], words=True, join=False, watch=maker)
        [batch] = maker.rows(document, InputFile.at(str(path), folder))
        [row] = batch.to_pylist()
        pages.append((row["confidence"], score_tables([row], [record], with_teds=False)["adjacency_f1"] < 1))
    return [is_faulty for _, is_faulty in sorted(pages, key=lambda page: page[0])]


def print_table(data: Path, model: str | None) -> None:
    faults = faults_in_order(data / SET, model)
    print_head("first pages", "faulty pages among them", "percent of all faulty pages", "by chance")
    for share in SHARES:
        count = round(share * len(faults))
        found = sum(faults[:count])
        print_row(count, found, f"{100 * found / max(sum(faults), 1):.0f}", f"{100 * count / len(faults):.0f}")
    print(f"\n{sum(faults)} of the {len(faults)} pages of `{SET}` have a faulty table.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    arguments = parser.parse_args()
    print_table(arguments.data, arguments.model)
