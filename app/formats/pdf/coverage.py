"""Account for what was read from a PDF, and for everything that was not."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from app.document.reading import Skipped
from app.formats.pdf.elements import Figure, Passage, Table, Unit
from app.formats.pdf.layout.figures import MIN_SIDE, is_backdrop, pictures
from app.formats.pdf.layout.furniture import FOLIO, Furniture, pattern
from app.formats.pdf.page import Page


def name_pages(numbers: Iterable[int]) -> str:
    """Write page numbers as "page 3" or "pages 1-4, 9"."""
    ordered = sorted(set(numbers))
    stretches = [
        [number for _, number in group]
        for _, group in groupby(enumerate(ordered), key=lambda pair: pair[1] - pair[0])
    ]
    parts = (f"{s[0]}-{s[-1]}" if len(s) > 1 else str(s[0]) for s in stretches)
    return f"page{'s' * (len(ordered) > 1)} {', '.join(parts)}"


def on_pages(what: str, numbers: Iterable[int], reason: str) -> Iterator[Skipped]:
    if numbers := list(numbers):
        yield Skipped(what, name_pages(numbers), reason)


def counts(pages: Sequence[Page], units: Sequence[Unit]) -> dict[str, int]:
    found = Counter(
        tables=sum(isinstance(unit, Table) for unit in units),
        images=sum(isinstance(unit, Figure) for unit in units),
        code_listings=sum(isinstance(unit, Passage) and unit.is_code for unit in units),
        ocr_pages=sum(page.recognised for page in pages),
    )
    return {"pages": len(pages), **+found}


def set_aside(furniture: Sequence[Furniture]) -> Iterator[Skipped]:
    """Yield one entry for each running head, footer and watermark, which quotes it."""
    groups: dict[tuple[str, str], list[Furniture]] = defaultdict(list)
    for item in furniture:
        groups[item.kind, "" if item.kind == FOLIO else pattern(item.line.text)].append(item)
    for (kind, _), group in groups.items():
        reason = f'It is printed beside the text, not as part of it: "{group[0].line.text}".'
        yield from on_pages(kind, (item.page for item in group), reason)


def left_on_pages(pages: Sequence[Page]) -> Iterator[Skipped]:
    yield from on_pages(
        "characters",
        (page.number for page in pages if page.unmapped),
        "Their font does not say which characters they are. Embed the fonts when exporting.",
    )
    yield from on_pages(
        "text outside the page",
        (page.number for page in pages if page.cropped),
        "It lies beyond the page's edge, where no viewer shows it.",
    )
    yield from on_pages(
        "comments",
        (page.number for page in pages if page.comments),
        "Notes and files that are pinned to a page are not part of its text.",
    )
    yield from on_pages(
        "small images",
        (page.number for page in pages if _has_icons(page)),
        f"Images under {MIN_SIDE} points a side are taken for icons.",
    )
    yield from on_pages(
        "background images",
        (
            p.number
            for p in pages
            if not p.recognised and any(is_backdrop(i, p) for i in p.graphics.images)
        ),
        "The page's text is printed over them.",
    )


def _has_icons(page: Page) -> bool:
    kept = {tile for _, tiles in pictures(page) for tile in tiles}
    return any(
        rect not in kept and min(rect.width, rect.height) > 2 and not is_backdrop(rect, page)
        for rect in page.graphics.images
    )
