"""Runs one other extractor, under a Python that has it and not our package: python peer_runner.py PEER VERSION < JOB

JOB is a JSON list of [key, file, page number]. Each page gives a line of JSON, with the tables in the peer's own shape;
peer_tables.py turns those into cells.
"""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial
from importlib.metadata import version
from typing import Any

Reader = Callable[[str, int], list[Any]]  # file and page number to tables


def pymupdf4llm_json(file: str, pages: list[int]) -> str:
    import pymupdf4llm

    return pymupdf4llm.to_json(file, pages=[page - 1 for page in pages], use_ocr=False, table_output="html")


def load_pymupdf4llm() -> Reader:
    def read(file: str, number: int) -> list[Any]:
        [page] = json.loads(pymupdf4llm_json(file, [number]))["pages"]
        # A table of its layout model holds any number of HTML tables. With none, it has a plain grid.
        regions = [box["table"] for box in page["boxes"] if box.get("table")]
        return [table for region in regions for table in region.get("html_tables") or [region]]

    return read


def load_camelot(**options: Any) -> Reader:
    import camelot

    def read(file: str, number: int) -> list[Any]:
        return [
            [[[cell.text, bool(cell.right), bool(cell.bottom)] for cell in row] for row in table.cells]
            for table in camelot.read_pdf(file, pages=str(number), suppress_stdout=True, **options)
        ]

    return read


def load_camelot_ml() -> Reader:
    from camelot.parsers.ml import MachineLearning

    # The checkpoint gives only a longest edge, which transformers refuses. Camelot mends that only if the setting is a
    # dict, as it was before transformers 5. It keeps the loaded models, so this holds for every page.
    size = MachineLearning()._load_models().str_processor.size
    size.shortest_edge = size.longest_edge
    return load_camelot(flavor="ml", ocr=False)


def load_gmft() -> Reader:
    from gmft.auto import TATRDetector, TATRDetectorConfig, TATRFormatConfig, TATRFormatter
    from gmft.pdf_bindings import PyPDFium2Document

    detector = TATRDetector(TATRDetectorConfig(detector_base_threshold=0.7, no_timm=False))
    formatter = TATRFormatter(
        TATRFormatConfig(
            formatter_path="microsoft/table-transformer-structure-recognition-v1.1-all",
            no_timm=False,
            enable_multi_header=True,
            semantic_spanning_cells=True,
            semantic_hierarchical_left_fill=None,
            verbosity=0,
        )
    )

    def tables(page: Any) -> Iterator[Any]:
        for region in detector.extract(page):
            formatted = formatter.extract(region)
            with suppress(ValueError):  # which is how gmft rejects a region
                frame = formatted.df()
                header = [frame.columns.get_level_values(level).tolist() for level in range(frame.columns.nlevels)]
                yield {"header": header, "body": frame.to_numpy().tolist()}

    def read(file: str, number: int) -> list[Any]:
        with closing(PyPDFium2Document(file)) as document:
            return list(tables(document.get_page(number - 1)))

    return read


def load_pdfplumber() -> Reader:
    import pdfplumber

    def read(file: str, number: int) -> list[Any]:
        with pdfplumber.open(file, pages=[number]) as document:
            return [
                {"boxes": [row.cells for row in table.rows], "texts": table.extract()}
                for table in document.pages[0].find_tables()
            ]

    return read


# Each with its package on PyPI.
READERS: dict[str, tuple[str, Callable[[], Reader]]] = {
    "pymupdf4llm": ("pymupdf4llm", load_pymupdf4llm),
    "camelot-ml": ("camelot-py", load_camelot_ml),
    "camelot-network": ("camelot-py", partial(load_camelot, flavor="network")),
    "gmft": ("gmft", load_gmft),
    "pdfplumber": ("pdfplumber", load_pdfplumber),
}


def main(peer: str, wanted: str) -> None:
    package, load = READERS[peer]
    if (installed := version(package)) != wanted:
        raise SystemExit(f"{sys.executable} has {package} {installed}, not {wanted}. Install peer-requirements.txt")
    # Peers print notes of their own, also from C, and those must stay out of the results.
    with os.fdopen(os.dup(1), "w") as results:
        os.dup2(2, 1)
        read = load()
        for key, file, number in json.load(sys.stdin):
            try:
                page = {"key": key, "tables": read(file, number)}
            except Exception as error:
                page = {"key": key, "tables": [], "error": repr(error)}
            print(json.dumps(page), file=results, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
