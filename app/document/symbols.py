"""Characters from symbol fonts, which a file names by their position in the font."""

import re
from functools import lru_cache

from app.document import symbol_fonts
from app.document.spans import UNKNOWN

TICKED, UNTICKED = "☑", "☐"  # the states of any check box or option button

_FIRST = 0x20
_PRIVATE = 0xF000  # Windows also keeps a symbol font's signs at this offset from their positions
_FONTS = {
    "symbol(?:neu|proportional|medium)?|standardsymbols?l?|s050000l|euclidsymbol|mtsymbol": (
        symbol_fonts.SYMBOL
    ),
    "wingdings1?": symbol_fonts.WINGDINGS,
    "wingdings2": symbol_fonts.WINGDINGS_2,
    "wingdings3": symbol_fonts.WINGDINGS_3,
    "webdings": symbol_fonts.WEBDINGS,
    "(?:itc)?(?:zapf)?dingbats(?:itc)?|zadb|d050000l|monotypesorts": symbol_fonts.ZAPF_DINGBATS,
    "mtextra(?:tiger)?": symbol_fonts.MT_EXTRA,
}
_STYLE = r"(?:mt|ps|std|bt|regular|regu|normal|roman|bold|italic|oblique|identity[hv]|\d{3,})*"
_SUBSET = re.compile(r"^/?(?:[A-Z]{6}\+)+")
_PICTURE_FONT = re.compile(
    "awesome|(?<!lex)icon|(?<!hea)dings|bats|marlett"
)  # whose signs are not known

# Typed as themselves far more often than they stand for the sign at their position in the font.
_TYPED = {symbol_fonts.SYMBOL: "µ×÷", symbol_fonts.WINGDINGS: "•"}
# Adobe's own private characters for Symbol's serif and sans-serif marks and its bracket pieces.
_ADOBE = {
    **dict(enumerate("©®™", 0xF6D9)),
    **dict(enumerate("‾⏐⎯®©™⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪⎮⎞⎟⎠⎤⎥⎦⎫⎬⎭", 0xF8E5)),
}

_PRIVATE_RUN = re.compile("[\uf020-\uf0ff]+")
_SPELLED_OUT = re.compile("[\uf041-\uf05a\uf061-\uf07a]{4}")  # a word, in some third font
# Positions at which only Wingdings has a sign that people use, and those at which both fonts do.
_ONLY_WINGDINGS = frozenset([*range(0x80, 0xA1), *range(0xE6, 0xF1), *range(0xF6, 0x100)])
_BULLETS = frozenset(b"lmnopqruvw\xa1\xa7\xa8\xab\xb2\xd8\xe0")
_EITHER = _BULLETS | frozenset(b"()*+FJKLOPRx\xdf\xe1\xe2")
_LIST_ITEM = re.compile(r"\s+[^\s=<>≤≥≈]|[一-鿿]|[A-Z][a-z]{2}")
_UNIT = re.compile(r"(?:[A-Za-zΩ\uf057]|mol|Ci|Sv|Gy|Pa)(?![A-Za-z])")


def is_symbol_font(font: str) -> bool:
    """Tell whether a font, named as any kind of file may spell it, draws signs for letters."""
    return ord("a") in _signs(font, False)


def as_drawn(text: str, font: str, *, decoded: bool = False) -> str:
    """Return the characters that ``font`` draws for ``text``: in Symbol, "m" and U+F06D are μ.

    A sign with no known character is ``UNKNOWN``. Text in an ordinary font is returned as it is.
    ``decoded`` is for text that may have been mapped to Unicode already, as a PDF's is. There,
    Symbol's "®" is that sign, and not the arrow at its position.
    """
    signs = _signs(font, decoded)
    return text.translate(signs) if signs else text


def without_font(text: str) -> str:
    """Name the signs of a symbol font in text that has lost its font, as pasted text has.

    Nearly all come from Symbol or Wingdings, and at most positions only one of the two has a sign
    in use: U+F0B3 is "≥", not a clock face. Where both have, the sign is a bullet if it opens a
    list item, μ if it opens a unit, and otherwise ``UNKNOWN``.
    """
    return text if text.isascii() else _PRIVATE_RUN.sub(_named_run, text)


def symbol(font: str, code: str) -> str | None:
    """Return the Unicode character for a ``w:sym``, where there is a known one."""
    try:
        number = int(code, 16)
        character = chr(number)
    except (ValueError, OverflowError):
        return None
    if number <= 0xFF and is_symbol_font(font):
        character = chr(_PRIVATE + number)
    character = as_drawn(character, font)
    return None if character == UNKNOWN or "\ue000" <= character <= "\uf8ff" else character


@lru_cache(maxsize=1024)
def _signs(font: str, decoded: bool) -> dict[int, str]:
    name = re.sub("[^a-z0-9]", "", _SUBSET.sub("", font).lower())
    known = (d for names, d in _FONTS.items() if re.fullmatch(f"(?:{names}){_STYLE}", name))
    if not (drawn := next(known, "")):
        private = range(_PRIVATE + _FIRST + 1, _PRIVATE + 0x100)
        return dict.fromkeys(private, UNKNOWN) if _PICTURE_FONT.search(name) else {}
    signs = _ADOBE.copy()
    for position, sign in enumerate(drawn, _FIRST):
        signs[_PRIVATE + position] = sign
        if not chr(position).isspace():
            signs[position] = sign
        if 0x80 <= position < 0xA0 and sign != UNKNOWN:  # as Windows spells these positions
            signs[ord(bytes([position]).decode("cp1252", "ignore") or chr(position))] = sign
    for character in _TYPED.get(drawn, "") + (drawn if decoded else ""):
        signs.pop(ord(character), None)
    return signs


def _named_run(run: re.Match[str]) -> str:
    if _SPELLED_OUT.search(run[0]):
        return UNKNOWN * len(run[0])
    return "".join(_named(run.string, index) for index in range(*run.span()))


def _named(text: str, index: int) -> str:
    position = ord(text[index]) - _PRIVATE
    wingding = symbol_fonts.WINGDINGS[position - _FIRST]
    if position in _ONLY_WINGDINGS:
        return wingding
    if position in _BULLETS and _LIST_ITEM.match(text, index + 1):
        before = text[max(index - 16, 0) : index].rstrip(" \t")
        if before[-1:] in ("", "\n"):
            return wingding
    if position in _EITHER and not (position == ord("m") and _UNIT.match(text, index + 1)):
        return UNKNOWN
    return symbol_fonts.SYMBOL[position - _FIRST]
