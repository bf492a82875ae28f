"""Keeps Python's cycle collector from going over a long document again and again."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """For a step that makes an object or more for each cell, and no cycles. Collecting would double its time."""
    was_running = gc.isenabled()
    if was_running:  # or another thread may start it meanwhile, and none would again
        gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()
