"""Recognise a printed table of contents, and read its entries."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from app.document.spans import Span, characters, joined, sliced, spans_of
from app.formats.pdf.elements import Element, Text
from app.formats.pdf.lines import Line
from app.formats.pdf.markers import is_caption, label_of

_PAGE = r"(\d{1,4}|[ivxIVX]{1,6})"
_AFTER_LEADER = re.compile(rf"(?:[.·…⋯_．-]\s?){{2}}\s*[(（]?{_PAGE}[\s)）-]*$|…\s*{_PAGE}$")
_LEADER_CHARACTERS = " .·…⋯_．-(（"
_ENDINGS = tuple("ivxIVX)）-")  # with which a page number may end, besides a digit

# From how contents pages are set, and checked on the corpus of 12 PDFs.
_TAIL = 20  # characters at a line's end: a page number and the last of its leader
_MIN_ENTRIES = 3
_MAX_LINES_EACH = 3  # for each entry that has a page number: wrapped titles and names of parts
_RISING = 0.8  # the least share of page numbers that are no lower than the one before
_WRAP_REACH = 0.65  # of its column's width, filled by a title that goes on in the next line


@dataclass(frozen=True, slots=True)
class Entry:
    spans: tuple[Span, ...]  # of its title
    page: int | None  # as printed; None if roman or absent
    indent: float
    lines: tuple[Text, ...]
    reference: str = ""

    @property
    def title(self) -> str:
        return characters(self.spans)


def split_reference(line: Line) -> tuple[str, str] | None:
    """Return the title and the page number of a line that ends in one, after dots or a gap."""
    if not (line.text[-1:].isdecimal() or line.text.endswith(_ENDINGS)):
        return None
    if match := _AFTER_LEADER.search(line.text, max(0, len(line.text) - _TAIL)):
        title, page = line.text[: match.start()], match[1] or match[2]
    elif len(line.runs) > 1 and re.fullmatch(_PAGE, page := line.runs[-1].text):
        if line.runs[-1].rect.left - line.runs[-2].rect.right < line.size:
            return None
        title = line.text.removesuffix(page)
    else:
        return None
    title = title.rstrip(_LEADER_CHARACTERS)
    # A row of a table has other amounts before its last.
    is_title = any(map(str.isalpha, title)) and not re.search(r"[\d)]\s+\$?\s*[\d,.]+$|\$$", title)
    return (title, page) if is_title else None


def contents_range(lines: Sequence[Line], expected: bool) -> range:
    """Return the range of a column's lines that list titles with rising page numbers.

    Without dot leaders that could be any table of small numbers, so then the list must be
    ``expected``: on a page that is titled as contents, or that follows one.
    """
    if len(lines) < _MIN_ENTRIES and not expected:
        return range(0)
    found = {n: split for n, line in enumerate(lines) if (split := split_reference(line))}
    numbers = [int(page) for _, page in found.values() if page.isdecimal()]
    dotted = sum(_AFTER_LEADER.search(lines[n].text[-_TAIL:]) is not None for n in found)
    if len(found) < (1 if expected and dotted else _MIN_ENTRIES):
        return range(0)
    span = range(min(found), max(found) + 1)
    rising = sum(a <= b for a, b in pairwise(numbers)) >= _RISING * (len(numbers) - 1)
    if (
        not rising
        or _MAX_LINES_EACH * len(found) < len(span)
        or not (expected or 2 * dotted > len(found))
    ):
        return range(0)
    opens = span.start > 0 and label_of(lines[span.start - 1].text)  # "Part I" has no page
    return range(span.start - 1, span.stop) if opens else span


def read_entries(texts: Sequence[Text]) -> Iterator[Entry]:
    """Yield the entries among neighbouring lines of a contents page. A title may take several."""
    held: list[Text] = []
    for n, text in enumerate(texts):
        held.append(text)
        split = split_reference(text.line)
        if not split and n + 1 < len(texts) and _wraps(text, texts[n + 1]):
            continue
        title, page = split or (text.line.text, "")
        parts = [
            *(earlier.line.spans for earlier in held[:-1]),
            sliced(text.line.spans, 0, len(title)),
        ]
        spans = spans_of(joined(parts, " "))
        # From the right, since a page may have no entry of the top level to mark its left.
        indent = held[0].rect.left - held[0].column.right
        yield Entry(spans, int(page) if page.isdecimal() else None, indent, tuple(held), page)
        held = []


def _wraps(text: Text, following: Text) -> bool:
    reaches = text.rect.right > text.column.left + _WRAP_REACH * text.column.width
    return reaches and not label_of(following.line.text)


def section_entries(elements: Sequence[Element]) -> list[Entry]:
    """Return the entries that name sections, rather than figures or tables."""
    texts = [e for e in elements if isinstance(e, Text) and e.in_contents]
    return [entry for entry in read_entries(texts) if not is_caption(entry.title)]
