"""Add the text in a document's pictures to its figures, whatever the format."""

from collections.abc import Iterable
from dataclasses import replace
from io import BytesIO

from PIL import Image as Pillow

from app.document.blocks import Block, Figure, Heading, has_text
from app.document.reading import PICTURES_PENDING, Image, Reading, Skipped
from app.document.spans import NOWHERE
from app.errors import Notice, UnreadableFile
from app.formats import ocr
from app.formats.source import Source

# A picture costs up to about five CPU-seconds, so this holds a document to a few minutes.
MAX_PICTURES = 40
FEW_PICTURES = 3  # sooner read than the file is a second time
_ICON_AREA = 64 * 64  # pixels; one line of small print, 300 by 16, is larger
_LISTED_PLACES = 20

_ICON = "Icons are too small to hold text."
_NOT_BITMAP = "OCR cannot open it: it is damaged, or is a drawing such as EMF or SVG."
_OVER_BUDGET = f"OCR reads the {MAX_PICTURES} largest pictures of a document. Split the file."
_PENDING = "OCR comes to it shortly; the rest can be searched already."
_WARNINGS = {_OVER_BUDGET: "pictures_not_read", _PENDING: PICTURES_PENDING}


def read_figures(reading: Reading, source: Source) -> Reading:
    """Read each distinct picture once, and put its text after the first figure that shows it.

    Raises UnreadableFile if, pictures included, the document has no text.
    """
    first: dict[str, int] = {}
    for index, block in enumerate(reading.blocks):
        if isinstance(block, Figure) and block.image:
            first.setdefault(block.image, index)
    images = {id: image for image in reading.images if (id := image.id) in first}
    may_defer = source.options.defer_pictures and _has_text(reading.blocks)
    texts, unread = _recognise(images, source, may_defer=may_defer)
    blocks = list(reading.blocks)
    for id, text in texts.items():
        blocks[first[id]] = _with_text(blocks[first[id]], text)
    if not _has_text(blocks):
        raise _no_text(source, set(unread.values()) - {_ICON})
    by_reason: dict[str, list[int]] = {}
    for id, reason in unread.items():
        by_reason.setdefault(reason, []).append(first[id])
    skipped = [_skipped(blocks, sorted(found), reason) for reason, found in by_reason.items()]
    coverage = replace(
        reading.coverage,
        counts={**reading.coverage.counts, **({"ocr_images": len(texts)} if texts else {})},
        skipped=(*reading.coverage.skipped, *skipped),
    )
    warnings = [
        Notice(_WARNINGS[entry.reason], f"The {entry.what} was not read. {entry.reason}")
        for entry in skipped
        if entry.reason in _WARNINGS
    ]
    marked = (
        replace(image, text=texts.get(id := image.id), awaits_ocr=unread.get(id) == _PENDING)
        for image in reading.images
    )
    return replace(
        reading,
        blocks=tuple(blocks),
        coverage=coverage,
        warnings=(*reading.warnings, *warnings),
        images=tuple(marked),
    )


def picture_text(image: Image) -> str | None:
    """Return the text in a picture, or None if OCR cannot open it."""
    try:
        return ocr.read_image(image.data)
    except UnreadableFile:
        return None


def _has_text(blocks: Iterable[Block]) -> bool:
    return any(map(has_text, blocks))


def _recognise(
    images: dict[str, Image], source: Source, *, may_defer: bool
) -> tuple[dict[str, str], dict[str, str]]:
    """Return, by image id, the text of those that were read, and the reason for the others."""
    areas = {id: _area(image) for id, image in images.items()}
    unread = {
        id: _ICON if area else _NOT_BITMAP for id, area in areas.items() if area <= _ICON_AREA
    }
    legible = sorted((id for id in images if id not in unread), key=lambda id: -areas[id])
    if legible and (obstacle := ocr.obstacle(source.options.ocr)):
        return {}, unread | dict.fromkeys(legible, obstacle)
    chosen, known = legible[:MAX_PICTURES], source.options.picture_texts
    unread |= dict.fromkeys(legible[MAX_PICTURES:], _OVER_BUDGET)
    if may_defer and len(chosen) > FEW_PICTURES:
        return {}, unread | dict.fromkeys(chosen, _PENDING)
    texts = {id: known[id] if id in known else picture_text(images[id]) for id in chosen}
    unread |= {id: _NOT_BITMAP for id, text in texts.items() if text is None}
    return {id: text for id, text in texts.items() if text is not None}, unread


def _area(image: Image) -> int:
    """Read from the header alone; 0 if that fails. Naming the formats keeps EPS, which Pillow
    would hand to Ghostscript, from being opened."""
    try:
        formats = ("PNG", "JPEG", "TIFF", "GIF", "WEBP", "BMP")
        with Pillow.open(BytesIO(image.data), formats=formats) as opened:
            return opened.width * opened.height
    except (OSError, ValueError, SyntaxError, Pillow.DecompressionBombError):
        return 0


def _with_text(block: Block, text: str) -> Block:
    return replace(block, lines=(*block.lines, text)) if isinstance(block, Figure) else block


def _no_text(source: Source, reasons: Iterable[str]) -> UnreadableFile:
    if (obstacle := ocr.obstacle(source.options.ocr)) and obstacle in reasons:
        return UnreadableFile(
            f"{source.name} holds only pictures, and reading them takes OCR. {obstacle}",
            code="needs_ocr",
        )
    message = " ".join([f"{source.name} has no text.", *sorted(reasons)])
    return UnreadableFile(message, code="empty_file")


def _skipped(blocks: list[Block], indexes: list[int], reason: str) -> Skipped:
    places = list(dict.fromkeys(_place_name(blocks, index) for index in indexes))
    if len(places) > _LISTED_PLACES:
        places[_LISTED_PLACES:] = [f"and {len(places) - _LISTED_PLACES} more"]
    what = f"text in {len(indexes)} picture{'s' * (len(indexes) > 1)}"
    return Skipped(what, ", ".join(places), reason)


def _place_name(blocks: list[Block], index: int) -> str:
    place = block.place if isinstance(block := blocks[index], Figure) else NOWHERE
    if place.sheet is not None:
        return f"sheet {place.sheet}"
    if place.page is not None:
        return f"page {place.page}"
    titles = (above.title for above in blocks[index::-1] if isinstance(above, Heading))
    return next((f"section {title[:80]}" for title in titles), "top of the document")
