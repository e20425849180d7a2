"""Gather runs into lines."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from app.document.spans import Mark, Span, characters, sliced, stripped
from app.formats.pdf.geometry import Rect, enclose
from app.formats.pdf.marks import marks_of
from app.formats.pdf.mending import CJK, Mender, is_cjk
from app.formats.pdf.page import Run, Style

GUTTER = 0.9  # of the type size: a wider gap lies between columns or cells, not words
# These too are fractions of the type size.
_SPACE, _DRAWN_SPACE = 0.17, 0.05  # the least gap between words; and if a space was drawn in it
_CJK_SPACE, _CJK_DRAWN_SPACE = 0.45, 0.15  # the same, beside a Chinese character
_MAX_OVERLAP = 0.6  # of two runs that follow one another
_SMALL_CAPITAL = 0.7  # the smallest, beside its initial

_NEARLY_ALL = 0.85  # of a line's width
_LABEL_WEIGHT = 0.01  # of a number or a bullet in choosing a line's style, where words weigh 1
_MIN_WIDTH = 0.1  # points, counted for every run so that none weighs nothing
_LEVEL_OVERLAP = 0.5  # of the lower of two boxes on one line

_PRIVATE_BULLET = re.compile("^[\uf020-\uf0ff] ?")  # from Symbol, Wingdings and their like
_BARE_NUMBER = re.compile(r"[A-Z]?[\d.]{1,3}(?:\.\d+)*")
_LETTER_SPACED = re.compile(f"[{CJK}](?: [{CJK}]){{3,}}")


@dataclass(frozen=True, slots=True)
class Line:
    """Runs on one baseline, from left to right: a whole line, or a piece of one."""

    text: str  # its characters, in which 10⁶ is 106: for layout, and not for showing
    rect: Rect
    style: Style  # of most of its text, but bold, italic or monospaced only if nearly all is
    runs: tuple[Run, ...]
    marked: tuple[Span, ...] = ()  # its text, if any of it is raised, lowered or struck

    @property
    def size(self) -> float:
        return self.style.size

    @property
    def spans(self) -> tuple[Span, ...]:
        return self.marked or (Span(self.text),)


def make_line(runs: Sequence[Run]) -> Line:
    first = runs[0]
    pieces, rect, style = [first.text], first.rect, first.style
    if len(runs) > 1:
        pieces += [_joint(a, b, opens=a is first) + b.text for a, b in pairwise(runs)]
        style = _main_style(runs)
        # Raised marks and large initials do not move the line.
        main = next(run.rect for run in runs if run.style.size == style.size)
        rect = Rect(rect.left, main.top, max(run.rect.right for run in runs), main.bottom)
    if first.angle:
        rect = enclose(run.rect for run in runs)
    may_be_marked = any(run.struck or run.style.size != style.size for run in runs)
    if may_be_marked and any(marks := marks_of(runs)):
        spans = _marked_spans(pieces, marks)
        return Line(characters(spans), rect, style, tuple(runs), spans)
    text = "".join(pieces)
    return Line(text if text.isascii() else _tidy(text).strip(), rect, style, tuple(runs))


def _marked_spans(pieces: Sequence[str], marks: Sequence[frozenset[Mark]]) -> tuple[Span, ...]:
    """Make one span of neighbouring pieces that have the same marks."""
    spans: list[Span] = []
    for shared, group in groupby(zip(pieces, marks, strict=True), key=lambda pair: pair[1]):
        text = "".join(piece for piece, _ in group)
        spans.append(Span(_closed_up(text) if spans else _tidy(text), marks=shared))
    return stripped(spans)


def _tidy(text: str) -> str:
    return _PRIVATE_BULLET.sub("• ", _closed_up(text))


def _closed_up(text: str) -> str:
    return _LETTER_SPACED.sub(lambda match: match[0].replace(" ", ""), text)


def _joint(before: Run, run: Run, opens: bool) -> str:
    gap = (run.rect.left - before.rect.right) / max(run.style.size, before.style.size)
    if is_cjk(before.text[-1]) or is_cjk(run.text[0]):
        expected = run.spaced or (opens and _BARE_NUMBER.fullmatch(before.text))
        return " " if gap > (_CJK_DRAWN_SPACE if expected else _CJK_SPACE) else ""
    if gap > (_DRAWN_SPACE if run.spaced else _SPACE) or (run.spaced and run.angle):
        return " "
    # A slanted letter or a full-width quotation mark can cover the space beside it.
    if before.text[-1] in ",;”" and run.text[:2].isascii() and run.text[:2].isalpha():
        return " " if len(run.text) > 2 and not run.style.mono else ""
    return ""


def mended(lines: Sequence[Line], mender: Mender) -> list[tuple[Span, ...]]:
    """Return the spans of each line, ending in whatever joins it to the next."""
    result: list[tuple[Span, ...]] = []
    for n, piece in enumerate(mender.pieces([line.text for line in lines])):
        line = lines[n]
        if not line.marked:
            result.append((Span(piece),))
        elif len(piece) > len(line.text):
            # A strike that goes on in the next line covers the space between them.
            shared = line.spans[-1].marks & lines[n + 1].spans[0].marks & {Mark.STRUCK}
            result.append((*line.spans, Span(piece[len(line.text) :], marks=shared)))
        else:
            result.append(sliced(line.spans, 0, len(piece)))
    return result


def running_text(lines: Sequence[Line], mender: Mender) -> tuple[Span, ...]:
    return tuple(span for spans in mended(lines, mender) for span in spans)


def _main_style(runs: Sequence[Run]) -> Style:
    widths: dict[Style, float] = {}
    for run in runs:
        # Numbers and bullets are often set in another font than the words that they label.
        weight = 1.0 if any(map(str.isalpha, run.text)) else _LABEL_WEIGHT
        widths[run.style] = widths.get(run.style, 0) + weight * (run.rect.width + _MIN_WIDTH)
    main = max(widths, key=widths.__getitem__)
    if len(widths) == 1:
        return main
    most = _NEARLY_ALL * sum(widths.values())
    return main._replace(
        size=_small_capitals_size(runs) or main.size,
        bold=sum(width for style, width in widths.items() if style.bold) >= most,
        italic=sum(width for style, width in widths.items() if style.italic) >= most,
        mono=sum(width for style, width in widths.items() if style.mono) >= most,
    )


def _small_capitals_size(runs: Sequence[Run]) -> float | None:
    """Return the size of the initials if a line is in small capitals, or else None.

    Small capitals are drawn as capitals of a smaller size.
    """
    sizes = [run.style.size for run in runs if run.text.isupper()]
    if (
        sizes
        and "".join(run.text for run in runs).isupper()
        and min(sizes) > _SMALL_CAPITAL * max(sizes)
    ):
        return max(sizes)
    return None


def level_with(a: Rect, b: Rect) -> bool:
    return min(a.bottom, b.bottom) - max(a.top, b.top) > _LEVEL_OVERLAP * min(
        a.bottom - a.top, b.bottom - b.top
    )


def fragments(runs: Iterable[Run]) -> list[Line]:
    """Join runs that were drawn one after another, up to any gap that could be a gutter."""
    groups: list[list[Run]] = []
    for run in runs:
        if groups and _adjoins(groups[-1][-1], run):
            groups[-1].append(run)
        else:
            groups.append([run])
    return [make_line(group) for group in groups]


def _adjoins(before: Run, run: Run) -> bool:
    size = max(run.style.size, before.style.size)
    if run.angle or before.angle:
        return run.angle == before.angle and run.rect.near(before.rect, GUTTER * size)
    gap = run.rect.left - before.rect.right
    return -_MAX_OVERLAP * size < gap < GUTTER * size and level_with(before.rect, run.rect)


def rows(pieces: Iterable[Line]) -> list[list[Line]]:
    """Group pieces that stand level with each other, from the top down."""
    groups: list[list[Line]] = []
    widest = Rect(0, 0, 0, 0)
    for piece in sorted(pieces, key=lambda piece: piece.rect.y):
        if groups and level_with(widest, piece.rect):
            groups[-1].append(piece)
            widest = piece.rect if piece.rect.width > widest.width else widest
        else:
            groups.append([piece])
            widest = piece.rect
    return [sorted(group, key=lambda piece: piece.rect.left) for group in groups]


def merge(pieces: Sequence[Line]) -> Line:
    if len(pieces) == 1:
        return pieces[0]
    runs = (run for piece in pieces for run in piece.runs)
    return make_line(sorted(runs, key=lambda run: run.rect.left))


def lines_of(runs: Iterable[Run]) -> list[Line]:
    """Return the lines of a small area that has no columns, such as a cell."""
    pieces = fragments(runs)
    level = [merge(row) for row in rows(piece for piece in pieces if not piece.runs[0].angle)]
    return level + [piece for piece in pieces if piece.runs[0].angle]


def body_size(runs: Iterable[Run]) -> float:
    """Return the type size of most of the text."""
    counts: Counter[float] = Counter()
    for run in runs:
        counts[run.style.size] += len(run.text)
    return max(counts, key=counts.__getitem__, default=10.0)
