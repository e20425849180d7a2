"""What Word's fields mean: links, and the few that show text which is not stored as text."""

import re
from dataclasses import dataclass

from app.formats.ooxml.markup import Element, W, attribute, integer
from app.formats.word.styles import is_on

_HYPERLINK = re.compile(r'\s*HYPERLINK\s+"?([^\s"\\][^"]*)"?(?:\s+\\l\s*"([^"]*)")?')
_TO_BOOKMARK = re.compile(
    r'\s*(?:(?:PAGE|NOTE)?REF\s+|HYPERLINK\s+(?:""\s+)?\\l\s*)"?([^\s"\\]+)', re.IGNORECASE
)
_SWITCH = re.compile(r'\\\*\s*(?:"[^"]*"|\w+)|\\[A-Za-z]+(?: ?\d+)?')
_PHONETIC_GUIDE = re.compile(r"\\o.*\\up.*\),(.*)\)")


@dataclass(slots=True)
class Field:
    code: str = ""  # arrives in pieces

    @property
    def kind(self) -> str:
        return self.code.lstrip().partition(" ")[0].upper()

    @property
    def link(self) -> str | None:
        match = _HYPERLINK.match(self.code)
        return "#".join(part.strip() for part in match.groups() if part) if match else None

    @property
    def bookmark(self) -> str:
        """The bookmark in the same file that it leads to, if it is a cross-reference."""
        match = _TO_BOOKMARK.match(self.code)
        return match[1] if match else ""

    @property
    def shown_code(self) -> str:
        """Buttons and old-style formulas show part of their code, and have no result."""
        if self.kind == "MACROBUTTON":
            return "".join(_SWITCH.sub("", self.code).split(maxsplit=2)[2:]).strip()
        if self.kind != "EQ":
            return ""
        guided = _PHONETIC_GUIDE.search(self.code)
        return guided[1] if guided else self.code.strip()[2:].strip()


def form_value(start: Element) -> str:
    """Return the value of an old-style check box or drop-down list, kept in its starting mark."""
    for box in start.iter(W + "checkBox"):
        states = box.findall(W + "checked") or box.findall(W + "default")
        return "☒" if any(map(is_on, states)) else "☐"
    for choices in start.iter(W + "ddList"):
        entries = dict(enumerate(choices.iterfind(W + "listEntry")))
        chosen = entries.get(integer(attribute(choices, W + "result", W + "val")))
        return "" if chosen is None else chosen.get(W + "val", "")
    return ""
