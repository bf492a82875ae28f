"""A grey picture to a Page: straighten it, read it, and put the boxes back where they are shown."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from .leaders import without_leaders
from .ocr_engine import LEAST_CORE_CHANCE, cv2, find_cores, resized
from .ocr_loading import IllegibleError
from .page import MAX_WORDS, Array, InputError, Page, areas_of, centres, joined, shared_areas, within
from .picture_lines import Line, cores_to_lines, find_ink, longest_stems, split_stack
from .picture_perspective import find_flattening, moved
from .picture_phrases import find_dashed_rules, find_strays, lines_to_phrases
from .picture_pose import Pose, find_pose
from .picture_rules import find_rules, find_walls
from .picture_words import read_phrases

WORKING_SIZE, FINDING_SIZE = 28, 17  # pixels of the usual font, for measuring and reading, and for the finder
MOST_WORKING_PIXELS = 40e6
SMALLEST_SKEW = 0.04  # degrees; turning by less would only blur
# With this many words a picture is refused rather than misread. Faded receipts read at 0.95, and textures at 0.3.
FEWEST_JUDGED_WORDS, LEAST_LEGIBILITY = 8, 0.8
SMALLEST_PRINT = 8.5  # pixels of font size as measured, which blur adds one to; digits are misread below it


@dataclass(frozen=True)
class Placing:
    """Matrices [3, 3] from the straightened picture to the one that was given."""

    shown: Array  # to where things are displayed
    level: Array  # the same without skew and perspective


def moved_boxes(boxes: Array, matrix: Array) -> Array:
    corners = moved(boxes[:, [[0, 1], [2, 1], [2, 3], [0, 3]]], matrix)
    return np.hstack([corners.min(1), corners.max(1)])


def turning(angle: float, scale: float, source: Array, target: Array) -> Array:
    """The matrix that turns clockwise and scales, and takes the point `source` to `target`."""
    cos, sin = scale * math.cos(math.radians(angle)), scale * math.sin(math.radians(angle))
    matrix = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    matrix[:2, 2] = target - moved(source, matrix)
    return matrix


def straighten(grey: Array, pose: Pose) -> tuple[Array, float, Placing]:
    """The picture upright and at the working size, its font size, and where it came from."""
    quarters = round(pose.angle / 90)
    skew = pose.angle - 90 * quarters
    skew *= abs(skew) > SMALLEST_SKEW
    size = np.array(grey.shape[::-1], float)
    extent = np.ptp(moved_boxes(np.append([0, 0], size)[None], turning(pose.angle, 1, size, size)).reshape(2, 2), 0)
    scale = min(WORKING_SIZE / pose.size, math.sqrt(MOST_WORKING_PIXELS / extent.prod()))
    extent = np.ceil(extent * scale) + 2 * WORKING_SIZE  # a margin, as the finder misses text that touches the edge
    source = resized(grey, *(size * scale)) if scale < 0.7 else grey  # warping alone would skip pixels
    matrix = turning(90 * quarters + skew, 1 / scale, extent / 2, size / 2)
    # OpenCV counts from the middle of the first pixel, and boxes from its corner.
    half = turning(0, 1, np.zeros(2), np.full(2, 0.5))
    sampling = np.linalg.inv(half) @ np.diag([*(source.shape[::-1] / size), 1]) @ matrix @ half
    straight = cv2.warpAffine(
        source,
        sampling[:2],
        tuple(extent.astype(int).tolist()),
        flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
        borderValue=float(np.median(grey[::8, ::8])),
    )
    level = turning(90 * quarters, 1 / scale, extent / 2, size / 2)
    return straight, pose.size * scale, Placing(matrix, level)


def read_picture_words(grey: Array) -> tuple[Page, Placing, int] | None:
    """The words on the straightened picture, its placing, and the quarter turns clockwise from it to the one given."""
    pose, flattening = find_pose(grey), None
    if pose and (flattening := find_flattening(grey, pose.lines)) is not None:
        grey = cv2.warpPerspective(grey, flattening, grey.shape[::-1], None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
        pose = find_pose(grey)
    if pose is None:
        return None
    straight, size, placing = straighten(grey, pose)
    if flattening is not None:
        placing = replace(placing, shown=np.linalg.inv(flattening) @ placing.shown)
    page = read_straight(straight, size)
    if len(page.words) >= FEWEST_JUDGED_WORDS and page.text_height * pose.size / size < SMALLEST_PRINT:
        raise InputError("its print has too few pixels to be read exactly. Scan it at 200 dpi or more")
    return page, placing, round(pose.angle / 90)


def read_sideways(grey: Array, ink: Array, cores: Array, lines: list[Line], size: float) -> Page:
    """Text that runs up or down, whichever reads better. Its ink is taken out of `ink`."""
    own = np.zeros_like(cores)
    for line in lines:
        own[line.window()] = cores[line.window()]
    attempts = []
    for quarters in (1, 3):
        turned_grey, turned_ink, turned_cores = (np.rot90(picture, -quarters).copy() for picture in (grey, ink, own))
        phrases = lines_to_phrases(cores_to_lines(turned_cores, size), turned_ink, turned_cores, np.zeros((0, 4)))
        page, legibility = read_phrases(turned_grey, phrases)
        attempts.append((legibility, page.turned(-quarters), np.rot90(turned_ink, quarters)))
    _, page, ink[:] = max(attempts, key=lambda attempt: attempt[0])
    return page


def read_straight(grey: Array, size: float) -> Page:
    height, width = grey.shape
    scale = min(FINDING_SIZE / size, 1)
    chances = resized(find_cores(resized(grey, scale * width, scale * height)), width, height)
    cores = (chances > 255 * LEAST_CORE_CHANCE).view(np.uint8)
    lines = cores_to_lines(cores, size)
    rules, on_rules = find_rules(grey, cores, longest_stems(lines, grey.shape, size), size)
    ink = find_ink(grey, lines, size)
    walls, ink = find_walls(rules, ink), ink & ~on_rules
    unclaimed, stacks = ink.copy(), [split_stack(line, ink, size) for line in lines]
    sideways = [line for line, stack in zip(lines, stacks, strict=True) if stack is None]
    others = [read_sideways(grey, unclaimed, cores, sideways, size)] if sideways else []
    level = [line for stack in stacks for line in stack or ()]
    phrases = lines_to_phrases(level, unclaimed, cores, walls)
    if phrases:
        rules = np.vstack([rules, find_dashed_rules(unclaimed, phrases, size)])
        phrases += find_strays(ink, unclaimed, phrases)
    if len(phrases) > MAX_WORDS:
        raise InputError(f"it has over {len(phrases):,} words, and the limit is {MAX_WORDS:,} a page")
    page, legibility = read_phrases(grey, phrases)
    if len(page.words) >= FEWEST_JUDGED_WORDS and legibility < LEAST_LEGIBILITY:
        raise IllegibleError("OCR finds no legible text in it. If it has some, scan it more sharply")
    return without_leaders(joined([replace(page, rules=rules), *others]))


def with_picture_read(page: Page, grey: Array, region: Array) -> Page:
    """The page, and the words of the picture that fills `region` of it. Its own words win where both have one."""
    if not (reading := read_picture_words(grey)):
        return page
    found, placing, quarters = reading
    units = (region[2:] - region[:2]) / grey.shape[::-1]
    to_page = np.array([[units[0], 0, region[0]], [0, units[1], region[1]], [0, 0, 1]])
    placing = Placing(to_page @ placing.shown, to_page @ placing.level)
    boxes = moved_boxes(found.boxes, placing.shown)
    found = found.select(np.flatnonzero(shared_areas(boxes, page.boxes).sum(1) / areas_of(boxes) < 0.4))
    if not found.words:
        return page
    angles = (found.angles + 90 * quarters) % 360
    shown, level = (
        replace(found, boxes=moved_boxes(found.boxes, matrix), rules=moved_boxes(found.rules, matrix), angles=angles)
        for matrix in (placing.shown, placing.level)
    )
    shown = replace(shown, boxes=shown.boxes.clip(0, [page.width, page.height] * 2))
    # Words typed onto a skewed scan were placed by eye, so they move with it.
    own, middles = page.level or page, centres(page.boxes)
    inside = within(middles, region)[:, None]
    shifts = moved(middles, placing.level @ np.linalg.inv(placing.shown)) - middles
    own = replace(own, boxes=own.boxes + np.tile(shifts * inside, 2))
    source = "ocr" if page.text_source == "ocr" or not page.words else "pdf+ocr"
    return replace(joined([page, shown]), level=joined([own, level]), text_source=source)
