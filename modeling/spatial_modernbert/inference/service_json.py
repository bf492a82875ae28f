"""What the JSON of the OCR services has in common."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from .page import InputError
from .text_files import keyword

Json = Mapping[str, Any]

REQUIRED = object()
FINISHED = ("succeeded", "partial_success")


@cache
def spellings(name: str) -> tuple[str, ...]:
    """Each SDK saves the keys in its own language's case."""
    snake = re.sub("([A-Z])", r"_\1", name).lower()
    return name, snake, name[0].upper() + name[1:], snake + "_"


def get(part: Json, name: str, default: Any = REQUIRED) -> Any:
    """The value of a key that is named in camelCase. A null is as good as none."""
    for spelling in spellings(name):
        if (value := part.get(spelling)) is not None:
            return value
    if default is REQUIRED:
        raise KeyError(name)
    return default


def has(part: Any, *names: str) -> bool:
    return isinstance(part, Mapping) and any(get(part, name, None) is not None for name in names)


def points_to_quad(points: Any, default: Any = REQUIRED) -> list[list[float]]:
    """From four points or eight numbers."""
    if len(points) == 8 and not isinstance(points[0], Mapping):
        return [[float(points[i]), float(points[i + 1])] for i in range(0, 8, 2)]
    if len(points) != 4:
        raise InputError("a word's outline does not have four corners")
    return [[float(get(point, axis, default)) for axis in "xy"] for point in points]


def reported_failure(response: Json) -> str | None:
    error = get(response, "error", None) or (response if "__type" in response else None)
    status = get(response, "jobStatus", None) or get(response, "status", FINISHED[0])
    if isinstance(error, Mapping):
        error = get(error, "message", None) or get(error, "code", None) or error.get("__type")
    if not error and keyword(str(status)) not in FINISHED:
        error = f"the job's status is {status}. {get(response, 'statusMessage', '')}"
    return f"the OCR service gave no result: {' '.join(str(error).split()):.200}" if error else None


def check_success(response: Json) -> None:
    if failure := reported_failure(response):
        raise InputError(failure)
