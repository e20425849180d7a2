"""Draw Hebrew, Arabic and vertical Chinese, for `pdf.pdf(..., page_keys=FONTS)`, and superiors."""

from tests.formats.samples import pdf

_SIGNS = [
    *map(chr, range(0x20, 0x7F)),
    *map(chr, range(0x05D0, 0x05EB)),
    *map(chr, range(0x0627, 0x063B)),
    *map(chr, range(0x0641, 0x064B)),
    *"\u05b8\u0661\u0662\ufefb\ufeb3\ufee1",
]
_NAMES = " ".join(f"/uni{ord(sign):04X}" for sign in _SIGNS)
_WIDTHS = " ".join("0" if sign == "\u05b8" else "600" for sign in _SIGNS)
_SEMITIC = (
    f"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /FirstChar 32 /Widths [{_WIDTHS}] "
    f"/LastChar {31 + len(_SIGNS)} /Encoding << /Differences [32 {_NAMES}] >> >>"
)


def _chinese(direction):
    return (
        f"<< /Type /Font /Subtype /Type0 /BaseFont /STSong-Light /Encoding /UniGB-UCS2-{direction} "
        "/DescendantFonts [<< /Type /Font /Subtype /CIDFontType0 /BaseFont /STSong-Light "
        "/CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 4 >> "
        "/FontDescriptor << /FontName /STSong-Light /Flags 6 /Ascent 880 /Descent -120 >> >>] >>"
    )


FONTS = (
    "/Resources << /Font << /plain << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> "
    f"/semitic {_SEMITIC} /chinese {_chinese('H')} /vertical {_chinese('V')} >> >>"
)


def seen(signs, right=520, y=100):
    """A line as it looks from left to right, ending at ``right``. Each sign is 6 points wide."""
    codes = bytes(32 + _SIGNS.index(sign) for sign in signs)
    x = right - 6 * len(signs.replace("\u05b8", ""))
    return f"BT /semitic 10 Tf {x} {pdf.HEIGHT - y} Td <{codes.hex()}> Tj ET\n"


def seen_from_the_right(signs, right=520, y=100):
    """The same line, drawn a sign at a time from its right end."""
    codes = " 1200 ".join(f"<{32 + _SIGNS.index(sign):02x}>" for sign in signs[::-1])
    return f"BT /semitic 10 Tf {right - 6} {pdf.HEIGHT - y} Td [{codes}] TJ ET\n"


def column(words, x, y=100, *, size=12):
    """A vertical line, in a vertical font."""
    codes = words.encode("utf-16-be").hex()
    return f"BT /vertical {size} Tf {x + size / 2} {pdf.HEIGHT - y} Td <{codes}> Tj ET\n"


def stacked(words, x, y=100, *, size=12):
    """A vertical line, placed a character at a time."""
    return "".join(pdf.text(c, x, y + size * (n + 0.88), size=size) for n, c in enumerate(words))


def superior_two(words):
    """A PDF whose font says that its ² is a 2, as a font with OpenType superiors does."""
    names = "1 beginbfchar <b2> <0032> endbfchar"
    font = "/Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding"
    # Object 8 is the second page's content, which holds the map and draws nothing.
    keys = f"/Resources << /Font << /plain << {font} /ToUnicode 8 0 R >> >> >>"
    return pdf.pdf([pdf.text(words)], [names], page_keys=keys)
