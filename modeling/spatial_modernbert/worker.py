"""One worker process, from both sides of its pipe. It is spawned, never forked: CUDA and threads survive no fork."""

from __future__ import annotations

import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from enum import Enum, auto
from importlib.machinery import ModuleSpec
from multiprocessing.connection import Connection
from typing import Any, Protocol

TIMEOUT = 120.0  # seconds for one page; a scanned one takes about 4 on one core
GRACE = 1.0  # seconds in which a worker that is no longer wanted may finish the file that it is writing
STARTING = threading.Lock()

Tell = Callable[[Any, float], None]  # a note for the parent, and how many timeouts may pass before the next


class Task(Protocol):
    """Is pickled, and sent to each worker once."""

    def prepare(self) -> None:
        """May take any time, as a download does. What it raises ends the run."""

    def __call__(self, job: Any, tell: Tell, /) -> Any:
        """What it raises costs this job alone."""


class Message(Enum):
    TASK = auto()  # to the worker
    JOB = auto()
    READY = auto()  # from it
    REFUSED = auto()
    NOTE = auto()
    DONE = auto()
    FAULT = auto()


def surroundings() -> tuple[str, dict[str, str]]:
    """What a process takes from its parent once, when it starts."""
    return os.path.realpath("."), dict(os.environ)


@contextmanager
def without_the_callers_script() -> Iterator[None]:
    """A spawned process runs its parent's script again, unless that is a package's `__main__`.

    A worker needs nothing of it, and a script with no `__main__` guard, or one on standard input, would fail there.
    """
    with STARTING:
        script = sys.modules["__main__"]
        own, script.__spec__ = getattr(script, "__spec__", None), ModuleSpec("__main__", None)
        try:
            yield
        finally:
            script.__spec__ = own


class Worker:
    def __init__(self, threads: int | None) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, other_end = context.Pipe()
        self.process = context.Process(target=serve, args=(other_end, threads), daemon=True)
        with other_end, without_the_callers_script():
            self.process.start()
        self.threads, self.surroundings, self.is_new = threads, surroundings(), True

    def send(self, kind: Message, pickled: bytes) -> None:
        with suppress(OSError):  # it has died, which reading from it will show
            self.pipe.send((kind, pickled))


def stop(workers: Iterable[Worker]) -> None:
    workers, deadline = list(workers), time.monotonic() + GRACE
    for worker in workers:
        worker.pipe.close()
    for worker in workers:
        worker.process.join(max(deadline - time.monotonic(), 0))
        worker.process.kill()
        worker.process.join()


def end_with_parent() -> None:
    """A worker that is stuck in a library would never notice that its pipe has closed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        time.sleep(GRACE)
        os._exit(1)


def serve(pipe: Connection, threads: int | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which decides
    threading.Thread(target=end_with_parent, daemon=True).start()
    multiprocessing.current_process().daemon = False  # it may have workers of its own, which end with it
    if threads:
        os.environ.setdefault("OMP_NUM_THREADS", str(threads))

    def tell(note: Any, timeouts: float) -> None:
        pipe.send((Message.NOTE, (note, timeouts)))

    with suppress(EOFError, OSError):  # the parent has closed the pipe
        while True:
            kind, pickled = pipe.recv()
            try:
                if kind is Message.TASK:
                    task: Task = pickle.loads(pickled)
                    task.prepare()
                    answer: tuple[Message, Any] = Message.READY, None
                else:
                    answer = Message.DONE, pickle.dumps(task(pickle.loads(pickled), tell))
            except Exception as error:
                answer = (Message.REFUSED, error) if kind is Message.TASK else (Message.FAULT, fault_to_cause(error))
            pipe.send(answer)


def fault_to_cause(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "reading it ran out of memory. Use fewer workers, or read fewer pages at once"
    text = str(error).strip().partition("\n")[0][:200]
    return f"reading it raised {type(error).__name__}: {text}. Call extract() on it to see the traceback"
