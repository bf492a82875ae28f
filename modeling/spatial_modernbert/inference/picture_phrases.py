"""Lines and ink to phrases: the pieces that are read one at a time.

The ink decides where a phrase ends, not the finder, which joins neighbouring cells and leaves out signs and dashes.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .ocr_engine import cv2
from .page import Array
from .picture_lines import Line, runs_of
from .picture_pose import SIZE_PER_CORE, weighted_quantile
from .picture_rules import block

# In font sizes.
CAPITAL_HEIGHT = 0.71
WIDEST_SPACE = 1.25  # a typewriter's point that is too faint to count as ink leaves a gap of about 1
FURTHEST_SIGN = 0.45  # from the ink before or after it, for a mark beyond the core
LONGEST_PHRASE = 60  # the reader's time and errors grow beyond this
THICKEST_DASH, SHORTEST_DASH, LONGEST_DASH = 0.2, 0.19, 1.5
SHORTEST_LEADER = 5  # dots


@dataclass(frozen=True)
class Phrase:
    """In pixels."""

    marks: Array  # [marks, (left, right)]: the runs of columns that have ink, so about one for each character
    heights: Array  # [marks, (top, bottom)] above the baseline
    baseline: float  # y at the first mark
    slope: float
    size: float  # of the font, if its tallest letters are capitals or digits
    found: bool = True  # by the finder; other ink has to read well to count

    def baseline_at(self, x: float | Array) -> Array:
        return np.asarray(self.baseline + self.slope * (x - self.marks[0, 0]))

    def part(self, indices: Array) -> Phrase:
        baseline = float(self.baseline_at(self.marks[indices[0], 0]))
        return replace(self, marks=self.marks[indices], heights=self.heights[indices], baseline=baseline)

    @property
    def ends(self) -> tuple[float, float]:
        return self.marks[0, 0], self.marks[-1, 1]

    @property
    def gaps(self) -> Array:
        """[marks - 1] in font sizes."""
        return (self.marks[1:, 0] - self.marks[:-1, 1]) / self.size

    @property
    def dashes(self) -> Array:
        """[marks] whether each is short, flat and at the height of a minus sign."""
        widths, (tops, bottoms) = np.diff(self.marks)[:, 0] / self.size, self.heights.T / self.size
        flat = (tops - bottoms <= THICKEST_DASH) & (widths > 1.5 * (tops - bottoms))
        return flat & (widths >= SHORTEST_DASH) & (widths < LONGEST_DASH) & (bottoms > 0.08) & (tops < 0.6)


def band_pixels(line: Line, above: float, below: float, run: float, shape: tuple[int, ...]) -> tuple[Array, Array]:
    """Indices [rows, columns] of the picture that follow the line's slope, to `run` pixels beyond its ends."""
    xs = np.arange(max(round(line.left - run), 0), min(round(line.right + run), shape[1]))
    ys = np.round(line.y_at(xs)).astype(int) + np.arange(-round(above), round(below) + 1)[:, None]
    return ys.clip(0, shape[0] - 1), xs


def measure_letters(line: Line, ink: Array) -> tuple[float, float] | None:
    """The baseline, from the line's middle, and the font size. None where it has no letters."""
    band = ink[band_pixels(line, line.reach, line.reach, 0.3 * line.reach, ink.shape)]
    # The closing mends the dots of a matrix printer into strokes.
    band = cv2.morphologyEx(np.ascontiguousarray(band).view(np.uint8), cv2.MORPH_CLOSE, block(1, 3))
    _, tops, widths, heights, _ = cv2.connectedComponentsWithStats(band)[2][1:].T
    tops = tops - round(line.reach)
    bottoms = tops + heights
    letters = (tops < 0.3 * line.thickness) & (bottoms > -0.3 * line.thickness) & (heights > 0.6 * line.thickness)
    if not letters.any():
        return None
    # Brackets and descenders end lower than the rest, and small letters begin lower.
    baseline = weighted_quantile(bottoms[letters], (widths * heights)[letters], 0.3)
    standing = letters & (np.abs(bottoms - baseline) < 0.3 * line.thickness)
    top = weighted_quantile(tops[standing], widths[standing], 0.12)
    return baseline, max((baseline - top) / CAPITAL_HEIGHT, 0.55 * SIZE_PER_CORE * line.thickness)


