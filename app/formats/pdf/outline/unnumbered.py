"""Tell which lines without a number are headings, from their type."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from app.document.headings import is_contents_title
from app.formats.pdf.elements import Passage, Title, Unit
from app.formats.pdf.markers import is_item
from app.formats.pdf.outline.anchoring import fold
from app.formats.pdf.outline.candidates import Candidate
from app.formats.pdf.outline.levels import is_customary
from app.formats.pdf.outline.looks import Look
from app.formats.pdf.outline.numbered import MIN_SERIES

_ASIDE = re.compile(
    r"(?i)(?:notes?|tips?|warning|caution|notice|important|注意?|说明|提示|警告)\W*"
)
_SIGNED = re.compile(r"(?:^|\s)/ ?[sS] ?/")

# By convention, and checked on the corpus of 12 PDFs and on 9 other manuals and reports.
_LEADING = 0.35  # of the type size: the tallest gap between the lines of one block
_MIN_TEXT_SIZE = 0.8  # of a heading's type size; what is smaller is not its text
_MIN_TITLE_SHARE = 1 / 3  # of the passages in a look, for it to be kept for titles
_TEXT_REACH = 4  # units after a heading, among which its text must start
_MIN_TEXT = 80  # characters: a longer passage is text, whatever its type
_MAX_LABEL = 20  # characters, of a line in a stack of labels
_MAX_SYMBOL = 3  # characters: so short a line in lower case is part of a formula
_SIGNATURE_LINES = 2  # under "/s/": the name and the office


def unnumbered(
    candidates: Sequence[Candidate],
    firm: set[Candidate],
    units: Sequence[Unit],
    looks: Mapping[int, Look],
) -> Iterator[Candidate]:
    """Yield the headings without a number: short lines in a look that is kept for short lines.

    ``firm`` are known to be headings.
    """
    vouched = {c.look for c in firm}
    # An author who numbers subsections would have numbered a bold line that was one.
    decimal = sum(bool(c.label and len(c.label.number) > 1) for c in firm) >= MIN_SERIES
    intruders = _larger_than_their_section(candidates, firm) if decimal else set()
    uses = Counter(look for n, look in looks.items() if isinstance(units[n], Passage))
    titles = {c.index: c.text for c in firm}
    groups: dict[Look, list[Candidate]] = defaultdict(list)
    for c in candidates:
        if c in firm or not (c.look.stands_out or is_contents_title(c.text)):
            continue
        if c in intruders or _restates(c, titles) or _is_signature(c, units):
            continue
        if c.index + 1 in titles and _is_lead_in(units[c.index], units[c.index + 1]):
            continue
        if is_contents_title(c.text) or is_customary(c.text):
            yield c
        elif _reads_as_title(c) and (c.look.larger or not decimal):
            groups[c.look].append(c)
    for look, group in groups.items():
        kept_for_titles = look in vouched or len(group) >= _MIN_TITLE_SHARE * uses[look]
        if kept_for_titles and (look.larger or look.bold or len(group) >= MIN_SERIES):
            yield from (c for c in group if _leads_text(c, units, looks))


def _larger_than_their_section(
    candidates: Sequence[Candidate], firm: set[Candidate]
) -> set[Candidate]:
    """Find the lines between numbered subsections that are set at least as large as the heading.

    They belong to something pasted in.
    """
    intruders: set[Candidate] = set()
    between: list[Candidate] = []
    last: Candidate | None = None
    for c in candidates:
        if c not in firm:
            between.append(c)
            continue
        if last and c.label and len(c.label.number) > 1:
            intruders.update(other for other in between if other.look.size >= last.look.size)
        last, between = c, []
    looks = {c.look for c in intruders} - {c.look for c in firm}
    return intruders | {c for c in between if c.look in looks}


def _restates(c: Candidate, titles: dict[int, str]) -> bool:
    """Tell whether a line in large type repeats the heading above it, as a form's name does."""
    return c.look.larger and fold(c.text) in fold(titles.get(c.index - 1, ""))


def _is_lead_in(line: Unit, heading: Unit) -> bool:
    """Tell whether a line, such as a company's name, is set as the first line of a heading."""
    assert isinstance(line, Passage | Title) and isinstance(heading, Passage | Title)
    gap = heading.rect.top - line.rect.bottom
    return line.style == heading.style and 0 < gap < _LEADING * line.style.size


def _is_signature(c: Candidate, units: Sequence[Unit]) -> bool:
    """Tell whether a line is a filing's "/s/ Name", or the name or the office under it."""
    above = units[max(c.index - _SIGNATURE_LINES, 0) : c.index + 1]
    on_page = (u for u in above if isinstance(u, Passage) and u.page.number == c.page)
    return any(_SIGNED.search(unit.text) for unit in on_page)


def _reads_as_title(c: Candidate) -> bool:
    text = c.text
    if c.is_sentence or _ASIDE.fullmatch(text) or text[0] in "(（[□☐" or text.endswith((":", "：")):
        return False
    if c.look.larger:
        return not (text[0].islower() and len(text) <= _MAX_SYMBOL)
    return not (text.endswith(".") or text[0].islower() or is_item(text))


def _leads_text(c: Candidate, units: Sequence[Unit], looks: Mapping[int, Look]) -> bool:
    """Tell whether a line has text under it, unlike a signature or one of a stack of labels."""
    for n, unit in enumerate(units[c.index + 1 : c.index + 1 + _TEXT_REACH]):
        if not isinstance(unit, Passage | Title):
            return True
        look = looks[c.index + 1 + n]
        if isinstance(unit, Passage) and (not look.stands_out or len(unit.text) > _MIN_TEXT):
            return c.look.larger or look.size >= _MIN_TEXT_SIZE * c.look.size
        if n == 0 and look == c.look and not c.look.larger and len(unit.text) < _MAX_LABEL:
            return False
    return c.look.larger
