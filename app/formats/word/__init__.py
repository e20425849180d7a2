"""Word documents and templates (.docx, .docm, .dotx, .dotm), as saved by Word, WPS and others."""

from app.document.reading import Coverage, Reading
from app.document.spans import NOWHERE
from app.formats.ooxml.graphics import Graphics
from app.formats.ooxml.ledger import Ledger
from app.formats.source import Source
from app.formats.word.assembly import assemble, split_lines
from app.formats.word.file import open_word
from app.formats.word.lists import Lists
from app.formats.word.margins import margin_items
from app.formats.word.outline import Outline, find_outline
from app.formats.word.pages import paginate
from app.formats.word.story import Context, Story, uncited_notes
from app.formats.word.styles import Styles
from app.formats.word.title import find_title


def read(source: Source) -> Reading:
    file = open_word(source)
    styles = Styles(file.document)
    pages = paginate(file, styles)
    source.check_page_count(pages.total)
    ledger = Ledger()
    numbering = file.related("numbering")
    lists = Lists(numbering[1] if numbering else None, styles)
    graphics = Graphics(file.package, ledger)
    context = Context(file, styles, lists, graphics, ledger, pages.turns, uncited_notes(file))

    items = split_lines(Story(context, file.part).read(file.body))
    outline = find_outline(items)
    # Headers and footers go first, where they belong to the document and not to its last section.
    margins = margin_items(context, pages.section_starts)
    blocks = (*assemble(margins, Outline()), *assemble(items, outline))
    if context.notes:
        ledger.skip("note", NOWHERE, "nothing in the text refers to it")

    counts = {"pages": pages.total, **+ledger.counts}
    return Reading(
        blocks,
        Coverage(outline.sources, counts, ledger.skipped(), pages.estimated),
        images=tuple(ledger.images.values()),
        total_pages=pages.total,
        title=find_title(items, outline),
    )
