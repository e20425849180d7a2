"""Gather runs into lines."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import TypeVar

from app.document.spans import Mark, Span, characters, sliced, stripped
from app.formats.pdf.geometry import Rect, enclose
from app.formats.pdf.marks import marks_of
from app.formats.pdf.mending import CJK, Mender, is_cjk
from app.formats.pdf.page import Run, Style

DOWNWARDS = 270  # the angle of a vertical line; the next one is to its left

# These follow from the usual proportions of type.
GUTTER = 0.9  # of the type size: a wider gap lies between columns or cells, not words
# These too are fractions of the type size.
_SPACE, _DRAWN_SPACE = 0.17, 0.05  # the least gap between words; and if a space was drawn in it
_CJK_SPACE, _CJK_DRAWN_SPACE = 0.45, 0.15  # the same, beside a Chinese character
_MAX_OVERLAP = 0.6  # of two runs that follow one another
_SMALL_CAPITAL = 0.7  # the smallest, beside its initial

_NEARLY_ALL = 0.85  # of a line's width
_LABEL_WEIGHT = 0.01  # of a number or a bullet in choosing a line's style, where words weigh 1
_MIN_WIDTH = 0.1  # points, counted for every run so that none weighs nothing
_USUAL_SIZE = 10.0  # points
_SAME_LEVEL = 0.5  # points by which the boxes of runs may differ, with none taken for a script
_LEVEL_OVERLAP = 0.5  # of the lower of two boxes on one line
_TOUCHING = 0.25  # the same, where nothing parts them: an exponent may stand that high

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


_Piece = TypeVar("_Piece", Line, Run)
_LEFT = attrgetter("rect.left")


def make_line(runs: Sequence[Run]) -> Line:
    first = before = runs[0]
    text, rect, style = first[:3]
    if len(runs) == 1 and not first.struck:
        return Line(_closed_up(text), rect, style, (first,))
    pieces = [text]
    left, top, right, bottom = rect
    is_plain, is_level = True, not first.struck
    for run in runs[1:]:
        pieces.append(_joint(before, run, before is first) + run.text)
        _, own_top, own_right, own_bottom = run.rect
        right = own_right if own_right > right else right
        is_plain = is_plain and run.style == style
        if run.struck or abs(own_bottom - bottom) + abs(own_top - top) > _SAME_LEVEL:
            is_level = False
        before = run
    if not is_plain:
        style = _main_style(runs)
        # Raised marks and large initials do not move the line.
        _, top, _, bottom = next(run.rect for run in runs if run.style.size == style.size)
    rect = enclose(run.rect for run in runs) if first.angle else Rect(left, top, right, bottom)
    if (first.angle or not is_level) and any(marks := marks_of(runs)):
        spans = _marked_spans(pieces, marks)
        return Line(characters(spans), rect, style, tuple(runs), spans)
    text = "".join(pieces)
    return Line(_closed_up(text), rect, style, tuple(runs))


def _marked_spans(pieces: Sequence[str], marks: Sequence[frozenset[Mark]]) -> tuple[Span, ...]:
    """Make one span of neighbouring pieces that have the same marks."""
    spans: list[Span] = []
    for shared, group in groupby(zip(pieces, marks, strict=True), key=lambda pair: pair[1]):
        text = "".join(piece for piece, _ in group)
        spans.append(Span(_closed_up(text), marks=shared))
    return stripped(spans)


def _closed_up(text: str) -> str:
    if text.isascii() or " " not in text:
        return text
    return _LETTER_SPACED.sub(lambda match: match[0].replace(" ", ""), text)


def _joint(before: Run, run: Run, opens: bool) -> str:
    size, other = run.style.size, before.style.size
    gap = (run.rect.left - before.rect.right) / (size if size > other else other)
    if gap <= _DRAWN_SPACE and not run.angle and before.text[-1] not in ",;”":
        return ""
    if is_cjk(before.text[-1]) or is_cjk(run.text[0]):
        expected = run.spaced or (opens and _BARE_NUMBER.fullmatch(before.text))
        return " " if gap > (_CJK_DRAWN_SPACE if expected else _CJK_SPACE) else ""
    if gap > (_DRAWN_SPACE if run.spaced else _SPACE) or (run.spaced and run.angle):
        return " "
    # A slanted letter or a full-width quotation mark can cover the space beside it.
    is_word = len(run.text) > 2 and run.text[:2].isalpha()
    return " " if is_word and before.text[-1] in ",;”" else ""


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
    for text, (left, _, right, _), style, *_ in runs:
        # Numbers and bullets are often set in another font than the words that they label.
        weight = 1.0 if text[0].isalpha() or any(map(str.isalpha, text)) else _LABEL_WEIGHT
        widths[style] = widths.get(style, 0) + weight * (right - left + _MIN_WIDTH)
    main = max(widths, key=widths.__getitem__)
    if len({style[1:5] for style in widths}) == 1:  # only fonts and colours differ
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
    text = "".join([run.text for run in runs])
    if not text.isupper() or any(map(is_cjk, text)):
        return None
    sizes = [run.style.size for run in runs if run.text.isupper()]
    return max(sizes) if min(sizes) > _SMALL_CAPITAL * max(sizes) else None


def level_with(a: Rect, b: Rect, overlap: float = _LEVEL_OVERLAP) -> bool:
    _, top, _, bottom = a
    _, other_top, _, other_bottom = b
    if top == other_top and bottom == other_bottom:
        return top < bottom
    shared = min(bottom, other_bottom) - max(top, other_top)
    return shared > overlap * min(bottom - top, other_bottom - other_top)


def fragments(runs: Iterable[Run]) -> list[Line]:
    """Join runs that were drawn one after another, up to any gap that could be a gutter."""
    return list(map(make_line, neighbours(runs)))


def neighbours(runs: Iterable[Run]) -> list[list[Run]]:
    """Group the runs that `fragments` joins."""
    groups: list[list[Run]] = []
    before = None
    for run in runs:
        if before and _adjoins(before, run):
            groups[-1].append(run)
        else:
            groups.append([run])
        before = run
    return groups


def _adjoins(before: Run, run: Run) -> bool:
    size, other = run.style.size, before.style.size
    size = size if size > other else other
    if run.angle or before.angle:
        in_line = run.angle % 180 != 90 or run.rect.across(before.rect) > 0
        return run.angle == before.angle and in_line and run.rect.near(before.rect, GUTTER * size)
    gap = run.rect.left - before.rect.right
    if not -_MAX_OVERLAP * size < gap < GUTTER * size:
        return False
    return level_with(before.rect, run.rect, _LEVEL_OVERLAP if gap > _SPACE * size else _TOUCHING)


def rows(pieces: Iterable[_Piece]) -> list[list[_Piece]]:
    """Group pieces that stand level with each other, from the top down."""
    groups: list[list[_Piece]] = []
    widest = Rect(0, 0, 0, 0)
    for piece in sorted(pieces, key=lambda piece: piece.rect.top + piece.rect.bottom):
        rect = piece.rect
        if groups and rect.top < widest.bottom and level_with(widest, rect):
            groups[-1].append(piece)
            widest = rect if rect.right - rect.left > widest.right - widest.left else widest
        else:
            groups.append([piece])
            widest = rect
    for group in groups:
        if len(group) > 1:
            group.sort(key=_LEFT)
    return groups


def merge(pieces: Sequence[Line]) -> Line:
    if len(pieces) == 1:
        return pieces[0]
    runs = (run for piece in pieces for run in piece.runs)
    return make_line(sorted(runs, key=_LEFT))


def lines_of(runs: Iterable[Run]) -> list[Line]:
    """Return the lines of a small area that has no columns, such as a cell."""
    pieces = fragments(runs)
    level = [merge(row) for row in rows(piece for piece in pieces if not piece.runs[0].angle)]
    turned = [piece for piece in pieces if piece.runs[0].angle]
    if all(piece.runs[0].angle == DOWNWARDS for piece in turned):
        turned.sort(key=lambda piece: -round(piece.rect.x))
    return level + turned


def body_size(runs: Iterable[Run]) -> float:
    """Return the type size of most of the text."""
    counts: Counter[float] = Counter()
    for run in runs:
        counts[run.style.size] += len(run.text)
    return max(counts, key=counts.__getitem__, default=_USUAL_SIZE)
