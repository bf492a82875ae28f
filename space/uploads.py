"""A file as it was sent, and its reading within the app's limits."""

from __future__ import annotations

import threading
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any

from fastapi import HTTPException, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from spatial_modernbert.exports.notes import without_controls
from spatial_modernbert.inference.document import UNNAMED, Document
from spatial_modernbert.inference.extraction import Progress
from spatial_modernbert.inference.page import InputError
from spatial_modernbert.inference.pipeline_table_extraction import TableExtractionPipeline

from .limits import MOST_JSON_BYTES, PAGES_AT_ONCE, check_pages, check_size

LONGEST_NAME = 200
# A reader that has done a page queues up again at the turnstile, behind the one that is waiting.
TURNS, TURNSTILE = threading.Semaphore(PAGES_AT_ONCE), threading.Lock()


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
        def within_limits(indices: Sequence[int]) -> Iterator[int]:
            check_pages(len(indices))
            for index in progress(indices):
                with TURNSTILE:
                    TURNS.acquire()
                turn.callback(TURNS.release)
                yield index
                turn.close()

        try:
            with ExitStack() as turn:
                document = pipeline.extract(self.content, progress=within_limits, **options)
        except InputError as error:
            message = str(error).replace(" with --password or password=", " to read the file")
            rest = message.removeprefix(UNNAMED) if message.startswith(UNNAMED) else f": {message}"
            raise InputError(self.name + rest) from error
        document.source = self.name
        return document


class JsonLimit:
    """Middleware. FastAPI reads a body whole before any route can refuse it, except where a route streams an upload."""

    def __init__(self, app: ASGIApp, uploads: Sequence[str]) -> None:
        self.app, self.uploads = app, tuple(uploads)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        size = 0

        async def limited() -> Message:
            nonlocal size
            message = await receive()
            if (size := size + len(message.get("body", b""))) > MOST_JSON_BYTES:
                raise HTTPException(413, "The request is too large")
            return message

        is_json = scope["type"] == "http" and not scope["path"].endswith(self.uploads)
        await self.app(scope, limited if is_json else receive, send)


async def limited_body(request: Request, wrapping: int = 0) -> AsyncGenerator[bytes, None]:
    """Refuses a large file before it is read or, where its size is not declared, as soon as it passes the limit."""
    check_size(int(request.headers.get("content-length", 0)) - wrapping)
    size = -wrapping
    async for piece in request.stream():
        check_size(size := size + len(piece))
        yield piece
