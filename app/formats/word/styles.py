"""Resolve the formatting of paragraphs and runs through the chain of styles."""

import re
from enum import Enum, auto
from typing import NamedTuple

from docx.document import Document

from app.formats.ooxml.markup import Element, W, integer

_VALUE = W + "val"
_HEADING_NAME = re.compile(r"(?:heading|标题|標題)\s*([1-9])")
_MONOSPACED = re.compile(r"courier|consolas|menlo|monaco|\bmono\b|\bcode\b|console", re.IGNORECASE)
# Chinese typesetting marks a heading by these faces, as Western typesetting does by bold.
_HEAVY_FACE = re.compile("^(?:黑体|黑體|SimHei)$|方正黑体|标宋")


class Role(Enum):
    BODY = auto()
    TITLE = auto()
    CONTENTS = auto()
    CAPTION = auto()
    CODE = auto()


_ROLES = {
    Role.TITLE: re.compile("title|标题|標題"),
    Role.CONTENTS: re.compile(
        r"(?:toc|目录|目錄|contents)\s*\d|table of figures|wpsoffice手动目录.*"
    ),
    Role.CAPTION: re.compile(".*caption|题注|图题|图注"),
    Role.CODE: re.compile(r".*(?:\bcode\b|preformatted|代码).*"),
}


# Named tuples, since one is derived for every paragraph and run, and they are quick to copy.
class Font(NamedTuple):
    size: float = 10  # points
    bold: bool = False
    heavy_face: bool = False
    monospaced: bool = False
    hidden: bool = False
    struck: bool = False
    raised: bool = False


class Format(NamedTuple):
    font: Font = Font()
    style: str = ""  # its id
    role: Role = Role.BODY
    outline: int = 0  # from 1; 0 is body text
    outline_is_direct: bool = False  # set on the paragraph, not by its style
    list_id: str = "0"
    list_level: int | None = None
    centred: bool = False
    starts_page: bool = False
    space_before: float = 0  # points
    space_after: float = 0
    line: float = 12  # 12 is single spacing under the rule "auto"; otherwise points
    line_rule: str = "auto"
    snaps_to_grid: bool = True


class Styles:
    def __init__(self, document: Document) -> None:
        # Word writes an id once; where another program repeats one, the last counts.
        self._styles = {style.style_id: style for style in document.styles}
        root = document.styles.element
        base = _with_paragraph(Format(), root.find(f"{W}docDefaults/{W}pPrDefault/{W}pPr"))
        font = _with_run(Font(), root.find(f"{W}docDefaults/{W}rPrDefault/{W}rPr"))
        self._base = base._replace(font=font)
        defaults = root.xpath("w:style[@w:type='paragraph'][@w:default='1' or @w:default='true']")
        self._default: str = defaults[-1].get(W + "styleId", "") if defaults else ""
        self._formats: dict[str, Format] = {}
        self._paragraphs: dict[Element, Format] = {}  # asked for by pagination, then by reading
        self._fonts: dict[tuple[Font, str], Font] = {}

    def paragraph(self, paragraph: Element) -> Format:
        if paragraph not in self._paragraphs:
            self._paragraphs[paragraph] = self._resolve(paragraph)
        return self._paragraphs[paragraph]

    def _resolve(self, paragraph: Element) -> Format:
        properties = next(paragraph.iterchildren(W + "pPr"), None)
        if properties is None:
            return self.named(self._default)
        style = next(properties.iterchildren(W + "pStyle"), None)
        inherited = self.named(self._default if style is None else style.get(_VALUE, ""))
        format = _with_paragraph(inherited, properties)
        return format if format.outline == inherited.outline else _direct(format)

    def run(self, inherited: Font, properties: Element) -> Font:
        style = next(properties.iterchildren(W + "rStyle"), None)
        if style is not None:
            key = (inherited, style.get(_VALUE, ""))
            if key not in self._fonts:
                for id in self._chain(key[1]):
                    inherited = _with_run(inherited, self._styles[id].element.find(W + "rPr"))
                self._fonts[key] = inherited
            inherited = self._fonts[key]
        return _with_run(inherited, properties)

    def named(self, id: str) -> Format:
        if id not in self._formats:
            format = self._base
            for link in self._chain(id) or self._chain(self._default):
                style = self._styles[link]
                format = _with_name(format, style.name or link)
                format = _with_paragraph(format, style.element.find(W + "pPr"))
                font = _with_run(format.font, style.element.find(W + "rPr"))
                format = format._replace(font=font, style=link)
            # Generators name built-in styles that they never define.
            self._formats[id] = format if id in self._styles else _with_name(format, id)
        return self._formats[id]

    def _chain(self, id: str) -> list[str]:
        """A style and those that it is based on, the most basic first."""
        chain: dict[str, None] = {}
        while id in self._styles and id not in chain:
            chain[id] = None
            id = self._styles[id].element.basedOn_val
        return list(reversed(chain))


