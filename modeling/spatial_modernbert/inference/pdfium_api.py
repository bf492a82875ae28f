"""pypdfium2, imported so that a Hub user who only has words can load the model without it, and its calls in bulk."""

from __future__ import annotations

import ctypes
import importlib
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import repeat, starmap
from typing import Any

import numpy as np

from .page import Array

pdfium = importlib.import_module("pypdfium2")
raw = importlib.import_module("pypdfium2.raw")

# PDFium allows one call at a time in a process. Another copy of this code (the Hub's) must share the lock.
LOCK = vars(pdfium).setdefault("_spatial_modernbert_lock", threading.RLock())
BATCH = 1024  # calls


def is_pointer(kind: Any) -> bool:
    return issubclass(kind, ctypes._Pointer)


@cache
def unchecked(name: str) -> Any:
    """A getter that neither converts its arguments nor releases the GIL, which would be most of its cost."""
    function = getattr(raw, name)
    result = ctypes.c_size_t if is_pointer(function.restype) else function.restype
    bare = ctypes.PYFUNCTYPE(result)(ctypes.cast(function, ctypes.c_void_p).value or 0)
    bare.argtypes = None  # type: ignore[assignment]
    return bare


def as_column(argument: Any, kind: Any) -> Iterable[Any]:
    if not isinstance(argument, np.ndarray):
        return repeat(argument)
    # Passed as it is, an address would be cut to 32 bits.
    return map(ctypes.c_void_p.from_param, argument.tolist()) if is_pointer(kind) else argument.tolist()


def calls(function: Any, arguments: tuple[Any, ...], places: Iterable[Iterable[Any]] = ()) -> Iterator[Any]:
    return starmap(
        unchecked(function.__name__), zip(*map(as_column, arguments, function.argtypes), *places, strict=False)
    )


def returned(function: Any, *arguments: Any) -> Array:
    """[n] What a getter returns for each entry of its arguments. A handle comes as its address.

    An argument is an array of indices or of addresses, or a ctypes object that all the calls share.
    """
    kind = unchecked(function.__name__).restype._type_
    return np.fromiter(
        calls(function, arguments), kind, len(next(own for own in arguments if isinstance(own, np.ndarray)))
    )


@cache
def scratch(name: str, n_arguments: int) -> tuple[Array, list[list[Any]]]:
    """A table for a getter to write to under LOCK, and for each parameter a pointer into each row, made once."""
    targets = [pointer._type_ for pointer in getattr(raw, name).argtypes[n_arguments:]]
    number = targets[0]._fields_[0][1] if issubclass(targets[0], ctypes.Structure) else targets[0]
    rows = (targets[0] * len(targets) * BATCH)()
    size, stride = ctypes.sizeof(targets[0]), ctypes.sizeof(rows[0])
    places = [
        [ctypes.byref(rows, at) for at in range(start, BATCH * stride, stride)] for start in range(0, stride, size)
    ]
    return np.frombuffer(rows, number._type_).reshape(BATCH, -1), places


def written(function: Any, *arguments: Any, default: Any = 0) -> Array:
    """[n, numbers] What a getter writes through its remaining parameters, which point to numbers of one type.

    Only the last argument is an array.
    """
    (rows, places), count = scratch(function.__name__, len(arguments)), len(arguments[-1])
    table = np.empty((count, rows.shape[1]), order="F")  # sums and extremes across a row are far quicker so
    for start in range(0, count, BATCH):
        batch, used = slice(start, start + BATCH), rows[: count - start]
        used[:] = default
        deque(calls(function, (*arguments[:-1], arguments[-1][batch]), places), maxlen=0)
        table[batch] = used
    return table
