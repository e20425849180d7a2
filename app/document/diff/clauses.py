"""Find the numbers that open a section's paragraphs, and tell them from figures and mentions."""

import re
from collections import defaultdict
from collections.abc import Container, Sequence
from itertools import pairwise
from typing import NamedTuple

from app.document.diff.labels import written_label
from app.document.diff.words import Role, Word, key_of, without_markup
from app.document.numbering import CLAUSE, Label, parse_label
from app.document.sentences import Range

_OPENING = 60  # characters that hold a label and the start of what follows it
_LETTERED = re.compile(r"[(（]?(?:[a-z]|[ivx]{2,4})[)）]|[a-z](?=\. )")
_UNFINISHED = re.compile(r"[\w,，、》]")  # as the last character of a paragraph
_ITEM_STYLES = ("一、", "(一)", "(1)", "1)", "I.", "A.", "①")


class Numbered(NamedTuple):
    word: Word
    is_clause: bool  # 第五条, "Article 5" or "14.2", and not the "(1)" of an item


_Found = tuple[int, Word, Label]  # with the start of its paragraph


def find_labels(text: str, paragraphs: Sequence[Range], title: str) -> dict[int, Numbered]:
    """Return the labels of a section's paragraphs, by the paragraphs' starts."""
    found: dict[int, Numbered] = {}
    figures: list[_Found] = []
    named: list[_Found] = []
    items: list[_Found] = []
    for start, end in paragraphs:
        opening = without_markup(text[start : min(end, start + _OPENING)])
        line = opening.lstrip()
        lettered = _LETTERED.match(line)
        if not (written := lettered[0] if lettered else written_label(line)):
            continue
        at = start + len(opening) - len(line)
        word = Word(at, at + len(written), key_of(written), Role.LABEL)
        label = parse_label(line)
        is_stopped = line.startswith((".", "．", "、"), len(written))
        if not label:
            found[start] = Numbered(word, False)
        elif label.style in _ITEM_STYLES or (label.style == "1." and is_stopped):
            items.append((start, word, label))
        elif not label.rest[:1].islower():  # as in "Article 5 applies" and "2 days"
            (figures if label.style[0] == "1" else named).append((start, word, label))
    # A line of a PDF may open with the "30." or the "Section 5." that ends a sentence.
    run_on = {
        start
        for (above, end), (start, _) in pairwise(paragraphs)
        if _UNFINISHED.match(text, max(end - 1, above), end)
    }
    found |= {start: Numbered(word, False) for start, word, _ in _without_figures(items, run_on)}
    found |= {start: Numbered(word, True) for start, word, _ in _without_mentions(named, run_on)}
    for start, word, label in _in_series(figures, parse_label(title)):
        found[start] = Numbered(word, len(label.number) > 1)
    return found


def _without_figures(items: Sequence[_Found], run_on: Container[int]) -> list[_Found]:
    """Drop an item's number that goes on from the line above, unless it is in a series."""
    numbers = {(label.style, label.number[0]) for _, _, label in items}
    near = {(style, number + step) for style, number in numbers for step in (-1, 1)}
    return [i for i in items if i[0] not in run_on or (i[2].style, i[2].number[0]) in near]


def _without_mentions(named: Sequence[_Found], run_on: Container[int]) -> list[_Found]:
    """Drop a 第N条 or an "Article N" that is part of a sentence, unless it comes in its turn."""
    labels = [label for _, _, label in named]

    def is_label(n: int, start: int, label: Label) -> bool:
        is_next = n > 0 and label.follows(labels[n - 1])
        is_followed = n + 1 < len(labels) and labels[n + 1].follows(label)
        is_set_off = label.spaced or label.rest[:1] in ("", "【", "(")
        if is_next or is_followed:
            return is_set_off or label.style == CLAUSE
        return is_set_off and start not in run_on

    return [found for n, found in enumerate(named) if is_label(n, found[0], labels[n])]


def _in_series(figures: Sequence[_Found], heading: Label | None) -> list[_Found]:
    """Keep the bare figures that count up from 1, or go on from the heading's number.

    "30 Days" and "1.5 米" open just like numbered paragraphs.
    """
    series: defaultdict[tuple[int, ...], list[_Found]] = defaultdict(list)
    for found in figures:
        series[found[2].number[:-1]].append(found)
    kept: list[_Found] = []
    for prefix, members in series.items():
        numbers = [label.number[-1] for _, _, label in members]
        counts_up = numbers == [*range(1, len(numbers) + 1)]
        is_under_heading = heading is not None and heading.number == prefix and numbers[0] == 1
        if is_under_heading or (counts_up and len(numbers) > 1):
            kept += members
    return kept
