"""Tables from the paper's column and row tags.

Tags name a cell's first column and row only, so spans and the borders between tables are read off the geometry.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .grid import FoundCell, FoundTable, is_table, settle_cells
from .layout import Layout
from .page import Array, Page, centres, hull
from .targets import BEGIN, COLUMN_CYCLE, INSIDE, split_tags

WIDEST_ROW_GAP = 4  # text heights; more parts two tables


@dataclass
class Segment:
    """The words of one cell."""

    words: list[int]
    box: Array
    column: int  # modulo COLUMN_CYCLE
    opens_row: bool
    header: bool
    rank: int  # in reading order


def tags_to_segments(column_tags: Array, row_tags: Array, page: Page, layout: Layout) -> list[Segment]:
    (columns, steps), (row_classes, row_steps) = split_tags(column_tags), split_tags(row_tags)
    segments: list[Segment] = []
    last: Segment | None = None
    for word in layout.order[columns[layout.order] >= 0].tolist():
        box, host = page.boxes[word], None
        if (
            steps[word] == INSIDE
            and last
            and last.column == columns[word]
            and layout.lines[last.words[-1]] == layout.lines[word]
        ):
            host = last
        elif steps[word] != BEGIN:
            above = [
                segment
                for segment in segments[-200:]
                if segment.column == columns[word] and box[1] - segment.box[3] < 2 * page.text_height
            ]
            host = min(above, key=lambda segment: distance(segment.box, box), default=None)
        if host:
            host.words.append(word)
            host.box = hull(np.stack([host.box, box]))
        else:
            opens_row = row_classes[word] >= 0 and row_steps[word] == BEGIN
            host = Segment([word], box, int(columns[word]), opens_row, row_classes[word] == 1, len(segments))
            segments.append(host)
        last = host
    return segments


def distance(above: Array, box: Array) -> float:
    """Sideways gaps count for little, as the lines of a centred or right-aligned cell start far apart."""
    return 0.05 * max(above[0] - box[2], box[0] - above[2], 0) + abs(box[1] - above[3])


def split_at_gaps(segments: list[Segment], axis: int) -> list[list[Segment]]:
    """The strips (axis 0) or bands (axis 1) that no segment reaches across. Boxes may touch and overlap a little."""
    parts: list[list[Segment]] = []
    reached = -np.inf
    for segment in sorted(segments, key=lambda segment: segment.box[axis]):
        if segment.box[axis] > reached:
            parts.append([])
        parts[-1].append(segment)
        reached = max(reached, segment.box[axis + 2] - 0.01 * (segment.box[axis + 2] - segment.box[axis]))
    return parts


def starts_table_beside(left: list[Segment], strip: list[Segment], further: list[Segment]) -> bool:
    """The column count starts again, and with a row of its own."""
    seen = {segment.column for segment in left}
    starts_again = min(strip, key=lambda segment: segment.rank).column == 0 and COLUMN_CYCLE - 1 not in seen
    return starts_again and max(seen) > 0 and min(strip + further, key=lambda segment: segment.rank).opens_row


def starts_table_below(above: list[Segment], band: list[Segment], outside: Array, unit: float) -> bool:
    """Other text or a wide gap comes between, a header follows a body, or the first column moves over the others."""
    if not any(segment.opens_row for segment in band):
        return False
    (left, _, right, bottom), top = hull(np.stack([s.box for s in above])), min(s.box[1] for s in band)
    interrupted = bool(((outside > [left, bottom]) & (outside < [right, top])).all(1).any())
    second_column_end = max((s.box[2] for s in above if s.column == 1), default=np.inf)
    moved = band[0].column == 0 and min(s.box[0] for s in band) > second_column_end and len(band) > 1
    return interrupted or moved or (band[0].header and not above[-1].header) or top - bottom > WIDEST_ROW_GAP * unit


def split_tables(segments: list[Segment], outside: Array, unit: float) -> list[list[Segment]]:
    """Cut sideways and downwards in turn, until no cut is left."""
    for axis in (0, 1):
        parts = split_at_gaps(segments, axis)
        groups = [parts[0]]
        for index, part in enumerate(parts[1:], 2):
            if axis == 0:
                apart = starts_table_beside(groups[-1], part, [s for further in parts[index:] for s in further])
            else:
                apart = starts_table_below(groups[-1], part, outside, unit)
            if apart:
                groups.append(part)
            else:
                groups[-1] = groups[-1] + part
        if len(groups) > 1:
            return [table for group in groups for table in split_tables(group, outside, unit)]
    return [sorted(segments, key=lambda segment: segment.rank)]


def unwrap_columns(segments: list[Segment]) -> Array:
    """From left to right, each tag means the last column with its remainder that is not far ahead of those seen."""
    columns, front = np.zeros(len(segments), int), 0
    for index in np.argsort([segment.box[0] for segment in segments]):
        remainder = segments[index].column
        columns[index] = remainder + COLUMN_CYCLE * max(0, (front + 2 - remainder) // COLUMN_CYCLE)
        front = max(front, columns[index])
    return np.unique(columns, return_inverse=True)[1]


def lane_extents(lanes: Array, edges: Array) -> Array:
    """[lanes, 2]: the median start and end of each lane's cells, which one spanning cell does not move."""
    return np.array([np.median(edges[lanes == lane], 0) for lane in range(lanes.max() + 1)])


def segments_to_cells(segments: list[Segment], chances: Array) -> FoundTable:
    boxes = np.stack([segment.box for segment in segments])
    rows = np.cumsum([index > 0 and segment.opens_row for index, segment in enumerate(segments)])
    cols, middles = unwrap_columns(segments), centres(boxes)
    strips, bands = lane_extents(cols, boxes[:, [0, 2]]), lane_extents(rows, boxes[:, [1, 3]])
    taken, cells = set(zip(rows.tolist(), cols.tolist(), strict=True)), []
    for segment, row, col, box, middle in zip(segments, rows.tolist(), cols.tolist(), boxes, middles, strict=True):
        free_end = next(end for end in range(col + 1, len(strips) + 1) if end == len(strips) or (row, end) in taken)
        if segment.header and col:  # a header is centred over its columns
            end = col + 1 + int(np.abs((strips[col, 0] + strips[col:free_end, 1]) / 2 - middle[0]).argmin())
        else:
            end = col + 1 + int((strips[col + 1 : free_end].mean(1) < box[2]).sum())
        # A cell spans the rows that its text reaches into or, hanging between two rows, is centred on.
        bottom, hangs = row + 1, box[1] > bands[row].mean()
        while bottom < len(bands) and (bottom, col) not in taken:
            if box[3] <= bands[bottom, 0] and not (hangs and middle[1] > bands[bottom - 1, 1]):
                break
            bottom += 1
        cells.append(FoundCell(segment.words, range(row, bottom), range(col, end), float(chances[segment.words].min())))
    return settle_cells(cells)


def tags_to_tables(column_tags: Array, row_tags: Array, chances: Array, page: Page, layout: Layout) -> list[FoundTable]:
    """Each array has an entry for each word; `chances` is how sure its tags are."""
    segments = tags_to_segments(column_tags, row_tags, page, layout)
    if not segments:
        return []
    tables = split_tables(segments, centres(page.boxes[column_tags <= 0]), page.text_height)
    found = (segments_to_cells(table, chances) for table in tables)
    return [cells for cells in found if is_table(cells)]
