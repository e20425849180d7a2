"""Choose what stands for a document in a summary: its main parts, and the opening of each."""

import re
from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

from app.document.blocks import Kind
from app.document.canonical import PICTURE_ADDRESS
from app.document.headings import is_contents_title
from app.document.spans import one_line, shortened
from app.document.statements import Statement
from app.document.terms import words

SENTENCE_WORDS = 5  # besides stop words; fewer make a label or a pointer, such as "See below."
OPENING_LINES = 3

_MARKUP = re.compile(
    rf"""!?\[([^\[\]]*)\]\([^()]*\) | \*\* | `+ | ^(?:[-*+>\#]+|\d+[.)])\s+
      | !\[ | {PICTURE_ADDRESS}  # what is left of a figure whose words are several sentences""",
    re.VERBOSE,
)
_FULL_STOP = re.compile(r"""[.!?。！？；](?:["'”’」）)*⁰¹²³⁴-⁹]|\[\w+\])*$""")
_ITEM_OR_NOTE = re.compile(r"[(（\[]\w{1,3}[)）\]]|\w{1,2}[)）]|\d{1,2} |[⁰¹²³⁴-⁹①-⑳•]")
_BACK_MATTER = re.compile(
    r"[\W\d]*(?:references|bibliography|index|acknowledge?ments?|seealso|externallinks"
    r"|参考文献|致谢|索引)",
    re.IGNORECASE,
)


class Outlined(Protocol):
    """A section, as it is built or as it is stored."""

    @property
    def title(self) -> str: ...
    @property
    def ordinal(self) -> int: ...
    @property
    def last_descendant(self) -> int: ...


T = TypeVar("T")
S = TypeVar("S", bound=Outlined)


def subsections(section: S, outline: Sequence[S]) -> list[S]:
    """Return its subsections, looking through a lone one, such as a title above all chapters.

    ``outline`` has sections of its document in reading order.
    """
    children: list[S] = []
    for other in outline:
        passed = children[-1].last_descendant if children else section.ordinal
        if passed < other.ordinal <= section.last_descendant:
            children.append(other)
    if len(body := [child for child in children if not is_apparatus(child.title)]) == 1:
        below = subsections(body[0], outline) or body
        return [part for child in children for part in (below if child is body[0] else [child])]
    return children


def is_apparatus(title: str) -> bool:
    """Tell whether a section only lists things: contents, references, an index or thanks."""
    return is_contents_title(title) or bool(_BACK_MATTER.fullmatch("".join(title.split())))


def full_sentences(statements: Iterable[Statement]) -> list[Statement]:
    """Return those that can stand alone: sentences of running text, not items, notes or labels."""
    found, is_item = [], False
    for statement in statements:
        if statement.start == statement.block.start:
            is_item = bool(_ITEM_OR_NOTE.match(statement.text))
        is_running = statement.block.kind is Kind.PARAGRAPH and not is_item
        if is_running and _FULL_STOP.search(statement.text):
            found.append(statement)
    return [s for s in found if len([*words(s.text)]) >= SENTENCE_WORDS] or found


def opening_lines(statements: Sequence[Statement]) -> list[Statement]:
    """Return the first lines of what has no sentences, such as a slide or a table."""
    kinds = (Kind.PARAGRAPH, Kind.LIST, Kind.TABLE)
    return [s for s in statements if s.block.kind in kinds and plain(s.text)][:OPENING_LINES]


def as_line(statements: Iterable[Statement], length: int) -> str:
    """Write statements as plain text, a row as its cells, and cut it at ``length``."""
    pieces = []
    for statement in statements:
        cells = re.split(r"(?<!\\)\|", statement.text) if statement.row else [statement.text]
        pieces.append(", ".join(dict.fromkeys(filter(None, map(plain, cells)))))
    stopped = [
        piece if piece.endswith((*".!?。！？；;:：",)) else f"{piece};" for piece in pieces[:-1]
    ]
    return shortened(" ".join([*stopped, *pieces[-1:]]), length)


def plain(markdown: str) -> str:
    """Return the text on one line, without the commonest Markdown marks."""
    return _MARKUP.sub(lambda match: match[1] or "", one_line(markdown))


def spread(items: Sequence[T], count: int) -> list[T]:
    """Pick up to ``count`` of them, evenly, from the last back to the first."""
    count = min(count, len(items))
    return [items[-1 - n * (len(items) - 1) // max(count - 1, 1)] for n in range(count)]
