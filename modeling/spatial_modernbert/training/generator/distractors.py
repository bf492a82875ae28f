"""Everything on a page that is not a table, above all what looks like one."""

from __future__ import annotations

from dataclasses import replace

from .canvas import CENTRE, LEFT, RIGHT
from .flow import Flow


def paragraph(flow: Flow) -> None:
    text = flow.content.sentences(flow.rng, flow.rng.choice([10, 18, 30, 45, 80]))
    flow.text(
        text.rstrip(".,") + flow.rng.choice([".", ".", " as follows:", " (in thousands):"]), justify=flow.chance(0.4)
    )


def heading(flow: Flow) -> None:
    rng, text = flow.rng, flow.phrase(1, 7)
    font = flow.font.scaled(rng.choice([1, 1, rng.uniform(1, 1.7)]), bold=flow.chance(0.8))
    font = replace(font, italic=flow.chance(0.2))
    top, indent, start = flow.y, 0.0, len(flow.canvas.words)
    if flow.chance(0.35) and flow.y + font.size < flow.bottom:
        number = rng.choice(["{}.", "{}.{}", "Note {}.", "Item {}.", "({})", "{}.{}.1"]).format(
            rng.randint(1, 19), rng.randint(1, 9)
        )
        flow.canvas.write(number.split(), flow.left, flow.right, flow.y, font)
        indent = font.width(number) + font.size * rng.uniform(0.3, 3)
    flow.text(
        text.upper() if flow.chance(0.25) else text,
        font,
        LEFT if indent else rng.choice([LEFT, LEFT, CENTRE]),
        indent=indent,
    )
    flow.canvas.heading = range(start, len(flow.canvas.words))
    if flow.chance(0.15):
        flow.canvas.rule(flow.left, rng.choice([flow.right, min(flow.right, flow.left + font.width(text))]), flow.y)
    elif flow.chance(0.08) and flow.y > top:
        flow.canvas.shading.append((flow.left - 2, top - 2, flow.right, flow.y))


def marked_list(flow: Flow, marks: list[str] | None = None) -> None:
    """Bullets, numbered clauses and footnotes."""
    rng = flow.rng
    mark = rng.choice(
        marks or ["•", "•", "•", "-", "–", "o", "{0}.", "({0})", "({1})", "{1})", "{0}", "2.{0}", "[{0}]"]
    )
    font, margin = flow.font.scaled(rng.uniform(0.8, 1)), rng.choice([0, rng.uniform(0, 30)])
    hang, longest, gap = (
        font.width(mark.format(8, "a")) + rng.uniform(3, 28),
        rng.choice([5, 12, 30]),
        rng.choice([0, rng.random()]),
    )
    for index in range(rng.randint(1, 3 if marks else 7)):
        if flow.y + font.size > flow.bottom:
            break
        flow.canvas.write([mark.format(index + 1, "abcdefg"[index])], flow.left + margin, flow.right, flow.y, font)
        flow.text(flow.phrase(2, longest), font, indent=margin + hang)
        flow.skip(gap, gap)


def side_by_side_text(flow: Flow) -> None:
    """Signatures, or short columns of prose."""
    signed = flow.chance(0.5)
    columns = flow.split([1] * flow.rng.choice([2, 2, 3]), gutter=14)
    for column in columns:
        if signed:
            column.text(flow.rng.choice(["", "", "(Signed)", "/s/ " + flow.content.pick(flow.rng, "name")]))
            flow.canvas.rule(column.left, column.right - 20, column.y - 1)
            column.text(
                flow.content.pick(flow.rng, "name") + flow.rng.choice(["\n", ", "]) + flow.content.pick(flow.rng, "job")
            )
        else:
            paragraph(column)
    flow.continue_below(columns)


def boxed_text(flow: Flow) -> None:
    inner = replace(flow, left=flow.left + 6, right=flow.right - 6, y=flow.y + 5)
    for block in (heading, flow.rng.choice([paragraph, marked_list])):
        block(inner)
        inner.skip(0.3, 0.8)
    flow.canvas.frame(flow.left, flow.y, flow.right, inner.y)
    flow.y = inner.y


