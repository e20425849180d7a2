"""What a reader returns: the blocks, the images, and an account of what was and was not read."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple, TypeAlias

from app.document.blocks import Block
from app.errors import Notice

Json: TypeAlias = "str | int | float | bool | list[Json] | dict[str, Json] | None"

PICTURES_PENDING = "pictures_pending"  # the warning of a reading whose images await OCR


class OutlineSource(StrEnum):
    MARKUP = "markup"  # Markdown or HTML headings
    STYLES = "styles"
    NUMBERING = "numbering"
    FORMATTING = "formatting"  # fonts, weight, underlines
    BOOKMARKS = "bookmarks"
    CONTENTS_PAGE = "contents_page"
    SHEETS = "sheets"
    SLIDES = "slides"
    MODEL = "model"


@dataclass(frozen=True, slots=True)
class Skipped:
    """Something in the file that is not in the text."""

    what: str  # "embedded object"
    place: str  # "page 3", "sheet Sales, rows 1001-4200"
    reason: str
    words: str = field(default="", compare=False, repr=False)  # all its text, which is not stored


class Held(NamedTuple):
    """A piece of the text that a file holds, as a plain dump of it has it."""

    text: str
    page: int | None = None


@dataclass(frozen=True, slots=True)
class Loss:
    """A piece of a file with words that its reader neither gave nor accounted for."""

    text: str
    count: int  # of those words
    page: int | None
    after: str  # the last piece before it that was read


class DoubtKind(StrEnum):
    WORDS_LOST = "words_lost"
    UNKNOWN_SIGNS = "unknown_signs"
    TABLE_GRID = "table_grid"


@dataclass(frozen=True, slots=True)
class Doubt:
    """A range of the text that may not say what the file does."""

    kind: DoubtKind
    place: str
    reason: str
    char_start: int
    char_end: int


@dataclass(frozen=True, slots=True)
class Coverage:
    """The coverage report. An empty ``skipped`` promises that nothing was lost."""

    outline: tuple[OutlineSource, ...] = ()
    counts: Mapping[str, int] = field(default_factory=dict)  # "pages", "tables", "text_boxes"...
    skipped: tuple[Skipped, ...] = ()
    pages_estimated: bool = False
    doubts: tuple[Doubt, ...] = ()  # found once the text is laid out


@dataclass(frozen=True, slots=True)
class Image:
    data: bytes
    media_type: str
    text: str | None = None  # what OCR has read in it
    awaits_ocr: bool = False

    @property
    def id(self) -> str:
        return hashlib.sha256(self.data).hexdigest()[:12]


@dataclass(frozen=True, slots=True)
class Reading:
    blocks: tuple[Block, ...]
    coverage: Coverage = field(default_factory=Coverage)
    warnings: tuple[Notice, ...] = ()
    images: tuple[Image, ...] = ()
    total_pages: int | None = None
    title: str | None = None  # the file's own title, where it states one
    metadata: Mapping[str, Json] = field(default_factory=dict)
    held: Sequence[Held] = ()  # to check the blocks against, where only the reader can dump it
    losses: tuple[Loss, ...] = ()
