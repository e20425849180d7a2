"""Turn a page so that the text which runs up or down it can be laid out as level text is."""

from collections.abc import Sequence
from dataclasses import replace

from app.formats.pdf.elements import Element
from app.formats.pdf.geometry import Rect
from app.formats.pdf.page import ASCENT, DESCENT, Graphics, Page, Run

SIDEWAYS = (90, 270)


def turned(page: Page, runs: Sequence[Run], angle: int) -> Page:
    """Return the page as seen by a reader who turns it to read ``runs``, and with them alone."""
    width, height = page.frame.width, page.frame.height

    def turn(rect: Rect) -> Rect:
        if angle == SIDEWAYS[0]:
            return Rect(height - rect.bottom, rect.left, height - rect.top, rect.right)
        return Rect(rect.top, width - rect.right, rect.bottom, width - rect.left)

    def level(run: Run) -> Run:
        rect, size = turn(run.rect), run.style.size
        baseline = rect.bottom - rect.height * DESCENT / (ASCENT + DESCENT)
        rect = rect._replace(top=baseline - ASCENT * size, bottom=baseline + DESCENT * size)
        return run._replace(rect=rect, angle=0)

    return replace(
        page,
        frame=replace(page.frame, turns=(page.frame.turns + angle // 90) % 4),
        runs=tuple(map(level, runs)),
        graphics=Graphics(rules=tuple(map(turn, page.graphics.rules))),
    )


def is_upright(page: Page) -> bool:
    """Tell whether the page's level text is level in a viewer too."""
    return page.frame.turns == page.frame.shown_turns


def inserted(sideways: list[Element], upright: list[Element]) -> list[Element]:
    """Put what is printed sideways after the last upright element that stands above it."""

    def top(element: Element) -> float:
        return element.page.frame.shown(element.rect)[1]

    start = min(map(top, sideways), default=0)
    n = max((n for n, element in enumerate(upright, 1) if top(element) < start), default=0)
    return [*upright[:n], *sideways, *upright[n:]]
