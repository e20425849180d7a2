"""Decide which paragraphs are headings. The author's outline levels come first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from app.document.headings import display_width, is_contents_title, labels_of, reads_as_title
from app.document.reading import OutlineSource
from app.formats.word.contents import contents_indexes
from app.formats.word.items import Item, Paragraph, Picture
from app.formats.word.picture_titles import picture_titles
from app.formats.word.styles import Role
from app.formats.word.unstyled import Unstyled

_MAX_STYLED_WIDTH = 240  # display columns; a heading style on more than this is on body text
_MAX_SENTENCE_WIDTH = 40
_MIN_STYLED_HEADINGS = 3  # fewer styled headings than this are a title or a cover, not an outline
_LONG_SECTION = 5000  # characters, or several pages


@dataclass(frozen=True, slots=True)
class Outline:
    levels: Mapping[int, int] = field(default_factory=dict)  # by index among the items
    contents: frozenset[int] = frozenset()
    sources: tuple[OutlineSource, ...] = ()


def find_outline(items: Sequence[Item]) -> Outline:
    # Pictures and text boxes float beside the text, and do not part one line from the next.
    in_flow = [i for i, item in enumerate(items) if _in_flow(item, boxed=False)]
    outline = _outline(items, in_flow)
    if outline.levels or not any(isinstance(item, Paragraph) and item.boxed for item in items):
        return outline
    # Some documents are one big frame or text box.
    return _outline(items, [i for i, item in enumerate(items) if _in_flow(item, boxed=True)])


def _in_flow(item: Item, *, boxed: bool) -> bool:
    if isinstance(item, Paragraph):
        return boxed or not item.boxed
    return not isinstance(item, Picture)


def _outline(items: Sequence[Item], indexes: list[int]) -> Outline:
    flow = [item if isinstance(item := items[i], Paragraph) else None for i in indexes]
    lines = [one.text if one else "…" for one in flow]
    labels = labels_of(lines)
    contents = contents_indexes(flow, lines, labels)
    paragraphs = {i: one for i, one in enumerate(flow) if one and one.text and i not in contents}
    styled = {i: one.format.outline for i, one in paragraphs.items() if is_styled_heading(one)}
    unstyled = Unstyled(
        {i: one for i, one in paragraphs.items() if _may_be_heading(one)}, labels, len(lines)
    )
    numbered = unstyled.numbered()
    set_apart = unstyled.set_apart(numbered) if len(styled) < _MIN_STYLED_HEADINGS else set()
    firm = [indexes[i] for i in (*styled, *numbered)]
    captions = picture_titles(items, [indexes[i] for i in set_apart], firm)
    formatted = unstyled.formatted({i for i in set_apart if indexes[i] not in captions}, numbered)
    cover_end = _cover_end(contents, lines)
    formatted = {i for i in formatted if i >= cover_end and not paragraphs[i].boxed}
    inferred = unstyled.levels(numbered, formatted)
    levels = styled | _missing_siblings(styled, unstyled, paragraphs)
    levels = _inferred_levels(levels, inferred, paragraphs, unstyled) | levels
    added = levels.keys() - styled.keys()
    sources = {
        OutlineSource.STYLES: styled.keys(),
        OutlineSource.NUMBERING: added - formatted,
        OutlineSource.FORMATTING: added & formatted,
    }
    return Outline(
        {indexes[i]: level for i, level in levels.items()},
        frozenset(indexes[i] for i in contents),
        tuple(source for source, found in sources.items() if found),
    )


def _may_be_heading(one: Paragraph) -> bool:
    """Tell whether a paragraph may be a heading, which a code or caption style rules out."""
    return one.format.role not in (Role.CODE, Role.CAPTION)


def _cover_end(contents: set[int], lines: Sequence[str]) -> int:
    """Return the index at which the cover ends, or 0.

    What comes before a titled contents list at the front of the document is its cover.
    """
    first = min(contents, default=0)
    return first if 0 < first < len(lines) / 4 and is_contents_title(lines[first - 1]) else 0


def is_styled_heading(one: Paragraph) -> bool:
    """Tell whether a paragraph has an outline level and reads as a heading.

    Pasting and PDF converters leave outline levels on body text, which is no title.
    """
    if not one.format.outline or len(one.text) > _MAX_STYLED_WIDTH:
        return False
    if one.marker and one.text == one.marker.text:
        return False  # an empty line that kept the style of the heading above it
    width = display_width(one.text)
    if one.format.outline_is_direct:
        is_sentence = width > _MAX_SENTENCE_WIDTH and one.text.endswith(tuple("。；，;,."))
        if is_sentence or not any(map(str.isalpha, one.text)):
            return False
    return width <= _MAX_STYLED_WIDTH


def _missing_siblings(
    styled: dict[int, int], unstyled: Unstyled, paragraphs: Mapping[int, Paragraph]
) -> dict[int, int]:
    """Return the levels of headings whose style was forgotten, as 二、 between 一、 and 三、."""
    labels = unstyled.labels
    found = {}
    last: dict[tuple[str, int], int] = {}
    for i in (i for i in styled if i in labels):
        before, last[labels[i].style, styled[i]] = last.get((labels[i].style, styled[i])), i
        if before is None or labels[i].number[-1] != labels[before].number[-1] + 2:
            continue
        for j in range(before + 1, i):
            fits = (
                j in labels and labels[j].follows(labels[before]) and labels[i].follows(labels[j])
            )
            if fits and j not in styled and reads_as_title(paragraphs[j].text, labels[j]):
                found[j] = styled[i]
                break
    return found


def _inferred_levels(
    styled: dict[int, int],
    inferred: dict[int, int],
    paragraphs: Mapping[int, Paragraph],
    unstyled: Unstyled,
) -> dict[int, int]:
    """Return the levels of the inferred headings in stretches where the author used no styles.

    Those are all of a document with hardly any, a section that holds most of the text, and,
    where the lines stand out, the deepest styled sections and long undivided ones.
    """
    whole = sum(len(one.text) for one in paragraphs.values())
    deepest = max(styled.values(), default=0)
    levels: dict[int, int] = {}
    for start, end in pairwise([-1, *sorted(styled), max(paragraphs, default=0) + 1]):
        inside = [i for i in range(start + 1, end) if i in paragraphs]
        found = [i for i in inside if i in inferred]
        length = sum(len(paragraphs[i].text) for i in inside)
        floor = 0 if start < 0 or is_contents_title(paragraphs[start].text) else styled[start]
        if len(styled) < _MIN_STYLED_HEADINGS or 3 * length > 2 * whole:
            shift = floor - inferred.get(start, 0)
            levels |= {i: max(inferred[i] + shift, 1) for i in found}
        elif floor == deepest or (length > _LONG_SECTION and styled.get(end, 1) <= floor):
            finer = [i for i in found if inferred[i] > inferred.get(start, 0)]
            kept = [i for i in finer if unstyled.stands_out(i) or paragraphs[i].text[0] == "第"]
            levels |= {i: floor + inferred[i] for i in kept}
    return levels
