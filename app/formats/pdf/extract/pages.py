"""Turn one PDFium page into plain data, so that the page can be closed at once."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from math import inf

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from app.document.spans import UNKNOWN
from app.formats.pdf.extract import native
from app.formats.pdf.extract.annotations import read_annotations, typed_run
from app.formats.pdf.extract.direction import reading_frame
from app.formats.pdf.extract.drawing import Drawing, read_drawing, transformed
from app.formats.pdf.extract.fractions import with_fractions
from app.formats.pdf.extract.graphics import find_graphics
from app.formats.pdf.extract.hidden.removal import shown_text
from app.formats.pdf.extract.hidden.sight import Sight
from app.formats.pdf.extract.jumps import read_jumps
from app.formats.pdf.extract.runs import gather_runs
from app.formats.pdf.extract.strikes import bars, slants
from app.formats.pdf.extract.vertical import in_column_order
from app.formats.pdf.geometry import Frame, Rect, transform
from app.formats.pdf.page import Page, Run

# These follow from how type is set, and were not fitted.
_ROW = 16  # points: the height of the strips in which a second printing is looked for
_OVERPRINT_SHIFT = 0.15  # of the type size: the furthest that a second printing is moved
# For an OCR layer; checked on a scanned appliance manual.
_WORD_SPACE, _MAX_WORD_GAP = 0.3, 2  # of the type size
_LEVEL = 3  # points between the middles of words on one line


def extract_page(document: pdfium.PdfDocument, number: int) -> Page:
    with closing(document[number - 1]) as page:
        left, bottom, right, top = crop = page.get_bbox()
        if not (0 < right - left < inf and 0 < top - bottom < inf):
            raise pdfium.PdfiumError("The crop box is empty.")
        drawing, notes = read_drawing(native.address(page.raw)), read_annotations(page)
        with shown_text(page, drawing, notes.covers) as shown:
            glyphs = in_column_order(shown.glyphs)
            frame = reading_frame(glyphs, crop, page.get_rotation() // 90)
            graphics = find_graphics(drawing, frame)
            struck = [transform(frame.matrix, *box) for box in notes.struck]
            lines = [
                *graphics.rules,
                *bars(graphics.shapes),
                *slants(_single_strokes(drawing, frame)),
                *(transform(frame.matrix, *box) for box in notes.lines),
            ]
            inked, strikes = gather_runs(glyphs, frame, lines, struck)
            if strikes and (unseen := _unseen(strikes, Sight(page, drawing), frame)):
                lines = [line for line in lines if line not in unseen]
                inked, _ = gather_runs(glyphs, frame, lines, struck)
            jumps = tuple(read_jumps(page, shown.glyphs, frame))
    inked, fraction_bars = with_fractions(inked, graphics.rules)
    if used := strikes | fraction_bars:
        graphics = replace(graphics, rules=tuple(r for r in graphics.rules if r not in used))
    runs, cropped = _on_page(_without_overprints(inked), frame)
    if shown.recognised:
        runs = list(_close_word_gaps(runs))
    return Page(
        number,
        frame,
        (*runs, *(typed_run(text, box, frame) for text, box in notes.typed)),
        graphics,
        int(np.count_nonzero(shown.glyphs.codes == ord(UNKNOWN))),
        " ".join(run.text for run in cropped),
        notes.comments,
        shown.recognised,
        jumps,
        (*shown.hidden, *notes.hidden),
    )


def _single_strokes(drawing: Drawing, frame: Frame) -> list[Rect]:
    """Return the bounds of the paths that are one slanting line."""
    chosen = drawing.stroked & (drawing.segments == 2)
    if not chosen.any():
        return []
    return [Rect(*box) for box in transformed(drawing.bounds[chosen], frame.matrix).tolist()]


def _unseen(strikes: Iterable[Rect], sight: Sight, frame: Frame) -> set[Rect]:
    """Return the strikes whose paths leave no ink: covered, unpainted or on a layer that is off."""
    paths = sight.drawing.of_kind(raw.FPDF_PAGEOBJ_PATH)
    left, top, right, bottom = transformed(sight.drawing.bounds[paths], frame.matrix).T
    owners = {}
    for line in strikes:
        along = (np.abs(top + bottom - 2 * line.y) < 1) & (left < line.x) & (line.x < right)
        if along.any():
            owners[line] = paths[along]
    if not owners:
        return set()
    tried = np.unique(np.concatenate(list(owners.values())))
    drawn = set(tried[sight.draws(tried)].tolist())
    return {line for line, own in owners.items() if drawn.isdisjoint(own.tolist())}


def _on_page(runs: Iterable[Run], frame: Frame) -> tuple[list[Run], list[Run]]:
    """Return the runs that reach onto the page, and those that do not."""
    width, height = frame.width, frame.height
    kept, cropped = [], []
    for run in runs:
        left, top, right, bottom = run.rect
        if right >= 0 and bottom >= 0 and left <= width and top <= height:
            kept.append(run)
        else:
            cropped.append(run)
    return kept, cropped


def _close_word_gaps(runs: Sequence[Run]) -> Iterator[Run]:
    """Yield the runs, each widened to within a space of the next word on its line.

    A scanner's hidden text is narrower than the print, so its spaces would pass for gutters.
    """
    for run, following in zip(runs, [*runs[1:], *runs[-1:]], strict=True):
        gap, size = following.rect.left - run.rect.right, run.style.size
        if 0 < gap < _MAX_WORD_GAP * size and abs(following.rect.y - run.rect.y) < _LEVEL:
            right = max(run.rect.right, following.rect.left - _WORD_SPACE * size)
            run = run._replace(rect=run.rect._replace(right=right))
        yield run


def _without_overprints(runs: Sequence[Run]) -> list[Run]:
    """Keep one copy of each run that is printed over itself, and make it bold.

    Bold and shadows are faked by drawing text again, a hair to one side.
    """
    kept: list[Run] = []
    seen: dict[tuple[str, int], list[int]] = {}
    counts = Counter([run.text for run in runs])
    for run in runs:
        if counts[run.text] == 1:
            kept.append(run)
            continue
        left, top, right, _ = run.rect
        reach = _OVERPRINT_SHIFT * run.style.size
        row = int(top // _ROW)
        for n in seen.get((run.text, row), ()):
            twin = kept[n].rect
            if abs(twin.top - top) < reach and abs(twin.left - left) < min(
                reach, (right - left) / 2
            ):
                kept[n] = kept[n]._replace(style=run.style._replace(bold=True))
                break
        else:
            for near in {row, int((top - reach) // _ROW), int((top + reach) // _ROW)}:
                seen.setdefault((run.text, near), []).append(len(kept))
            kept.append(run)
    return kept
