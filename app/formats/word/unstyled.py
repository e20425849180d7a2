"""Find the headings of an author who used no styles, from numbering and formatting together."""

import re
from collections import Counter
from collections.abc import Mapping

from app.document.headings import (
    MAX_TITLE_WIDTH,
    display_width,
    is_contents_title,
    nest,
    numbered_headings,
)
from app.document.numbering import CLAUSE, Label, parse_label
from app.formats.word.items import Look, Paragraph
from app.formats.word.lists import BULLET
from app.formats.word.styles import Role

_LARGER = 1.5  # points above the body's size at which a line stands out without bold
_CAPTION = re.compile(r"(?:附?[图表圖]|fig\.?|figure|table|chart)\s*[A-Z]?[-.]?\d", re.IGNORECASE)
_FORM_LINE = re.compile(r"：\s*\S|_{3}|\t|\d\s*年\s*\d+\s*月|@|://")


class Unstyled:
    """``paragraphs`` are those that could be headings, by their index among ``count`` items."""

    def __init__(self, paragraphs: Mapping[int, Paragraph], count: int) -> None:
        self._paragraphs = paragraphs
        self._count = count
        weights: Counter[tuple[float, bool]] = Counter()
        for one in paragraphs.values():
            weights[one.look.size, one.look.bold] += len(one.text)
        size, bold = max(weights, key=weights.__getitem__, default=(0, False))
        self._body = Look(size, bold, centred=False)
        self.labels = {
            i: label
            for i, one in paragraphs.items()
            if len(one.text) <= 2 * MAX_TITLE_WIDTH and (label := parse_label(one.text))
        }

    def stands_out(self, index: int) -> bool:
        look, body = self._paragraphs[index].look, self._body
        return look.size >= body.size + _LARGER or (
            look.bold > body.bold and look.size >= body.size
        )

    def numbered(self) -> dict[int, int]:
        """The levels of the headings that their numbers give away."""
        lines = [self._line(i) for i in range(self._count)]
        levels = self._without_lists(numbered_headings(lines))
        found = {*levels, *self._lookalikes(levels)}
        nested = nest({i: self.labels[i] for i in sorted(found) if i in self.labels})
        return {i: nested.get(i, 1) for i in sorted(found)}

    def _line(self, index: int) -> str:
        one = self._paragraphs.get(index)
        return one.text[: 4 * MAX_TITLE_WIDTH] if one else "…"

    def _without_lists(self, levels: dict[int, int]) -> dict[int, int]:
        """Plain automatic items that have only other items below them are a nested list."""
        votes: Counter[str] = Counter()
        plain = [i for i in levels if self._paragraphs[i].marker and not self.stands_out(i)]
        styles = {i: self.labels[i].style for i in plain if i in self.labels}
        for i, style in styles.items():
            votes[style] += 1 if style.startswith("第") or self._has_prose(i, levels) else -1
        return {i: level for i, level in levels.items() if votes[styles.get(i, "")] >= 0}

    def _has_prose(self, index: int, levels: dict[int, int]) -> bool:
        for i in range(index + 1, self._count):
            if levels.get(i, 99) <= levels[index]:
                break
            if i not in self._paragraphs or not self._paragraphs[i].marker:
                return True
        return False

    def _lookalikes(self, levels: dict[int, int]) -> set[int]:
        """Numbered lines that are set as the headings are, though their run is broken."""
        known = {self._kind(i) for i in levels if i in self.labels and self.stands_out(i)}
        return {i for i in self.labels if self._kind(i) in known and self._is_title(i)}

    def _kind(self, index: int) -> tuple[str, float, bool]:
        look = self._paragraphs[index].look
        return self.labels[index].style, look.size, look.bold

    def _is_title(self, index: int) -> bool:
        one = self._paragraphs[index]
        label: Label | None = self.labels.get(index)
        text = label.rest if label else one.text
        return (
            len(one.text) <= MAX_TITLE_WIDTH
            and display_width(one.text) <= MAX_TITLE_WIDTH
            and any(map(str.isalpha, text))
            and not text.endswith(tuple("。.，,；;、！!" if label else "。.，,；;、！!：:"))
            and "。" not in text
            and not (label and label.style == CLAUSE)
        )

    def formatted(self, numbered: dict[int, int]) -> set[int]:
        """Short lines that stand out, have text below them, and are set like some other heading."""
        candidates = {i for i in self._paragraphs if i not in numbered and self._is_set_apart(i)}
        candidates = self._with_text_below(candidates, numbered)
        looks = Counter(self._paragraphs[i].look for i in (*candidates, *numbered))
        prose = (i for i, one in self._paragraphs.items() if self._is_prose(i, one))
        opening = min(next(prose, self._count), min(numbered, default=self._count))
        # A look that only the opening lines have is that of the title or the cover.
        later = {self._paragraphs[i].look for i in (*candidates, *numbered) if i >= opening}
        return {
            i
            for i in candidates
            if (look := self._paragraphs[i].look) in later
            and (looks[look] > 1 or look.size >= self._body.size + _LARGER)
        }

    def _is_prose(self, index: int, one: Paragraph) -> bool:
        return not self.stands_out(index) and not one.look.centred

    def _is_set_apart(self, index: int) -> bool:
        one = self._paragraphs[index]
        return (
            self.stands_out(index)
            and self._is_title(index)
            and one.format.role is Role.BODY
            and not (one.marker and one.marker.text == BULLET)
            and not (_CAPTION.match(one.text) or is_contents_title(one.text))
            and not (index not in self.labels and _FORM_LINE.search(one.text))
        )

    def _with_text_below(self, candidates: set[int], numbered: dict[int, int]) -> set[int]:
        """A heading has text or a lesser heading below it, as a signature has not."""
        kept = set(numbered)
        for i in sorted(candidates, reverse=True):
            below = self._paragraphs.get(i + 1)
            if below is None:
                heads = i + 1 < self._count
            elif i + 1 in kept:
                heads = below.look < self._paragraphs[i].look
            else:
                heads = below.look[:2] < self._paragraphs[i].look[:2] and i + 1 not in candidates
            # The last of several lines that are set alike is no more a heading than the others.
            above = self._paragraphs.get(i - 1)
            if heads and not (
                above and i - 1 in candidates and above.look == self._paragraphs[i].look
            ):
                kept.add(i)
        return kept - numbered.keys()

    def levels(self, numbered: dict[int, int], formatted: set[int]) -> dict[int, int]:
        """Fit the formatted headings among the numbered levels by how prominent they are."""
        looks: dict[int, Counter[Look]] = {}
        for i, level in numbered.items():
            looks.setdefault(level, Counter())[self._paragraphs[i].look] += 1
        usual = {level: looks[level].most_common(1)[0][0] for level in sorted(looks)}

        def rank(look: Look) -> tuple[float, ...]:
            level = next((level for level, other in usual.items() if look >= other), 99)
            if usual.get(level) == look:
                return (level,)
            return (level - 0.5, -look.size, -look.bold, -look.centred)

        ranks: dict[int, tuple[float, ...]] = {i: (level,) for i, level in numbered.items()}
        ranks |= {i: rank(self._paragraphs[i].look) for i in formatted}
        order = {rank: level for level, rank in enumerate(sorted(set(ranks.values())), 1)}
        return {i: order[ranks[i]] for i in sorted(ranks)}
