"""A file as it was sent, and its reading within the app's limits."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterable, Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any

from starlette.requests import Request

from spatial_modernbert.exports.notes import without_controls
from spatial_modernbert.inference.document import UNNAMED, Document
from spatial_modernbert.inference.page import InputError
from spatial_modernbert.inference.pipeline_table_extraction import Progress, TableExtractionPipeline

from .limits import check_pages, check_size

LONGEST_NAME = 200


@dataclass
class Upload:
    """Its name is only ever shown. The reader gets the bytes, so no name can stand for a file of the server's."""

    name: str
    content: bytes

    def __post_init__(self) -> None:
        self.name = without_controls(PureWindowsPath(self.name).name)[-LONGEST_NAME:] or "document"

    @property
    def size(self) -> int:
        return len(self.content)

    def close(self) -> None:
        """It holds nothing but memory."""

    def read(self, pipeline: TableExtractionPipeline, progress: Progress = iter, **options: Any) -> Document:
        def within_limit(indices: Sequence[int]) -> Iterable[int]:
            check_pages(len(indices))
            return progress(indices)

        try:
            document = pipeline.extract(self.content, progress=within_limit, **options)
        except InputError as error:
            message = str(error).replace(" with --password or password=", " to read the file")
            rest = message.removeprefix(UNNAMED) if message.startswith(UNNAMED) else f": {message}"
            raise InputError(self.name + rest) from error
        document.source = self.name
        return document


async def limited_body(request: Request, wrapping: int = 0) -> AsyncIterator[bytes]:
    """Refuses a large file before it is read or, where its size is not declared, as soon as it passes the limit."""
    check_size(int(request.headers.get("content-length", 0)) - wrapping)
    size = -wrapping
    async for piece in request.stream():
        check_size(size := size + len(piece))
        yield piece
