"""Part the headings of narrow columns, which stand as close together as words do."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from app.document.headings import display_width
from app.formats.pdf.geometry import Rect
from app.formats.pdf.lines import Line, make_line
from app.formats.pdf.page import Run

# These follow from the widths of the letters in Helvetica and Times.
_ESTIMATE = 0.6  # of the type size: how far out the estimate of a word's place may be
_THIN, _THIN_LETTER = " fijlrt.,:;()I", 0.55  # these are about this wide, where others are 1


def shared_out(heading: Line, columns: Sequence[Rect]) -> list[Line]:
    """Cut the headings of narrow columns apart, where no more than a space parts them.

    Where each word lies is estimated, so each part must then line up with its column.
    """
    under = [column for column in columns if column.across(heading.rect) > 0]
    if len(under) < 2:
        return [heading]
    words = [word for run in heading.runs for word in _words(run)]
    walls = [(a.right + b.left) / 2 for a, b in pairwise(under)]
    starts = [word.rect.left for word in words]
    slack = _ESTIMATE * heading.size
    for edges in (walls, [c.left for c in under[1:]], [c.right for c in under[:-1]]):
        cuts = [min(range(len(words)), key=lambda n: abs(starts[n] - x)) for x in edges]
        groups = [words[a:b] for a, b in pairwise([0, *cuts, len(words)])]
        parts = [make_line(group) for group in groups if group]
        if len(parts) == len(under) and all(
            min(abs(a.left - b.left), abs(a.x - b.x), abs(a.right - b.right)) < slack
            for a, b in zip((part.rect for part in parts), under, strict=True)
        ):
            return parts
    return [heading]


def _words(run: Run) -> Iterator[Run]:
    widths = (_THIN_LETTER if c in _THIN else display_width(c) for c in run.text)
    offsets = [0, *accumulate(widths)]
    scale = run.rect.width / offsets[-1]
    for word in re.finditer(r"\S+", run.text):
        left, right = (run.rect.left + scale * offsets[n] for n in word.span())
        rect = run.rect._replace(left=left, right=right)
        yield Run(word[0], rect, run.style, run.order + word.start(), True, struck=run.struck)
