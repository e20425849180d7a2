"""Tell which numbered lines are headings, and which are the items of lists."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from app.document.headings import labelled_headings, reads_as_title
from app.document.numbering import CLAUSE, Label
from app.formats.pdf.elements import Passage, Title, Unit
from app.formats.pdf.markers import label_of
from app.formats.pdf.outline.candidates import MAX_WIDTH, Candidate
from app.formats.pdf.outline.levels import is_decimal, is_named
from app.formats.pdf.outline.looks import Look

_LIST_STYLES = ("1.", "(1)", "1)", "①")

# Round figures, checked on the corpus of 12 PDFs and on 9 other manuals and reports.
MIN_SERIES = 3  # headings: fewer show no habit of the author's
_MOSTLY_TITLES = 0.8  # of the lines in a look; then its short sentences are headings too
_SHORT_SENTENCE = 30  # characters
_MAX_LONE_NUMBER = 15  # a higher one out of all sequence, as in "17 CFR 276", is part of the words
_PARENT_REACH = 30  # headings back, among which a plain subsection's parent is looked for
_EARLY_BREAK = 0.75  # of the page's height: text that ends above this was broken off early


def numbered(candidates: Sequence[Candidate], units: Sequence[Unit]) -> list[Candidate]:
    labels = {c: c.label for c in candidates if c.label}
    by_text = _by_numbering_alone(units)
    related = _in_sequence(labels)
    vouched = related | {c for c in labels if c.index in by_text}
    groups: dict[tuple[str, Look], list[Candidate]] = defaultdict(list)
    for c, label in labels.items():
        groups[label.style, c.look].append(c)
    styled = {c for group in groups.values() for c in _set_as_headings(group, labels, vouched)}
    styled = _without_bold_lists(styled | {c for c in labels if c.listed}, labels)
    styles = Counter(labels[c].style for c in styled)
    found: list[Candidate] = []
    for c, label in labels.items():
        if (
            c in styled
            or (c.index in by_text and _trusted_in_plain_type(label, found, styles))
            or (c in related and reads_as_title(c.text, label) and _placed_as_heading(c, units))
        ):
            found.append(c)
    return [*found, *_missing_siblings(found, labels)]


def _missing_siblings(
    found: list[Candidate], labels: dict[Candidate, Label]
) -> Iterator[Candidate]:
    """Yield the titles that fill a gap of one in the headings' numbers.

    Between headings 5 and 7, a title numbered 6 is one too, whatever type it was left in.
    So is 5.1 between 5 and 5.2.
    """
    spare: dict[tuple[str, tuple[int, ...]], list[Candidate]] = defaultdict(list)
    taken = set(found)
    for c, label in labels.items():
        if c not in taken and reads_as_title(c.text, label):
            spare[label.style, label.number].append(c)
    latest: dict[str, Candidate] = {}
    numbers: dict[tuple[int, ...], Candidate] = {}
    for c in found:
        style, (*parent, last) = labels[c].style, labels[c].number
        before, latest[style] = latest.get(style), c
        if parent and last == 2:
            before = numbers.get(tuple(parent))
        elif before and labels[before].number != (*parent, last - 2):
            before = None
        if is_decimal(labels[c]):
            numbers[labels[c].number] = c
        if before:
            between = spare[style, (*parent, last - 1)]
            between = [other for other in between if before.index < other.index < c.index]
            yield from between if len(between) == 1 else ()


def _by_numbering_alone(units: Sequence[Unit]) -> set[int]:
    def line(unit: Unit) -> str:
        if isinstance(unit, Passage) and not (unit.is_code or unit.texts[0].in_contents):
            return unit.text[:MAX_WIDTH]
        return unit.text if isinstance(unit, Title) else "…"

    lines = [line(unit) for unit in units]
    labels = {n: label for n, text in enumerate(lines) if (label := label_of(text))}
    return set(labelled_headings(lines, labels))


def _in_sequence(labels: dict[Candidate, Label]) -> set[Candidate]:
    """Find the candidates whose number is next to that of a sibling, parent or child."""
    related: set[Candidate] = set()
    latest: dict[tuple[str, tuple[int, ...]], Candidate] = {}
    for c, label in labels.items():
        *parent, last = label.number
        family = "1" if is_decimal(label) else label.style
        # "2 Forms" goes on from "1 Bids", even after a list that is numbered "1.", "2.".
        for series in (family, family + c.text.lstrip("0123456789")[:1] * (label.style == "1.")):
            if before := latest.get((series, (*parent, last - 1) if last > 1 else tuple(parent))):
                related |= {before, c}
            latest[series, label.number] = c
    return related


def _set_as_headings(
    group: list[Candidate], labels: dict[Candidate, Label], vouched: set[Candidate]
) -> list[Candidate]:
    """Return the headings among lines that share a kind of number and a look of their own."""
    label, look = labels[group[0]], group[0].look
    titles = [c for c in group if _is_title(c, labels[c])]
    strong = look.larger or look.bold
    if not look.stands_out or 2 * len(titles) <= len(group):
        return []
    if label.style == CLAUSE:
        return titles if strong else []
    if len(titles) >= _MOSTLY_TITLES * len(group):
        titles = [
            c for c in group if c in titles or (c in vouched and len(c.text) < _SHORT_SENTENCE)
        ]
    if look.larger or (look.bold and is_named(label)):
        return [c for c in titles if c in vouched or labels[c].number[0] <= _MAX_LONE_NUMBER]
    return [c for c in titles if c in vouched]


def _is_title(c: Candidate, label: Label) -> bool:
    if c.is_sentence and not (is_named(label) and "。" not in c.text):
        return False
    return len(label.number) > 1 or not label.rest[:1].islower()


def _without_bold_lists(styled: set[Candidate], labels: dict[Candidate, Label]) -> set[Candidate]:
    """Drop the candidates that are only the items of a list in bold.

    Where sections are numbered 1.1 in large type, "1." at the text's size opens a list.
    """
    if sum(len(labels[c].number) > 1 and c.look.larger for c in styled) < MIN_SERIES:
        return styled
    return {c for c in styled if c.listed or c.look.larger or labels[c].style not in _LIST_STYLES}


def _trusted_in_plain_type(label: Label, found: list[Candidate], styles: Counter[str]) -> bool:
    """Tell whether a number makes a heading of a line in plain type.

    Where headings have type of their own, a number in plain type is usually a list's.
    """
    if styles.total() < MIN_SERIES or label.style in ("一、", "(一)"):
        return True
    if is_named(label):
        return bool(label.rest) and styles[label.style] < 2
    parent = label.number[:-1]
    return bool(parent) and any(
        c.label and c.label.number == parent for c in found[-_PARENT_REACH:]
    )


def _placed_as_heading(c: Candidate, units: Sequence[Unit]) -> bool:
    """Tell whether N.1 comes straight after line N, or a page was broken early to start with it."""
    assert c.label
    if not is_decimal(c.label):
        return False
    following = units[c.index + 1] if c.index + 1 < len(units) else None
    child = label_of(following.text) if isinstance(following, Passage | Title) else None
    if child and child.number == (*c.label.number, 1):
        return True
    before = units[c.index - 1]
    last = before.texts[-1] if isinstance(before, Passage) else before
    return last.page.number < c.page and last.rect.bottom < _EARLY_BREAK * last.page.frame.height
