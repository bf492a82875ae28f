"""Exact tables and fields from PDFs and scans. PyTorch and transformers are only imported when a model is needed."""

from __future__ import annotations

import importlib
from os import PathLike
from typing import TYPE_CHECKING, Any

from .inference.document import Cell, Document, KeyValue, Span, Table

if TYPE_CHECKING:
    from .inference.pipeline_table_extraction import TableExtractionPipeline
    from .inference.reading import PageChoice, Source

LAZY_NAMES = {
    "InputError": "inference.page",
    "SpatialModernBertConfig": "inference.configuration_spatial_modernbert",
    "SpatialModernBertForTableExtraction": "inference.modeling_spatial_modernbert",
    "SpatialModernBertProcessor": "inference.processing_spatial_modernbert",
    "TableExtractionPipeline": "inference.pipeline_table_extraction",
    "UnreadableInputWarning": "inference.page_errors",
    "extract_many": "batch",
    "fine_tune": "training.fine_tuning",
    "read_annotations": "training.sets",
    "read_documents": "inference.document_json",
} | dict.fromkeys(
    "save to_csv to_html to_line_items to_long to_markdown to_overlays to_summary".split(), "exports.calls"
)

__all__ = ["Cell", "Document", "KeyValue", "Span", "Table", "extract", "load"]
__all__ += LAZY_NAMES


def __getattr__(name: str) -> Any:
    if name not in LAZY_NAMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f".{LAZY_NAMES[name]}", __name__), name)


def load(model: str | PathLike[str] | None = None, device: str | None = None) -> TableExtractionPipeline:
    """The pipeline of the shipped checkpoint, or of a model folder or Hub repo. It runs on the CPU by default."""
    from .pipeline_loading import load_pipeline

    return load_pipeline(model, device)


def extract(
    source: Source,
    *,
    pages: PageChoice = None,
    join: bool = True,
    words: bool = False,
    password: str | None = None,
    model: str | PathLike[str] | TableExtractionPipeline | None = None,
    device: str | None = None,
    workers: int = 1,
) -> Document:
    """Find the tables, fields and line items in a PDF or picture (a path, bytes or PIL image), words or an OCR file.

    Args:
        pages: such as "1-3,7" or [1, 2]; pages count from 1.
        join: make one table of a table that runs over several pages. False keeps each page's tables apart.
        words: add each page's words and boxes, and each span's word indices.
        model: a model folder, a Hub repo or what `load` returned. The default is the shipped checkpoint.
        workers: processes that share the pages of a long PDF or TIFF on disk. For many files, see `extract_many`.

    Raises:
        InputError: if no page can be read. A page that cannot be read among others gets an `error` and a warning.
    """
    from .inference.page_errors import warn_of_page_errors
    from .sharing import extractor_for

    extractor = extractor_for(model, device, workers) if model is None or isinstance(model, str | PathLike) else model
    return warn_of_page_errors(extractor.extract(source, pages=pages, join=join, words=words, password=password))
