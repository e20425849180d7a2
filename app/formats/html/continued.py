"""Join the parts of a table that a page meant for printing sets as several."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice

from app.document.blocks import Block
from app.document.reading import Skipped
from app.document.tables.continuation import join_continued
from app.formats.html.tables import has_marked_header
from app.formats.html.tree import Element

_MAX_BETWEEN = 8  # elements between two parts
_BREAK = r"break-{}\s*:\s*(?:always|page)"
_BEFORE, _AFTER = (re.compile(_BREAK.format(side), re.IGNORECASE) for side in ("before", "after"))


def with_tables_joined(
    blocks: Sequence[Block], tables: Mapping[int, Element]
) -> tuple[list[Block], list[Skipped]]:
    """Return the blocks, and what is left out. ``tables`` are by the index of their block."""
    joined = join_continued(
        blocks,
        after_break={index for index, table in tables.items() if _follows_break(table)},
        headed={index for index, table in tables.items() if has_marked_header(table)},
    )
    words = " ".join(words for _, words in joined.left_out)
    entry = Skipped("repeated table heading", "page", "The table's parts are read as one.", words)
    return joined.blocks, [entry] if words else []


def _follows_break(table: Element) -> bool:
    styles = [table.get("style", "")]
    for before in islice(table.itersiblings(preceding=True), _MAX_BETWEEN):
        if before.tag == "table":
            return any(map(_BEFORE.search, styles)) or any(
                map(_AFTER.search, (before.get("style", ""), *styles[1:]))
            )
        styles += (one.get("style", "") for one in islice(before.iter(), _MAX_BETWEEN))
    return False
