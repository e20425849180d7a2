"""Find the page numbers of a table of contents, which change with the layout alone."""

import re
from collections.abc import Container, Iterator, Sequence

from app.document.diff.labels import unnumbered
from app.document.diff.model import Edit
from app.document.folding import squash
from app.document.headings import is_contents_title
from app.document.sentences import Range

_PAGE = re.compile(
    r"(?P<leader>[.·…_]{3}|…)\s*(?P<led>\d{1,4}|[ivxIVX]{1,5})(?=\s|$)"
    r"|[ \t](?P<bare>\d{1,4}|[ivxIVX]{1,5})[ ]*$",
    re.MULTILINE,
)


def title_key(title: str) -> str:
    return squash(unnumbered(title.lstrip("-*+ ")))


def is_page_cell(edit: Edit, title: str, titles: Container[str]) -> bool:
    """Tell whether an edit is of a page number, in contents that are laid out as a table."""
    is_figure = edit.old.isdecimal() and edit.new.isdecimal()
    if not (is_figure and edit.row and is_contents_title(title)):
        return False
    return title_key(edit.row) in titles


def page_numbers(
    text: str, paragraphs: Sequence[Range], title: str, titles: Container[str]
) -> Iterator[int]:
    """Yield their offsets in a section. ``titles`` has the keys of the document's headings.

    A price list has leaders too, so it takes two of three signs: a leader, a heading's words
    before it, and the word "Contents" above.
    """
    is_under_contents = is_contents_title(title)
    for start, end in paragraphs:
        is_under_contents |= is_contents_title(text[start:end].split("\n")[0].strip("*"))
        for page in _PAGE.finditer(text, start, end):
            entry = text[max(text.rfind("\n", start, page.start()) + 1, start) : page.start()]
            signs = is_under_contents + bool(page["leader"])
            if signs and signs + (title_key(entry) in titles) >= 2:
                yield page.start("led" if page["leader"] else "bare")
            start = page.end()