def diagram(flow: Flow) -> None:
    """Boxes of a flow chart, or the loose labels of a pie or a map."""
    rng, font, boxed = flow.rng, flow.font.scaled(flow.rng.uniform(0.7, 1)), flow.chance(0.5)
    for _ in range(rng.randint(2, 4)):
        count, end = rng.randint(1, 4), flow.y
        for index in range(count):
            width = flow.width / count
            left = flow.left + width * (index + rng.uniform(0.05, 0.2))
            top = flow.y + (0 if boxed else rng.uniform(0, 25))
            label = replace(flow, left=left + 3, right=left + min(0.7 * width, 130) - 3, y=top + 4)
            label.text(flow.phrase(1, 6) if boxed else f"{flow.phrase(1, 2)}\n{rng.randint(1, 60)}%", font, CENTRE)
            if boxed and label.y > top + 4:
                flow.canvas.frame(left, top, label.right + 3, label.y + 3)
            end = max(end, label.y)
        flow.y = end + rng.uniform(10, 25)


def tree_diagram(flow: Flow) -> None:
    """Labels that join from left to right, or branch: each stands level with the middle of those it belongs to."""
    rng, font = flow.rng, flow.font.scaled(flow.rng.uniform(0.8, 1.15), bold=flow.chance(0.4))
    pitch, top = font.size * rng.uniform(1.8, 3.2), flow.y
    groups = [rng.randint(2, 4) for _ in range(rng.randint(2, 3))]
    if flow.y + pitch * (sum(groups) + len(groups)) + 60 > flow.bottom or flow.width < 260:
        return
    if flow.chance(0.7):
        figure_title(flow)
        top = flow.y + 2
    leaves, branches, y = [], [], top + pitch / 2
    for count in groups:
        leaves += [y + pitch * index for index in range(count)]
        branches.append(y + pitch * (count - 1) / 2)
        y += pitch * (count + rng.random())
    columns = flow.split([1, 1, 1], gutter=flow.width * rng.uniform(0.05, 0.2))[:: rng.choice([1, -1])]
    for column, tops in zip(columns, (leaves, branches, [sum(branches) / len(branches)]), strict=True):
        name, numbered, boxed = flow.phrase(1, 1), flow.chance(0.5), flow.chance(0.3 if tops is leaves else 0.8)
        for number, label_top in enumerate(tops, 1):
            text = name + rng.choice(" " if tops is leaves else " \n") + str(number) if numbered else flow.phrase(1, 3)
            label = replace(column, left=column.left + 8, right=column.right - 8, y=label_top, leading=1.1)
            label.bottom = label_top + font.size * (1.1 if tops is leaves else 2.3)
            label.text(text, font, CENTRE if boxed else LEFT)
            if boxed:
                flow.canvas.frame(column.left + 4, label_top - 2, column.right - 4, label.y + 2)
    if flow.chance(0.5):
        flow.canvas.frame(flow.left, top, flow.right, y)
    flow.y = y


def figure_title(flow: Flow) -> None:
    flow.text(
        f"{flow.rng.choice(['Figure', 'Chart', 'Fig.'])} {flow.rng.randint(1, 20)}. {flow.phrase(3, 9)}",
        flow.font.scaled(1, bold=flow.chance(0.6)),
    )


def legend_in_plot(plot: Flow) -> None:
    """The names of a line chart's series, one under another where the lines leave room."""
    left = plot.left + plot.width * plot.rng.uniform(0.15, 0.4)
    height = 3.5 * plot.font.size * plot.leading
    top = plot.rng.choice([plot.y, plot.bottom - height - 3, plot.bottom - height - 3])
    legend = replace(plot, left=left, right=plot.right - 4, y=top, bottom=top + height)
    for _ in range(plot.rng.randint(2, 3)):
        if legend.has_room:
            plot.canvas.rule(left - 16, left - 3, legend.y + plot.font.size / 2)
        legend.text(plot.phrase(2, 7))


