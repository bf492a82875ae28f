"""Cell kinds and header trees on typeset tables: python benchmarks/trees.py DATA [--model M] [--cache DIR]"""

import argparse
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import baseline
from markdown_rows import f1_and_exact, percent, print_head, print_row
from text_only import TextOnly
from typeset import typeset_set

import spatial_modernbert
from spatial_modernbert.inference.pipeline_table_extraction import TableExtractionPipeline
from spatial_modernbert.metric import score_tables, score_trees
from spatial_modernbert.training.annotated import Record
from spatial_modernbert.training.generator import draw_pdf, generate_page
from spatial_modernbert.training.sources import read_records

# From a predicted Document with words to one with the method's own kinds and parents, so all label the same cells.
Method = Callable[[Record], Record]

SETS = ("aitqa", "hitab")
GENERATED_PAGES = 200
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


def generated_pages(pipeline: TableExtractionPipeline) -> tuple[list[Record], list[Record]]:
    """Predictions and references for report pages of our own generator, the only ones that have captions."""
    predictions, references = [], []
    for number in range(GENERATED_PAGES):
        canvas = generate_page(f"dev-{number}", business_share=0)
        if canvas.tables:
            predictions.append(pipeline.extract(draw_pdf([canvas]), words=True).to_dict())
            titles = (" ".join(canvas.words[word] for word in table["title_words"]) for table in canvas.tables)
            tables = [table | {"title": title or None} for table, title in zip(canvas.tables, titles, strict=True)]
            references.append({"tables": tables})
    return predictions, references


def print_set(
    name: str, predictions: list[Record], references: list[Record], methods: Mapping[str, Method], by: str | None
) -> None:
    """Rows for a whole set, and then for each value that its records have for the key `by`.

    A measure that the references do not label is left blank.
    """
    labelled = {method: list(map(relabel, predictions)) for method, relabel in methods.items()}
    for part in [None, *sorted({page[by] for page in references if by and page.get(by)})]:
        chosen = [index for index, page in enumerate(references) if part in (None, page.get(by or ""))]
        theirs = [references[index] for index in chosen]
        grids = score_tables([predictions[index] for index in chosen], theirs, with_teds=False)
        for method, documents in labelled.items():
            scores = score_trees([documents[index] for index in chosen], theirs)
            figures = map(percent, map(scores.get, COLUMNS.values()))
            print_row(f"{name}, {part}" if part else name, grids["tables"], method, *figures, f1_and_exact(grids))


def print_table(
    data: Path, model: str | None, cache: Path | None = None, by: str | None = None, *, ablation: bool = True
) -> None:
    pipeline, broken = spatial_modernbert.load(model), 0
    methods: dict[str, Method] = {"heuristic": baseline.label_document}
    methods |= {"text only": TextOnly.train(data)} if ablation else {}
    methods["model"] = lambda document: document
    print_head("set", "tables", "method", *COLUMNS, "adjacency F1 / exact")
    with TemporaryDirectory() as scratch:
        for name in SETS:
            folder = typeset_set(data / name, cache or Path(scratch))
            references = list(read_records(folder, "dev"))
            predictions = predict_pages(pipeline, folder, references)
            print_set(f"`{name}`", predictions, references, methods, by)
            broken += sum(not page["whole"] for page in references)
    print_set("generated", *generated_pages(pipeline), methods, None)
    print(f"\n{broken} tables could not be typeset whole; all are scored.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the typeset pages between runs")
    parser.add_argument("--by", choices=["source", "style"], help="also score each part of a set")
    parser.add_argument("--no-ablation", action="store_true", help="leave out the text-only model, which takes minutes")
    arguments = parser.parse_args()
    print_table(arguments.data, arguments.model, arguments.cache, arguments.by, ablation=not arguments.no_ablation)


if __name__ == "__main__":
    main()
