"""Join the paragraphs, listings and tables that a column's or a page's end has cut in two."""

import re
from collections.abc import Iterable
from dataclasses import replace

from app.formats.pdf.elements import Figure, Passage, Table, Text, Title, Unit
from app.formats.pdf.layout.continued_tables import continues, join_tables
from app.formats.pdf.layout.passages import is_full, opens_note, same_type
from app.formats.pdf.markers import LABEL_LENGTH, is_caption, is_item, label_of
from app.formats.pdf.mending import Mender, ends_in_hyphen, ends_sentence

_CONTINUED = re.compile(
    r"(?i)\bcontinued\b|\bcont['’]?d\b|续上?[页表]|[页表]继续|[(（]续[)）]|接[上下]页"
)

# Fitted on the corpus of 12 PDFs.
_LOOK_BACK = 12  # footnotes, figures and tables that may stand between the halves
_LARGER, _SMALLER = 1.07, 0.93  # ratios of type sizes that are told apart
_MIN_CUT, _MIN_CUT_WIDTH = 20, 12  # characters, and type sizes: a shorter line is a label
_MAX_TITLE = 2  # lines, of a title or of a note that a table continues
_INDENT, _FLUSH = 0.7, 0.3  # of the type size: the least indent, and the most that is none


def join_continued(units: Iterable[Unit], mender: Mender, body_size: float) -> list[Unit]:
    joined: list[Unit] = []
    for unit in units:
        if isinstance(unit, Passage) and (n := _first_half(joined, unit, body_size)) is not None:
            first = joined[n]
            assert isinstance(first, Passage)
            text = mender.join([first.text, unit.text])
            joined[n] = replace(first, texts=first.texts + unit.texts, text=text)
        elif isinstance(unit, Table) and (n := _table_begun(joined, unit)) is not None:
            begun = joined[n]
            assert isinstance(begun, Table)
            joined[n] = join_tables(begun, unit)
        else:
            joined.append(unit)
    return joined


def _first_half(before: list[Unit], passage: Passage, body_size: float) -> int | None:
    """Look back, past what floats between the columns, for a passage that this one finishes."""
    if passage.style.size > _LARGER * body_size and _is_title_like(passage):
        return None  # beside a heading, all the text since the last would pass for footnotes
    for n in range(len(before) - 1, max(len(before) - _LOOK_BACK, 0) - 1, -1):
        unit = before[n]
        if isinstance(unit, Title):
            return None
        under_float = n > 0 and isinstance(before[n - 1], Table | Figure)
        if isinstance(unit, Passage) and not _is_floating(unit, passage, under_float):
            return n if _finishes(unit, passage, interrupted=n < len(before) - 1) else None
    return None


def _is_title_like(passage: Passage) -> bool:
    text = passage.text
    return len(passage.texts) <= _MAX_TITLE and not (
        text[0].islower() or text.endswith((".", "。"))
    )


def _is_floating(unit: Passage, passage: Passage, under_float: bool) -> bool:
    """Tell whether ``unit`` is a footnote, a caption or a credit, apart from the text around it."""
    if unit.style.size < _SMALLER * passage.style.size or unit.texts[0].line.runs[0].angle:
        return True
    credit = under_float and len(unit.texts) == 1 and unit.text.endswith(".")
    return is_caption(unit.text) or (credit and passage.text[0].islower())


def _finishes(first: Passage, second: Passage, *, interrupted: bool) -> bool:
    last, text = first.texts[-1], second.texts[0]
    line = text.line
    if last.in_contents or text.in_contents or last.run_in or text.run_in:
        return False
    if text.page.number - last.page.number > 1 + interrupted:
        return False
    if last.column is text.column and not (interrupted and line.text[0].islower()):
        return False
    if first.is_code or second.is_code:
        return first.is_code and second.is_code and not interrupted
    if not same_type(last, text) or is_item(line.text) or is_caption(line.text):
        return False
    if ends_in_hyphen(last.line.text):
        return True
    if ends_sentence(last.line.text):
        return is_full(last, text) and _continues_by_indent(first, second)
    if line.text[0].islower():
        return len(last.line.text) > _MIN_CUT
    return _was_cut(last, text) and not _opens_anew(first, text)


def _was_cut(last: Text, text: Text) -> bool:
    """Tell whether ``last`` is long and fills its column."""
    least = max(_MIN_CUT_WIDTH * last.line.size, last.column.width / 2)
    return is_full(last, text) and last.rect.width > least


def _opens_anew(first: Passage, text: Text) -> bool:
    last, line = first.texts[-1], text.line
    shift = (text.rect.left - text.column.left) - (last.rect.left - last.column.left)
    indented = shift > line.size and len(first.texts) > 1
    return indented or label_of(line.text[:LABEL_LENGTH]) is not None


def _continues_by_indent(first: Passage, second: Passage) -> bool:
    """Tell whether ``first`` opens with an indent and ``second`` without one.

    Where paragraphs open with an indent, a line without one goes on with the last.
    """
    if len(first.texts) < 2 or len(second.texts) < 2:
        return False
    size = first.style.size
    opens_indented = first.texts[0].rect.left - first.texts[1].rect.left > _INDENT * size
    return (
        opens_indented
        and abs(second.texts[0].rect.left - second.texts[1].rect.left) < _FLUSH * size
    )


def _table_begun(before: list[Unit], table: Table) -> int | None:
    """Return the index of the table on the page before that ``table`` continues, if any."""
    for n in range(len(before) - 1, max(len(before) - _LOOK_BACK, 0) - 1, -1):
        unit = before[n]
        if isinstance(unit, Table):
            return n if continues(unit, table) else None
        if isinstance(unit, Title | Figure):
            return None
        if not (
            unit.texts[0].line.runs[0].angle
            or opens_note(unit.texts[0].line)
            or (len(unit.texts) <= _MAX_TITLE and _CONTINUED.search(unit.text))
        ):
            return None
    return None
