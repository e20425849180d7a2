"""How far a piece of text stands out from the document's running text."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from app.formats.pdf.elements import Passage, Title, Unit
from app.formats.pdf.mending import CJK
from app.formats.pdf.page import Style

_HAN = re.compile(f"[{CJK}]")

# From the usual scale of type sizes.
_LARGER = 1.09  # the least step up in size that a reader notices: 10 to 11, but not 11 to 11.5
_SMALL_PRINT = 0.88  # of the body's type size: nothing smaller stands out, however it is set
_DEFAULT_SIZE = 10.0  # points, where there is no text
_MAX_ACRONYM = 3  # letters; so few capitals are a name, and not emphasis
# Round figures, which give the right body type on the corpus of 12 PDFs.
_SENTENCE_WEIGHT = 3  # of a character in a sentence, where one in any other line weighs 1
_MIN_SIZE_SHARE = 0.5  # of the text in the commonest size, for a larger size to be the body's
_MIN_BODY_SHARE = 0.06  # of all the text, for a font or a colour to be one of the body's


class Look(NamedTuple):
    """What headings of one level have in common."""

    size: float  # to the half point
    larger: bool = False
    bold: bool = False
    capitals: bool = False
    italic: bool = False
    other_face: bool = False  # or colour

    @property
    def stands_out(self) -> bool:
        return self.larger or self.bold or self.capitals or self.italic or self.other_face

    @property
    def weight(self) -> int:
        """Its rank among looks of one size."""
        return 4 * self.bold + 2 * self.capitals + self.other_face - self.italic


@dataclass(frozen=True, slots=True, eq=False)
class BodyStyle:
    size: float
    bold: bool
    fonts: frozenset[str]
    colours: frozenset[int]

    def look(self, text: str, style: Style) -> Look:
        han = not text.isascii() and _HAN.search(text) is not None
        capitals = not han and text.isupper() and sum(map(str.isalpha, text)) > _MAX_ACRONYM
        return _look(self, style, han, capitals)


@lru_cache(maxsize=256)
def _look(body: BodyStyle, style: Style, han: bool, capitals: bool) -> Look:
    size = round(2 * style.size) / 2
    bold = style.bold and not body.bold
    if style.size >= _LARGER * body.size:
        # Many Chinese fonts have no bold, so that only a heading's Latin letters show it.
        return Look(size, larger=True, bold=bold or han)
    if style.size < _SMALL_PRINT * body.size:
        return Look(size)
    foreign = style.font not in body.fonts and not style.mono
    other = (foreign or style.colour not in body.colours) and not (bold or style.italic)
    return Look(size, False, bold, capitals, style.italic, other)


def looks_of(units: Sequence[Unit], body: BodyStyle) -> dict[int, Look]:
    """Return the look of each passage and title, by its index."""
    return {
        n: body.look(unit.text, unit.style)
        for n, unit in enumerate(units)
        if isinstance(unit, (Passage, Title))
    }


def find_body_style(units: Sequence[Unit]) -> BodyStyle:
    passages = [u for u in units if isinstance(u, Passage) and not u.texts[0].in_contents]
    prose = [p for p in passages if not p.is_code] or passages
    styles: dict[Style, int] = defaultdict(int)
    for passage in prose:
        # Where there is little text, what ends in a full stop is the better witness.
        weight = _SENTENCE_WEIGHT if passage.text[-1] in ".。" else 1
        for text in passage.texts:
            for run in text.line.runs:
                styles[run.style] += weight * len(run.text)
    sizes: Counter[float] = Counter()
    fonts: Counter[str] = Counter()
    colours: Counter[int] = Counter()
    for style, count in styles.items():
        sizes[style.size] += count
        fonts[style.font] += count
        colours[style.colour] += count
    total, most = sizes.total(), max(sizes.values(), default=0)
    # Footnotes and references can outweigh the text, but are never larger.
    size = max(
        (size for size, count in sizes.items() if count >= _MIN_SIZE_SHARE * most),
        default=_DEFAULT_SIZE,
    )
    return BodyStyle(
        size,
        bold=2 * sum(count for style, count in styles.items() if style.bold) > total,
        fonts=frozenset(font for font, count in fonts.items() if count > _MIN_BODY_SHARE * total),
        colours=frozenset(
            colour for colour, count in colours.items() if count > _MIN_BODY_SHARE * total
        ),
    )
