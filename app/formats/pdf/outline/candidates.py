"""The passages that are short and plain enough to be headings."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from app.document.headings import display_width, is_contents_title
from app.document.numbering import Label
from app.formats.pdf.elements import Element, Passage, Text, Title, Unit
from app.formats.pdf.lines import Line, make_line
from app.formats.pdf.markers import BULLET, is_caption, label_of
from app.formats.pdf.outline.anchoring import cut_run_in, lead_length
from app.formats.pdf.outline.looks import Look

# By convention, and wide enough for the printed headings of the corpus of 12 PDFs.
MAX_LINES = 3
MAX_WIDTH = 200  # display columns; a title in type of its own may be long
_MAX_STOPPED = 60  # characters: a title this short may end in a full stop
_CELL_GAP = 3  # times the type size: wider than any space between words
_MAX_NUMBER_WIDTH = 12  # display columns: what is narrower, before such a gap, may be a number

_TWO_LETTERS = re.compile(r"[^\W\d_][\W\d_]*[^\W\d_]")
_FORMULA = re.compile(r"[=≤≥∑∫{}@]|https?:|www\.")


@dataclass(frozen=True, slots=True, eq=False)
class Candidate:
    index: int  # among the document's units
    text: str
    label: Label | None
    look: Look
    page: int
    listed: bool  # the contents page has already made it a heading

    @property
    def is_sentence(self) -> bool:
        text = self.text
        if text.endswith(tuple("；，,;")) or "。" in text or text.count("，") > 1:
            return True
        return text[-1] == "." and len(text) > _MAX_STOPPED


def find_candidates(units: Sequence[Unit], looks: Mapping[int, Look]) -> Iterator[Candidate]:
    """Yield the titles, and the short passages that have a number or type of their own."""
    for n, look in looks.items():
        unit = units[n]
        if isinstance(unit, Title):
            yield Candidate(n, unit.text, label_of(unit.text), look, unit.page.number, listed=True)
        elif isinstance(unit, Passage) and len(text := unit.text) <= MAX_WIDTH:
            label = label_of(text)
            if (label or look.stands_out or is_contents_title(text)) and _could_be_title(unit):
                yield Candidate(n, text, label, look, unit.page.number, listed=False)


def _could_be_title(passage: Passage) -> bool:
    text, first = passage.text, passage.texts[0]
    if passage.is_code or first.in_contents or first.line.runs[0].angle:
        return False
    if len(passage.texts) > MAX_LINES or display_width(text) > MAX_WIDTH:
        return False
    if is_caption(text) or BULLET.match(text) or _FORMULA.search(text):
        return False
    return _TWO_LETTERS.search(text) is not None and not _has_cells(first.line)


def _has_cells(line: Line) -> bool:
    """Tell whether a wide gap after some words parts a line into cells.

    After a number, such a gap is only a tab.
    """
    for n, (before, run) in enumerate(pairwise(line.runs), 1):
        is_wide = run.rect.left - before.rect.right > _CELL_GAP * line.size
        if is_wide and display_width(make_line(line.runs[:n]).text) >= _MAX_NUMBER_WIDTH:
            return True
    return False


def cut_run_in_titles(elements: Sequence[Element]) -> Iterator[Element]:
    """Part "2) Chunking:" or "3.1.2 Scope." from the paragraph that goes on in the same line."""
    for element in elements:
        if (
            isinstance(element, Text)
            and (runs := lead_length(element))
            and not element.in_contents
            and label_of(element.line.text)
        ):
            lead, rest = cut_run_in(element, runs)
            yield from (lead, rest) if _is_run_in_title(lead.line) else (element,)
        else:
            yield element


def _is_run_in_title(lead: Line) -> bool:
    label = label_of(lead.text)
    if not label or not label.rest.endswith((":", ".")):
        return False
    return len(label.number) > 1 or (label.style == "1)" and lead.style.italic)
