"""Read one page."""

from app.document.blocks import Kind
from app.document.reading import Coverage, Reading
from app.document.spans import one_line
from app.errors import UnreadableFile
from app.formats.decoding import decode
from app.formats.html.content import main_content
from app.formats.html.continued import with_tables_joined
from app.formats.html.flow import Flow
from app.formats.html.links import keep_joined, named_places
from app.formats.html.style_sheets import SheetSource
from app.formats.html.tree import all_text, parse
from app.formats.image_sources import Pictures
from app.formats.source import Source
from app.formats.text import with_outline


def read(source: Source) -> Reading:
    return read_markup(decode(source), source.name, Pictures())


def read_markup(
    markup: str, name: str, pictures: Pictures, style_sheet: SheetSource = lambda _: None
) -> Reading:
    """Read a page. ``style_sheet`` gives the sheets that it links to, if they are at hand."""
    root = parse(markup, name)
    titles = (e for e in root.iter("title") if next(e.iterancestors("svg"), None) is None)
    title = one_line(next(map(all_text, titles), ""))
    scripted = root.find(".//script") is not None
    named = named_places(root)
    content, skipped = main_content(root, style_sheet)
    keep_joined(content, named)
    flow = Flow(pictures)
    blocks, repeated = with_tables_joined(flow.write(content), flow.tables)
    blocks, outline = with_outline(blocks)
    if scripted and not blocks:
        raise UnreadableFile(
            f"{name} has no text of its own: scripts fill it in. Open it in a browser and save "
            'it as "Webpage, Complete", or print it to PDF.',
            code="empty_file",
        )
    counts = {"tables": sum(b.kind is Kind.TABLE for b in blocks), "images": pictures.count}
    return Reading(
        tuple(blocks),
        Coverage(outline, counts, (*skipped, *repeated, *pictures.skipped)),
        images=pictures.images,
        title=title or None,
    )
