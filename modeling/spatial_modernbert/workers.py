"""Jobs in worker processes, with their results in order. A job that crashes or hangs its worker costs only itself.

The standard library's pools cannot do this: one death breaks or stalls a whole pool, and no single job can be ended.
"""

from __future__ import annotations

import atexit
import os
import pickle
import signal
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from multiprocessing.connection import wait
from typing import Any

from .worker import Message, Task, Worker, stop, surroundings

MOST_WAITING = 64_000_000  # bytes of results behind a slow job; no further job starts until that one is done
TURN_BYTES = 1_000  # counted for each result besides its own, so that their number is bounded too
TICK = 1.0  # seconds. No more is counted at a time, so that a run that was suspended does not seem to hang
SIGNAL_NAMES = {-number: number.name for number in signal.Signals}

# One idle worker stays for the next call, with its model loaded. It is by process, as a fork must not share it.
SPARE: dict[int, Worker] = {}


@atexit.register
def stop_spare() -> None:
    stop(filter(None, [SPARE.pop(os.getpid(), None)]))


@dataclass(frozen=True)
class Lost:
    """Stands for the result of a job that crashed, hung or raised."""

    cause: str


@dataclass
class Turn:
    """A job's place in the order of results. Both are kept pickled, which is compact and can be measured."""

    job: bytes
    result: bytes | None = None
    seconds_left: float = float("inf")
    has_begun: bool = False  # as against waiting for its worker to load the model


def death_to_cause(exit_code: int | None) -> str:
    name = SIGNAL_NAMES.get(exit_code or 0, f"exit status {exit_code}")
    if name == "SIGKILL":
        return "the process reading it was killed, most likely for want of memory. Use fewer workers"
    return f"it crashed the process reading it ({name}). Save or print it as a new file"


class Pool:
    def __init__(self, task: Task, size: int, timeout: float, watch: Callable[[Any], None]) -> None:
        self.task, self.size, self.timeout, self.watch = pickle.dumps(task), size, timeout, watch
        self.threads = max((os.cpu_count() or 1) // size, 1) if size > 1 else None
        self.line, self.idle, self.busy = deque[Turn](), list[Worker](), dict[Worker, Turn]()
        self.waiting, self.heard_at = 0, time.monotonic()  # bytes; seconds

    def has_room(self) -> bool:
        return len(self.busy) < self.size and self.waiting < MOST_WAITING

    def add(self, job: Any) -> None:
        self.line.append(turn := Turn(b""))
        try:
            turn.job = pickle.dumps(job)
        except Exception as error:  # pickling runs the job's own code: a PIL image decodes its file
            self.lose(turn, f"it cannot be sent to another process: {error}")
            return
        if self.idle:
            self.begin(self.idle.pop(), turn)
        else:
            self.hire(turn)

    def hire(self, turn: Turn) -> None:
        worker = SPARE.pop(os.getpid(), None)
        if worker and (worker.threads, worker.surroundings) != (self.threads, surroundings()):
            stop([worker])
            worker = None
        worker = worker or Worker(self.threads)
        self.busy[worker], turn.seconds_left, turn.has_begun = turn, float("inf"), False
        worker.send(Message.TASK, self.task)

    def begin(self, worker: Worker, turn: Turn) -> None:
        self.busy[worker], turn.seconds_left, turn.has_begun = turn, self.timeout, True
        worker.send(Message.JOB, turn.job)

    def settle(self, turn: Turn, result: bytes) -> None:
        turn.job, turn.result = b"", result
        self.waiting += len(result) + TURN_BYTES

    def lose(self, turn: Turn, cause: str) -> None:
        self.settle(turn, pickle.dumps(Lost(cause)))

    def dismiss(self, worker: Worker) -> Turn:
        stop([worker])
        return self.busy.pop(worker)

    def listen(self, seconds: float) -> None:
        ready = wait([worker.pipe for worker in self.busy], seconds)
        passed, self.heard_at = min(time.monotonic() - self.heard_at, TICK), time.monotonic()
        for worker, turn in list(self.busy.items()):
            turn.seconds_left -= passed
            if worker.pipe in ready:
                self.hear(worker, turn)
            elif turn.seconds_left < -TICK:  # the job may have begun at the very end of the first time counted
                worker.process.kill()
                cause = f"reading it made no progress for {self.timeout:g} s. If it is only slow, raise the timeout"
                self.lose(self.dismiss(worker), cause)

    def hear(self, worker: Worker, turn: Turn) -> None:
        try:
            kind, content = worker.pipe.recv()
        except (EOFError, OSError):
            self.bury(worker)
            return
        if kind is Message.REFUSED:
            raise content
        if kind is Message.READY:
            self.begin(worker, turn)
        elif kind is Message.NOTE:
            turn.seconds_left = content[1] * self.timeout
            if turn is self.line[0]:
                self.watch(content[0])
        elif kind is Message.FAULT:  # its heap or its GPU may be in any state
            self.lose(self.dismiss(worker), content)
        else:
            self.settle(self.busy.pop(worker), content)
            self.idle.append(worker)
            worker.is_new = False

    def bury(self, worker: Worker) -> None:
        turn = self.dismiss(worker)
        if not worker.is_new:  # an earlier job may have done the damage
            self.hire(turn)
        elif turn.has_begun:
            self.lose(turn, death_to_cause(worker.process.exitcode))
        else:
            status = worker.process.exitcode
            raise ChildProcessError(f"a worker ended as it loaded the model (exit status {status}). Use fewer workers")

    def close(self) -> None:
        if self.idle and SPARE.setdefault(os.getpid(), self.idle[-1]) is self.idle[-1]:
            self.idle.pop()
        stop([*self.idle, *self.busy])


def in_workers(
    task: Task, jobs: Iterable[Any], size: int, timeout: float, watch: Callable[[Any], None] = lambda note: None
) -> Generator[Any]:
    """The result of each job, or a `Lost`. A job is taken from `jobs` only when a worker is free for it.

    Args:
        timeout: seconds after which a job that has told nothing counts as hung.
        watch: is shown what the job whose result comes next tells.
    """
    pool, jobs, end = Pool(task, size, timeout, watch), iter(jobs), object()
    try:
        while True:
            while pool.has_room() and (job := next(jobs, end)) is not end:
                pool.add(job)
            if not pool.line:
                return
            if (result := pool.line[0].result) is not None:
                pool.line.popleft()
                pool.waiting -= len(result) + TURN_BYTES
                yield pickle.loads(result)
            if pool.busy:
                pool.listen(TICK if result is None else 0)
    finally:
        pool.close()
