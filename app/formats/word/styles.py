"""Resolve the formatting of paragraphs and runs through the chain of styles."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from app.formats.ooxml.markup import Element, W, attribute, integer
from app.formats.word.file import WordFile
from app.formats.word.fonts import Changes, Font, font_changes, with_character_style
from app.formats.word.paint import Paint, read_theme, shading
from app.formats.word.repeats import NUMBER
from app.formats.word.structure import REMOVED, is_on, properties

_VALUE, _RUN_STYLE, _RUN_PROPERTIES = W + "val", W + "rStyle", W + "rPr"
_NAMES = {
    W + name: name
    for name in (
        *("outlineLvl", "numPr", "jc", "pageBreakBefore", "snapToGrid", "spacing"),
        *("shd", "framePr"),
    )
}
_SPACINGS = {W + "before": "space_before", W + "after": "space_after", W + "line": "line"}
_VANISH = W + "vanish"
_OF_THE_MARK = (*REMOVED, _VANISH)
_HEADING_NAME = re.compile(r"(?:heading|标题|標題)\s*([1-9])")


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
    shading: Paint = None
    is_framed: bool = False  # it floats, as a text box does
    runs_on: bool = False  # into the next: its mark is deleted, or it is that one's large initial
    mark_hidden: bool = False
    ends_section: bool = False


class Styles:
    """A file has few different settings for its many runs, so each set is resolved once."""

    def __init__(self, file: WordFile) -> None:
        root = file.document.styles.element
        self._file = file
        self._changed: dict[Hashable, Font] = {}
        self.theme = read_theme(file)
        # python-docx's style objects cannot be made for a style that leaves out its type.
        styles = root.iterchildren(W + "style")
        self._styles: dict[str | None, Element] = {one.get(W + "styleId"): one for one in styles}
        base = self._with_paragraph(Format(), root.iterfind(f"{W}docDefaults/*/{W}pPr/*"))
        font = self.changed(Font(), root.iterfind(f"{W}docDefaults/*/{W}rPr/*"))
        self._base = base._replace(font=replace(font, colour=None))
        defaults = [
            one
            for one in root.iterchildren(W + "style")
            if one.get(W + "default") in ("1", "true") and one.get(W + "type") == "paragraph"
        ]
        self._default: str = defaults[-1].get(W + "styleId", "") if defaults else ""
        self._named: dict[str, Format] = {}
        self._formats: dict[Hashable, Format] = {}
        self._paragraphs: dict[Element, Format] = {}  # asked for by pagination, then by reading
        self._fonts: dict[Hashable, Font] = {}

    def paragraph(self, paragraph: Element) -> Format:
        if (format := self._paragraphs.get(paragraph)) is None:
            own = properties(paragraph)
            format = self.named(self._default) if own is None else self._direct(own)
            self._paragraphs[paragraph] = format
        return format

    def _direct(self, own: Element) -> Format:
        key = own.get(NUMBER) or own
        if (format := self._formats.get(key)) is None:
            settings = list(self._file.in_full(own))
            tags = {setting.tag: setting for setting in settings}
            if _RUN_PROPERTIES in tags:  # those of its mark
                settings.extend(
                    self._file.in_full(tags[_RUN_PROPERTIES]).iterchildren(*_OF_THE_MARK)
                )
            style = tags.get(W + "pStyle")
            inherited = self.named(self._default if style is None else style.get(_VALUE, ""))
            format = self._with_paragraph(inherited, settings)
            if format.outline != inherited.outline:
                format = format._replace(outline_is_direct=True)
            if W + "sectPr" in tags:
                format = format._replace(ends_section=True)
            self._formats[key] = format
        return format

    def run(self, inherited: Font, own: Element) -> Font:
        key = (inherited, own.get(NUMBER) or _spelt(own))
        if (font := self._fonts.get(key)) is None:
            own = self._file.in_full(own)
            for style in own.iterchildren(_RUN_STYLE):
                chain = self.chain(style.get(_VALUE, ""))
                links = (font_changes(one.iterfind(W + "rPr/*"), self.theme) for one in chain)
                changes = {name: value for link in links for name, value in link.items()}
                inherited = with_character_style(inherited, changes)
            font = self._fonts[key] = self.changed(inherited, own)
        return font

    def in_table(self, format: Format, changes: Changes) -> Font:
        """Return a paragraph's font under what its table's style sets. Its own style prevails."""
        if (key := (format.font, format.style, *changes.items())) not in self._changed:
            own = (one.iterfind(W + "rPr/*") for one in self.chain(format.style))
            stated = {name for settings in own for name in font_changes(settings, self.theme)}
            left: Changes = {name: value for name, value in changes.items() if name not in stated}
            self._changed[key] = replace(format.font, **left)
        return self._changed[key]

    def changed(self, font: Font, settings: Iterable[Element]) -> Font:
        changes = font_changes(settings, self.theme)
        if (key := (font, *changes.items())) not in self._changed:
            self._changed[key] = replace(font, **changes) if changes else font
        return self._changed[key]

    def named(self, id: str) -> Format:
        if id not in self._named:
            format = self._base
            for style in self.chain(id) or self.chain(self._default):
                link = style.get(W + "styleId", "")
                format = _with_name(format, attribute(style, W + "name", _VALUE) or link)
                format = self._with_paragraph(format, style.iterfind(W + "pPr/*"))
                font = self.changed(format.font, style.iterfind(W + "rPr/*"))
                if link == self._default:  # a table's style may override the colour of all text
                    font = replace(font, colour=None)
                format = format._replace(font=font, style=link, mark_hidden=font.hidden)
            # Generators name built-in styles that they never define.
            self._named[id] = format if id in self._styles else _with_name(format, id)
        return self._named[id]

    def chain(self, id: str) -> list[Element]:
        """Return a style and those that it is based on, the most basic first."""
        chain: dict[str, Element] = {}
        while id in self._styles and id not in chain:
            chain[id] = self._styles[id]
            id = attribute(chain[id], W + "basedOn", _VALUE) or ""
        return list(reversed(chain.values()))

    def _with_paragraph(self, format: Format, own: Iterable[Element]) -> Format:
        changes: Changes = {}
        for setting in own:
            name = _NAMES.get(setting.tag)
            if name == "outlineLvl":
                level = integer(setting.get(_VALUE), 9)
                changes["outline"] = level + 1 if 0 <= level < 9 else 0
            elif name == "numPr":
                changes |= _list_changes(setting)
            elif name == "jc":
                changes["centred"] = setting.get(_VALUE) == "center"
            elif name == "pageBreakBefore":
                changes["starts_page"] = is_on(setting)
            elif name == "snapToGrid":
                changes["snaps_to_grid"] = is_on(setting)
            elif name == "spacing":
                changes |= _spacing_changes(setting)
            elif name == "shd":
                changes["shading"] = shading(setting, self.theme)
            elif name == "framePr":
                is_initial = setting.get(W + "dropCap") in ("drop", "margin")
                changes |= {"is_framed": True, "runs_on": is_initial}
            elif setting.tag in REMOVED:
                changes["runs_on"] = True
            elif setting.tag == _VANISH:
                changes["mark_hidden"] = is_on(setting)
        return format._replace(**changes) if changes else format


def _spelt(settings: Element) -> Hashable:
    return tuple([(one.tag, *one.items()) for one in settings.iterdescendants()])


def _with_name(format: Format, name: str) -> Format:
    """Apply what a built-in style means. Word goes by its name, whatever the file says of it."""
    name = name.lower()
    if match := _HEADING_NAME.fullmatch(name):
        return format._replace(outline=int(match[1]), role=Role.BODY)
    for role, pattern in _ROLES.items():
        if pattern.fullmatch(name):
            return format._replace(role=role)
    return format._replace(role=Role.BODY) if format.role is Role.TITLE else format


def _list_changes(numbering: Element) -> Changes:
    changes: Changes = {}
    for setting in numbering:
        if setting.tag == W + "numId":
            changes["list_id"] = setting.get(_VALUE, "0")
        elif setting.tag == W + "ilvl":
            changes["list_level"] = integer(setting.get(_VALUE))
    return changes


def _spacing_changes(spacing: Element) -> Changes:
    stated = ((field, integer(spacing.get(name), -1)) for name, field in _SPACINGS.items())
    changes: Changes = {field: twentieths / 20 for field, twentieths in stated if twentieths >= 0}
    if spacing.get(W + "line") is not None:
        changes["line_rule"] = spacing.get(W + "lineRule", "auto")
    return changes
