"""Read a whole file that is inserted into a Word document, as web exporters do (``altChunk``)."""

from dataclasses import replace
from importlib import import_module

from app.document.blocks import Block, placed_at
from app.document.reading import Reading
from app.document.spans import Place
from app.errors import UnreadableFile, UnsupportedFormat
from app.formats.ooxml.ledger import Ledger
from app.formats.ooxml.package import Package
from app.formats.registry import choose_format
from app.formats.source import Source


def inserted_blocks(package: Package, part: str, place: Place, ledger: Ledger) -> list[Block]:
    # Each nested file gets a smaller share of the limit, which bounds both size and depth.
    options = package.source.options
    options = replace(options, max_unpacked_bytes=options.max_unpacked_bytes // 4)
    try:
        source = Source(part, package.read(part), options)
        reading: Reading = import_module(f"app.formats.{choose_format(source).module}").read(source)
    except (UnreadableFile, UnsupportedFormat) as error:
        ledger.skip("inserted file", place, str(error))
        return []
    ledger.images.update({image.id: image for image in reading.images})
    for skipped in reading.coverage.skipped:
        # The ledger quotes invisible text itself.
        reason = skipped.reason.partition(': "')[0]
        ledger.skip(skipped.what, place, reason, skipped.words)
    return [placed_at(block, place) for block in reading.blocks]
