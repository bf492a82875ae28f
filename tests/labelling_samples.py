"""What the tests of `label` share."""

from pathlib import Path

import pyarrow.parquet as pq

from samples import ORDER_ROWS, draw_rows, make_pdf
from spatial_modernbert.labelling.dataset import PAGES


def write_order(path, pages=1, product="Hex bolt M8"):
    rows = [ORDER_ROWS[0], [product, *ORDER_ROWS[1][1:]], *ORDER_ROWS[2:]]
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(make_pdf(*[lambda canvas: draw_rows(canvas, rows)] * pages, invariant=True))


def read_rows(folder="labels"):
    return pq.read_table(Path(folder, PAGES)).to_pylist()


def pages_in(folder="labels"):
    return sorted((row["source"], row["page"]) for row in read_rows(folder))


def cache_datasets_in(folder, monkeypatch):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", folder)
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    return datasets
