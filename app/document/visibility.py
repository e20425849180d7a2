"""When text cannot be seen, and how the coverage report says that it was left out."""

from app.document.reading import Skipped
from app.document.spans import one_line, shortened

INVISIBLE_TEXT = "invisible text"
WHITE = 0xFFFFFF

_MAX_DIFFERENCE = 16  # of 255, in any channel: #F0F0F0 on white is lost, and #E0E0E0 can be read
_QUOTED = 60  # characters


def blends_in(ink: int, background: int) -> bool:
    """Tell whether text of one colour (0xRRGGBB) is lost on a plain background of another."""
    differences = (abs((ink >> n & 0xFF) - (background >> n & 0xFF)) for n in (0, 8, 16))
    return max(differences) < _MAX_DIFFERENCE


def invisible(place: str, cause: str, words: str) -> Skipped:
    """Report text that was left out. ``cause`` is a clause: "It is covered"."""
    reason = f'{cause}: "{shortened(one_line(words), _QUOTED)}".'
    return Skipped(INVISIBLE_TEXT, place, reason, words)
