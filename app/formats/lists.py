"""Part a list item from the bullet or the number that was typed in front of it."""

import re

from app.document.blocks import Item
from app.document.spans import Text, characters, sliced, spans_of, stripped

_TYPED_MARKER = re.compile(
    r"""(?: [-–—*+]\s | [•·●○◦▪■◆◇►▶➢✓] | [①-⑳] | \[\d{1,3}\]
          | [(（]?(?:\d{1,3}(?:\.\d{1,3})*|[a-zA-Z]|[ivxIVX]{1,4}|[一二三四五六七八九十]{1,3})
            (?:[)）、]|[.．](?!\d)) )\s*""",
    re.VERBOSE,
)


def typed_item(text: Text, level: int = 1) -> Item:
    spans = stripped(spans_of(text))
    whole = characters(spans)
    marker = _TYPED_MARKER.match(whole)
    size = marker.end() if marker and marker.end() < len(whole) else 0
    return Item(sliced(spans, size), whole[:size], level)
