"""What the page asks of the server.

Each request carries a secret that the visitor's tab made up, in a header. So no address opens a document by itself,
whether it is passed on or found in a log, and another site's page has nothing to ask with.
"""

import json
from concurrent.futures import ThreadPoolExecutor
from textwrap import shorten
from typing import Annotated, Any, Literal
from urllib.parse import quote, unquote

from fastapi import APIRouter, Body, Header, HTTPException, Request, Response
from pydantic import BaseModel, Field, NonNegativeInt, ValidationError

from spatial_modernbert.exports.formats import Format
from spatial_modernbert.inference.page import InputError
from spatial_modernbert.inference.pipeline_table_extraction import TableExtractionPipeline

from .corrections import Correction
from .downloads import export, missing_notes, training_data
from .job import Job, Options
from .limits import KEEP_MINUTES, MOST_FILES, READERS
from .shelf import Shelf
from .uploads import Upload, limited_body
from .view import job_view, page_picture, tags_view

Visitor = Annotated[str, Header(alias="X-Visitor", min_length=32, max_length=128)]
PRIVATE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
PATIENCE = 0.4  # seconds that a request waits for the end of a reading before it reports progress
MOST_CORRECTIONS = 5_000  # in one request
MOST_NOTES, LONGEST_NOTE = 5, 300


class Particulars(BaseModel):
    """Of an upload. They travel in a header, to keep the name and the password out of logs."""

    name: str
    pages: str | None = None
    join: bool = True
    password: str | None = None


class Changes(BaseModel):
    revision: int  # of the Document whose indices they use
    corrections: Annotated[list[Correction], Field(max_length=MOST_CORRECTIONS)] = []
    keep: NonNegativeInt | None = None  # undoes all corrections but so many


def as_json(content: Any) -> Response:
    """FastAPI's own encoder would take seconds over a long table."""
    return Response(json.dumps(content, separators=(",", ":")), media_type="application/json", headers=PRIVATE)


def first_notes(notes: list[str]) -> list[str]:
    """Few enough to read, and to fit in a header."""
    rest = len(notes) - MOST_NOTES
    return [shorten(note, LONGEST_NOTE) for note in notes[:MOST_NOTES]] + [f"And {rest} more."] * (rest > 0)


class Desk:
    """The open files of all visitors, and the routes to them."""

    def __init__(self, pipeline: TableExtractionPipeline) -> None:
        self.pipeline, self.shelf = pipeline, Shelf[Job]()
        self.readers = ThreadPoolExecutor(READERS, "reader")
        self.router = router = APIRouter(prefix="/app", include_in_schema=False)
        router.get("/documents")(self.listing)
        router.post("/documents")(self.upload)
        router.get("/documents/{key}")(self.result)
        router.delete("/documents/{key}")(self.delete)
        router.get("/documents/{key}/file")(self.original)
        router.get("/documents/{key}/pages/{number}")(self.picture)
        router.get("/documents/{key}/pages/{number}/tags/{head}")(self.tags)
        router.post("/documents/{key}/corrections")(self.correct)
        router.post("/downloads/{form}")(self.download)

    def find(self, visitor: str, key: str, *, finished: bool = False) -> Job:
        if not (job := self.shelf.owned(visitor).get(key)):
            raise HTTPException(404, f"The server no longer has this file. It keeps one for {KEEP_MINUTES} minutes")
        if finished and not job.finished.is_set():
            raise HTTPException(409, f"{job.upload.name} is still being read")
        return job

    def listing(self, visitor: Visitor) -> Response:
        return as_json([job_view(key, job, None) for key, job in self.shelf.owned(visitor).items()])

    async def upload(self, visitor: Visitor, request: Request, x_particulars: Annotated[str, Header()]) -> Response:
        try:
            given = Particulars.model_validate_json(unquote(x_particulars))
        except ValidationError as error:
            raise InputError("The upload's particulars are malformed") from error
        if len(self.shelf.owned(visitor)) >= MOST_FILES:
            raise InputError(f"{given.name}: {MOST_FILES} files are open, which is the limit. Close some")
        try:
            content = b"".join([piece async for piece in limited_body(request)])
        except InputError as error:
            raise InputError(f"{given.name}: {error}") from error
        job = Job(Upload(given.name, content), Options(given.pages, given.join, given.password), self.pipeline)
        key = self.shelf.put(visitor, job)
        self.readers.submit(job.run)
        return as_json({"id": key})

    def result(self, visitor: Visitor, key: str, revision: int = 0) -> Response:
        job = self.find(visitor, key)
        job.finished.wait(PATIENCE)
        return as_json(job_view(key, job, revision))

    def delete(self, visitor: Visitor, key: str) -> None:
        self.shelf.remove(visitor, key)

    def original(self, visitor: Visitor, key: str) -> Response:
        return Response(self.find(visitor, key).upload.content, media_type="application/octet-stream", headers=PRIVATE)

    def picture(self, visitor: Visitor, key: str, number: int) -> Response:
        job = self.find(visitor, key)
        page = next((page for page in (job.document.pages if job.document else ()) if page.page == number), None)
        if not (page and page.text_source and page.width > 0 and page.height > 0):
            raise InputError(f"Page {number} has not been read")
        return Response(page_picture(job, page), media_type="image/jpeg", headers=PRIVATE)

    def tags(self, visitor: Visitor, key: str, number: int, head: str) -> Response:
        return as_json(tags_view(self.find(visitor, key), number, head))

    def correct(self, visitor: Visitor, key: str, changes: Changes) -> Response:
        job, notes = self.find(visitor, key, finished=True), []
        with job.lock:
            if job.error or changes.revision != job.revision:
                raise HTTPException(409, job.error or "This document was changed in another tab. Look again")
            if changes.keep is None:
                notes = job.correct(changes.corrections)
            else:
                job.keep_first(changes.keep)
        return as_json(job_view(key, job, changes.revision) | {"notes": first_notes(notes)})

    def download(
        self,
        visitor: Visitor,
        form: Format | Literal["training"],
        keys: Annotated[list[str], Body(min_length=1, max_length=MOST_FILES)],
    ) -> Response:
        jobs = [self.find(visitor, key, finished=True) for key in dict.fromkeys(keys)]
        if form == "training":
            name, content, notes = training_data(jobs)
        else:
            name, content, notes = *export(jobs, Format(form)), missing_notes(jobs)
        headers = PRIVATE | {"X-Particulars": quote(json.dumps({"name": name, "notes": first_notes(notes)}))}
        return Response(content, media_type="application/octet-stream", headers=headers)

    def close(self) -> None:
        """Readings stop at their next page."""
        self.shelf.clear()
        self.readers.shutdown(wait=False, cancel_futures=True)
