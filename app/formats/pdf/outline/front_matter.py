"""Find the title, and what else is set large at the front without being a heading."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice, takewhile

from app.document.headings import is_contents_title
from app.formats.pdf.elements import Figure, Passage, Title, Unit
from app.formats.pdf.markers import label_of
from app.formats.pdf.outline.anchoring import fold
from app.formats.pdf.outline.candidates import MAX_WIDTH, Candidate
from app.formats.pdf.outline.levels import is_customary
from app.formats.pdf.outline.looks import BodyStyle, Look
from app.formats.pdf.outline.numbered import MIN_SERIES

# From how books and reports open, and checked on the corpus of 12 PDFs.
_MAX_COVERS = 4  # pages
_MAX_COVER_SHARE = 0.25  # of all the pages
_MAX_BEFORE_CONTENTS = 8  # pages; a later contents page is a chapter's own
_MAX_BEFORE_FIRST = 3  # pages, up to section 1 of a paper that has no contents page
_MAX_OPENING = 40  # passages among which the title is looked for
_MAX_AUTHORS = 20  # passages under the title
_OFF_CENTRE = 20  # points between the middle of the page and that of an author's line
_MAX_PHRASE = 8  # characters: so short a line with a full stop is no sentence
_FOOT = 0.85  # of the page's height: a line below this is an imprint or a note
# From the usual scale of type sizes.
_MIN_TITLE_SIZE = 1.15  # times the body's type size
_SAME_SIZE = 0.3  # points by which type may differ and still be set like the title
_MIN_TEXT_SIZE = 0.9  # of the body's type size: the smallest running text
_MAX_TEXT_SIZE = 1.1  # the largest


def find_title(units: Sequence[Unit], body: BodyStyle) -> int | None:
    """Return the index of the document's title, if it has one.

    It is the largest words at the top of the first page, unless headings are set like them.
    """
    ahead = takewhile(lambda pair: not _ends_opening(pair[1], body), _level_texts(units))
    texts = list(islice(ahead, _MAX_OPENING))
    opening = [(n, u) for n, u in texts if u.page is texts[0][1].page and fold(u.text)]
    if not opening:
        return None
    n, largest = max(opening, key=lambda pair: pair[1].style.size)
    size, text = largest.style.size, largest.text
    if (
        size < _MIN_TITLE_SIZE * body.size
        or len(text) > MAX_WIDTH
        or label_of(text)
        or is_customary(text)
    ):
        return None
    if largest.page.number in _covers(units, body):
        return n
    later = (unit for m, unit in _level_texts(units) if m > n + 1)
    return None if any(abs(unit.style.size - size) < _SAME_SIZE for unit in later) else n


def _ends_opening(unit: Passage | Title, body: BodyStyle) -> bool:
    """Tell whether a unit is a full paragraph in the text's own size.

    A title comes before the first full paragraph; small print may stand over it.
    """
    long = isinstance(unit, Passage) and len(unit.texts) > (1 if unit.text[-1] == "。" else 2)
    return long and _MIN_TEXT_SIZE * body.size < unit.style.size < _MAX_TEXT_SIZE * body.size


def _level_texts(units: Sequence[Unit]) -> Iterator[tuple[int, Passage | Title]]:
    """Yield the titles and the passages that are not set sideways, each with its index."""
    for n, unit in enumerate(units):
        if isinstance(unit, Title) or (
            isinstance(unit, Passage) and not unit.texts[0].line.runs[0].angle
        ):
            yield n, unit


def _covers(units: Sequence[Unit], body: BodyStyle) -> set[int]:
    """Return the opening pages of a longer document that have no running text or first heading."""
    covers: set[int] = set()
    for number, group in groupby(units, key=lambda unit: unit.page.number):
        if number > min(_MAX_COVERS, _MAX_COVER_SHARE * units[-1].page.number):
            break
        if any(_is_text(unit, body) for unit in group):
            break
        covers.add(number)
    return covers


def _is_text(unit: Unit, body: BodyStyle) -> bool:
    if not isinstance(unit, Passage):
        return isinstance(unit, Title)
    label = label_of(unit.text)
    if is_customary(unit.text) or (label and label.number[0] == 1 and label.rest):
        return True
    is_sentence = len(unit.texts) > 2 or (len(unit.text) > _MAX_PHRASE and unit.text[-1] in ".。")
    is_imprint = unit.rect.top > _FOOT * unit.page.frame.height and len(unit.texts) == 1
    return is_sentence and not is_imprint and unit.style.size < _MAX_TEXT_SIZE * body.size


def not_headings(
    candidates: Sequence[Candidate], units: Sequence[Unit], body: BodyStyle, title: int | None
) -> set[Candidate]:
    """Return the candidates on the covers, in the title block, or in an unpaged contents list."""
    covers = _covers(units, body)
    block = _title_block(units, title, _first_section(candidates, units, body))
    found = {c for c in candidates if c.page in covers or c.index in block}
    found |= _before_contents(candidates, units) | _bare_contents(candidates)
    return {c for c in found if not c.listed}


def _first_section(candidates: Sequence[Candidate], units: Sequence[Unit], body: BodyStyle) -> int:
    """Return the index of the first line that heads running text, as a later one like it does."""
    heading: dict[Look, int] = {}
    firsts = []
    for c in candidates:
        if not (c.look.larger or c.look.bold):
            continue
        below = (u for u in units[c.index + 1 : c.index + 3] if not isinstance(u, Figure))
        text = next(below, None)
        if isinstance(text, Passage) and _ends_opening(text, body):
            if c.look in heading:
                firsts.append(heading[c.look])
            heading.setdefault(c.look, c.index)
    return min(firsts, default=len(units))


def _title_block(units: Sequence[Unit], title: int | None, limit: int) -> range:
    """Return the indexes of the title, what is over it, and the centred authors' lines under it."""
    if title is None:
        return range(0)
    end = title + 1
    for unit in units[end : min(end + _MAX_AUTHORS, limit)]:
        centred = abs(unit.rect.x - unit.page.frame.width / 2) < _OFF_CENTRE
        if not (isinstance(unit, Passage) and centred and unit.page is units[title].page):
            break
        if label_of(unit.text) or is_customary(unit.text):
            break
        end += 1
    return range(end)


