"""A picture on its own, such as a screenshot or a scan. OCR reads its figures like any others."""

from io import BytesIO

from PIL import Image as Pillow
from PIL import ImageSequence

from app.document.blocks import figure
from app.document.reading import Coverage, Image, Reading
from app.document.spans import Place
from app.errors import OverLimit
from app.formats.source import Source


def read(source: Source) -> Reading:
    try:
        with Pillow.open(BytesIO(source.data)) as opened:
            if opened.format == "TIFF":
                images = _pages(opened, source)
            else:
                opened.load()  # finds a cut-off file
                images = [Image(source.data, Pillow.MIME.get(opened.format or "", "image/jpeg"))]
    except Pillow.DecompressionBombError as error:
        raise OverLimit(f"{source.name} has too many pixels. Scale it down.") from error
    return Reading(
        tuple(figure(image.id, Place(page=n)) for n, image in enumerate(images, start=1)),
        Coverage(counts={"pages": len(images), "images": len(images)}),
        images=tuple(dict.fromkeys(images)),
        total_pages=len(images),
    )


def _pages(opened: Pillow.Image, source: Source) -> list[Image]:
    """Return a picture's pages. Those of a scanner's TIFF become PNG, which browsers show."""
    pages: list[Image] = []
    for frame in ImageSequence.Iterator(opened):
        source.check_page_count(len(pages) + 1, "pages or more")
        out = BytesIO()
        (frame if frame.mode in ("1", "L", "RGBA") else frame.convert("RGB")).save(out, "PNG")
        pages.append(Image(out.getvalue(), "image/png"))
    return pages
