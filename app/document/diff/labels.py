"""Part a title or a clause from its number, which may change while it stays the same."""

import re
import unicodedata

from app.document.numbering import parse_label

_LONGEST = 40  # characters of a label, as `parse_label` reads no more
_AFTER_LABEL = " \t\n.:、-–—．：\u3000"
_DIGITS = re.compile(r"\d+(?:\.\d+)*")


def written_label(line: str) -> str:
    """Return the number that opens a line as it is written there, or "" if there is none."""
    opening = line[:_LONGEST].rstrip()
    if not (label := parse_label(opening)):
        return ""
    # The label's rest is folded, so it may be longer or shorter than it is in the line.
    end = len(opening)
    while end and len(unicodedata.normalize("NFKC", opening[end:])) < len(label.rest):
        end -= 1
    return opening[:end].rstrip(_AFTER_LABEL)


def unnumbered(line: str) -> str:
    """Return a line without its number. Nothing is left of a bare "Article 5"."""
    label = written_label(line)
    return line[len(label) :].lstrip(_AFTER_LABEL) if label else line


def renumbered(title: str, before: str, after: str) -> str:
    """Give a title the label ``after``, if it opens with the number of the label ``before``."""
    # The stop makes a label of a lone "3".
    own, was, now = (parse_label(line) for line in (title, f"{before}. ", f"{after}. "))
    if not (own and was and now) or own.number != was.number or was.number == now.number:
        return title
    written = written_label(title)
    if own.style == was.style:
        return after + title[len(written) :]
    return _DIGITS.sub(".".join(map(str, now.number)), written, count=1) + title[len(written) :]
