"""The two PP-OCRv6 networks in RapidOCR's wheel: one finds lines of text, and one reads them.

They are run directly, as RapidOCR's own pipeline can download models, drops doubtful words and has no exact word boxes.
Importing this file raises ImportError without the `ocr` extra.
"""

from __future__ import annotations

import importlib
import importlib.metadata
import os
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from .onnx_runtime import onnxruntime
from .page import Array

cv2 = importlib.import_module("cv2")

FINDER, READER = (
    Path(str(importlib.metadata.distribution("rapidocr").locate_file(f"rapidocr/models/PP-OCRv6_{name}_small.onnx")))
    for name in ("det", "rec")
)
if not (FINDER.is_file() and READER.is_file()):
    raise ImportError('rapidocr does not hold the PP-OCRv6 models. Run: pip install "rapidocr>=3.10,<3.11"')

FINDER_STRIDE = 32  # pixels; the sides of its input are multiples of this
TILE, TILE_MARGIN = 2048, 64  # pixels; the finder takes about 250 MB a million pixels
STRIP_HEIGHT, STRIP_STEP = 48, 8  # pixels of the reader's input, and of its input for each output
LEAST_CORE_CHANCE = 0.25
LEAST_EAST_ASIAN_SHARE = 0.03  # of a page's characters; below it they are misread dashes, boxes and commas
MOST_THREADS = 8
SEPARATORS = ".,"


@dataclass(frozen=True)
class StripReading:
    """What a strip says. `text` has no spaces."""

    text: str
    places: Array  # [characters] as shares of the strip's width
    chances: Array  # [characters]
    spaces: Array  # [characters] the chance of a space before each
    separators: Array  # [characters, 2] the chance that each is a point, and a comma

    @property
    def confidence(self) -> float:
        return float(self.chances.mean()) if self.text else 0.0


def thread_count() -> int:
    """PyTorch's setting where it is in use, and else the one that it would start with."""
    if sys.modules.get("torch"):  # another thread may be half-way through importing it
        return min(importlib.import_module("torch").get_num_threads(), MOST_THREADS)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    setting = os.environ.get("OMP_NUM_THREADS", "")
    return min(int(setting) if setting.isdecimal() and int(setting) else cores, MOST_THREADS)


@cache
def load_network(path: Path, threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 3
    options.enable_mem_pattern = False  # every input has another shape
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])


@cache
def load_alphabet() -> tuple[list[str], Array]:
    """The reader's outputs, from CTC's blank to the space, and the indices of those that are not East Asian."""
    alphabet = ["", *load_network(READER, 1).get_modelmeta().custom_metadata_map["character"].split("\n"), " "]
    return alphabet, np.flatnonzero([not is_east_asian(character) for character in alphabet])


def is_east_asian(character: str) -> bool:
    return len(character) == 1 and unicodedata.east_asian_width(character) in ("W", "F", "H")


def resized(grey: Array, width: float, height: float) -> Array:
    size = max(round(width), 1), max(round(height), 1)
    shrinks = size[0] * size[1] < grey.size
    return cv2.resize(grey, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


def run_network(network: Any, grey: Array) -> Array:
    return network.run(None, {"x": np.repeat(grey[None, None] / np.float32(127.5) - 1, 3, axis=1)})[0][0]


def find_cores(grey: Array) -> Array:
    """A picture, from 0 to 255, of the chance that each pixel is in the core of a line: about its middle half."""
    padded = np.pad(grey, [(0, -side % FINDER_STRIDE) for side in grey.shape], mode="edge")
    chances = np.zeros(padded.shape, np.uint8)
    for top in range(0, padded.shape[0], TILE):
        for left in range(0, padded.shape[1], TILE):
            y, x = max(top - TILE_MARGIN, 0), max(left - TILE_MARGIN, 0)
            tile = padded[y : top + TILE + TILE_MARGIN, x : left + TILE + TILE_MARGIN]
            found = run_network(load_network(FINDER, thread_count()), tile)[0]
            chances[top : top + TILE, left : left + TILE] = 255 * found[top - y :, left - x :][:TILE, :TILE]
    return chances[: grey.shape[0], : grey.shape[1]]


def steps_to_reading(chances: Array, best: Array) -> StripReading:
    """Greedy CTC decoding, of the chances [steps, alphabet] and the output that is chosen at each step."""
    alphabet = load_alphabet()[0]
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    printed = np.array([bool(alphabet[index].strip()) for index in best[starts]])
    firsts, ends = starts[printed], np.append(starts[1:], len(best))[printed]
    return StripReading(
        "".join(alphabet[index][0] for index in best[firsts]),
        (firsts + ends) / 2 / len(best),
        np.maximum.reduceat(chances[np.arange(len(best)), best], starts)[printed],
        np.array([chances[start:end, -1].max(initial=0) for start, end in pairwise([0, *firsts])]),
        np.maximum.reduceat(chances[:, [alphabet.index(mark) for mark in SEPARATORS]], starts)[printed],
    )


def read_strip(strip: Array) -> tuple[StripReading, StripReading]:
    """With the whole alphabet, and without its East Asian characters."""
    steps = max(round(STRIP_HEIGHT * strip.shape[1] / strip.shape[0] / STRIP_STEP), 2)
    chances = run_network(load_network(READER, 1), resized(strip, steps * STRIP_STEP, STRIP_HEIGHT))
    western = load_alphabet()[1]
    whole, narrowed = chances.argmax(1), western[chances[:, western].argmax(1)]
    return steps_to_reading(chances, whole), steps_to_reading(chances, narrowed)


def read_strips(strips: list[Array]) -> list[StripReading]:
    """Each strip is one line of text. A strip to a thread is faster than all threads on each strip."""
    load_alphabet()  # before the threads, which would each load it
    with ThreadPoolExecutor(thread_count()) as threads:
        readings = list(threads.map(read_strip, strips))
    sure = "".join(whole.text for whole, _ in readings if len(whole.text) > 1 and whole.confidence > 0.9)
    east_asian = sum(map(is_east_asian, sure)) > LEAST_EAST_ASIAN_SHARE * len(sure)
    return [whole if east_asian else narrowed for whole, narrowed in readings]
