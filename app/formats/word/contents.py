"""Tell the entries of a contents list, made by Word or typed, from the headings that they name."""

from collections.abc import Sequence

from app.document.headings import contents_entries, ends_in_page_number
from app.document.numbering import Label
from app.formats.word.items import Paragraph
from app.formats.word.styles import Role


def contents_indexes(
    paragraphs: Sequence[Paragraph | None], lines: Sequence[str], labels: dict[int, Label]
) -> set[int]:
    """Return the indexes of the paragraphs that are entries of a contents list.

    Among ``paragraphs``, None stands for a table or other content.
    """
    paged = {i for i, line in enumerate(lines) if ends_in_page_number(line)}
    # One line alone may end in a number for another reason, as "Version<tab>2" does.
    entries = {i for i in paged if i - 1 in paged or i + 1 in paged}
    typed = contents_entries(lines, labels)
    for i, one in enumerate(paragraphs):
        # A field that was never closed, or a title that recurs, does not undo a heading's style.
        if one is None or (one.format.outline and i not in paged):
            continue
        is_typed = i in typed and not one.format.outline
        if is_typed or one.in_contents or one.format.role is Role.CONTENTS:
            entries.add(i)
    return entries
