"""Visitors' files, in memory only. Nothing on the shelf can be had without its owner's secret."""

from __future__ import annotations

import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from .limits import KEEP_MINUTES, MOST_HELD_BYTES

SWEEP_SECONDS = 5


class Held(Protocol):
    @property
    def size(self) -> int:
        """About how many bytes of memory it takes."""

    def close(self) -> None: ...


Thing = TypeVar("Thing", bound=Held)


@dataclass
class Compartment(Generic[Thing]):
    used: float = 0
    things: dict[str, Thing] = field(default_factory=dict)

    def size(self) -> int:
        return sum(thing.size for thing in self.things.values())


class Shelf(Generic[Thing]):
    """An owner's things expire together, so that the first of a batch is still there when the last is done."""

    def __init__(self, most_bytes: int = MOST_HELD_BYTES, clock: Callable[[], float] = time.time) -> None:
        """The clock is the wall's, which goes on while a laptop sleeps."""
        self.most_bytes, self.clock, self.lock = most_bytes, clock, threading.RLock()
        self.compartments: dict[str, Compartment[Thing]] = {}

    def put(self, owner: str, thing: Thing) -> str:
        key = secrets.token_hex(8)
        with self.lock:
            compartment = self.compartments.setdefault(owner, Compartment())
            compartment.things[key], compartment.used = thing, self.clock()
            self.sweep()
        return key

    def owned(self, owner: str) -> dict[str, Thing]:
        with self.lock:
            if not (compartment := self.compartments.get(owner)):
                return {}
            compartment.used = self.clock()
            return dict(compartment.things)

    def remove(self, owner: str, key: str) -> Thing | None:
        with self.lock:
            things = self.compartments.get(owner, Compartment()).things
            if thing := things.pop(key, None):
                thing.close()
            if not things:
                self.compartments.pop(owner, None)
            return thing

    def sweep(self) -> None:
        """Drops what has expired and then, while memory is short, the oldest file of whoever holds the most."""
        with self.lock:
            for owner, compartment in list(self.compartments.items()):
                if self.clock() - compartment.used > 60 * KEEP_MINUTES - SWEEP_SECONDS:
                    for key in list(compartment.things):
                        self.remove(owner, key)
            sizes = {owner: compartment.size() for owner, compartment in self.compartments.items()}
            while sum(sizes.values()) > self.most_bytes:
                owner = max(sizes, key=sizes.__getitem__)
                compartment = self.compartments[owner]
                self.remove(owner, next(iter(compartment.things)))
                sizes[owner] = compartment.size()

    def clear(self) -> None:
        with self.lock:
            for owner, compartment in list(self.compartments.items()):
                for key in list(compartment.things):
                    self.remove(owner, key)
