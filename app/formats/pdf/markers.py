"""Recognise how a line opens: with a bullet, a number, or a caption's label."""

import re
from functools import lru_cache

from app.document.numbering import Label, parse_label

LABEL_LENGTH = 40  # characters at a line's start: enough for its number and a word of its title
_MAX_MARKER = 14  # characters, as in "Appendix XVIII"

BULLET = re.compile(r"[•●○◦▪▫■◆◇►▶➢➤✓✔❖‣⁃∙·]\s*|[-–—*]\s+|o\s+(?=[A-Z])")
# These open an item and also say something, so they are kept.
SIGN = re.compile(r"[☐☑☒⌧✗✘→⇒]\s")
_ENUMERATOR = re.compile(
    r"[(（]?(?:\d{1,3}|[a-zA-Z]|[ivx]{1,4}|[一二三四五六七八九十]{1,3})[)）]"
    r"|(?:\d{1,3}|[a-z]|[ivx]{1,4})(?:\.(?=\s|$|[^\x00-\x7f])|[、．](?!\d))"
    r"|[①-⑳]|\[\d{1,3}\](?=\s|$)"
)
_NUMBER = r"\s*(?:[A-Z]{0,2}[-.]?\d+|[IVX]+\b|[一二三四五六七八九十]+(?=[\s:：]))"
_FIGURE_CAPTION = re.compile(rf"(?i:fig(?:ure|\.)?|chart|diagram|photo|图表?){_NUMBER}")
_TABLE_CAPTION = re.compile(rf"(?i:table|tab\.|listing|algorithm|续?表格?|算法){_NUMBER}")
# "Figure 2 shows..." and "图2给出了……" open sentences, not captions.
_MENTION = re.compile(
    r"[\d.\-–]*(?:\s+[a-z]{2,}|\s*(?:所示|给出|显示|展示|列出|描述了|[中是为，,]))"
)
_OTHER_LABELS = (
    ("一 ", re.compile(r"([一二三四五六七八九十]{1,3})\s+(?=\S)")),
    ("unit", re.compile(r"(?i:unit|lesson|module)\s+(\d{1,2})\b[\s.:—–-]*")),
    ("note", re.compile(r"(?:NOTE|Note)\s+(\d{1,2})\s*[.—–-]\s*(?=[A-Z])")),
    ("附", re.compile(r"附\s*(\d{1,2})\s*[:：]?")),
)
_DASHED = re.compile(r"\d{1,2}(?:-\d{1,2}){1,3}(?=\s)")


def is_item(text: str) -> bool:
    return bool(BULLET.match(text) or SIGN.match(text) or _ENUMERATOR.match(text))


def is_figure_caption(text: str) -> bool:
    match = _FIGURE_CAPTION.match(text)
    return match is not None and not _MENTION.match(text, match.end())


def is_caption(text: str) -> bool:
    match = _FIGURE_CAPTION.match(text) or _TABLE_CAPTION.match(text)
    return match is not None and not _MENTION.match(text, match.end())


@lru_cache(maxsize=4096)
def label_of(text: str) -> Label | None:
    """Return the section number that opens ``text``, even in a form that only type vouches for."""
    if dashed := _DASHED.match(text):
        text = dashed[0].replace("-", ".") + text[dashed.end() :]
    if label := parse_label(text):
        return label
    for style, pattern in _OTHER_LABELS:
        if (match := pattern.match(text)) and (label := parse_label(f"{match[1]}、")):
            return Label(style, label.number, text[match.end() :], spaced=True)
    return None


def is_marker(text: str) -> bool:
    """Tell whether ``text`` is a bullet or a number and nothing else."""
    if len(text) > _MAX_MARKER:
        return False
    label = label_of(f"{text} Title")
    bare = BULLET.fullmatch(f"{text} ") or _ENUMERATOR.fullmatch(text) or text == "o"
    return bool(bare or text.isdecimal() or (label and label.rest == "Title"))
