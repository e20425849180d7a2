"""What can be cited, and the words that cite it. ``keys`` says how a key is spelt."""

from dataclasses import dataclass
from enum import StrEnum


class LinkKind(StrEnum):
    CLAUSE = "clause"
    SECTION = "section"
    TABLE = "table"
    FIGURE = "figure"
    NOTE = "note"
    TERM = "term"
    DOCUMENT = "document"


@dataclass(frozen=True, slots=True)
class Target:
    """Something in a document that can be cited. Its range covers all of it."""

    kind: LinkKind
    keys: tuple[str, ...]  # the same however the number is written
    label: str  # as the document writes it: "第三十九条", "4.2", "Note 7", a defined term
    start: int
    end: int
    depth: int = 0  # 1 for a clause's paragraph (款), 2 for an item (项)


@dataclass(frozen=True, slots=True)
class Mention:
    """A citation as any text may hold it, with no document around it."""

    kind: LinkKind
    start: int
    end: int
    keys: tuple[str, ...]  # the most exact first; empty for a whole document
    document: str | None = None  # the name key of the text that it names


@dataclass(frozen=True, slots=True)
class Link:
    """Words that cite. With neither a document nor a target, they lead nowhere."""

    kind: LinkKind
    start: int
    end: int
    keys: tuple[str, ...]  # the most exact first; empty for a whole document
    document: str | None = None  # the name key of the other text, if it cites one
    target: Target | None = None  # in this document, and one of its `Links.targets`


@dataclass(frozen=True, slots=True)
class Links:
    targets: tuple[Target, ...]  # in reading order, each before those inside it
    links: tuple[Link, ...]  # in reading order
    names: tuple[str, ...]  # the name keys by which others may cite this document
