"""The bytes of a text file to text and to JSON's values, within limits."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .page import InputError

MAX_TEXT_BYTES = 500_000_000
MAX_NESTING = 100  # Google Vision's files, the deepest that we read, have about 20 levels
TOO_DEEP = f"its JSON is nested too deeply: the limit is {MAX_NESTING} levels"
NOT_BLANK = re.compile(r"[^\s\ufeff]")  # files that were joined keep their byte-order marks


@contextmanager
def within_memory() -> Iterator[None]:
    """Parsed text takes several times its size, so a file inside the limit may still pass a process's cap."""
    try:
        yield
    except MemoryError:
        raise InputError("it does not fit in the memory that is left. Split it into smaller files") from None


def decoded(content: bytes) -> str:
    """UTF-8, or the UTF-16 that PowerShell and a spreadsheet's "Unicode text" write."""
    try:
        return content.decode(json.detect_encoding(content), "surrogatepass")
    except UnicodeDecodeError as error:
        raise InputError(f"it is not UTF-8 at byte {error.start:,}. Save it as UTF-8") from error


def keyword(word: Any) -> Any:
    """`Credit Note` is credit_note. What is not text is left for the caller to refuse."""
    return "_".join(word.lower().split()) if isinstance(word, str) else word


def check_nesting(value: Any) -> None:
    """The parser's own limit moves with the depth of the caller's stack, and later steps have less room than it."""
    level = [[value]]
    for _ in range(MAX_NESTING + 1):
        children = (parent.values() if isinstance(parent, dict) else parent for parent in level)
        if not (level := [child for own in children for child in own if type(child) in (dict, list)]):
            return
    raise InputError(TOO_DEEP)


def fault_in_json(error: json.JSONDecodeError, first_line: int) -> str:
    """With the text around it, which shows a comment, a last comma or a wrong quotation mark for what it is."""
    place = f"line {first_line + error.lineno - 1}, column {error.colno}"
    if error.pos >= len(error.doc):
        return f"it is cut short at {place}"
    near = " ".join(error.doc[max(error.pos - 15, 0) : error.pos + 15].split())
    return f"{error.msg.removesuffix(' at')} at {place}, near {near!r}"


def whole_values(content: str | bytes, first_line: int = 1) -> Iterator[tuple[int, Any]]:
    """Each value of a text that holds any number, with the line on which it starts."""
    decoder, end, counted, line = json.JSONDecoder(), 0, 0, first_line
    text = content if isinstance(content, str) else decoded(content)
    while start := NOT_BLANK.search(text, end):
        line, counted = line + text.count("\n", counted, start.start()), start.start()
        try:
            value, end = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise InputError(f"it is not valid JSON: {fault_in_json(error, first_line)}") from error
        except ValueError as error:  # Python converts no integer of thousands of digits
            raise InputError(f"it is not valid JSON: a number from line {line} on has too many digits") from error
        except RecursionError:
            raise InputError(TOO_DEEP) from None
        check_nesting(value)
        yield line, value


def json_values(content: str | bytes, first_line: int = 1) -> Iterator[tuple[int, Any]]:
    """As `whole_values`, where a list stands for its items."""
    for line, value in whole_values(content, first_line):
        yield from ((line, item) for item in (value if isinstance(value, list) else [value]))
