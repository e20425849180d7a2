"""Turn one PDFium page into plain data, so that the page can be closed at once."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace

import pypdfium2 as pdfium

from app.formats.pdf.extract import native
from app.formats.pdf.extract.annotations import read_annotations, struck_areas
from app.formats.pdf.extract.direction import reading_frame
from app.formats.pdf.extract.glyphs import fetch_glyphs
from app.formats.pdf.extract.graphics import find_graphics
from app.formats.pdf.extract.jumps import read_jumps
from app.formats.pdf.extract.runs import gather_runs
from app.formats.pdf.geometry import Rect
from app.formats.pdf.page import Page, Run

_WORD_SPACE = 0.3  # of the type size
_OVERPRINT_SHIFT = 0.15  # of the type size: the furthest that a second printing is moved


def extract_page(document: pdfium.PdfDocument, number: int) -> Page:
    with closing(document[number - 1]) as page, closing(page.get_textpage()) as text_page:
        glyphs = fetch_glyphs(native.address(text_page.raw), text_page.count_chars())
        shown_turns = page.get_rotation() // 90
        frame = reading_frame(glyphs, page.get_bbox(), shown_turns)
        if not (frame.width > 0 and frame.height > 0):
            raise pdfium.PdfiumError("The crop box is empty.")
        graphics = find_graphics(native.address(page.raw), frame)
        inked, strikes = gather_runs(glyphs, frame, graphics.rules, struck_areas(page, frame))
        graphics = replace(graphics, rules=tuple(r for r in graphics.rules if r not in strikes))
        drawn = _without_overprints(inked)
        typed, comments = read_annotations(page, frame)
        jumps = tuple(read_jumps(page, glyphs, frame))
    whole = Rect(0, 0, frame.width, frame.height)
    runs = [run for run in drawn if whole.near(run.rect, 0)]
    cropped = sum(len(run.text) for run in drawn) - sum(len(run.text) for run in runs)
    recognised = glyphs.mostly_invisible()
    if recognised:
        runs = list(_close_word_gaps(runs))
    return Page(
        number,
        frame,
        (*runs, *typed),
        graphics,
        glyphs.unmapped,
        cropped,
        comments,
        recognised,
        jumps,
    )


def _close_word_gaps(runs: Sequence[Run]) -> Iterator[Run]:
    """Yield the runs, each widened to within a space of the next word on its line.

    A scanner's hidden text is narrower than the print, so its spaces would pass for gutters.
    """
    for run, following in zip(runs, [*runs[1:], *runs[-1:]], strict=True):
        gap = following.rect.left - run.rect.right
        if 0 < gap < 2 * run.style.size and abs(following.rect.y - run.rect.y) < 3:
            right = max(run.rect.right, following.rect.left - _WORD_SPACE * run.style.size)
            run = run._replace(rect=run.rect._replace(right=right))
        yield run


def _without_overprints(runs: Iterable[Run]) -> list[Run]:
    """Keep one copy of each run that is printed over itself, and make it bold.

    Bold and shadows are faked by drawing text again, a hair to one side.
    """
    kept: list[Run] = []
    seen: dict[tuple[str, int], list[int]] = {}
    for run in runs:
        row, reach = int(run.rect.top) // 4, _OVERPRINT_SHIFT * run.style.size
        twins = (
            n
            for near in (row - 1, row, row + 1)
            for n in seen.get((run.text, near), ())
            if abs(kept[n].rect.left - run.rect.left) < min(reach, run.rect.width / 2)
            and abs(kept[n].rect.top - run.rect.top) < reach
        )
        if (twin := next(twins, None)) is None:
            seen.setdefault((run.text, row), []).append(len(kept))
            kept.append(run)
        else:
            kept[twin] = kept[twin]._replace(style=run.style._replace(bold=True))
    return kept