def chart(flow: Flow) -> None:
    rng, canvas = flow.rng, flow.canvas
    height, font = rng.uniform(80, 210), flow.font.scaled(rng.uniform(0.6, 1))
    if flow.y + height + 110 > flow.bottom or flow.width < 170:
        return
    if flow.chance(0.7):
        figure_title(flow)
    frame_top, top = flow.y + 2, flow.y + 14
    lying = flow.chance(0.25)
    left, right, base = (
        flow.left + rng.uniform(45, 65) + lying * flow.width / 5,
        flow.right - 25 - rng.uniform(0, 0.2) * flow.width,
        top + height,
    )
    step, form, ticks = (
        rng.choice([1, 2, 5, 10, 20, 50, 100, 500, 2000]),
        rng.choice(["{:,}", "{:,}", "{}%", "{}.0", "${}", "0.{:03}"]),
        rng.randint(4, 9),
    )
    scale = [form.format(step * tick) for tick in range(ticks)]
    year, years_apart, named = rng.randint(1985, 2020), rng.choice([1, 1, 2, 5]), lying or flow.chance(0.4)
    count = min(rng.randint(3, 14), int(height / font.size / 1.3 if lying else (right - left) / font.size / 3))
    names = [flow.phrase(1, 2) if named else str(year + index * years_apart) for index in range(count)]
    gridlines, second_axis = flow.chance(0.5), rng.choice(["", "", "", "", "{}", "0.{:02}"])
    beside, under = (names, scale) if lying else (scale, names)
    for index, text in enumerate(beside):
        y = base - height * ((index + 0.5) / count if lying else index / (ticks - 1))
        canvas.write(font.wrap(text, left - flow.left - 4)[0], flow.left, left - 4, y - font.size / 2, font, RIGHT)
        if not lying and (gridlines or not index):
            canvas.rule(left, right, y)
        if not lying and second_axis:
            canvas.write([second_axis.format(5 * index)], right + 4, flow.right, y - font.size / 2, font)
    canvas.upright_rule(left, top, base)
    slot, turned, end = (right - left) / len(under), named and not lying and flow.chance(0.4), base + 8
    for index, text in enumerate(under):
        x = left + slot * index
        if turned:
            word = text.split()[0][:10]
            canvas.write_upwards([word], x + slot / 2 - font.size / 2, base + 4 + font.width(word), font)
            end = max(end, base + 4 + font.width(word))
        else:
            label = replace(flow, left=x, right=x + slot, y=base + 4)
            label.text(" ".join(word for word in text.split() if font.width(word) < slot - 3), font, CENTRE)
            end = max(end, label.y)
    plot = replace(flow, font=font, left=left, right=right, y=top, bottom=base)
    if not lying and flow.chance(0.3):
        legend_in_plot(plot)
    else:
        chart_marks(plot, count, step * ticks, lying=lying)
    if not lying and flow.chance(0.4):
        canvas.write_upwards(font.wrap(flow.phrase(1, 4), 0.8 * height)[0], flow.left, base - 0.1 * height, font)
    entries = rng.randint(0, 4)
    for index in range(entries):
        x = left + (right - left) * index / entries
        canvas.write(font.wrap(flow.phrase(1, 3), (right - left) / entries - 12)[0], x + 8, right, end + 6, font)
    flow.y = end + 10 + font.size * bool(entries)
    if flow.chance(0.4):
        canvas.frame(flow.left - 3, frame_top, flow.right, flow.y)


def chart_marks(plot: Flow, count: int, largest: float, *, lying: bool) -> None:
    """Bars, stacked bars or points in a plot area, with or without their values."""
    rng, size, height = plot.rng, plot.font.size, plot.bottom - plot.y
    series, labelled, bars, form = (
        rng.choice([1, 1, 2, 3]),
        plot.chance(0.65),
        plot.chance(0.7),
        rng.choice(["{:.0f}", "{:.1f}", "{:.0f}%"]),
    )
    for index in range(count):
        reached = 0.0
        for _ in range(series):
            start, reached = reached, reached + rng.uniform(0.4 if series > 1 else 0.1, 0.95) / series
            if lying:
                y = plot.bottom - height * (index + 0.5) / count
                box = (
                    plot.left + start * plot.width,
                    y - 0.35 * height / count,
                    plot.left + reached * plot.width,
                    y + 0.35 * height / count,
                )
                place = (box[0], box[2], y - size / 2) if series > 1 else (box[2], box[2] + 3 * size, y - size / 2)
            else:
                x, half = plot.left + plot.width * (index + 0.5) / count, 0.33 * plot.width / count
                box = (x - half, plot.bottom - reached * height, x + half, plot.bottom - start * height)
                place = (box[0], box[2], (box[1] + box[3] - size) / 2 if series > 1 else box[1] - size - 1)
            if bars:
                plot.canvas.frame(*box)
            if labelled:
                plot.canvas.write([form.format((reached - start) * min(largest, 900))], *place, plot.font, CENTRE)
