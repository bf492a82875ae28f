"""Points and commas in figures, which differ by a pixel or two and change a value a thousandfold."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace

from .ocr_engine import SEPARATORS, StripReading

SEPARATOR = re.compile(r"(?<=\d)[.,](?=(\d{2,3})(?!\d))")
MOST_ODDS = 20  # that the page's habit can set against the reader, so that a clear print always stands


def with_separators_settled(readings: list[StripReading]) -> list[StripReading]:
    """Weigh the reader's chance of each against which of them the page uses before that many digits."""
    habits = Counter((match[0], len(match[1])) for reading in readings for match in SEPARATOR.finditer(reading.text))
    settled = []
    for reading in readings:
        characters = list(reading.text)
        for match in SEPARATOR.finditer(reading.text):
            own = SEPARATORS.index(match[0])
            other, chances = SEPARATORS[1 - own], reading.separators[match.start()]
            odds = min(habits[other, len(match[1])] / habits[match[0], len(match[1])], MOST_ODDS)
            if odds * chances[1 - own] > chances[own]:
                characters[match.start()] = other
        settled.append(replace(reading, text="".join(characters)))
    return settled
