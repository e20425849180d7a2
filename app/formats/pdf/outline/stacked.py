"""Join the titles that are printed as several passages, one under the other."""

from collections.abc import Sequence
from dataclasses import replace

from app.document.numbering import CLAUSE
from app.document.spans import Span
from app.formats.pdf.elements import Passage, Title, Unit
from app.formats.pdf.geometry import enclose
from app.formats.pdf.markers import label_of
from app.formats.pdf.mending import Mender
from app.formats.pdf.outline.candidates import MAX_LINES
from app.formats.pdf.outline.levels import is_named
from app.formats.pdf.outline.looks import BodyStyle

# From how chapters open in books and in LaTeX's classes.
_MAX_NUMBER = 20  # characters: "Chapter Seventeen"
_MAX_TITLE = 120  # characters
_TITLE_SIZE = 0.7  # the smallest type of a title, as a fraction of that of the number above it
_OFF_CENTRE = 2  # points between the middles of two centred lines


def join_stacked_titles(units: Sequence[Unit], body: BodyStyle, mender: Mender) -> list[Unit]:
    """Join "Chapter 3" to the title under it, and the halves of a title broken by hand."""
    joined: list[Unit] = []
    for unit in units:
        last = joined[-1] if joined else None
        if (
            isinstance(last, Passage)
            and isinstance(unit, Passage | Title)
            and _stacked(last, unit, body)
        ):
            joined[-1] = _with_number(last, unit)
        elif isinstance(last, Passage) and isinstance(unit, Passage) and _broken(last, unit, body):
            joined[-1] = Passage(last.texts + unit.texts, mender.join([last.text, unit.text]))
        else:
            joined.append(unit)
    return joined


def _broken(first: Passage, second: Passage, body: BodyStyle) -> bool:
    """Tell whether two large lines, centred one under the other, are one title broken by hand."""
    upper, lower = first.texts[-1], second.texts[0]
    if upper.line.size <= body.size or upper.line.style != lower.line.style:
        return False
    size = upper.line.size
    centred = (
        abs(upper.rect.x - lower.rect.x) < _OFF_CENTRE < abs(upper.rect.left - lower.rect.left)
    )
    return (
        centred
        and upper.column is lower.column
        and lower.rect.top - upper.rect.bottom < size
        and body.look(first.text, first.style).larger
        and len(first.texts) + len(second.texts) <= MAX_LINES
        and not label_of(second.text)
    )


def _with_number(number: Passage, title: Passage | Title) -> Unit:
    if isinstance(title, Passage):
        return Passage(number.texts + title.texts, f"{number.text} {title.text}")
    spans = (Span(f"{number.text} "), *title.spans)
    return replace(title, spans=spans, rect=enclose((number.rect, title.rect)))


def _stacked(first: Passage, second: Passage | Title, body: BodyStyle) -> bool:
    if (
        len(first.text) > _MAX_NUMBER
        or len(second.text) > _MAX_TITLE
        or first.page is not second.page
    ):
        return False
    if isinstance(second, Passage) and first.text.isalpha():
        whole = label_of(f"{first.text} {second.text}")
        if whole and is_named(whole) and not whole.rest and not label_of(first.text):
            return True  # "CHAPTER" over "ONE"
    label = label_of(f"{first.text} Title")
    if not label or label.rest != "Title" or label_of(second.text):
        return False
    look = body.look(second.text, second.style)
    if not is_named(label):
        return look.larger and first.style.size >= second.style.size
    # A part or a clause is often bare, with a heading of its own next.
    emphatic = look.larger or (look.bold and label.style not in ("part", CLAUSE))
    return emphatic and second.style.size >= _TITLE_SIZE * first.style.size
