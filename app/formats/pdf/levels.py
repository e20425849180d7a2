"""Nest headings, from their numbers, their type and their indents on the contents page."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from app.document.headings import nest
from app.document.numbering import Label
from app.document.reading import OutlineSource
from app.formats.pdf.elements import Title, Unit
from app.formats.pdf.looks import Body, Look
from app.formats.pdf.markers import label_of

_CUSTOMARY = re.compile(
    r"(?i)abstract|(?:tableof)?contents|preface|foreword|references|bibliography|index|glossary"
    r"|acknowledge?ments?|appendix|appendices|signatures|listof(?:figures|tables)|revisionhistory"
    r"|摘要|目[录次]|前言|序言|引言|致谢|参考文献|附录|附则|(?:修订|版本)(?:记录|历史)"
)
_APPENDICES = ("附录", "附", "appendix", "annex")


@dataclass(frozen=True, slots=True)
class _Heading:
    label: Label | None
    look: Look
    customary: bool
    indent: float | None  # on the contents page, if it is listed


def is_customary(text: str) -> bool:
    """Titles such as "References", which stand at the top level without a number."""
    return len(text) < 40 and _CUSTOMARY.fullmatch("".join(text.split()).rstrip(":：")) is not None


def is_decimal(label: Label) -> bool:
    return label.style.startswith("1.")


def is_named(label: Label) -> bool:
    """Whether the label is a word, such as "Chapter" or 第…章, and not a bare number."""
    return label.style[0] in "第附" or label.style[0].islower()


def assign_levels(units: Sequence[Unit], body: Body) -> list[Unit]:
    levelled: list[Unit] = []
    opened: list[_Heading] = []
    for unit in units:
        if isinstance(unit, Title):
            listed = unit.source is OutlineSource.CONTENTS_PAGE
            look = body.look(unit.text, unit.style)
            heading = _Heading(
                label_of(unit.text), look, is_customary(unit.text), unit.indent if listed else None
            )
            opened[_depth(heading, opened) :] = [heading]
            unit = replace(unit, level=len(opened))
        levelled.append(unit)
    return levelled


def _depth(heading: _Heading, opened: list[_Heading]) -> int:
    """How many of the open headings stay open above this one."""
    inner_first = list(enumerate(opened))[::-1]
    if label := heading.label:
        for depth, other in inner_first:
            if other.label and label.follows(other.label) and _alike(heading, other, 2.0):
                return depth
            if other.label and _is_parent_number(other.label, label):
                return depth + 1
        for depth, other in inner_first:
            if _same_series(heading, other, nested=depth < len(opened) - 1):
                return depth
    for depth, other in enumerate(opened):
        if _peers(heading, other):
            return depth
    return next((depth + 1 for depth, other in inner_first if _encloses(other, heading)), 0)


def _alike(a: _Heading, b: _Heading, tolerance: float) -> bool:
    assert a.label
    return (
        is_named(a.label) or len(a.label.number) > 1 or abs(a.look.size - b.look.size) <= tolerance
    )


def _is_parent_number(parent: Label, child: Label) -> bool:
    can_lead = is_decimal(parent) or is_named(parent) or parent.style == "A."
    return can_lead and child.number[:-1] == parent.number


def _same_series(heading: _Heading, other: _Heading, *, nested: bool) -> bool:
    """The same kind of number, though one was missed. A new "1." further in is another series."""
    label = heading.label
    if not (label and other.label and label.style == other.label.style):
        return False
    restarts = label.number == (1,) and nested and label.style == "1."
    return _alike(heading, other, 0.5) and not (restarts and not heading.look.larger)


def _peers(heading: _Heading, other: _Heading) -> bool:
    """Whether the two are of one level, though they are not numbered in one series."""
    if heading.label and other.label:
        return False
    if heading.indent is not None and other.indent is not None:
        return heading.look == other.look and abs(heading.indent - other.indent) < 4
    if heading.look != other.look:
        return False
    if heading.look.larger or heading.customary or other.customary:
        return True
    # At the size of the text, what is numbered or listed is above what is merely bold.
    return not (heading.label or other.label) and heading.indent is None and other.indent is None


def _encloses(outer: _Heading, inner: _Heading) -> bool:
    step = outer.look.size - inner.look.size
    if outer.customary and (inner.label or inner.indent is not None) and not _in_back(inner, step):
        return False
    if inner.customary or (inner.label and inner.label.style in _APPENDICES):
        return step > 0.5 and not (outer.label and inner.label and inner.indent is not None)
    if (
        outer.indent is not None
        and inner.indent is not None
        and abs(outer.indent - inner.indent) > 4
    ):
        return outer.indent < inner.indent
    if outer.label and inner.label and (ranked := _by_number(outer.label, inner.label)) is not None:
        return ranked
    if outer.label and is_named(outer.label) and outer.indent is not None and inner.indent is None:
        return True
    if abs(step) > 0.5:
        return step > 0
    if inner.label and is_named(inner.label) and not outer.label:
        return False
    return (
        bool(outer.label or inner.label or outer.indent is not None)
        or outer.look.weight > inner.look.weight
    )


def _in_back(inner: _Heading, step: float) -> bool:
    """Whether a numbered heading is part of an appendix or a preface, not a chapter after it."""
    return (
        step > 0.5 and bool(inner.label) and inner.label.style in ("A.", "1.1")
        if inner.label
        else False
    )


def _by_number(outer: Label, inner: Label) -> bool | None:
    if is_decimal(outer) and is_decimal(inner) and len(inner.number) > 1:
        return len(outer.number) < len(inner.number)
    if is_named(outer) and is_named(inner):
        return nest({0: outer, 1: inner})[1] > 1
    if is_named(outer) != is_named(inner) and "附件" not in (outer.style, inner.style):
        return is_named(outer) if inner.style != "第条" else True
    return None
