"""Choose the part of a source to quote as an answer, by its structure. Pure."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from app.answer import units
from app.answer.matching import Match
from app.answer.quoting.reading import is_label
from app.answer.sources import Source
from app.document.blocks import Kind
from app.document.canonical import LaidBlock
from app.document.numbering import CLAUSE, parse_label
from app.document.references import clause_reference
from app.document.sentences import Range, trimmed
from app.document.statements import Statement

QUOTE_LENGTH = 320  # characters of running text
UNIT_LENGTH = 3 * QUOTE_LENGTH  # a clause, a list of steps or a listing is quoted whole up to this
RIVAL_ROW = 0.6  # of the best row's match, for an earlier row to be quoted too
RIVAL = 0.5  # the same for a sentence or a clause beside the best, as far as there is room:
WITH_RIVALS = 420


def cited_clauses(source: Source, references: Sequence[str]) -> list[Range]:
    """Return the source's clauses that the question cites by number."""
    return [span for number, span in _clauses(source) if clause_reference(number) in references]


def is_listed(source: Source, block: LaidBlock) -> bool:
    """Tell whether a block is a list, or a paragraph that its author numbered as a step."""
    return units.is_listed(block, source.text(block.start, block.end))


def introduces(statement: Statement) -> bool:
    return statement.text.endswith((":", "："))


def is_question(statement: Statement) -> bool:
    return statement.text.rstrip("*").endswith(("?", "？"))


def best_excerpt(source: Source, matches: Sequence[Match]) -> Range:
    """Return the best statement, with as much around it as it needs to be understood.

    If none stands out, the heading is what matched, and they all answer.
    """
    best = max(matches, key=lambda match: match.score)
    if not best.score:
        return whole(source, [match.statement for match in matches])
    scores = {match.statement.start: match.score for match in matches}
    around = [Match(source, s, scores.get(s.start, 0)) for s in source.statements]
    if best.statement.row:
        return _rows([m for m in around if m.statement.block is best.statement.block], best)
    units = list(_units(source))
    start, end = (unit := _unit_of(best.statement, units)) or best.statement.span
    for rival in sorted(matches, key=lambda match: -match.score):
        low, high = _unit_of(rival.statement, units) or rival.statement.span
        low, high = min(start, low), max(end, high)
        added = (m.statement for m in around if low <= m.statement.start < high)
        is_clear = all(s.start in scores and not s.row for s in added if not start <= s.start < end)
        if rival.score >= RIVAL * best.score and high - low <= WITH_RIVALS and is_clear:
            start, end = low, high
    return start, end if unit else _running_on(source, around, (start, end), best.score)


def whole(source: Source, statements: Sequence[Statement]) -> Range:
    """Return the range of some statements, with the rest of a list or listing that they end in."""
    first, last = statements[0], statements[-1]
    return first.start, (_unit_of(last, list(_units(source))) or last.span)[1]


def _unit_of(statement: Statement, units: Sequence[Range]) -> Range | None:
    holders = (u for u in units if u[0] <= statement.start and statement.end <= u[1])
    return next((unit for unit in holders if unit[1] - unit[0] <= UNIT_LENGTH), None)


def _clauses(source: Source) -> list[tuple[int, Range]]:
    text, offset = source.chunk.content, source.chunk.char_start
    opened: list[tuple[int, int]] = []
    for line in re.finditer(r"^.+", text, re.MULTILINE):
        label = parse_label(line[0][:40].replace("**", " "))
        if not label or label.style not in (CLAUSE, "article"):
            continue
        # "第五条规定的情形……" only mentions a clause, unless it is the next in line.
        if label.spaced or not opened or label.number[0] == opened[-1][0] + 1:
            opened.append((label.number[0], line.start()))
    ends = [start for _, start in opened[1:]] + [len(text)] * bool(opened)
    found = ((n, trimmed(text, a, b)[0]) for (n, a), b in zip(opened, ends, strict=True))
    return [(number, (offset + start, offset + end)) for number, (start, end) in found]


def _units(source: Source) -> Iterator[Range]:
    """Yield the stretches that lose their sense when cut: clauses, and lists and listings.

    A list comes with the sentence that introduces it, and a listing with the one before it.
    """
    yield from (span for _, span in _clauses(source))
    low, high = source.whole
    for key, group in groupby(source.blocks, lambda b: "list" if is_listed(source, b) else b.start):
        run = list(group)
        start, end = max(run[0].start, low), min(run[-1].end, high)
        before = next((s for s in reversed(source.statements) if s.end <= start), None)
        is_code = run[0].kind is Kind.CODE
        if before and has_lost_its_list(source, before, start):
            before = None
        if before and not before.row and (is_code or introduces(before)):
            yield max(before.block.start, low), end
            yield before.start, end
        if is_code or (key == "list" and (len(run) > 1 or run[0].kind is Kind.LIST)):
            yield start, end
    for statement in filter(introduces, source.statements):
        if statement.end < statement.block.end and not statement.row:
            yield statement.start, min(statement.block.end, high)


def has_lost_its_list(source: Source, last: Statement, until: int) -> bool:
    """Tell whether a list lies between the last statement and an offset, and so is struck."""
    return any(
        b.kind is Kind.LIST and last.end <= b.start and b.end <= until for b in source.blocks
    )


def _rows(rows: Sequence[Match], best: Match) -> Range:
    """Return the rows that match about as well as the best; for a header, all the table's.

    Rows that share a merged amount are never parted from it.
    """
    first = last = at = rows.index(best)
    for n, row in enumerate(rows[at + 1 :], start=at + 1):
        if row.statement.end - best.statement.start > UNIT_LENGTH:
            break
        if best.statement.is_header or row.score >= best.score:
            last = n
    for n, row in reversed(list(enumerate(rows[:at]))):
        if rows[last].statement.end - row.statement.start > QUOTE_LENGTH:
            break
        if row.score >= RIVAL_ROW * best.score and not row.statement.is_header:
            first = n
    while first and _is_tied(rows[first]):
        first -= 1
    while last + 1 < len(rows) and _is_tied(rows[last + 1]):
        last += 1
    return rows[first].statement.start, rows[last].statement.end


def _is_tied(match: Match) -> bool:
    return match.statement.row is not None and match.statement.row.tied


def _running_on(source: Source, matches: Sequence[Match], span: Range, best: float) -> int:
    """Return where a quote ends with what follows it, since an answer often comes after its cue."""
    start, end = span
    last = [match.statement for match in matches if match.statement.end <= end][-1]
    for match in matches:
        if (following := match.statement).end <= end:
            continue
        if introduces(last) and has_lost_its_list(source, last, following.start):
            break
        is_other_block = following.block is not last.block
        is_set_apart = following.block.kind in (Kind.TABLE, Kind.CODE)
        room = (
            0 if is_other_block and (is_set_apart or match.score < RIVAL * best) else QUOTE_LENGTH
        )
        if is_question(last) and not (is_question(following) or is_set_apart):
            room = QUOTE_LENGTH * (following.block.kind is not Kind.HEADING)  # its answer
        if following.end - start > (UNIT_LENGTH if is_label(last) or introduces(last) else room):
            break
        last = following
    return max(last.end, end)
