"""Find the headings of an author who used no styles, from numbering and formatting together."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from app.document.headings import (
    MAX_TITLE_WIDTH,
    display_width,
    is_contents_title,
    labelled_headings,
    nest,
)
from app.document.numbering import CLAUSE, Label
from app.formats.word.items import Look, Paragraph
from app.formats.word.lists import BULLET
from app.formats.word.styles import Role

_LARGER = 1.5  # points above the body's size at which a line stands out by size alone
_LONGEST = 2 * MAX_TITLE_WIDTH  # characters, beyond which a line is surely no title
_BELOW_ALL = 99
_CAPTION = re.compile(r"(?:附?[图表圖]|fig\.?|figure|table|chart)\s*[A-Z]?[-.]?\d", re.IGNORECASE)
_FORM_LINE = re.compile(r"：\s*\S|_{3}|\t|\d\s*年\s*\d+\s*月|@|://")
_SENTENCE_END = tuple("。.，,；;、！!")


def body_look(paragraphs: Iterable[Paragraph]) -> Look:
    """Return the size and weight of most of the prose or, with no prose, the plainest in use."""
    weights: Counter[Look] = Counter()
    for one in paragraphs:
        is_prose = len(one.text) > MAX_TITLE_WIDTH / 2 or one.text.endswith(_SENTENCE_END)
        weights[Look(one.look.size, one.look.bold, centred=False)] += len(one.text) * is_prose
    return min(weights, key=lambda look: (-weights[look], look), default=Look(0, False, False))


class Unstyled:
    """``paragraphs`` are those that could be headings, by their index among ``count`` items."""

    def __init__(
        self, paragraphs: Mapping[int, Paragraph], labels: Mapping[int, Label], count: int
    ) -> None:
        self._paragraphs = paragraphs
        self._count = count
        self._body = body_look(paragraphs.values())
        self.labels = {i: label for i, label in labels.items() if i in paragraphs}

    def stands_out(self, index: int) -> bool:
        one = self._paragraphs[index]
        larger = one.look.size - self._body.size
        # Bold small print is a caption or a remark, unless it has a number.
        is_bolder = one.look.bold > self._body.bold and (larger >= 0 or index in self.labels)
        return is_bolder or larger >= _LARGER or (larger > 0 and one.coloured)

    def numbered(self) -> dict[int, int]:
        """Return the levels of the headings that their numbers give away."""
        paragraphs = self._paragraphs
        lines = [paragraphs[i].text if i in paragraphs else "…" for i in range(self._count)]
        levels = self._without_lists(labelled_headings(lines, self.labels))
        found = sorted({*levels, *self._lookalikes(levels)})
        nested = nest({i: self.labels[i] for i in found if i in self.labels})
        return {i: nested.get(i, 1) for i in found}

    def _without_lists(self, levels: dict[int, int]) -> dict[int, int]:
        """Drop plain automatic items that have only other items below, being a nested list."""
        votes: Counter[str] = Counter()
        plain = [i for i in levels if self._paragraphs[i].marker and not self.stands_out(i)]
        styles = {i: self.labels[i].style for i in plain if i in self.labels}
        for i, style in styles.items():
            votes[style] += 1 if style.startswith("第") or self._has_prose(i, levels) else -1
        return {i: level for i, level in levels.items() if votes[styles.get(i, "")] >= 0}

    def _has_prose(self, index: int, levels: dict[int, int]) -> bool:
        for i in range(index + 1, self._count):
            if levels.get(i, _BELOW_ALL) <= levels[index]:
                break
            if i not in self._paragraphs or not self._paragraphs[i].marker:
                return True
        return False

    def _lookalikes(self, levels: dict[int, int]) -> set[int]:
        """Find the numbered lines that are set as the headings are, though their run is broken."""
        kinds = {i: (label.style, self._look(i)[:2]) for i, label in self.labels.items()}
        known = {kinds[i] for i in levels if i in kinds and self.stands_out(i)}
        return {i for i, kind in kinds.items() if kind in known and self._is_title(i)}

    def _look(self, index: int) -> Look:
        return self._paragraphs[index].look

    def _is_title(self, index: int) -> bool:
        line, label = self._paragraphs[index].text, self.labels.get(index)
        words = label.rest if label else line
        return (
            display_width(line[:_LONGEST]) <= MAX_TITLE_WIDTH
            and any(map(str.isalpha, words))
            and not (words.endswith(_SENTENCE_END) or "。" in words)
            and (label.style != CLAUSE if label else not words.endswith(("：", ":")))
        )

    def set_apart(self, numbered: dict[int, int]) -> set[int]:
        """Find the other short lines that stand out."""
        return {i for i in self._paragraphs if i not in numbered and self._is_set_apart(i)}

    def formatted(self, set_apart: set[int], numbered: dict[int, int]) -> set[int]:
        """Keep the lines ``set_apart`` that have text below, and are set like another heading."""
        found = self._with_text_below(set_apart, numbered)
        looks = Counter(map(self._look, (*found, *numbered)))
        prose = (i for i in self._paragraphs if not (self.stands_out(i) or self._look(i).centred))
        opening = min(next(prose, self._count), min(numbered, default=self._count))
        # A look that only the opening lines have is that of the title or the cover.
        later = {self._look(i) for i in (*found, *numbered) if i >= opening}
        usual = {
            look for look in later if looks[look] > 1 or look.size >= self._body.size + _LARGER
        }
        return {i for i in found if self._look(i) in usual}

    def _is_set_apart(self, index: int) -> bool:
        one = self._paragraphs[index]
        return (
            self.stands_out(index)
            and self._is_title(index)
            and one.format.role is Role.BODY
            and not (one.marker and one.marker.text == BULLET)
            and not (_CAPTION.match(one.text) or is_contents_title(one.text))
            and (index in self.labels or not _FORM_LINE.search(one.text))
        )

    def _with_text_below(self, set_apart: set[int], numbered: dict[int, int]) -> set[int]:
        """Keep the lines that have text or a lesser heading below, as a signature has not."""
        kept = set(numbered)
        for i in sorted(set_apart, reverse=True):
            if i + 1 in set_apart or i + 1 in numbered:
                heads = i + 1 in kept and self._look(i + 1) < self._look(i)
            else:
                heads = i + 1 < self._count and not self._is_contents_title(i + 1)
            # The last of several lines that are set alike is no more a heading than the others.
            if heads and not (i - 1 in set_apart and self._look(i - 1) == self._look(i)):
                kept.add(i)
        return kept - numbered.keys()

    def _is_contents_title(self, index: int) -> bool:
        return index in self._paragraphs and is_contents_title(self._paragraphs[index].text)

    def levels(self, numbered: dict[int, int], formatted: set[int]) -> dict[int, int]:
        """Fit the formatted headings among the numbered levels by how prominent they are."""
        looks: dict[int, Counter[Look]] = {}
        for i, level in numbered.items():
            looks.setdefault(level, Counter())[self._look(i)] += 1
        usual = {level: looks[level].most_common(1)[0][0] for level in sorted(looks)}

        def rank(look: Look) -> tuple[float, ...]:
            level = next((level for level, other in usual.items() if look >= other), _BELOW_ALL)
            if usual.get(level) == look:
                return (level,)
            return (level - 0.5, -look.size, -look.bold, -look.centred)

        ranks: dict[int, tuple[float, ...]] = {i: (level,) for i, level in numbered.items()}
        ranks |= {i: rank(self._look(i)) for i in formatted}
        order = {rank: level for level, rank in enumerate(sorted(set(ranks.values())), 1)}
        return {i: order[ranks[i]] for i in sorted(ranks)}
