"""How far a piece of text stands out from the document's running text."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from app.formats.pdf.elements import Passage, Unit
from app.formats.pdf.mending import is_cjk
from app.formats.pdf.page import Style

_LARGER = 1.09  # the least step up in size that a reader notices: 10 to 11, but not 11 to 11.5
_SMALL_PRINT = 0.88  # of the body's type size: nothing smaller stands out, however it is set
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
        return any(self[1:])

    @property
    def weight(self) -> int:
        """Its rank among looks of one size."""
        return 4 * self.bold + 2 * self.capitals + self.other_face - self.italic


@dataclass(frozen=True, slots=True)
class BodyStyle:
    size: float
    bold: bool
    fonts: frozenset[str]
    colours: frozenset[int]

    def look(self, text: str, style: Style) -> Look:
        size = round(2 * style.size) / 2
        bold = style.bold and not self.bold
        if style.size >= _LARGER * self.size:
            # In mixed scripts, only the Latin font may have a bold.
            return Look(size, larger=True, bold=bold or any(map(is_cjk, text)))
        if style.size < _SMALL_PRINT * self.size:
            return Look(size)
        capitals = text.isupper() and sum(map(str.isalpha, text)) > 3 and not any(map(is_cjk, text))
        foreign = style.font not in self.fonts and not style.mono
        other = (foreign or style.colour not in self.colours) and not (bold or style.italic)
        return Look(size, False, bold, capitals, style.italic, other)


def find_body_style(units: Sequence[Unit]) -> BodyStyle:
    passages = [u for u in units if isinstance(u, Passage) and not u.texts[0].in_contents]
    prose = [p for p in passages if not p.is_code] or passages
    styles: Counter[Style] = Counter()
    for passage in prose:
        for text in passage.texts:
            for run in text.line.runs:
                # Where there is little text, what ends in a full stop is the better witness.
                styles[run.style] += len(run.text) * (3 if passage.text[-1] in ".。" else 1)
    sizes: Counter[float] = Counter()
    fonts: Counter[str] = Counter()
    colours: Counter[int] = Counter()
    for style, count in styles.items():
        sizes[style.size] += count
        fonts[style.font] += count
        colours[style.colour] += count
    total, most = styles.total(), max(sizes.values(), default=0)
    # Footnotes and references can outweigh the text, but are never larger.
    size = max(
        (size for size, count in sizes.items() if count >= _MIN_SIZE_SHARE * most), default=10.0
    )
    return BodyStyle(
        size,
        bold=2 * sum(count for style, count in styles.items() if style.bold) > total,
        fonts=frozenset(font for font, count in fonts.items() if count > _MIN_BODY_SHARE * total),
        colours=frozenset(
            colour for colour, count in colours.items() if count > _MIN_BODY_SHARE * total
        ),
    )
