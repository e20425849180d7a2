"""Nest headings, from their numbers, their type and their indents on the contents page."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from app.document.headings import nest
from app.document.numbering import Label
from app.formats.pdf.elements import Title, Unit
from app.formats.pdf.markers import label_of
from app.formats.pdf.outline.looks import BodyStyle, Look

_CUSTOMARY = re.compile(
    r"(?i)abstract|(?:tableof)?contents|preface|foreword|references|bibliography|index|glossary"
    r"|acknowledge?ments?|appendix|appendices|signatures|listof(?:figures|tables)|revisionhistory"
    r"|摘要|目[录次]|前言|序言|引言|致谢|参考文献|附录|附则|(?:修订|版本|更新)(?:记录|历史)"
)
_CHILDLESS = re.compile(r"(?i)abstract|(?:tableof)?contents|摘要|目[录次]")
_APPENDICES = ("附录", "附", "appendix", "annex")
_CHAPTERS = ("第编", "第篇", "第部分", "第章", "part", "chapter")

# By convention: levels differ by a point of type, or half a character of indent, or more.
_SAME_SIZE = 0.5  # points by which two headings' type may differ and count as one size
_MIN_INDENT = 4  # points between two levels on the contents page
_MAX_CUSTOMARY = 40  # characters: the longest of those titles, with a space after every letter


@dataclass(frozen=True, slots=True)
class _Heading:
    label: Label | None
    look: Look
    customary: bool
    childless: bool
    indent: float | None  # on the contents page, if it is listed
    divides: bool  # a chapter comes straight after it, as after the title of a part

    @property
    def listed(self) -> bool:
        return self.indent is not None

    @property
    def is_aside(self) -> bool:
        """Whether it is a glossary or the like in the text's own size, as a section may have."""
        return self.customary and not self.look.larger

    @property
    def is_firm(self) -> bool:
        """Whether more than type vouches for its level."""
        label = self.label
        return self.listed or bool(label and (len(label.number) > 1 or is_named(label)))


def is_customary(text: str) -> bool:
    """Tell whether a title is one, like "References", that is top-level without a number."""
    return (
        len(text) < _MAX_CUSTOMARY
        and _CUSTOMARY.fullmatch("".join(text.split()).rstrip(":：")) is not None
    )


def is_decimal(label: Label) -> bool:
    return label.style.startswith("1.")


def is_named(label: Label) -> bool:
    """Tell whether the label is a word, such as "Chapter" or 第…章, and not a bare number."""
    return label.style[0] in "第附" or label.style[0].islower()


def assign_levels(units: Sequence[Unit], body: BodyStyle) -> list[Unit]:
    titles = {
        n: _describe(unit, following, body)
        for n, (unit, following) in enumerate(pairwise([*units, None]))
        if isinstance(unit, Title)
    }
    levels = dict(zip(titles, _levels(list(titles.values())), strict=True))
    return [replace(u, level=levels[n]) if isinstance(u, Title) else u for n, u in enumerate(units)]


def _describe(title: Title, following: Unit | None, body: BodyStyle) -> _Heading:
    look = body.look(title.text, title.style)
    childless = bool(_CHILDLESS.fullmatch("".join(title.text.split())))
    below = label_of(following.text) if isinstance(following, Title) else None
    divides = below is not None and below.style in _CHAPTERS
    customary = is_customary(title.text)
    return _Heading(label_of(title.text), look, customary, childless, title.indent, divides)


def _levels(headings: list[_Heading]) -> Iterator[int]:
    upcoming: list[_Heading | None] = [None]
    for heading in reversed(headings[1:]):
        upcoming.append(heading if heading.is_firm else upcoming[-1])
    opened: list[_Heading] = []
    continued = _continued(headings)
    for heading, firm in zip(headings, reversed(upcoming), strict=False):
        depth = _depth(heading, opened)
        if firm and (heading.look != firm.look or heading.is_aside) and not heading.is_firm:
            depth = max(depth, _firm_floor(heading, firm, opened))
        depth = max(depth, _chapter_floor(heading, opened, continued))
        opened[depth:] = [heading]
        yield len(opened)


def _continued(headings: list[_Heading]) -> set[int]:
    """Return the ids of the numbered headings that have a next sibling."""
    continued: set[int] = set()
    latest: dict[str, _Heading] = {}
    for heading in headings:
        if label := heading.label:
            before = latest.get(label.style)
            if before and before.label and label.follows(before.label):
                continued.add(id(before))
            latest[label.style] = heading
    return continued


def _chapter_floor(heading: _Heading, opened: list[_Heading], continued: set[int]) -> int:
    """Return the least depth of a heading that is pasted into an open chapter, or else 0.

    The title of a contract, form or annex that is pasted into a chapter does not end it.

    That the chapter goes on is known from the next one, or from a contents page that lists the
    chapter and not this title. Nor does it end a section of the chapter whose numbers go on.
    """
    annexed = heading.label is not None and heading.label.style in (*_APPENDICES, "附件")
    if heading.listed or heading.customary or heading.divides or (heading.label and not annexed):
        return 0
    floor = 0
    for depth, other in enumerate(opened, 1):
        if other.label and other.label.style in _CHAPTERS:
            floor = depth if id(other) in continued or (other.listed and not annexed) else floor
        elif other.look == heading.look:
            break  # its peer, and no stranger
        elif floor and not annexed and id(other) in continued:
            floor = depth
    return floor


