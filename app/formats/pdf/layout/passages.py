"""Group lines into paragraphs, list items and code listings."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from app.formats.pdf.elements import Column, Element, Passage, Text, Unit
from app.formats.pdf.layout.listings import code_lines
from app.formats.pdf.lines import Line
from app.formats.pdf.markers import (
    BULLET,
    LABEL_LENGTH,
    SIGN,
    is_caption,
    is_item,
    is_marker,
    label_of,
)
from app.formats.pdf.marks import SCRIPT_SIZE
from app.formats.pdf.mending import CJK, Mender, ends_in_hyphen, ends_sentence, is_cjk, reads_on

_FIRST_WORD = re.compile(f"[^ {CJK}]{{1,25}}")
_NOTE_MARK = re.compile(r"\d{1,3}|[*†‡]+")

# Fitted on the corpus of 12 PDFs.
_WIDEST_PITCH = 3  # times the type size: more than double spacing
_MIN_SEEN = 3  # steps from line to line, to show which is usual
_SAME_EDGE = 2  # points
_DEFAULT_PITCH = 1.5  # times the type size: from line to line, where the document shows none
_MAX_PITCH = 1.2  # times the usual pitch: a longer step starts a new paragraph
_PITCH_ROUNDING = 0.5  # points, since the usual pitch is rounded
_MAX_RUN_ON_PITCH = 1.9  # times the type size: the step allowed where a sentence plainly runs on
_LETTER_WIDTH = 0.55  # of the type size
_CHINESE_WORD = 2  # times the type size: a character, and the punctuation that must follow it
_FULL_SLACK = 1.5  # times the type size: what a full line may leave empty besides the next word
_OCR_SIZE_SLACK = 0.3  # of the type size: how far a paragraph's recognised lines may differ in size
_SIZE_SLACK = 0.06  # the same, for lines that are not from OCR
_MIN_OUTDENT = 0.5  # of the type size: how far an item's number hangs left of the line above
_MIN_INDENT = 0.7  # of the type size
_OFF_CENTRE = 0.4  # of the type size: how far apart the middles of two centred lines may be
_MIN_PROSE = 8  # times the type size: a shorter line is a label, whatever follows it
_MIN_REACH = 0.85  # of its column's width: a line that ends sooner ends its paragraph
_MIN_CENTRED_REACH = 0.7  # the same, for a centred line


_COLUMN = attrgetter("column")


class _Habits(NamedTuple):
    pitches: dict[int, float]  # the usual distance between lines, by type size
    code: set[int]  # the ids of the lines in listings
    reaches: dict[Column, float]  # where each column's longest line ends


def gather_passages(elements: Sequence[Element], mender: Mender) -> Iterator[Unit]:
    texts = [element for element in elements if isinstance(element, Text)]
    code = code_lines(texts)
    reaches = {column: max(t.rect.right for t in own) for column, own in groupby(texts, _COLUMN)}
    habits = _Habits(_usual_pitches(texts, reaches), code, reaches)
    held: list[Text] = []
    for element in [*elements, None]:
        if held and not (isinstance(element, Text) and _belongs(held, element, habits)):
            joined = mender.join([text.line.text for text in held])
            yield Passage(tuple(held), joined, is_code=id(held[0]) in code)
            held = []
        if isinstance(element, Text):
            held.append(element)
        elif element:
            yield element


def _usual_pitches(texts: Sequence[Text], reaches: dict[Column, float]) -> dict[int, float]:
    """Return, for each type size, the usual distance between two lines of one sentence."""
    seen: dict[int, Counter[int]] = defaultdict(Counter)
    for above, text in pairwise(texts):
        pitch = text.rect.bottom - above.rect.bottom
        if above.column is not text.column or not 0 < pitch < _WIDEST_PITCH * text.line.size:
            continue
        wraps = is_full(above, text) or _wraps_early(above, text, reaches[above.column])
        if wraps and not ends_sentence(above.line.text):
            seen[round(text.line.size)][round(pitch)] += 1
    return {
        size: counts.most_common(1)[0][0]
        for size, counts in seen.items()
        if counts.total() >= _MIN_SEEN
    }


def _belongs(held: list[Text], text: Text, habits: _Habits) -> bool:
    last, (pitches, code, reaches) = held[-1], habits
    if last.in_contents or text.in_contents:
        return last.in_contents and text.in_contents
    if last.column is not text.column or last.run_in or text.run_in:
        return False
    pitch, size = text.rect.bottom - last.rect.bottom, text.line.size
    if id(last) in code or id(text) in code:
        return id(last) in code and id(text) in code
    if BULLET.fullmatch(last.line.text):
        return True
    runs_on = is_full(last, text) and not ends_sentence(last.line.text)
    usual = pitches.get(round(size), _DEFAULT_PITCH * size)
    if pitch > max(
        _MAX_PITCH * usual + _PITCH_ROUNDING,
        _MAX_RUN_ON_PITCH * size if runs_on and reads_on(text.line.text) else 0,
    ):
        return False
    if not same_type(last, text) or _opens_item(held, text):
        return False
    if ends_in_hyphen(last.line.text):
        return True
    if _indent_changes(held, text):
        return False
    return not _stops_short(last, text) or _wraps_early(last, text, reaches[last.column])


def _wraps_early(last: Text, text: Text, reach: float) -> bool:
    """Tell whether Chinese wraps at a margin of its own, as a block of vertical lines does."""
    line, edge = last.line, reach - last.line.size
    return (
        last.rect.right > edge
        and any(map(is_cjk, line.text))
        and line.rect.width > _MIN_PROSE * line.size
        and not ends_sentence(line.text)
        and (text.rect.right > edge or ends_sentence(text.line.text))
    )


def is_full(text: Text, following: Text) -> bool:
    """Tell whether the next line's first word could not have fitted on this one."""
    line = following.line
    first_word = _FIRST_WORD.match(line.text)
    word = _LETTER_WIDTH * len(first_word[0]) if first_word else _CHINESE_WORD
    return text.column.right - text.rect.right < (word + _FULL_SLACK) * line.size


