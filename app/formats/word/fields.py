"""What the codes of Word's fields say: links, signs, and the text of those that store none."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from app.document.spans import UNKNOWN
from app.document.symbols import as_drawn, is_symbol_font
from app.formats.ooxml.counters import write_number
from app.formats.ooxml.markup import Element
from app.formats.word.fonts import Font

# Fields that show part of their code, in the formatting that it has there.
SHOW_THEIR_CODE = ("EQ", "MACROBUTTON", "GOTOBUTTON")

DISGUISE = "_"  # put before a field's kind, so that LibreOffice passes it on as it is

_KIND = re.compile(rf"\s*{DISGUISE}?(=|\w*)")
_HYPERLINK = re.compile(r'\s*HYPERLINK\s+"?([^\s"\\][^"]*)"?(?:\s+\\l\s*"([^"]*)")?')
_TO_BOOKMARK = re.compile(
    r'\s*(?:(?:PAGE|NOTE)?REF\s+|HYPERLINK\s+(?:""\s+)?\\l\s*)"?([^\s"\\]+)', re.IGNORECASE
)
_SWITCH = re.compile(r'\\\*\s*(?:"[^"]*"|\w+)|\\[A-Za-z]+(?: ?\d+)?')
_TOKEN = re.compile(r'\\(\S)|["“]([^"”]*)["”]?|([^\s"\\]+)')
_KEPT_RESULT = 10  # characters
_TAKE_A_VALUE = "flrs*#@"
_CHARACTER_CODE = re.compile(r"0[xX][\dA-Fa-f]{1,6}|[0-9]{1,7}")
_NUMBER_FORMATS = {
    **{"alphabetic": "lowerLetter", "roman": "lowerRoman", "ordinal": "ordinal", "hex": "hex"},
    **{"cardtext": "cardinalText", "ordtext": "ordinalText", "arabicdash": "numberInDash"},
    **{"chinesenum1": "ideographDigital", "chinesenum2": "chineseLegalSimplified"},
    **{"chinesenum3": "chineseCounting", "dbnum1": "ideographDigital", "dbnum3": "chineseCounting"},
    **{"gb1": "decimalEnclosedFullstop", "gb2": "decimalEnclosedParen"},
    **{"gb3": "decimalEnclosedCircleChinese", "gb4": "ideographEnclosedCircle"},
    **{"circlenum": "decimalEnclosedCircle", "dbchar": "decimalFullWidth"},
    **{"zodiac1": "ideographTraditional", "zodiac2": "ideographZodiac"},
}


@dataclass(frozen=True, slots=True)
class Instruction:
    """A field's code, taken apart."""

    kind: str
    arguments: tuple[str, ...]
    switches: Mapping[str, str]  # by letter; the values of one that recurs are parted by spaces

    @property
    def argument(self) -> str:
        return self.arguments[0] if self.arguments else ""

    def written(self, number: int) -> str:
        """Write a number as the switches ask: ROMAN gives IV, and roman gives iv."""
        for name in self.switches.get("*", "").split():
            if format := _NUMBER_FORMATS.get(name.lower()):
                text = write_number(number, format)
                if format.startswith("lower"):
                    return text.upper() if name[0].isupper() else text
                return text.lower() if format.endswith("Text") else text
        return str(number).zfill(self.switches.get("#", "").count("0"))


@dataclass(slots=True)
class Field:
    """A field that is being read. Its code and its result arrive in pieces."""

    font: Font  # that of its code
    start: Element | None = None  # its opening mark, in which a form field keeps its value
    code: str = ""
    kind: str = ""
    result: str = ""  # as much of it as tells a number, or that there is one
    in_result: bool = False

    def add_code(self, text: str) -> None:
        self.code += text
        if match := _KIND.match(self.code):
            self.kind = match[1].upper()

    def add_result(self, text: str) -> None:
        if len(self.result.strip()) < _KEPT_RESULT:
            self.result += text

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
    def operands(self) -> str:
        """Its code after the word that names its kind."""
        return self.code.lstrip().removeprefix(DISGUISE)[len(self.kind) :].strip()

    def instruction(self) -> Instruction:
        arguments, switches, waiting = [], dict[str, str](), ""
        for switch, quoted, bare in _TOKEN.findall(self.operands):
            if switch:
                switches.setdefault(switch.lower(), "")
                waiting = switch.lower() if switch.lower() in _TAKE_A_VALUE else ""
            elif waiting:
                earlier = switches[waiting]
                switches[waiting], waiting = f"{earlier} " * bool(earlier) + quoted + bare, ""
            else:
                arguments.append(quoted + bare)
        return Instruction(self.kind, tuple(arguments), switches)


def spelt_out(field: Field) -> str:
    """Return the text of a field whose code alone says what it shows, or else nothing."""
    if field.kind in ("MACROBUTTON", "GOTOBUTTON"):
        return "".join(_SWITCH.sub("", field.operands).split(maxsplit=1)[1:]).strip()
    if field.kind not in ("SYMBOL", "QUOTE", "="):
        return ""
    said = field.instruction()
    if field.kind == "SYMBOL":
        return _sign(said, field.font)
    if len(said.arguments) != 1:
        return ""
    if field.kind == "QUOTE":
        return said.argument if field.operands[0] in '"“' else _sign(said, field.font)
    is_number = said.argument.isdecimal() and len(said.argument) < 10
    return said.written(int(said.argument)) if is_number else ""


def _sign(field: Instruction, font: Font) -> str:
    """Return the character that a SYMBOL field names, by its code in a font or in Unicode."""
    named, face = field.argument, field.switches.get("f", font.ascii_face)
    if not _CHARACTER_CODE.fullmatch(named):
        return as_drawn(named, face) if len(named) == 1 else UNKNOWN
    code = int(named, 16 if named[:2].lower() == "0x" else 10)
    try:
        if "j" in field.switches:
            return code.to_bytes(2).lstrip(b"\0").decode("cp932")
        if code > 0xFF or ("u" in field.switches and not is_symbol_font(face)):
            return as_drawn(chr(code), face)
        if is_symbol_font(face):
            return as_drawn(chr(0xF000 + code), face)
        return bytes([code]).decode("cp1252")
    except (ValueError, OverflowError):
        return UNKNOWN
