"""Draw tables whose cells wrap, as word processors and typesetters do. A newline wraps a cell."""

from itertools import accumulate

from tests.formats.samples.pdf import HEIGHT, box, rule, text

_PITCH = 13


def drawn_table(
    rows, widths, x=72, y=100, *, rules="grid", stand="top", padding=3, by_line=False, pitch=_PITCH
):
    """``rules`` is "grid", "walls", "level", "three", "head", "foot" or "none".

    ``stand`` is where a short cell sits in its row. Cells are drawn one by one, or ``by_line``.
    """
    lefts = list(accumulate(widths, initial=x))
    heights = [max(c.count("\n") + 1 for c in row) * pitch + 2 * padding for row in rows]
    tops = list(accumulate(heights, initial=y))
    share = {"top": 0, "middle": 0.5, "bottom": 1}[stand]
    pieces, ruling = [], []
    for row, top, height in zip(rows, tops, heights, strict=False):
        for cell, left, width in zip(row, lefts, widths, strict=False):
            lines = cell.splitlines()
            first = top + padding + share * (height - 2 * padding - len(lines) * pitch) + 10
            pieces += [(first + n * pitch, left + 4, line) for n, line in enumerate(lines)]
            ruling += [box(left, top, width, height)] * (rules == "grid")
    ruled = {"level": tops, "three": [*tops[:2], tops[-1]], "head": tops[:2], "foot": tops[-1:]}
    ruling += [rule(x, at, lefts[-1], at) for at in ruled.get(rules, ())]
    ruling += [rule(at, y, at, tops[-1]) for at in lefts if rules == "walls"]
    ordered = sorted(pieces) if by_line else pieces
    return "".join([*ruling, *(text(line, left, at) for at, left, line in ordered)])


def unwrapped(rows):
    """The rows as they are read."""
    return [[c.replace("\n", " " if c.isascii() else "") for c in row] for row in rows]


def sideways(drawn, angle):
    """Turn what was drawn near the top left corner, so that it lies in the page's lower half."""
    turn = {90: f"0 1 -1 0 {HEIGHT + 60} 0", 270: f"0 -1 1 0 {-HEIGHT + 540} 560"}[angle]
    return f"q {turn} cm {''.join(drawn)} Q\n"