def same_type(last: Text, text: Text) -> bool:
    a, b = last.line.style, text.line.style
    if abs(a.size - b.size) > (_OCR_SIZE_SLACK if text.page.recognised else _SIZE_SLACK) * a.size:
        return False
    if (a.bold, a.italic, a.colour) == (b.bold, b.italic, b.colour):
        return True
    # Emphasis may run over a line's end, but a heading does not share its line.
    if not is_full(last, text):
        return False
    if last.line.runs[-1].style == text.line.runs[0].style or text.line.text[0].islower():
        return True
    return (a.bold, a.italic) == (b.bold, b.italic) and not ends_sentence(last.line.text)


def _opens_item(held: list[Text], text: Text) -> bool:
    """Tell whether a line opens a new item, note or caption.

    A bullet always does; a number may just be where a sentence wrapped.
    """
    line, last = text.line, held[-1]
    if (BULLET.match(line.text) and line.text[0] not in "–—") or opens_note(line):
        return True
    if SIGN.match(line.text) and SIGN.match(held[0].line.text):
        return True
    if not (is_item(line.text) or is_caption(line.text) or _is_numbered(line.text)):
        return False
    if ends_sentence(last.line.text) or not is_full(last, text) or line.style.bold:
        return True
    if len(held) > 1:
        return text.rect.left < last.rect.left - _MIN_OUTDENT * line.size
    return _is_labelled(last.line) and text.rect.left < last.rect.left + _SAME_EDGE


def _is_labelled(line: Line) -> bool:
    return is_item(line.text) or is_marker(line.runs[0].text) or _is_numbered(line.text)


def _is_numbered(text: str) -> bool:
    label = label_of(text[:LABEL_LENGTH])
    return label is not None and not label.rest[:1].islower()


def opens_note(line: Line) -> bool:
    """Tell whether a line opens with a number or a sign in small type, as a footnote does."""
    mark = line.runs[0]
    return mark.style.size < SCRIPT_SIZE * line.size and _NOTE_MARK.fullmatch(mark.text) is not None


def _indent_changes(held: list[Text], text: Text) -> bool:
    last, size = held[-1], text.line.size
    shift = text.rect.left - last.rect.left
    if abs(shift) < _MIN_INDENT * size or abs(text.rect.x - last.rect.x) < _OFF_CENTRE * size:
        return False
    if len(held) == 1:  # a first line is indented, or hangs
        return shift > 0 and not _is_labelled(last.line) and ends_sentence(last.line.text)
    return ends_sentence(last.line.text) or not (is_full(last, text) and reads_on(text.line.text))


def _stops_short(last: Text, text: Text) -> bool:
    if is_full(last, text):
        return False
    if ends_sentence(last.line.text):
        return True
    opening, size = text.line.text[0], last.line.size
    if reads_on(opening) and not is_cjk(opening) and last.rect.width > _MIN_PROSE * size:
        return False
    # A title that is centred, or set large, is broken by hand or at a margin of its own.
    centred = abs(last.rect.x - text.rect.x) < _SAME_EDGE < abs(last.rect.left - text.rect.left)
    reach = (last.rect.right - last.column.left) / max(last.column.width, 1)
    return reach < (_MIN_CENTRED_REACH if centred else _MIN_REACH)
