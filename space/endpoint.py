"""The API endpoint `/extract`, on Gradio's queue, without Gradio's file cache.

That cache names a file after its content, serves it to whoever has the name, and fetches any URL that is given as
a file. Here an upload stays in memory under a random name, is good for one call, and cannot be downloaded.
"""

import re
import secrets
import time
from pathlib import Path
from typing import Any

import gradio
from fastapi import HTTPException, Request
from gradio.data_classes import FileData
from gradio_client.utils import traverse
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from spatial_modernbert.inference.page import InputError
from spatial_modernbert.inference.pipeline_table_extraction import TableExtractionPipeline

from .limits import KEEP_MINUTES, MOST_BYTES, MOST_HELD_BYTES, READERS
from .shelf import SWEEP_SECONDS, Shelf
from .uploads import Upload, limited_body

PREFIX = "/gradio_api/"
CALLS = re.compile(r"(?:queue|call|run|api)/")
# What Gradio's clients and its start need. The rest serves files, proxies, records runs or edits code.
OTHER_ROUTES = re.compile(r"(?:upload|info|openapi\.json|app_id|cancel|reset|startup-events|heartbeat)(?:/|$)")
FORM_WRAPPING = 10_000  # bytes around a file in a form
NOT_UPLOADED = "Only an uploaded file can be read, once: no URL, and no path on the server. Use handle_file(local_path)"


class Endpoint:
    def __init__(self, pipeline: TableExtractionPipeline) -> None:
        self.pipeline, self.shelf = pipeline, Shelf[Upload](MOST_HELD_BYTES // 6)
        self.unfetched: dict[str, float] = {}  # by session, since when an answer has been waiting

    def add_to(self, server: gradio.Server) -> None:
        """Before its launch, so that this route comes before Gradio's own."""
        server.post(f"{PREFIX}upload", include_in_schema=False)(self.upload)
        server.api(self.extract, name="extract", concurrency_limit=READERS)

    async def guard(self, request: Request) -> None:
        """Runs before every route."""
        _, prefix, route = request.scope["path"].partition(PREFIX)
        if prefix and not (CALLS.match(route) or OTHER_ROUTES.match(route)):
            raise HTTPException(403, "This app serves no files, and has only the endpoint /extract")
        if CALLS.match(route) and request.method == "POST":
            try:
                body = await request.json()
            except ValueError as error:
                raise HTTPException(400, "The request is not JSON") from error
            traverse(body, self.check_uploaded, lambda value: isinstance(value, dict) and "path" in value)

    def check_uploaded(self, file: dict[str, Any]) -> None:
        if file.keys() & {"url", "meta"} and not (isinstance(file["path"], str) and self.shelf.owned(file["path"])):
            raise HTTPException(400, NOT_UPLOADED)

    async def upload(self, request: Request) -> list[str]:
        """Gradio takes only paths in its cache folder. Nothing is ever written at these."""
        parser = MultiPartParser(request.headers, limited_body(request, FORM_WRAPPING), max_files=100, max_fields=10)
        parser.spool_max_size = MOST_BYTES + FORM_WRAPPING
        try:
            form = await parser.parse()
        except InputError as error:
            raise HTTPException(413, f"The upload is refused: {error}") from error
        except (MultiPartException, KeyError, ValueError) as error:
            raise HTTPException(400, 'Send the file in a multipart form, as "files"') from error
        paths = []
        for file in form.getlist("files"):
            if isinstance(file, UploadFile):
                paths.append(str(Path(request.app.uploaded_file_dir).resolve() / secrets.token_hex(24)))
                self.shelf.put(paths[-1], Upload(file.filename or "", await file.read()))
        await form.close()
        return paths

    def extract(
        self,
        file: FileData,
        pages: str | None = None,
        join: bool = True,
        words: bool = False,
        password: str | None = None,
    ) -> dict:
        """Find the tables, fields and line items in a PDF or a picture, and return the Document."""
        given: Any = file  # Gradio hands over the request's own JSON, whatever the annotation
        path = given.get("path") if isinstance(given, dict) else None
        key = next(iter(self.shelf.owned(path)), "") if isinstance(path, str) else ""
        try:
            if not (upload := self.shelf.remove(str(path), key)):
                raise InputError(NOT_UPLOADED)
            if not all(isinstance(text, str | None) for text in (pages, password)):
                raise InputError('pages and password are text, such as "1-3,7"')
            return upload.read(self.pipeline, pages=pages or None, join=join, words=words, password=password).to_dict()
        except InputError as error:
            raise gradio.Error(str(error), print_exception=False) from None

    def sweep(self, server: gradio.Server) -> None:
        """In the server's event loop. Gradio keeps each caller's last result, and any that was never fetched."""
        self.shelf.sweep()
        server.state_holder.session_data.clear()
        server.state_holder.time_last_used.clear()
        answers, now = server.get_blocks()._queue.pending_messages_per_session, time.time()
        self.unfetched = {own: self.unfetched.get(own, now) for own, queue in answers.items() if not queue.empty()}
        for session, since in self.unfetched.items():
            if now - since > 60 * KEEP_MINUTES - 2 * SWEEP_SECONDS:
                del answers[session]
