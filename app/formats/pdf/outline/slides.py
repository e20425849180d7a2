"""Give each slide of a deck its title, which is told by its place and not by a shared type."""

from collections.abc import Sequence
from itertools import groupby

from app.formats.pdf.elements import Passage, Title, Unit
from app.formats.pdf.markers import BULLET
from app.formats.pdf.outline.candidates import MAX_LINES, MAX_WIDTH

# From how slides are usually laid out; no deck was measured.
_TOP = 0.3  # of the slide's height
_SPARSE = 3  # passages; a slide with no more opens a part, and its title may stand anywhere
_MIN_TITLED = 0.6  # the share of a deck's slides that have a title
_LARGER = 1.05  # the least ratio of type sizes that sets a title apart


def slide_titles(units: Sequence[Unit]) -> set[int]:
    """Return the indexes of the slides' titles, or none unless most pages have one."""
    passages = [(n, unit) for n, unit in enumerate(units) if isinstance(unit, Passage)]
    slides = [dict(group) for _, group in groupby(passages, key=lambda pair: pair[1].page.number)]
    listed = {unit.page.number for unit in units if isinstance(unit, Title)}
    slides = [slide for slide in slides if next(iter(slide.values())).page.number not in listed]
    titles = {n for slide in slides if (n := _title(slide)) is not None}
    return titles if len(titles) >= _MIN_TITLED * len(slides) else set()


def _title(slide: dict[int, Passage]) -> int | None:
    """Return the index of the largest words at the top, if larger or bolder than most others."""
    sparse = len(slide) <= _SPARSE
    short = [n for n, passage in slide.items() if _could_be_title(passage)]
    high = [n for n in short if sparse or slide[n].rect.top < _TOP * slide[n].page.frame.height]
    if not high:
        return None
    best = max(high, key=lambda n: (slide[n].style.size, -slide[n].rect.top))
    style = slide[best].style
    others = [passage.style for n, passage in slide.items() if n != best]
    weaker = sum((_LARGER * o.size < style.size) or (style.bold and not o.bold) for o in others)
    return best if 2 * weaker >= len(others) else None


def _could_be_title(passage: Passage) -> bool:
    first = passage.texts[0]
    if passage.is_code or first.in_contents or first.line.runs[0].angle:
        return False
    short = len(passage.texts) <= MAX_LINES and len(passage.text) <= MAX_WIDTH
    return short and sum(map(str.isalpha, passage.text)) > 1 and not BULLET.match(passage.text)
