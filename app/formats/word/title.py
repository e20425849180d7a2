"""Find a document's own title. The one among its properties is mostly a template's."""

from collections.abc import Sequence
from itertools import groupby, islice

from app.document.headings import MAX_TITLE_WIDTH, display_width, is_contents_title
from app.formats.word.items import Item, Paragraph
from app.formats.word.outline import Outline
from app.formats.word.styles import Role
from app.formats.word.unstyled import body_look

_OPENING = 8  # paragraphs, among which a title stands
_SAMPLE = 200  # paragraphs, which tell the size of the text


def find_title(items: Sequence[Item], outline: Outline) -> str | None:
    """Return the line in the Title style or else, before any heading, the largest centred lines."""
    paragraphs = [one for one in items if isinstance(one, Paragraph) and one.text.strip()]
    if styled := next((one for one in paragraphs if one.format.role is Role.TITLE), None):
        return styled.title
    front = islice(items, min(outline.levels, default=None))
    opening = islice((one for one in front if isinstance(one, Paragraph) and one.text), _OPENING)
    body = body_look(paragraphs[:_SAMPLE])
    found = [
        (look.size, " ".join(one.title for one in lines))
        for look, lines in groupby(opening, key=lambda one: one.look)
        if look.centred and look.size > body.size
    ]
    titles = [(size, text) for size, text in found if _reads_as_title(text)]
    return max(titles, key=lambda title: title[0])[1] if titles else None


def _reads_as_title(text: str) -> bool:
    is_short = display_width(text) <= 2 * MAX_TITLE_WIDTH
    return is_short and any(map(str.isalpha, text)) and not is_contents_title(text)
