"""Tell which lines are program code."""

import re
from collections.abc import Sequence
from itertools import groupby

from app.formats.pdf.elements import Text
from app.formats.pdf.lines import Line
from app.formats.pdf.markers import is_item
from app.formats.pdf.mending import ends_sentence

_COMMENT = ("//", "/*", "*/", "#include", "#define", "@")
_SYNTAX = re.compile(r"[{}]$|=.*;$|\w\(.*\);$")
_WORDY = re.compile(r"(?:\b[A-Za-z]+,? ){6}|[，。；：]")

# These follow from how listings are usually printed.
_TYPEWRITTEN = 0.8  # the share of monospaced lines above which the font says nothing
_MAX_STATEMENT = 200  # characters; no page holds a longer line of code
_RAGGED = 0.2  # of a column's width, which a full line of prose may leave empty


def code_lines(texts: Sequence[Text]) -> set[int]:
    """Return the ids of the lines in listings: in a monospaced font, or in runs of statements."""
    by_font = sum(text.line.style.mono for text in texts) <= _TYPEWRITTEN * len(texts)
    code: set[int] = set()
    before: Text | None = None
    for typed, group in groupby(texts, key=lambda text: _may_be_code(text, by_font)):
        run = list(group)
        in_font = by_font and any(text.line.style.mono for text in run)
        in_syntax = len(run) > 1 and any(_SYNTAX.search(_statement(t.line)) for t in run)
        if typed and (in_syntax or (in_font and not _ends_prose(before, run))):
            code.update(map(id, run))
        before = run[-1]
    return code


def _statement(line: Line) -> str:
    return line.text[:_MAX_STATEMENT].partition("//")[0].rstrip()


def _may_be_code(text: Text, by_font: bool) -> bool:
    line = text.line
    if (by_font and line.style.mono) or line.text.startswith(_COMMENT):
        return True
    if by_font and line.runs[0].style.mono and ("//" in line.text or "#" in line.text):
        return True  # its comment is in a script that the font lacks
    statement = _statement(line)
    # Prose ends in a semicolon too, but has many plain words in a row.
    return statement.endswith((";", "{", "}")) and not (
        _WORDY.search(statement) or is_item(statement)
    )


def _ends_prose(before: Text | None, run: list[Text]) -> bool:
    """Tell whether ``run`` is one line that finishes the sentence before it.

    Such a line, though monospaced, is an address or a name.
    """
    if before is None or len(run) > 1 or ends_sentence(before.line.text):
        return False
    return before.rect.right > before.column.right - _RAGGED * before.column.width
