"""One file in the app: its reading, which runs in a thread, and then its corrections."""

from __future__ import annotations

import logging
import pickle
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, replace

import numpy as np

from spatial_modernbert.inference.cell_targets import TITLE_TAGS
from spatial_modernbert.inference.document import Document
from spatial_modernbert.inference.finding import Findings
from spatial_modernbert.inference.page import Array, InputError, Page
from spatial_modernbert.inference.pipeline_table_extraction import TableExtractionPipeline
from spatial_modernbert.inference.targets import COLUMN_TAGS, ROW_TAGS, tag_names

from .corrections import Correction, make_corrections
from .draft import Draft, FirstReading
from .printed import Printed
from .uploads import Upload

BYTES_A_WORD = 4_000  # of a page's words and tags, the Document as read and as corrected


@dataclass(frozen=True)
class Options:
    pages: str | None = None
    join: bool = True
    password: str | None = None


class Job:
    """`document` is replaced and never changed, so that a download can read it while a correction is made."""

    def __init__(self, upload: Upload, options: Options, pipeline: TableExtractionPipeline) -> None:
        self.upload, self.options, self.pipeline, self.size = upload, options, pipeline, upload.size
        self.labels: list[str] = pipeline.model.config.labels
        self.printed = Printed({})
        self.tags: dict[int, dict[str, tuple[Array, Array]]] = {}  # by page and head, each word's tag and its chance
        self.pages_done, self.page_count = 0, 0
        self.document: Document | None = None  # of the first page alone, until `finished`
        self.error: str | None = None
        self.finished, self.is_closed, self.lock = threading.Event(), False, threading.Lock()
        self.as_read = b""  # a pickle of our own: the quickest deep copy
        self.first = FirstReading()
        self.corrections: list[Correction] = []
        self.revision = 0  # counts the changes of `document`

    def close(self) -> None:
        self.is_closed = True

    def run(self) -> None:
        try:
            document = self.upload.read(self.pipeline, self.count, words=True, watch=self.watch, **vars(self.options))
            self.as_read, self.first = pickle.dumps(document), FirstReading.of(document)
            with self.lock:
                self.show(document)
                self.finished.set()
        except CancelledError:
            self.fail("it was closed")
        except InputError as error:
            self.fail(str(error))
        except Exception:  # the thread's end would be silent, and the visitor would wait for ever
            logging.getLogger(__name__).exception("A file could not be read")
            self.fail(f"{self.upload.name}: it could not be read, by a fault in this program")

    def fail(self, message: str) -> None:
        with self.lock:
            self.document, self.error = None, message
            self.revision += 1
            self.finished.set()

    def show(self, document: Document) -> None:
        self.document = document
        self.revision += 1

    def count(self, indices: Sequence[int]) -> Iterator[int]:
        self.page_count = len(indices)
        for index in indices:
            if self.is_closed:
                raise CancelledError
            yield index
            self.pages_done += 1

    def watch(self, page: Page, findings: Findings) -> None:
        self.printed.pages[page.number] = page
        self.tags[page.number] = {
            head: (chances.argmax(1), chances.max(1).astype(np.float32)) for head, chances in findings.tags.items()
        }
        self.size += BYTES_A_WORD * len(page.words)
        if self.document is None and self.pages_done + 1 < self.page_count:
            # One more pass of the model, but none of OCR. Sums cannot be checked on a part.
            first = self.pipeline.pages_to_document([page], page.number + 1, words=True)
            with self.lock:
                self.show(replace(first, source=self.upload.name, checks=[]))

    def tag_names(self, head: str) -> list[str]:
        return {"label": tag_names(self.labels), "column": COLUMN_TAGS, "row": ROW_TAGS, "title": TITLE_TAGS}[head]

    def corrected(self, pickled: bytes, corrections: Sequence[Correction]) -> Draft:
        draft = Draft(pickle.loads(pickled), self.printed, self.labels, self.first)
        if corrections:
            make_corrections(draft, corrections)
        return draft

    def correct(self, corrections: Sequence[Correction]) -> list[str]:
        """Makes all of them or none, and returns what the user should know. The caller holds `lock`."""
        draft = self.corrected(pickle.dumps(self.document), corrections)
        self.corrections += corrections
        self.show(draft.document)
        return list(dict.fromkeys(draft.notes))

    def keep_first(self, count: int) -> None:
        """Undoes the later corrections. The caller holds `lock`."""
        self.show(self.corrected(self.as_read, self.corrections[:count]).document)
        del self.corrections[count:]