def _firm_floor(heading: _Heading, firm: _Heading, opened: list[_Heading]) -> int:
    """Return the least depth of a heading, given ``firm``, the next numbered or listed one.

    Type alone does not close a section that ``firm`` goes on with.
    """
    depth = _depth(firm, opened)
    has_peer = any(other.look == heading.look and other.is_firm for other in opened)
    if depth == 0 or (has_peer and not heading.is_aside):
        return 0
    return min(depth + 1, len(opened)) if opened[depth - 1].is_firm else 0


def _depth(heading: _Heading, opened: list[_Heading]) -> int:
    """Count the open headings that stay open above this one."""
    inner_first = list(enumerate(opened))[::-1]
    if label := heading.label:
        parents = [o for _, o in inner_first if o.label and _is_parent_number(o.label, label)]
        parent = max(parents, key=lambda o: len(o.label.number) if o.label else 0, default=None)
        for depth, other in inner_first:
            if other.label and label.follows(other.label):
                return depth
            if other is parent:
                return depth + 1
            if len(label.number) > 1 and _same_series(heading, other, nested=False):
                return depth
        for depth, other in inner_first:
            if _same_series(heading, other, nested=depth < len(opened) - 1):
                return depth
    for depth, other in enumerate(opened):
        if _peers(heading, other):
            return depth
    return next((depth + 1 for depth, other in inner_first if _encloses(other, heading)), 0)


def _is_parent_number(parent: Label, child: Label) -> bool:
    can_lead = is_decimal(parent) or is_named(parent) or parent.style == "A."
    depth = len(parent.number)
    return can_lead and len(child.number) > depth and child.number[:depth] == parent.number


def _same_series(heading: _Heading, other: _Heading, *, nested: bool) -> bool:
    """Tell whether two headings are numbered in one series, even if a number was missed.

    A new "1." further in is another series.
    """
    label = heading.label
    if not (label and other.label and label.style == other.label.style):
        return False
    restarts = label.number == (1,) and nested and label.style == "1."
    unique = is_named(label) or len(label.number) > 1
    alike = unique or abs(heading.look.size - other.look.size) <= _SAME_SIZE
    return alike and not (restarts and not heading.look.larger)


def _peers(heading: _Heading, other: _Heading) -> bool:
    """Tell whether the two are of one level, though they are not numbered in one series."""
    if (heading.label and other.label) or heading.look != other.look:
        return False
    under_chapter = other.label is not None and is_named(other.label) and not heading.customary
    if heading.listed and other.listed and (under_chapter or not heading.look.larger):
        return _indent_step(other, heading) == 0
    if heading.look.larger or heading.customary or other.customary:
        return True
    # At the size of the text, what is numbered or listed is above what is merely bold.
    return not (heading.label or other.label or heading.listed or other.listed)


def _indent_step(outer: _Heading, inner: _Heading) -> int:
    """Return 1 if the contents page sets ``inner`` further in, -1 if further out, or else 0."""
    if (
        outer.indent is None
        or inner.indent is None
        or abs(inner.indent - outer.indent) < _MIN_INDENT
    ):
        return 0
    return 1 if inner.indent > outer.indent else -1


def _encloses(outer: _Heading, inner: _Heading) -> bool:
    step = outer.look.size - inner.look.size
    if outer.childless or (outer.customary and _opens_chapter(inner, outer)):
        return False
    if inner.customary or (inner.label and inner.label.style in _APPENDICES):
        return step > _SAME_SIZE
    if outer.label and inner.label and (ranked := _by_number(outer.label, inner.label)) is not None:
        return ranked
    if indent := _indent_step(outer, inner):
        return indent > 0
    if outer.listed and outer.label and not inner.listed and not inner.look.larger:
        return True
    if abs(step) > _SAME_SIZE:
        return step > 0
    if inner.is_firm and not outer.is_firm and not outer.label:
        return False
    return bool(outer.label or inner.label or outer.listed) or outer.look.weight > inner.look.weight


def _opens_chapter(heading: _Heading, preface: _Heading) -> bool:
    """Tell whether a heading after a preface is a chapter, and no subsection of it.

    A preface may be set larger than the chapters after it, and still does not hold them.
    """
    if heading.listed and preface.listed:
        return _indent_step(preface, heading) <= 0
    label = heading.label
    return label is not None and (label.style[0] == "第" or label.style in ("part", "chapter"))


def _by_number(outer: Label, inner: Label) -> bool | None:
    """Tell whether ``outer`` encloses ``inner``, or None if their kinds of number leave it open."""
    if is_decimal(outer) and len(inner.number) > 1:
        return len(outer.number) < len(inner.number)
    if is_named(outer) and is_named(inner):
        return nest({0: outer, 1: inner})[1] > 1
    return True if is_named(outer) else None
