"""Resolve the formatting of paragraphs and runs through the chain of styles."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from docx.document import Document

from app.document.spans import Mark
from app.formats.ooxml.markup import Element, W, attribute, integer
from app.formats.word.structure import is_deleted, settings

_VALUE, _RUN_STYLE = W + "val", W + "rStyle"
_NAMES = {
    W + name: name
    for name in (
        *("outlineLvl", "numPr", "jc", "pageBreakBefore", "snapToGrid", "spacing"),
        *("sz", "rFonts", "b", "vanish", "strike", "dstrike", "vertAlign", "color"),
    )
}
_SCRIPTS = {"superscript": Mark.RAISED, "subscript": Mark.LOWERED}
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
    Role.CAPTION: re.compile(".*caption|题注|图题|图注|表题"),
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
    struck_twice: bool = False
    script: Mark | None = None  # raised or lowered
    coloured: bool = False

    @property
    def marks(self) -> frozenset[Mark]:
        struck = Mark.STRUCK if self.struck or self.struck_twice else None
        return frozenset(filter(None, (struck, self.script)))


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
    mark_deleted: bool = False  # by a tracked change, so that it runs on into the next paragraph
    ends_section: bool = False


class Styles:
    def __init__(self, document: Document) -> None:
        root = document.styles.element
        # python-docx's style objects cannot be made for a style that leaves out its type.
        self._styles: dict[str, Element] = {style.styleId: style for style in root.style_lst}
        base = _with_paragraph(Format(), root.iterfind(f"{W}docDefaults/*/{W}pPr/*"))
        font = _with_run(Font(), root.iterfind(f"{W}docDefaults/*/{W}rPr/*"))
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
        own = settings(paragraph)
        style = own.get(W + "pStyle")
        inherited = self.named(self._default if style is None else style.get(_VALUE, ""))
        if not own:
            return inherited
        format = _with_paragraph(inherited, own.values())
        return format._replace(
            outline_is_direct=format.outline != inherited.outline,
            mark_deleted=is_deleted(own),
            ends_section=W + "sectPr" in own,
        )

    def run(self, inherited: Font, properties: Element) -> Font:
        own = list(properties)
        for setting in own:
            if setting.tag == _RUN_STYLE:
                inherited = self._styled(inherited, setting.get(_VALUE, ""))
        return _with_run(inherited, own)

    def _styled(self, inherited: Font, style: str) -> Font:
        if (inherited, style) not in self._fonts:
            font = inherited
            for id in self._chain(style):
                font = _with_run(font, self._styles[id].iterfind(W + "rPr/*"))
            self._fonts[inherited, style] = font
        return self._fonts[inherited, style]

    def named(self, id: str) -> Format:
        if id not in self._formats:
            format = self._base
            for link in self._chain(id) or self._chain(self._default):
                style = self._styles[link]
                format = _with_name(format, attribute(style, W + "name", _VALUE) or link)
                format = _with_paragraph(format, style.iterfind(W + "pPr/*"))
                font = _with_run(format.font, style.iterfind(W + "rPr/*"))
                format = format._replace(font=font, style=link)
            # Generators name built-in styles that they never define.
            self._formats[id] = format if id in self._styles else _with_name(format, id)
        return self._formats[id]

    def _chain(self, id: str) -> list[str]:
        """Return a style and those that it is based on, the most basic first."""
        chain: dict[str, None] = {}
        while id in self._styles and id not in chain:
            chain[id] = None
            id = attribute(self._styles[id], W + "basedOn", _VALUE) or ""
        return list(reversed(chain))


def is_on(switch: Element) -> bool:
    return switch.get(_VALUE, "1").lower() not in ("0", "false", "off")


def _with_name(format: Format, name: str) -> Format:
    """Apply what a built-in style means. Word goes by its name, whatever the file says of it."""
    name = name.lower()
    if match := _HEADING_NAME.fullmatch(name):
        return format._replace(outline=int(match[1]), role=Role.BODY)
    for role, pattern in _ROLES.items():
        if pattern.fullmatch(name):
            return format._replace(role=role)
    return format._replace(role=Role.BODY) if format.role is Role.TITLE else format


def _with_paragraph(format: Format, own: Iterable[Element]) -> Format:
    for setting in own:
        name = _NAMES.get(setting.tag)
        if name == "outlineLvl":
            level = integer(setting.get(_VALUE), 9)
            format = format._replace(outline=level + 1 if 0 <= level < 9 else 0)
        elif name == "numPr":
            format = _with_list(format, setting)
        elif name == "jc":
            format = format._replace(centred=setting.get(_VALUE) == "center")
        elif name == "pageBreakBefore":
            format = format._replace(starts_page=is_on(setting))
        elif name == "snapToGrid":
            format = format._replace(snaps_to_grid=is_on(setting))
        elif name == "spacing":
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


def _with_run(font: Font, own: Iterable[Element]) -> Font:
    size, bold, heavy_face, monospaced, hidden, struck, twice, script, coloured = font
    for setting in own:
        name = _NAMES.get(setting.tag)
        if name == "sz":
            size = max(integer(setting.get(_VALUE)), 0) / 2 or size
        elif name == "rFonts":
            heavy_face, monospaced = _faces(setting, heavy_face, monospaced)
        elif name == "b":
            bold = is_on(setting)
        elif name == "vanish":
            hidden = is_on(setting)
        elif name == "strike":
            struck = is_on(setting)
        elif name == "dstrike":
            twice = is_on(setting)
        elif name == "vertAlign":
            script = _SCRIPTS.get(setting.get(_VALUE, ""))
        elif name == "color":
            coloured = setting.get(_VALUE) not in ("auto", "000000")
    return Font(size, bold, heavy_face, monospaced, hidden, struck, twice, script, coloured)


def _faces(fonts: Element, heavy_face: bool, monospaced: bool) -> tuple[bool, bool]:
    chinese, latin = fonts.get(W + "eastAsia"), fonts.get(W + "ascii")
    return (
        bool(_HEAVY_FACE.search(chinese)) if chinese else heavy_face,
        bool(_MONOSPACED.search(latin)) if latin else monospaced,
    )
