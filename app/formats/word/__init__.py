"""Word documents and templates (.docx, .docm, .dotx, .dotm), as saved by Word, WPS and others."""

from app.document.reading import Coverage, Reading
from app.document.spans import NOWHERE
from app.formats.source import Source
from app.formats.word.assembly import assemble, margin_blocks, split_lines
from app.formats.word.context import Context
from app.formats.word.file import open_word
from app.formats.word.margins import margin_items
from app.formats.word.omissions import COMMENT
from app.formats.word.outline import find_outline
from app.formats.word.pages import paginate
from app.formats.word.story import Story
from app.formats.word.structure import words_in
from app.formats.word.styles import Styles
from app.formats.word.title import find_title


def read(source: Source) -> Reading:
    file = open_word(source)
    styles = Styles(file)
    pages = paginate(file, styles)
    source.check_page_count(pages.total)
    context = Context.of(file, styles, pages.turns)
    ledger = context.ledger

    items = split_lines(Story(context, file.part).read(file.body))
    outline = find_outline(items)
    # Headers and footers go first, where they belong to the document and not to its last section.
    margins = margin_items(context, pages.section_starts)
    blocks = (*margin_blocks(margins), *assemble(items, outline, ledger))
    for _, note in context.notes.values():
        ledger.skip("note", NOWHERE, "nothing in the text refers to it", words_in(note))
    for words in filter(None, context.comments.values()):
        ledger.skip(COMMENT.what, NOWHERE, COMMENT.reason, words)

    counts = {"pages": pages.total, **+ledger.counts}
    return Reading(
        blocks,
        Coverage(outline.sources, counts, ledger.skipped(), pages.estimated),
        images=tuple(ledger.images.values()),
        total_pages=pages.total,
        title=find_title(items, outline),
    )
