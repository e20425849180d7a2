"""Drop the edits that come only from how two PDFs' lines were put together again.

At another width, a row runs over a page's end, or aligned lines are read as a table. The same
pieces of text then come in another order.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from app.document.canonical import LaidBlock
from app.document.diff.model import Edit
from app.document.diff.words import key_of
from app.document.sentences import Range

_STOPS = tuple(".!?;。！？；")


@dataclass(frozen=True, slots=True)
class Pieces:
    """A section's lines and cells, as they were on the page."""

    spans: Sequence[Range]
    letters: Sequence[str]  # of each
    joined: str
    wholes: frozenset[str]
    forwards: Sequence[str]  # sorted, to look up how they start
    backwards: Sequence[str]  # each reversed, and then sorted, to look up how they end


def read_pieces(text: str, blocks: Sequence[LaidBlock]) -> Pieces:
    spans: list[Range] = []
    for block in blocks:
        starts = {block.start, block.end, *(origin.offset for origin in block.origins)}
        rows = block.table.rows if block.table else ()
        starts.update(cell.start for row in rows for cell in row.cells)
        spans += pairwise(sorted(starts))
    letters = [_letters(text[start:end]) for start, end in spans]
    backwards = sorted(piece[::-1] for piece in letters)
    return Pieces(spans, letters, "".join(letters), frozenset(letters), sorted(letters), backwards)


def without_reflow(edits: Sequence[Edit], old: Pieces, new: Pieces) -> list[Edit]:
    """Drop the edits that only rearrange pieces, if together they add and remove nothing."""
    moved = _moved_sentences(edits)
    rearranging = {
        edit
        for edit in edits
        if edit not in moved
        and not _is_new_value(edit)
        and _is_pieced_from(edit.old_range or edit.old_context, old, new)
        and _is_pieced_from(edit.new_range or edit.new_context, new, old)
    }
    balance = Counter[str]()
    for edit in (edit for edit in edits if edit in rearranging):
        balance.update(_letters(edit.new))
        balance.subtract(_letters(edit.old))
    return [edit for edit in edits if any(balance.values()) or edit not in rearranging]


def _letters(markdown: str) -> str:
    """Return the text without spaces, a table's rules and bullets. A minus sign stays."""
    words = (word for word in markdown.split() if word not in ("|", "---", "-", "/", "#"))
    return key_of("".join(words))


def _moved_sentences(edits: Sequence[Edit]) -> set[Edit]:
    """Return the edits that take whole sentences from one place and put them in another."""
    whole = [e for e in edits if not (e.row or e.column) and (e.old + e.new).endswith(_STOPS)]
    both = {_letters(e.old) for e in whole} & {_letters(e.new) for e in whole}
    return {e for e in whole if _letters(e.old + e.new) in both}


def _is_new_value(edit: Edit) -> bool:
    """Tell whether a cell has a figure or words that are not just more or less of what it had."""
    if not (edit.row and edit.column):
        return False
    short, long = sorted((_letters(edit.old), _letters(edit.new)), key=len)
    return not any(map(str.isalpha, long)) or not (long.startswith(short) or long.endswith(short))


def _is_pieced_from(span: Range | None, own: Pieces, other: Pieces) -> bool:
    """Tell whether each piece in a range is in the other text, whole or cut at its lines' ends."""
    if span is None:
        return True
    first = max(bisect_right(own.spans, span[0], key=lambda piece: piece[0]) - 1, 0)
    last = bisect_right(own.spans, span[1] - 1, key=lambda piece: piece[0])
    return all(_is_found(piece, other) for piece in own.letters[first:last])


def _is_found(piece: str, other: Pieces) -> bool:
    """Tell whether a piece is in the other text, or is the end, wholes and start of its pieces."""
    if piece in other.joined:
        return True
    reached = [n for n in range(1, len(piece)) if _opens_any(piece[:n][::-1], other.backwards)]
    for done in range(1, len(piece)):
        if done in reached:
            if _opens_any(piece[done:], other.forwards):
                return True
            reached += [n for n in range(done + 1, len(piece)) if piece[done:n] in other.wholes]
    return False


def _opens_any(opening: str, ordered: Sequence[str]) -> bool:
    at = bisect_left(ordered, opening)
    return at < len(ordered) and ordered[at].startswith(opening)
