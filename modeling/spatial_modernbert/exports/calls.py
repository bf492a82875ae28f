"""The exports for Python. Each takes a Table, a Document, the pipeline's dict of one, or any number of those."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..inference.document import Document, Table
from ..inference.page import InputError
from ..inference.reading import Source
from .files import Destination
from .formats import Format
from .records import DOCUMENTS, ITEMS, LONG, documents_to_frame
from .writing import Writer, documents_to_texts

if TYPE_CHECKING:
    from PIL.Image import Image

Result = Table | Document | Mapping[str, Any]
Results = Result | Iterable[Result]


def as_document(result: Any) -> Document:
    """Through its dict where it is of the Hub's copy of the code, whose classes are not ours."""
    if isinstance(result, Table):
        return Document(source=None, pages=[], tables=[result])
    if isinstance(result, Document):
        return result
    if isinstance(result, Mapping) or hasattr(result, "format_version"):
        return Document.from_dict(result if isinstance(result, Mapping) else result.to_dict())
    raise TypeError(f"expected a Table, a Document or its dict, or a list of those, not {type(result).__name__}")


def as_documents(results: Results) -> list[Document]:
    is_one = isinstance(results, Mapping | str | bytes) or not isinstance(results, Iterable)
    return list(map(as_document, [results] if is_one else results))  # type: ignore[arg-type]


def save(
    results: Results, path: str | os.PathLike[str], format: str | None = None, *, password: str | None = None
) -> list[Path]:
    """Write to a file or a folder, as `extract -o PATH --format FORMAT` does, and return the files written.

    Args:
        format: by default, the one that the path's suffix names.
        password: opens a locked PDF, to draw overlays on.
    """
    documents, output = as_documents(results), os.fspath(path)
    if format is not None and format.lower() not in list(Format):
        raise InputError(f"there is no format {format!r}; the formats are {', '.join(Format)}")
    form = Format(format.lower()) if format else Format.for_output(output)
    sources = [document.source for document in documents if document.source]
    return Writer(Destination(output, form, sources), password).write(documents)


def to_csv(results: Results) -> str:
    """The tables as printed, with a blank line between them."""
    return "".join(documents_to_texts(as_documents(results), Format.CSV))


def to_html(results: Results) -> str:
    """One page with the fields, tables and failed checks."""
    return "".join(documents_to_texts(as_documents(results), Format.HTML))


def to_markdown(results: Results) -> str:
    """The fields, tables and failed checks."""
    return "".join(documents_to_texts(as_documents(results), Format.MARKDOWN))


def to_long(results: Results, *, exact: bool = False) -> Any:
    """A DataFrame with a row for each content cell. With `exact`, numbers are `Decimal`."""
    return documents_to_frame(as_documents(results), LONG, exact)


def to_summary(results: Results, *, exact: bool = False) -> Any:
    """A DataFrame with a row for each document and a column for each field."""
    return documents_to_frame(as_documents(results), DOCUMENTS, exact)


def to_line_items(results: Results, *, exact: bool = False) -> Any:
    """A DataFrame with a row for each line item."""
    return documents_to_frame(as_documents(results), ITEMS, exact)


def to_overlays(
    document: Document | Mapping[str, Any], source: Source = None, *, password: str | None = None
) -> dict[int, Image]:
    """A PIL image for each page, by its number. Give `source` where the input was no path, or has moved."""
    from .overlay import document_to_overlays

    return dict(document_to_overlays(as_document(document), source, password))