def _before_contents(candidates: Sequence[Candidate], units: Sequence[Unit]) -> set[Candidate]:
    """Return the candidates ahead of the contents page that are not headings.

    There, only a customary title or what is set like a listed heading is one.
    """
    listed = {c.look for c in candidates if c.listed and c.look.larger}
    pages = (u.page.number for u in units if isinstance(u, Passage) and u.texts[0].in_contents)
    page = next(pages, 0)
    first = next((c.index for c in candidates if c.listed and c.page >= page), 0)
    if page > _MAX_BEFORE_CONTENTS:
        return set()
    front = (c for c in candidates if c.page <= page and c.index < first)
    return {
        c
        for c in front
        if not is_customary(c.text) and (c.page in (1, page) or c.look not in listed)
    }


def _bare_contents(candidates: Sequence[Candidate]) -> set[Candidate]:
    """Return the lines straight after "Contents" that all come again later."""
    following = [n + 1 for n, c in enumerate(candidates) if is_contents_title(c.text)]
    starts = [n for n in following if n < len(candidates) and not candidates[n].listed]
    last = {fold(c.text): c for c in candidates} if starts else {}
    return {c for n in starts for c in takewhile(lambda c: last[fold(c.text)] != c, candidates[n:])}


def before_first_section(loose: Sequence[Candidate], firm: set[Candidate]) -> set[Candidate]:
    """Return the lines on the first page of a numbered document that precede section 1."""
    first = min(firm, key=lambda c: c.index, default=None)
    if first is None or len(firm) < MIN_SERIES or first.page > _MAX_BEFORE_FIRST:
        return set()
    return {c for c in loose if c.page == 1 and c.index < first.index and not is_customary(c.text)}
