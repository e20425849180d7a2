"""Find which columns each header of an unruled table stands over, and stack them into rows."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.formats.pdf.geometry import Rect, enclose
from app.formats.pdf.layout.cells import NOTE
from app.formats.pdf.lines import Line

# These were fitted on the financial statements in the corpus.
_RULE_ABOVE = 2.0  # points that a header's rule may lie inside its box
_RULE_BELOW = 0.7  # of the type size: how far under a header its rule may lie
_RULE_GAP = 1.5  # points between the pieces of one rule
_COLUMN_GAP = 4.0  # the same, if the rule is broken between columns
_OVERLAP = 1.0  # points that a header or its rule shares with a column that it heads
_ALIGNED = 1.0  # points between the edges, or the middles, of two lines of one header
_OFF_CENTRE = 1.0  # of the type size: how far a centred header may be from its columns' middle
_LOOSELY_CENTRED = 2.5  # the same, if it lines up with nothing: text is narrower than its columns
_BESIDE = 0.3  # of the type size: the least height that two headers side by side share


@dataclass(slots=True)
class Header:
    lines: list[Line]
    columns: range
    row: int = 0
    row_span: int = 1

    @property
    def rect(self) -> Rect:
        return self.lines[0].rect if len(self.lines) == 1 else enclose([x.rect for x in self.lines])


def header_rows(
    printed: Sequence[list[list[Line]]], columns: Sequence[Rect], rules: Sequence[Rect]
) -> list[list[Header]]:
    """Return the header's rows. ``printed`` has each line's pieces, in their nearest columns.

    Lines over the same columns are one wrapped header. One with none below it reaches the body.
    """
    headers: list[Header] = []
    lowest: dict[int, Header] = {}
    for header in _spread(printed, columns, rules):
        above = [lowest[column] for column in header.columns if column in lowest]
        if above and all(h is above[0] and h.columns == header.columns for h in above):
            above[0].lines += header.lines
        else:
            header.row = max((h.row + 1 for h in above), default=0)
            headers.append(header)
            lowest.update(dict.fromkeys(header.columns, header))
    depth = max((header.row + 1 for header in headers), default=0)
    for header in headers:
        if all(lowest[column] is header for column in header.columns):
            header.row_span = depth - header.row
    headers.sort(key=lambda header: header.columns.start)
    return [[header for header in headers if header.row == row] for row in range(depth)]


def _spread(
    printed: Sequence[list[list[Line]]], columns: Sequence[Rect], rules: Sequence[Rect]
) -> list[Header]:
    """Return a header for each printed piece, from the top, with the columns that it heads."""
    lines = [
        [Header(list(pieces), range(n, n + 1)) for n, pieces in enumerate(line) if pieces]
        for line in printed
    ]
    # A note on all the values is printed under their headers, but groups them as one above does.
    notes = [line[0] for line in lines[1:] if len(line) == 1 and _is_note(line[0], columns)]
    lines = [line for line in lines if line[0] not in notes]
    every = [(header, header.rect) for line in lines for header in line]
    below: list[Header] = []
    for line in reversed(lines):
        for header in (header for header in line if header.columns.start):
            own, rect, size = header.columns.start, header.rect, header.lines[0].size
            beside = [
                other
                for other, box in every
                if other.columns.start != own and box.down(rect) > _BESIDE * size
            ]
            start = max((h.columns.stop for h in beside if h.columns.start < own), default=1)
            stop = min((h.columns.start for h in beside if h.columns.start > own), default=None)
            free = range(min(start, own), stop or len(columns))  # the labels are in no group
            if len(free) == 1:
                continue
            rule = _own_rule(rect, size, [other.rect for other in beside], rules)
            if rule and not below and rule.left < columns[0].right:
                rule = None  # it closes the whole header
            header.columns = _headed(header, rule, free, columns, below)
        below = line + below
    return [Header(note.lines, range(1, len(columns))) for note in notes] + below


def _is_note(header: Header, columns: Sequence[Rect]) -> bool:
    """Tell whether a header is a note on all the values, as "(in millions)" is."""
    if len(columns) < 3 or not NOTE.fullmatch(header.lines[0].text):
        return False
    middle = (columns[1].left + columns[-1].right) / 2
    return abs(header.rect.x - middle) < _LOOSELY_CENTRED * header.lines[0].size


def _headed(
    header: Header, rule: Rect | None, free: range, columns: Sequence[Rect], below: list[Header]
) -> range:
    """Choose among the ``free`` columns: by the header's rule, or by what it lines up with."""
    rect, own = header.rect, header.columns.start
    reach = enclose((rect, rule or rect))
    under = [own, *(n for n in free if reach.across(columns[n]) > _OVERLAP)]
    beneath = next((other for other in below if other.rect.across(rect) > 0), None)
    wraps = not rule and beneath and _lines_up(rect, beneath.rect)
    if beneath and wraps:
        under += [n for n in beneath.columns if n in free]
    covered = range(min(under), max(under) + 1)
    if wraps or (rule and len(covered) > 1):
        return covered
    return _centred(header, covered, free, columns, below)


def _lines_up(a: Rect, b: Rect) -> bool:
    return min(abs(a.left - b.left), abs(a.x - b.x), abs(a.right - b.right)) < _ALIGNED


def _own_rule(rect: Rect, size: float, others: list[Rect], rules: Sequence[Rect]) -> Rect | None:
    """Return the rule that is drawn beneath a header and beneath no other in its line.

    One that is broken at each column counts as whole if the header is centred on it.
    """
    low, high = rect.bottom - _RULE_ABOVE, rect.bottom + _RULE_BELOW * size
    beneath = sorted([rule for rule in rules if low < (rule.top + rule.bottom) / 2 < high])
    broken, whole = (_rule_under(rect, others, beneath, gap) for gap in (_COLUMN_GAP, _RULE_GAP))
    return broken if broken and abs(broken.x - rect.x) < _OFF_CENTRE * size else whole


def _rule_under(rect: Rect, others: list[Rect], pieces: list[Rect], gap: float) -> Rect | None:
    joined: list[Rect] = []
    for rule in pieces:
        if joined and rule.left < joined[-1].right + gap:
            joined[-1] = enclose((joined[-1], rule))
        else:
            joined.append(rule)
    own = [r for r in joined if r.across(rect) > 0 and all(r.across(x) <= 0 for x in others)]
    return enclose(own) if own else None


def _centred(
    header: Header, covered: range, free: range, columns: Sequence[Rect], below: list[Header]
) -> range:
    """Widen a header to the fewest columns that it is centred over, if each has a header below."""
    strips = {
        n: enclose((columns[n], h.rect))
        for h in below
        if h.rect.top > header.rect.y
        for n in h.columns
    }
    middle, size = header.rect.x, header.lines[0].size
    off_centre = {
        range(first, last + 1): abs((strips[first].left + strips[last].right) / 2 - middle) / size
        for first in range(free.start, covered.start + 1)
        for last in range(covered.stop - 1, free.stop)
        if all(n in strips for n in range(first, last + 1))
    }
    for slack in (_OFF_CENTRE, _LOOSELY_CENTRED):
        if centred := [span for span, off in off_centre.items() if off < slack]:
            return min(centred, key=len)
    return covered
