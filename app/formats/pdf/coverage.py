"""Account for what was read from a PDF, and for everything that was not."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from app.document.places import name_pages
from app.document.reading import Skipped
from app.document.spans import UNKNOWN
from app.document.visibility import invisible
from app.formats.pdf.elements import Figure, Passage, Table, Unit
from app.formats.pdf.layout.figures import MIN_SIDE, is_backdrop, pictures
from app.formats.pdf.layout.furniture import FOLIO, Furniture, pattern
from app.formats.pdf.page import Page

_MAX_RULE = 2  # points; an image that is no thicker is a line, and not an icon


def on_pages(what: str, numbers: Iterable[int], reason: str, words: str = "") -> Iterator[Skipped]:
    if numbers := list(numbers):
        yield Skipped(what, name_pages(numbers), reason, words)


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
        words = "\n".join(item.line.text for item in group)
        yield from on_pages(kind, (item.page for item in group), reason, words)


def left_on_pages(pages: Sequence[Page]) -> Iterator[Skipped]:
    yield from on_pages(
        "characters",
        (page.number for page in pages if page.unmapped),
        f"Their font does not say which characters they are, so {UNKNOWN} stands for each. "
        "Embed the fonts when exporting.",
    )
    yield from _invisible_text(pages)
    yield from on_pages(
        "text outside the page",
        (page.number for page in pages if page.cropped),
        "It lies beyond the page's edge, where no viewer shows it.",
        "\n".join(page.cropped for page in pages if page.cropped),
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


def _invisible_text(pages: Sequence[Page]) -> Iterator[Skipped]:
    causes: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for page in pages:
        for cause, words in page.hidden:
            causes[cause].append((page.number, words))
    for cause, found in causes.items():
        numbers, texts = zip(*found, strict=True)
        yield invisible(name_pages(numbers), cause, "\n".join(texts))


def _has_icons(page: Page) -> bool:
    kept = {tile for _, tiles in pictures(page) for tile in tiles}
    return any(
        rect not in kept
        and min(rect.width, rect.height) > _MAX_RULE
        and not is_backdrop(rect, page)
        for rect in page.graphics.images
    )
