"""What was read from a document: its tree, chunks and blocks, and what was left out."""

from enum import StrEnum
from uuid import UUID

from pydantic import Field

from mulu.types.base import Reply


class Node(Reply):
    """A section's entry in the tree."""

    id: UUID
    parent_id: UUID | None
    node_level: int
    node_index: int
    title: str
    node_path: str
    summary: str
    summary_model: str | None
    """The chat model that wrote the summary; null if it is extracted."""
    keywords: list[str]
    content_preview: str
    page_start: int | None
    page_end: int | None
    char_start: int
    char_end: int
    children: list["Node"] = Field(default_factory=list)


class Section(Node):
    """A heading with its text and subsections."""

    content: str
    """From its heading to the end of its last descendant."""


class Tree(Reply):
    tree_id: UUID
    document_id: UUID
    title: str
    description: str
    total_pages: int | None
    total_nodes: int
    total_tokens: int
    depth: int
    root: Node


class Chunk(Reply):
    """The piece of one section that is indexed and returned."""

    chunk_id: UUID
    document_id: UUID
    version: int | None = None
    """The version that it is from. Null only in a stored turn, if that is no longer known."""
    filename: str
    chunk_index: int
    total_chunks: int
    content: str
    header: str | None
    node_id: UUID
    node_title: str
    node_path: str
    level: int
    page_start: int | None
    page_end: int | None
    char_start: int
    char_end: int
    sheet: str | None
    row_start: int | None
    row_end: int | None
    clauses: list[int]
    """The N of each 第N条 in it."""
    in_force: bool = True
    """Whether its version was the one in force on the day that it was read."""

    @property
    def has_other_versions(self) -> bool:
        return not self.in_force or (self.version or 1) > 1


class BlockKind(StrEnum):
    HEADING = "heading"
    PARAGRAPH = "paragraph"
    LIST = "list"
    TABLE = "table"
    CODE = "code"
    FIGURE = "figure"


class Mark(StrEnum):
    RAISED = "raised"
    LOWERED = "lowered"
    STRUCK = "struck"


class MarkedRun(Reply):
    """Raised, lowered or struck text. Between its two ranges lie its delimiters, such as `~~`."""

    mark: Mark
    char_start: int
    char_end: int
    text_start: int
    text_end: int


class ListItem(Reply):
    """An item of a list, without the items nested in it."""

    level: int
    """From 1."""
    marker: str
    """As written at `char_start`: "-", "3.", "（一）". Empty for more text of an earlier item."""
    char_start: int
    text_start: int
    char_end: int


class BlockCell(Reply):
    """A cell that holds text. A merged one is given once, at its top left corner."""

    row: int
    """From 0, the header rows included."""
    column: int
    row_span: int
    column_span: int
    char_start: int
    char_end: int
    text: str
    """Its Markdown."""
    repeats: list[int]
    """The offsets in the block at which the Markdown writes this merged label again."""


class BlockRow(Reply):
    row: int
    """From 0, the header rows included."""
    char_start: int
    """Of its line, which header rows may share."""
    char_end: int
    page: int | None
    sheet_row: int | None
    group: str
    """The row group that it sits in, such as "Current assets". May be empty."""


class BlockTable(Reply):
    """The table that a block holds, or holds some rows of."""

    id: UUID | None
    """Null if an earlier release read it: it has no cells until `mulu reindex`."""
    caption: str
    unit: str | None
    doubt: str | None = None
    """Why its rows or columns may not be the author's, if the reader was unsure of them."""
    char_start: int
    """Of the whole table."""
    char_end: int
    head: str
    """The Markdown that it opens with: its header rows and the rule."""
    header_rows: int
    column_count: int
    rows: list[BlockRow]
    """The header rows, and the block's others."""
    cells: list[BlockCell]
    """All that lie in those rows, also if they are merged down from a row above."""


class Block(Reply):
    kind: BlockKind
    char_start: int
    char_end: int
    text: str
    """Its Markdown. Empty for a heading that a model proposed."""
    title: str
    """For a heading: its plain title, as corrected."""
    image: str | None
    page: int | None
    sheet: str | None
    rows: list[int]
    """For a sheet's table: the sheet row of each line, leaving out the rule under the header."""
    marks: list[MarkedRun] = Field(default_factory=list)
    items: list[ListItem] = Field(default_factory=list)
    """For a list. Empty if an earlier release read it, until `mulu reindex`."""
    table: BlockTable | None = None
    """For a table, if `cells` was asked for."""


class Place(Reply):
    """Where text is in the original file."""

    page: int | None
    box: tuple[float, float, float, float] | None
    """Left, top, right and bottom, as fractions of the page."""
    sheet: str | None
    row: int | None


class OutlineSource(StrEnum):
    MARKUP = "markup"
    STYLES = "styles"
    NUMBERING = "numbering"
    FORMATTING = "formatting"
    BOOKMARKS = "bookmarks"
    CONTENTS_PAGE = "contents_page"
    SHEETS = "sheets"
    SLIDES = "slides"
    MODEL = "model"


class Skipped(Reply):
    """Something in the file that is not in the text."""

    what: str
    place: str
    reason: str


class Doubt(Reply):
    """A range of the text that may not say what the file does. An answer from it says so."""

    kind: str
    """`words_lost`, `unknown_signs` or `table_grid`."""
    place: str
    reason: str
    char_start: int
    char_end: int


class Coverage(Reply):
    """What was read of a file. An empty `skipped` promises that nothing was lost."""

    outline: list[OutlineSource]
    """What the headings were told by."""
    counts: dict[str, int]
    skipped: list[Skipped]
    pages_estimated: bool
    doubts: list[Doubt] = Field(default_factory=list)


class Anchor(Reply):
    """How a block opens, and what tells it from others that open alike."""

    wording: str
    occurrence: int
    """Among the blocks that open alike, from 0."""
    alike: int
    """How many blocks open alike."""
    under: str
    """The heading that it comes under."""
    followed_by: str
    """How the next block opens."""


class Correction(Reply):
    """All that outline edits have done to one block."""

    anchor: Anchor
    level: int | None
    """0 makes the block body text; null keeps the level that was read."""
    title: str | None
