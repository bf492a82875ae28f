"""A small model on one page gains little from more cores, and the idle ones spin: one thread costs the least CPU."""

from __future__ import annotations

import threading
from typing import Any

import torch


class OneThread:
    """Holds PyTorch to one thread, and gives the caller's setting back. Several threads may be inside at once."""

    def __init__(self) -> None:
        self.lock, self.inside, self.setting = threading.Lock(), 0, 1

    def __enter__(self) -> None:
        with self.lock:
            if not self.inside:
                self.setting = torch.get_num_threads()
            self.inside += 1
            torch.set_num_threads(1)

    def __exit__(self, *_: Any) -> None:
        with self.lock:
            self.inside -= 1
            torch.set_num_threads(self.setting)


ONE_THREAD = OneThread()
