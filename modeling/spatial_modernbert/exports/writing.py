"""Writes a batch of Documents to standard output, one file or a folder."""

from __future__ import annotations

import codecs
import sys
from collections.abc import Callable, Iterable, Iterator
from io import TextIOWrapper
from itertools import chain, islice
from pathlib import Path
from shutil import get_terminal_size

from ..inference.document import Document, to_json
from ..inference.page import InputError
from .csv_text import records_to_csv, table_to_csv
from .files import OVERLAY_MARK, RESULT_MARK, Destination, Names
from .formats import SUFFIXES, Format
from .html_text import documents_to_html
from .markdown_text import document_to_markdown
from .records import DOCUMENTS, ITEMS, LONG
from .terminal_text import document_to_text

Report = Callable[[str], None]
Original = Callable[[Document], tuple[bytes | None, str | None]]  # the file, unless `source` names it, and its password

FILE_WIDTH = 160  # columns, where there is no terminal to fit
LAYOUTS = {Format.LONG: LONG, Format.DOCUMENTS: DOCUMENTS, Format.ITEMS: ITEMS}


def parted(texts: Iterable[str], separator: str) -> Iterator[str]:
    return (separator * bool(index) + text for index, text in enumerate(texts))


def document_to_line(document: Document) -> str:
    return to_json(document) + "\n"


def documents_to_texts(documents: Iterable[Document], form: Format, width: int = FILE_WIDTH) -> Iterator[str]:
    """In pieces, so that a batch's first results show while the others are being read."""
    if form in LAYOUTS:
        return records_to_csv(documents, LAYOUTS[form])
    if form is Format.CSV:
        return parted((table_to_csv(table) for document in documents for table in document.tables), "\r\n")
    if form is Format.JSON:
        return map(document_to_line, documents)
    if form is Format.HTML:
        return documents_to_html(documents)
    if form is Format.MARKDOWN:
        return parted(map(document_to_markdown, documents), "\n")
    return (document_to_text(document, width) for document in documents if not document.error)


def print_texts(texts: Iterable[str]) -> None:
    if isinstance(sys.stdout, TextIOWrapper):  # a notebook's is not
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    for text in texts:
        sys.stdout.write(text)
        sys.stdout.flush()


class Writer:
    def __init__(
        self,
        destination: Destination,
        password: str | None = None,
        report: Report | None = None,
        original: Original | None = None,
    ) -> None:
        """With `report`, a document whose overlay cannot be drawn costs only itself."""
        self.destination, self.form, self.report = destination, destination.form, report
        self.original: Original = original or (lambda document: (None, password))
        self.written: list[Path] = []

    def write(self, documents: Iterable[Document]) -> list[Path]:
        path = self.destination.path
        if path is None:
            width = get_terminal_size().columns if sys.stdout.isatty() else FILE_WIDTH
            print_texts(documents_to_texts(documents, self.form, width))
        elif self.destination.has_files_for_each:
            documents, names = iter(documents), Names(self.destination.taken)
            first = list(islice(documents, 2))
            for document in chain(first, documents):
                self.write_own_files(document, path, names.new(document.source), is_alone=len(first) == 1)
        else:
            self.write_file(documents, path / f"{self.form}{RESULT_MARK}.csv" if self.destination.is_folder else path)
        return self.written

    def write_own_files(self, document: Document, path: Path, name: str, *, is_alone: bool) -> None:
        """A file that could not be read has taken its name, so that no other gets its earlier result's."""
        if document.error:
            return
        if self.destination.is_folder:
            self.write_into(document, path / f"{name}{RESULT_MARK}")
        elif is_alone and len(document.pages) == 1:  # one picture takes the output's name itself
            self.write_overlays(document, lambda page: path)
        else:
            start = path.stem if is_alone else f"{path.stem}-{name}"
            self.write_overlays(document, lambda page: path.with_stem(f"{start}-page-{page}"))

    def write_texts(self, texts: Iterable[str], path: Path | None) -> None:
        if path is None:
            print_texts(texts)
            return
        with self.destination.whole_file(path) as file:
            if path.suffix.lower() == ".csv":
                file.write(codecs.BOM_UTF8)  # which Excel needs to read it as UTF-8
            file.writelines(text.encode(errors="backslashreplace") for text in texts)  # a file's name may be no text
        self.written.append(path)

    def write_file(self, documents: Iterable[Document], path: Path) -> None:
        if path.suffix.lower() != ".xlsx":
            self.write_texts(documents_to_texts(documents, self.form), path)
            return
        from .workbook import write_records, write_workbook  # late, as openpyxl is slow to import

        with self.destination.whole_file(path) as file:
            if self.form in LAYOUTS:
                write_records(documents, LAYOUTS[self.form], file)
            else:
                write_workbook(documents, file)
        self.written.append(path)

    def write_into(self, document: Document, start: Path) -> None:
        if self.form is Format.CSV:
            for number, table in enumerate(document.tables, 1):
                self.write_texts([table_to_csv(table)], Path(f"{start}-{number}.csv"))
            number = len(document.tables) + 1
            while (stale := Path(f"{start}-{number}.csv")).is_file():  # an earlier run's, which would pass for ours
                self.destination.check_file(stale)
                stale.unlink()
                number += 1
        elif self.form is Format.OVERLAY:
            self.write_overlays(document, lambda page: Path(f"{start}-page-{page}.png"))
        else:
            ending = "-long.csv" if self.form is Format.LONG else SUFFIXES[self.form][0]
            self.write_file([document], Path(f"{start}{ending}"))

    def write_overlays(self, document: Document, page_to_path: Callable[[int], Path]) -> None:
        from PIL.PngImagePlugin import PngInfo

        from .overlay import document_to_overlays

        mark = PngInfo()
        mark.add_text("Software", OVERLAY_MARK)
        try:
            for page, picture in document_to_overlays(document, *self.original(document)):
                with self.destination.whole_file(page_to_path(page)) as file:
                    picture.save(file, "PNG", pnginfo=mark, compress_level=1)
                self.written.append(page_to_path(page))
        except InputError as error:
            if self.report is None:
                raise
            self.report(str(error))
