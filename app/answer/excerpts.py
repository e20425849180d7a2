"""Choose the part of a passage to quote as an answer. Pure."""

import re
from collections.abc import Sequence

from app.answer.grounding import Statement
from app.document.numbering import CLAUSE, parse_label
from app.document.references import clause_reference
from app.document.sentences import Range, trimmed

QUOTE_LENGTH = 320  # characters of running text; a clause or a list of steps is quoted whole
RIVAL_ROW = 0.6  # of the best row's match, for an earlier row to be quoted too
LEADS_UP = 0.5  # of the best sentence's match, for the one before it to be quoted too

_NUMBER = r"[(（]?(?:\d{1,2}|[一二三四五六七八九十]{1,3})[.)）、]|\d{1,2}(?= [A-Z])"
_LIST_ITEM = rf"[ ]*(?:[-*+•]|{_NUMBER})"
# Each is one thing to a reader, together with the line that introduces it.
_LIST = re.compile(
    rf"(?:^.*[:：]\n+)?(?:^{_LIST_ITEM}.*(?:\n[ ]+.*)*(?:\n+|\Z)){{2,}}", re.MULTILINE
)
_LISTING = re.compile(r"(?:^.*\n+)?^```[^\n]*\n(?s:.*?)```$", re.MULTILINE)
_INTRODUCED = re.compile(r"^.*[:：]\n+(?:.+\n?)+", re.MULTILINE)
_TABLE_HEAD = re.compile(r"^\|.*\n\|[ :|-]+$", re.MULTILINE)


def cited_clauses(text: str, references: Sequence[str]) -> list[Range]:
    """The passage's clauses that the question cites by number."""
    return [span for number, span in _clauses(text) if clause_reference(number) in references]


def table_header(text: str) -> str | None:
    """The header and rule of the last table in the text."""
    return next(reversed(_TABLE_HEAD.findall(text)), None)


def is_list_item(text: str) -> bool:
    return re.match(rf"{_LIST_ITEM}(?![*\d])", text) is not None


def best_excerpt(text: str, matched: Sequence[Statement], overlap: int) -> Range:
    """If no statement stands out, the heading is what matched, and the whole passage answers.

    The ``overlap`` with the chunk before often starts in the middle of a sentence.
    """
    if not any(statement.match for statement in matched):
        return overlap, len(text)
    at = max(range(len(matched)), key=lambda n: matched[n].match)
    if matched[at].text.startswith("|"):
        return _rows(matched, at)
    start, end = matched[at].span
    for first, last in _units(text):
        if first <= start and end <= last:
            return first, last
    return _running_text(text, matched, at, overlap)


def _clauses(text: str) -> list[tuple[int, Range]]:
    opened: list[tuple[int, int]] = []
    for line in re.finditer(r"^.+", text, re.MULTILINE):
        label = parse_label(line[0][:40].replace("**", " "))
        if not label or label.style not in (CLAUSE, "article"):
            continue
        # "第五条规定的情形……" only mentions a clause, unless it is the next in line.
        if label.spaced or not opened or label.number[0] == opened[-1][0] + 1:
            opened.append((label.number[0], line.start()))
    ends = [start for _, start in opened[1:]] + [len(text)] * bool(opened)
    return [(n, trimmed(text, a, b)[0]) for (n, a), b in zip(opened, ends, strict=True)]


def _units(text: str) -> list[Range]:
    """The stretches that lose their sense when cut."""
    found = (m.span() for pattern in (_LIST, _LISTING, _INTRODUCED) for m in pattern.finditer(text))
    spans = [*(span for _, span in _clauses(text)), *(trimmed(text, *span)[0] for span in found)]
    return [(start, end) for start, end in spans if end - start <= 3 * QUOTE_LENGTH]


def _rows(matched: Sequence[Statement], at: int) -> Range:
    """The rows that match about as well as the best. Where that is the header, all of its table."""
    last = at
    for n, row in enumerate(matched[at + 1 :], start=at + 1):
        if not row.text.startswith("|") or row.span[1] - matched[at].span[0] > 3 * QUOTE_LENGTH:
            break
        if _is_header(matched, at) or row.match >= matched[at].match:
            last = n
    first = at
    for n, row in reversed(list(enumerate(matched[:at]))):
        if not row.text.startswith("|") or matched[last].span[1] - row.span[0] > QUOTE_LENGTH:
            break
        if row.match >= RIVAL_ROW * matched[at].match and not _is_header(matched, n):
            first = n
    return matched[first].span[0], matched[last].span[1]


def _is_header(matched: Sequence[Statement], at: int) -> bool:
    """The rule under it is no statement, and so leaves a gap."""
    return at + 1 < len(matched) and matched[at + 1].span[0] - matched[at].span[1] > 4


def _running_text(text: str, matched: Sequence[Statement], at: int, overlap: int) -> Range:
    """The best sentence and what follows it, since an answer often comes after its cue."""
    start, end = matched[at].span
    before = matched[at - 1]
    is_close = at and end - before.span[0] <= QUOTE_LENGTH and before.text[0] != "|"
    if is_close and before.span[0] >= overlap and before.match >= LEADS_UP * matched[at].match:
        start = before.span[0]
    for following in matched[at + 1 :]:
        changes_subject = "\n\n" in text[end : following.span[0]] and not following.match
        if changes_subject or following.text[0] in "|`" or following.span[1] - start > QUOTE_LENGTH:
            break
        end = following.span[1]
    return start, end
