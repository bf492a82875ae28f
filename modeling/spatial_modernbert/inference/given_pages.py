"""The pages of another engine's OCR file: their numbers, and what becomes of a damaged one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NoReturn

from .given_geometry import GivenPage
from .page import InputError
from .reading import MAX_PAGES

PageReader = Callable[[], GivenPage]  # called later, so that a bad page costs only itself


def refuse(cause: str) -> NoReturn:
    raise InputError(cause)


@contextmanager
def expecting(kind: str) -> Iterator[None]:
    """A part that is missing or of the wrong type, however deep, becomes one line."""
    try:
        yield
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else " ".join(str(error).split())
        raise InputError(f"it is not well-formed {kind}: {cause:.100}") from error


def group_by_page(parts: Iterable[tuple[Any, bool, Any]]) -> list[tuple[Any, list[Any]]]:
    """Gather (page number, whether it opens a page, part). Files that were joined each open a page 1."""
    pages, opened = [], set()
    latest: dict[Any, list[Any]] = {}
    for number, opens, part in parts:
        if number not in latest or (opens and number in opened):
            latest[number] = []
            pages.append((number, latest[number]))
        if opens:
            opened.add(number)
        latest[number].append(part)
    return pages


def numbered(pages: Sequence[tuple[Any, PageReader]], total: int = 0) -> dict[int, PageReader]:
    """By the file's own numbers, or in its order where those repeat or are absent. Up to `total`, none is left out."""
    if max(len(pages), total) > MAX_PAGES:
        raise InputError(f"it has {max(len(pages), total):,} pages, and the limit is {MAX_PAGES:,}")
    readers = {number: read for number, read in pages if isinstance(number, int) and number > 0}
    if len(readers) < len(pages):
        readers = {number: read for number, (_, read) in enumerate(pages, 1)}
    missing = partial(refuse, "the file counts this page but does not hold it. Save all the responses, as one list")
    return dict(sorted((dict.fromkeys(range(1, total + 1), missing) | readers).items()))
