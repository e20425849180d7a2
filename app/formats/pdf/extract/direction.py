"""Choose the frame in which a page's lines run from left to right and follow one another down."""

from app.formats.pdf.extract.glyphs import Glyphs
from app.formats.pdf.extract.right_to_left import is_right_to_left
from app.formats.pdf.extract.vertical import stand_columns
from app.formats.pdf.geometry import Frame
from app.formats.pdf.lines import DOWNWARDS


def reading_frame(
    glyphs: Glyphs, crop: tuple[float, float, float, float], shown_turns: int
) -> Frame:
    """Return the page turned if its text is sideways or vertical, and mirrored if right to left."""
    columns = stand_columns(glyphs)
    if columns and 2 * columns[1].sum() > len(glyphs.codes):
        return Frame(crop, DOWNWARDS // 90, shown_turns)
    return Frame(crop, glyphs.turns(shown_turns), shown_turns, is_right_to_left(glyphs))
