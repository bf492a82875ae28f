"""A small model on one page gains little from more cores, and the idle ones spin: one thread costs the least CPU."""

from __future__ import annotations

import importlib
import importlib.util
import threading
from collections.abc import Callable
from functools import cache
from typing import Any

Restore = Callable[[], object]


class OneThread:
    """Holds a library to one thread, and gives the caller's setting back. Several threads may be inside at once."""

    def __init__(self, hold: Callable[[], Restore], *, by_thread: bool = False) -> None:
        """`by_thread` where the library keeps a setting for each thread, as OpenMP does."""
        self.hold, self.by_thread, self.lock, self.inside = hold, by_thread, threading.Lock(), 0

    def __enter__(self) -> None:
        with self.lock:
            restore = self.hold()
            if not self.inside:
                self.restore = restore
            self.inside += 1

    def __exit__(self, *_: Any) -> None:
        with self.lock:
            self.inside -= 1
            if self.by_thread or not self.inside:
                self.restore()


@cache
def blas_libraries() -> Any:
    """None for a Hub user who has no threadpoolctl."""
    if not importlib.util.find_spec("threadpoolctl"):
        return None
    return importlib.import_module("threadpoolctl").ThreadpoolController().select(internal_api="openblas")


def hold_blas() -> Restore:
    return libraries.limit(limits=1).restore_original_limits if (libraries := blas_libraries()) else lambda: None


ONE_BLAS_THREAD = OneThread(hold_blas)