def is_on(switch: Element) -> bool:
    return switch.get(_VALUE, "1").lower() not in ("0", "false", "off")


def _direct(format: Format) -> Format:
    return format._replace(outline_is_direct=True)


def _with_name(format: Format, name: str) -> Format:
    """Word gives its built-in styles their meaning by name, whatever the file says of them."""
    name = name.lower()
    if match := _HEADING_NAME.fullmatch(name):
        return format._replace(outline=int(match[1]), role=Role.BODY)
    for role, pattern in _ROLES.items():
        if pattern.fullmatch(name):
            return format._replace(role=role)
    return format._replace(role=Role.BODY) if format.role is Role.TITLE else format


def _with_paragraph(format: Format, properties: Element | None) -> Format:
    for setting in () if properties is None else properties:
        tag = setting.tag
        if tag == W + "outlineLvl":
            level = integer(setting.get(_VALUE), 9)
            format = format._replace(outline=level + 1 if 0 <= level < 9 else 0)
        elif tag == W + "numPr":
            format = _with_list(format, setting)
        elif tag == W + "jc":
            format = format._replace(centred=setting.get(_VALUE) == "center")
        elif tag == W + "pageBreakBefore":
            format = format._replace(starts_page=is_on(setting))
        elif tag == W + "snapToGrid":
            format = format._replace(snaps_to_grid=is_on(setting))
        elif tag == W + "spacing":
            format = _with_spacing(format, setting)
    return format


def _with_list(format: Format, numbering: Element) -> Format:
    for setting in numbering:
        if setting.tag == W + "numId":
            format = format._replace(list_id=setting.get(_VALUE, "0"))
        elif setting.tag == W + "ilvl":
            format = format._replace(list_level=integer(setting.get(_VALUE)))
    return format


def _with_spacing(format: Format, spacing: Element) -> Format:
    def points(name: str, inherited: float) -> float:
        twentieths = integer(spacing.get(W + name), -1)
        return inherited if twentieths < 0 else twentieths / 20

    has_line = spacing.get(W + "line") is not None
    return format._replace(
        space_before=points("before", format.space_before),
        space_after=points("after", format.space_after),
        line=points("line", format.line),
        line_rule=spacing.get(W + "lineRule", "auto") if has_line else format.line_rule,
    )


def _with_run(font: Font, properties: Element | None) -> Font:
    size, bold, heavy_face, monospaced, hidden, struck, raised = font
    for setting in () if properties is None else properties:
        tag = setting.tag
        if tag == W + "sz":
            size = max(integer(setting.get(_VALUE)), 0) / 2 or size
        elif tag == W + "rFonts":
            if face := setting.get(W + "eastAsia"):
                heavy_face = bool(_HEAVY_FACE.search(face))
            if face := setting.get(W + "ascii"):
                monospaced = bool(_MONOSPACED.search(face))
        elif tag == W + "b":
            bold = is_on(setting)
        elif tag == W + "vanish":
            hidden = is_on(setting)
        elif tag == W + "strike":
            struck = is_on(setting)
        elif tag == W + "vertAlign":
            raised = setting.get(_VALUE) == "superscript"
    return Font(size, bold, heavy_face, monospaced, hidden, struck, raised)