def claim_marks(line: Line, baseline: float, size: float, ink: Array, cores: Array) -> Phrase | None:
    """The line's marks, and those that continue it up to another core. They are taken out of `ink`."""
    above = 0.75 * size - baseline
    ys, xs = band_pixels(line, above, baseline + 0.04 * size, 4 * size, ink.shape)
    band = ink[ys, xs]
    marks = runs_of(band.any(0))
    own = np.flatnonzero((xs[0] + marks[:, 1] > line.left) & (xs[0] + marks[:, 0] < line.right))
    if not len(own):
        return None
    foreign = np.add.reduceat(cores[ys, xs].any(0) & band.any(0), marks[:, 0]) > 0
    apart = marks[1:, 0] - marks[:-1, 1] > FURTHEST_SIGN * size
    first, last = own[0], own[-1]
    while first > 0 and not apart[first - 1] and not foreign[first - 1]:
        first -= 1
    while last < len(apart) and not apart[last] and not foreign[last + 1]:
        last += 1
    rows = np.logical_or.reduceat(band, marks[:, 0], axis=1)[:, first : last + 1]
    heights = round(above) + baseline - np.column_stack([rows.argmax(0), len(rows) - rows[::-1].argmax(0)])
    marks = marks[first : last + 1]
    ink[ys[:, marks[0, 0] : marks[-1, 1]], xs[marks[0, 0] : marks[-1, 1]]] = False
    # What only grazes the band is a tail from the line above, or what is left of an underline.
    kept = (heights[:, 1] < 0.66 * size) & (heights[:, 0] > 0.03 * size)
    if not kept.any():
        return None
    marks = marks[kept] + xs[0]
    return Phrase(marks, heights[kept], float(line.y_at(marks[0, 0])) + baseline, line.slope, size)


def find_leaders(phrase: Phrase) -> Array:
    """[marks]. The reader miscounts a row of dots, and would leave one as a decimal point."""
    dots = (np.diff(phrase.marks)[:, 0] < 0.25 * phrase.size) & (phrase.heights[:, 0] < 0.25 * phrase.size)
    leaders, gaps = np.zeros(len(dots), bool), np.append(phrase.gaps, np.inf)
    for start, end in runs_of(dots).tolist():
        if end - start >= SHORTEST_LEADER:
            pitch = np.median(gaps[start : end - 1])
            is_decimal_point = gaps[end - 1] < 0.2 and gaps[end - 2] > 1.4 * pitch
            leaders[start : end - is_decimal_point] = True
    return leaders


def split_phrase(phrase: Phrase, walls: Array) -> list[Phrase]:
    """At leaders, wide gaps and upright rules, and at its widest space while it is too long."""
    kept = np.flatnonzero(~find_leaders(phrase))
    if not len(kept):
        return []
    phrase = phrase.part(kept)
    y = phrase.baseline - 0.3 * phrase.size
    sides = np.searchsorted(np.sort(walls[(walls[:, 1] < y) & (y < walls[:, 3]), 0]), phrase.marks.mean(1))
    breaks = (phrase.gaps > WIDEST_SPACE) | (np.diff(sides) > 0) | (np.diff(kept) > 1)
    if not breaks.any() and len(kept) > 8 and np.ptp(phrase.marks) > LONGEST_PHRASE * phrase.size:
        third = len(breaks) // 3
        breaks[third + phrase.gaps[third:-third].argmax()] = True
    if not breaks.any():
        return [phrase]
    parts = np.split(np.arange(len(kept)), np.flatnonzero(breaks) + 1)
    return [piece for part in parts for piece in split_phrase(phrase.part(part), walls)]


def lines_to_phrases(lines: list[Line], ink: Array, cores: Array, walls: Array) -> list[Phrase]:
    """Their ink is taken out of `ink`, so that nothing is read twice."""
    measured = [(line, letters) for line in lines if (letters := measure_letters(line, ink))]
    lettered = np.zeros_like(cores)  # a core with no letters, such as that of a minus sign, stops no neighbour
    for line, _ in measured:
        lettered[line.window()] = cores[line.window()]
    phrases = []
    for line, letters in sorted(measured, key=lambda pair: pair[0].left - pair[0].right):
        if phrase := claim_marks(line, *letters, ink, lettered):
            phrases += split_phrase(phrase, walls)
    return in_line_with_row(phrases)


