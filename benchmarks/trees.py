"""Cell kinds and header trees on typeset tables: python benchmarks/trees.py DATA [--model M] [--cache DIR]"""

import argparse
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import baseline
from typeset import typeset_set

import spatial_modernbert
from spatial_modernbert.inference.pipeline_table_extraction import TableExtractionPipeline
from spatial_modernbert.metric import score_tables, score_trees
from spatial_modernbert.training.annotated import Record, read_table_records

# From a predicted Document with words to one with the method's own kinds and parents, so all label the same cells.
Method = Callable[[Record], Record]

SETS = ("aitqa", "hitab")
METHODS: dict[str, Method] = {"heuristic": baseline.label_document, "model": lambda document: document}
COLUMNS = {
    "kind macro F1": "kind_macro_f1",
    "column header": "column_header_f1",
    "row header": "row_header_f1",
    "content": "content_f1",
    "caption": "caption_f1",
    "column links": "column_link_f1",
    "row links": "row_link_f1",
    "caption links": "caption_link_f1",
    "pair macro F1": "pair_macro_f1",
    "titles": "title_accuracy",
}


def predict_pages(pipeline: TableExtractionPipeline, folder: Path, references: list[Record]) -> list[Record]:
    return [pipeline.extract(folder / page["pdf"], pages=page["page"], words=True).to_dict() for page in references]


def score_rows(
    name: str, predictions: list[Record], references: list[Record], methods: Mapping[str, Method] = METHODS
) -> Iterator[str]:
    """A Markdown row for each method. A measure that the references do not label is left blank."""
    grids = score_tables(predictions, references, with_teds=False)
    grid_figures = f"{100 * grids['adjacency_f1']:.1f} / {100 * grids['exact_tables']:.1f}"
    for method, relabel in methods.items():
        scores = score_trees(list(map(relabel, predictions)), references)
        figures = [f"{100 * scores[key]:.1f}" if key in scores else "" for key in COLUMNS.values()]
        yield f"| {name} | {grids['tables']} | {method} | {' | '.join(figures)} | {grid_figures} |"


def set_rows(
    name: str, predictions: list[Record], references: list[Record], methods: Mapping[str, Method], by: str
) -> Iterator[str]:
    """Rows for a whole set, and then for each value that its records have for the key `by`."""
    yield from score_rows(f"`{name}`", predictions, references, methods)
    for part in sorted({page[by] for page in references if page.get(by)}):
        chosen = [index for index, page in enumerate(references) if page.get(by) == part]
        ours, theirs = ([pages[index] for index in chosen] for pages in (predictions, references))
        yield from score_rows(f"`{name}`, {part}", ours, theirs, methods)


def print_table(
    data: Path,
    model: str | None,
    cache: Path | None = None,
    by: str = "source",
    methods: Mapping[str, Method] = METHODS,
) -> None:
    pipeline, broken = spatial_modernbert.load(model), 0
    print(f"| set | tables | method | {' | '.join(COLUMNS)} | adjacency F1 / exact |")
    print("| --- " * (len(COLUMNS) + 4) + "|")
    with TemporaryDirectory() as scratch:
        for name in SETS:
            folder = typeset_set(data / name, cache or Path(scratch))
            references = read_table_records(folder, "dev")
            predictions = predict_pages(pipeline, folder, references)
            print(*set_rows(name, predictions, references, methods, by), sep="\n", flush=True)
            broken += sum(not page["whole"] for page in references)
    print(f"\n{broken} tables could not be typeset whole; all are scored.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the typeset pages between runs")
    parser.add_argument("--by", choices=["source", "style"], default="source")
    arguments = parser.parse_args()
    print_table(arguments.data, arguments.model, arguments.cache, arguments.by)


if __name__ == "__main__":
    main()
