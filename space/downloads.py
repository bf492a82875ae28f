"""A visitor's documents as one file to take away, by the writers that the command uses."""

from __future__ import annotations

import json
import pickle
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from spatial_modernbert.exports.files import Destination
from spatial_modernbert.exports.formats import SUFFIXES, Format
from spatial_modernbert.exports.writing import Writer
from spatial_modernbert.inference.document import Document
from spatial_modernbert.inference.extraction import drop_word_indices
from spatial_modernbert.inference.page import InputError
from spatial_modernbert.inference.page_errors import page_errors

from .job import Job
from .teaching import document_to_annotation

ENDINGS = {
    Format.CSV: "-csv",
    Format.ITEMS: "-items",
    Format.DOCUMENTS: "-summary",
    Format.LONG: "-long",
    Format.OVERLAY: "-overlay",
}
FILE_EACH = (Format.CSV, Format.OVERLAY)  # for each table or page


def without_words(document: Document) -> Document:
    """As `extract` gives it by default."""
    copy: Document = pickle.loads(pickle.dumps(document))
    drop_word_indices(copy)
    for page in copy.pages:
        page.words = page.boxes = page.angles = page.bold = page.looks = page.rules = page.level = None
    return copy


def job_to_document(job: Job) -> Document:
    """A file that could not be read keeps its row in a batch."""
    return job.document or Document(source=job.upload.name, pages=[], tables=[], error=job.error)


def missing_notes(jobs: Sequence[Job]) -> list[str]:
    """Most formats have no place to say that a file or a page is not in them."""
    errors = (error for job in jobs for error in (page_errors(job.document) if job.document else [job.error]))
    return [f"Left out: {error}." for error in errors]


def stem_of(jobs: Sequence[Job]) -> str:
    return PurePath(jobs[0].upload.name).stem if len(jobs) == 1 else "documents"


def training_data(jobs: Sequence[Job]) -> tuple[str, bytes, list[str]]:
    """Its name, its content, and what it leaves out."""
    lines, notes = [], missing_notes(jobs)
    for job in jobs:
        if job.document:
            annotation, own = document_to_annotation(job.document, job.labels, holds_several=job.first.holds_several)
            lines.append(json.dumps(annotation) + "\n")
            notes += own
    if not lines:
        raise InputError("None of the files could be read")
    return f"{stem_of(jobs)}.training.json{'l' * (len(jobs) > 1)}", "".join(lines).encode(), notes


def export(jobs: Sequence[Job], form: Format) -> tuple[str, bytes]:
    """Its name and its content. Several files come as a ZIP archive."""
    documents = [job_to_document(job) for job in jobs]
    documents = list(map(without_words, documents)) if form is Format.JSON else documents
    originals = {
        id(document): (job.upload.content, job.options.password) for document, job in zip(documents, jobs, strict=True)
    }
    stem = stem_of(jobs) + ENDINGS.get(form, "")
    suffix = ".jsonl" if form is Format.JSON and len(jobs) > 1 else SUFFIXES[form][0]
    with TemporaryDirectory() as folder:  # which only this user can read
        destination = Destination(folder if form in FILE_EACH else f"{folder}/result{suffix}", form, [])
        paths = Writer(destination, original=lambda document: originals[id(document)]).write(documents)
        if not paths:
            raise InputError("There are no tables to write" if form is Format.CSV else "There are no pages to draw")
        if len(paths) == 1:
            return stem.removesuffix("-csv") + suffix, paths[0].read_bytes()
        return f"{stem}.zip", zipped(paths)


def zipped(paths: Sequence[Path]) -> bytes:
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for path in paths:
            archive.write(path, path.name)
    return file.getvalue()
