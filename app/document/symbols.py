"""Characters from symbol fonts, which a file names by their position in the font."""

from app.document.spans import UNKNOWN

_GREEK = "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", "αβχδεφγηιϕκλμνοπθρστυϖωξψζ"
_FONTS = {
    "symbol": {
        **{code: chr(code) for code in range(0x20, 0x40)},
        **dict(enumerate(_GREEK[0], 0x41)),
        **dict(enumerate(_GREEK[1], 0x61)),
        **dict(enumerate("′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…", 0xA2)),
        **dict(enumerate("⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓", 0xC4)),
        **{0x22: "∀", 0x24: "∃", 0x5B: "[", 0x5D: "]", 0x7E: "∼", 0xE5: "∑", 0xF2: "∫"},
    },
    "wingdings": {
        **dict(enumerate("✗✓☒☑", 0xFB)),
        **dict(enumerate("←→↑↓", 0xDF)),
        **dict(enumerate("①②③④⑤⑥⑦⑧⑨⑩", 0x81)),
        **{0x4A: "☺", 0x6C: "●", 0x6E: "■", 0x6F: "☐", 0x71: "☐", 0x75: "◆", 0x9F: "•"},
        **{0xA1: "○", 0xA7: "▪", 0xA8: "☐", 0xAB: "★", 0xD8: "➢", 0xE8: "→"},
    },
    "wingdings 2": {**dict(enumerate("✗✓☒☑☒☒", 0x4F)), 0x2A: "☐", 0xA3: "☐"},
}


def as_drawn(text: str, font: str) -> str:
    """Return the characters that ``font`` draws for ``text``: in Symbol, "m" and U+F06D are μ.

    A sign with no known character is ``UNKNOWN``. Text in an ordinary font is returned as it is.
    """
    if (signs := _FONTS.get(font.lower())) is None:
        return text
    return "".join(
        signs.get(ord(c) & 0xFF, UNKNOWN) if ord(c) >> 8 in (0, 0xF0) and not c.isspace() else c
        for c in text
    )


def symbol(font: str, code: str) -> str | None:
    """Return the Unicode character for a ``w:sym``, where there is a known one."""
    try:
        number = int(code, 16)
        character = chr(number)
    except (ValueError, OverflowError):
        return None
    if font.lower() in _FONTS:
        return _FONTS[font.lower()].get(number & 0xFF)
    return None if 0xE000 <= number <= 0xF8FF or "dings" in font.lower() else character