def in_line_with_row(phrases: list[Phrase]) -> list[Phrase]:
    """A character or two say little of their own baseline and size, so they take those of longer text beside them."""
    long = [phrase for phrase in phrases if np.ptp(phrase.marks) > 1.6 * phrase.size]
    ends = np.array([phrase.ends for phrase in long]).reshape(-1, 2)
    baselines = np.array([phrase.baseline_at(phrase.marks.mean()) for phrase in long])
    sizes, aligned = np.array([phrase.size for phrase in long]), []
    for phrase in phrases:
        in_row = np.flatnonzero((np.abs(baselines - phrase.baseline) < 0.25 * sizes) & (phrase.size < 1.45 * sizes))
        if len(in_row) and np.ptp(phrase.marks) <= 1.6 * phrase.size:
            nearest = in_row[np.abs(ends[in_row] - phrase.marks.mean()).min(1).argmin()]
            heights = phrase.heights + baselines[nearest] - phrase.baseline
            phrase = replace(phrase, baseline=baselines[nearest], size=sizes[nearest], heights=heights)
        aligned.append(phrase)
    return aligned


def stands_clear(ink: Array, unclaimed: Array, box: tuple[int, int, int, int], margin: int) -> bool:
    left, top, right, bottom = box
    around = ink[max(top - margin, 0) : bottom + margin, max(left - margin, 0) : right + margin]
    return bool(around.sum() <= 1.2 * unclaimed[top:bottom, left:right].sum())


def find_strays(ink: Array, unclaimed: Array, phrases: list[Phrase]) -> list[Phrase]:
    """The dashes and short words that the finder missed. They have to stand clear, in a row with other text."""
    size = float(np.median([phrase.size for phrase in phrases]))
    joined = cv2.morphologyEx(unclaimed.view(np.uint8), cv2.MORPH_CLOSE, block(0.4 * size, 1))
    blots = cv2.connectedComponentsWithStats(joined)[2][1:, :4].tolist()
    ends = np.array([phrase.ends for phrase in phrases])
    baselines = np.array([phrase.baseline_at(phrase.marks.mean()) for phrase in phrases])
    strays = []
    for left, top, width, height in blots:
        is_flat = height <= THICKEST_DASH * size and width >= SHORTEST_DASH * size
        if not (is_flat or 0.5 * size < height < 1.05 * size) or width > 8 * size:
            continue
        right, bottom = left + width, top + height
        if not stands_clear(ink, unclaimed, (left, top, right, bottom), round((0.25 if is_flat else 0.12) * size)):
            continue
        # A hyphen is no larger than a speck, so it has to be slender, and to end or be centred as other cells do.
        could_be_speck = is_flat and width < 0.42 * size
        if could_be_speck:
            shifts = np.minimum(np.abs(ends[:, 1] - right), np.abs(ends.mean(1) - (left + right) / 2))
            if width < 1.8 * height or np.minimum(shifts, np.abs(ends[:, 0] - left)).min() > 1.5 * size:
                continue
        baseline = (top + bottom) / 2 + (0.28 if is_flat else 0.35) * size
        offsets = np.abs(baselines - baseline) / size
        if len(in_row := np.flatnonzero(offsets < 0.2)):
            baseline = baselines[in_row[np.abs(ends[in_row] - left).min(1).argmin()]]
        elif could_be_speck or offsets.min() > 0.7:  # a cell can be centred beside a wrapped label
            continue
        marks = runs_of(unclaimed[top:bottom, left:right].any(0)) + left
        heights = np.tile([baseline - top, baseline - bottom], (len(marks), 1))
        stray = Phrase(marks, heights, float(baseline), 0, size, found=False)
        if not is_flat or (len(marks) <= 3 and stray.dashes.all()):
            strays.append(stray)
    return strays


def find_dashed_rules(unclaimed: Array, phrases: list[Phrase], size: float) -> Array:
    """[n, 4]. Dots on the baseline of some text are a leader, not a rule."""
    joined = cv2.morphologyEx(unclaimed.view(np.uint8), cv2.MORPH_CLOSE, block(0.55 * size, 3))
    _, _, stats, middles = cv2.connectedComponentsWithStats(joined)
    (lefts, _, widths, _, areas), ys = stats[1:].T, middles[1:, 1]
    rules = np.column_stack([lefts, ys, lefts + widths, ys])[(widths > 4 * size) & (areas < 0.25 * size * widths)]
    offsets = rules[:, 1:2] - [phrase.baseline for phrase in phrases]
    return rules[(np.abs(offsets + 0.1 * size) > 0.3 * size).all(1)]
