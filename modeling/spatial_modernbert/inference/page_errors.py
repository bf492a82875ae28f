"""Telling the caller of pages that could not be read."""

import warnings

from .document import Document


class UnreadableInputWarning(UserWarning):
    """A page, or one file of a batch, could not be read. The rest was."""


def page_errors(document: Document) -> list[str]:
    return [f"{document.name}, page {page.page}: {page.error}" for page in document.pages if page.error]


def warn_of_page_errors(document: Document) -> Document:
    for message in page_errors(document):
        warnings.warn(message, UnreadableInputWarning, stacklevel=3)
    return document
