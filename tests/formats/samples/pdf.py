"""Write small PDFs. Positions are in points from the top left corner; text sits on its baseline.

pdf([text("1 Scope", y=100, size=16, font="bold"), paragraph("Some words.", y=130)])
sections([(1, "第一章 总则", "保修期为三年。"), (2, "1.1 Scope", "It covers parts.")])
manual(200, chinese=True)
"""

import math
import textwrap
import zlib
from dataclasses import dataclass
from io import BytesIO

from PIL import Image

WIDTH, HEIGHT = 595, 842
FONTS = {
    "plain": "Helvetica",
    "bold": "Helvetica-Bold",
    "italic": "Helvetica-Oblique",
    "mono": "Courier",
}
_SIZES = {1: 18, 2: 14, 3: 12}
_CHINESE = (
    "<< /Type /Font /Subtype /Type0 /BaseFont /STSong-Light /Encoding /UniGB-UCS2-H "
    "/DescendantFonts [<< /Type /Font /Subtype /CIDFontType0 /BaseFont /STSong-Light "
    "/CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 4 >> /W [1 95 500] "
    "/FontDescriptor << /Type /FontDescriptor /FontName /STSong-Light /Flags 6 /StemV 58 "
    "/FontBBox [-25 -254 1000 880] /ItalicAngle 0 /Ascent 880 /Descent -120 >> >>] >>"
)
# A font that gives glyph numbers and no way to tell which characters they are.
_UNMAPPED = _CHINESE.replace("UniGB-UCS2-H", "Identity-H").replace("GB1", "Identity")


@dataclass(frozen=True)
class Bookmark:
    title: str
    page: int
    y: float | None = None
    level: int = 1


def text(words, x=72, y=100, *, size=10, font="plain", angle=0, grey=0, invisible=False):
    """One line. What Latin fonts lack is set in a Chinese one, and made bold by stroking."""
    mode = 3 if invisible else 0
    try:
        encoded = words.encode("utf-16-be" if font == "unmapped" else "cp1252")
    except UnicodeEncodeError:
        encoded, font, mode = words.encode("utf-16-be"), "chinese", mode or 2 * (font == "bold")
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    matrix = f"{cos:.4f} {sin:.4f} {-sin:.4f} {cos:.4f} {x} {HEIGHT - y} Tm"
    return f"q {grey} g 0.3 w BT /{font} {size} Tf {mode} Tr {matrix} <{encoded.hex()}> Tj ET Q\n"


def lines(texts, x=72, y=100, *, size=10, **style):
    return "".join(
        text(line, x, y + 1.3 * size * n, size=size, **style) for n, line in enumerate(texts)
    )


def wrap(words, width=451, size=10):
    return textwrap.wrap(words, int(width / size / (0.47 if words.isascii() else 1)))


def paragraph(words, x=72, y=100, *, width=451, size=10, **style):
    return lines(wrap(words, width, size), x, y, size=size, **style)


def rule(x0, y0, x1, y1):
    return f"{x0} {HEIGHT - y0} m {x1} {HEIGHT - y1} l S\n"


def box(x, y, width, height):
    return f"{x} {HEIGHT - y - height} {width} {height} re S\n"


def table(rows, x=72, y=100, *, width=120, height=20, ruled=True):
    """A cell of None is merged with the one to its left; a newline wraps a cell."""
    drawn = []
    for r, row in enumerate(rows):
        starts = [c for c, cell in enumerate(row) if cell is not None]
        for start, end in zip(starts, [*starts[1:], len(row)], strict=True):
            left, top = x + start * width, y + r * height
            drawn.append(box(left, top, (end - start) * width, height) if ruled else "")
            drawn.append(lines(row[start].splitlines(), left + 4, top + 13))
    return "".join(drawn)


def image(picture, x=72, y=100, width=200, height=150, *, jpeg=False):
    """A Pillow image, stretched over the box."""
    picture = picture.convert("RGB")
    if jpeg:
        picture.save(buffer := BytesIO(), "JPEG")
    data = buffer.getvalue() if jpeg else zlib.compress(picture.tobytes())
    form = f"/W {picture.width} /H {picture.height} /CS /RGB /BPC 8"
    filters = f"/F [/AHx {'/DCT' if jpeg else '/Fl'}]"
    place = f"{width} 0 0 {height} {x} {HEIGHT - y - height} cm"
    return f"q {place} BI {form} {filters} ID {data.hex()}> EI Q\n"


def scan(picture=None):
    """A picture that fills the page."""
    return image(picture or Image.new("RGB", (60, 85), "ivory"), 0, 0, WIDTH, HEIGHT)


def pdf(*pages, bookmarks=(), title=None, page_keys="", catalog_keys="", password=False):
    """Each page is a list of drawn things. The ``keys`` are PDF source, such as "/Rotate 90"."""
    fonts = {
        name: f"<< /Type /Font /Subtype /Type1 /BaseFont /{base} /Encoding /WinAnsiEncoding >>"
        for name, base in FONTS.items()
    } | {"chinese": _CHINESE, "unmapped": _UNMAPPED}
    first_mark = 6 + 2 * len(pages)
    kids = " ".join(f"{5 + 2 * n} 0 R" for n in range(len(pages)))
    outlines = f"/Outlines {first_mark - 1} 0 R" if bookmarks else ""
    named = " ".join(
        f"/{name} {first_mark + len(bookmarks) + n} 0 R" for n, name in enumerate(fonts)
    )
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {outlines} {catalog_keys} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        f"<< /Font << {named} >> >>",
        f"<< /Title {string(title)} >>" if title else "<< >>",
    ]
    for n, page in enumerate(pages):
        content = "".join(page)
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {WIDTH} {HEIGHT}] /Resources 3 0 R "
            f"/Contents {6 + 2 * n} 0 R {page_keys} >>"
        )
        objects.append(f"<< /Length {len(content)} >>\nstream\n{content}\nendstream")
    objects += [*_outline(bookmarks, first_mark), *fonts.values()]
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'1' * 64}> /U <{'2' * 64}> >>"
    return _file(objects, lock if password else "")


def string(words):
    return f"<feff{words.encode('utf-16-be').hex()}>"


def _outline(bookmarks, first):
    """The outline's root, which is object ``first - 1``, and then its items."""
    links = {number: {} for number in range(first - 1, first + len(bookmarks))}
    parents = [first - 1]
    for number, mark in enumerate(bookmarks, first):
        parents[mark.level :] = [number]
        parent = links[parents[-2]]
        if "Last" in parent:
            links[parent["Last"]]["Next"] = number
            links[number]["Prev"] = parent["Last"]
        parent.setdefault("First", number)
        parent["Last"], links[number]["Parent"] = number, parents[-2]
    for mark, keys in zip([None, *bookmarks], links.values(), strict=True):
        entries = " ".join(f"/{key} {number} 0 R" for key, number in keys.items())
        if mark:
            view = "/Fit" if mark.y is None else f"/XYZ 0 {HEIGHT - mark.y} 0"
            entries += f" /Title {string(mark.title)} /Dest [{3 + 2 * mark.page} 0 R {view}]"
        yield f"<< {entries} >>"


def _file(objects, trailer_keys):
    data, offsets = bytearray(b"%PDF-1.7\n"), []
    for number, body in enumerate(objects, 1):
        offsets.append(len(data))
        data += f"{number} 0 obj\n{body}\nendobj\n".encode()
    index = "".join(f"{offset:010} 00000 n \n" for offset in offsets)
    size = len(objects) + 1
    data += (
        f"xref\n0 {size}\n0000000000 65535 f \n{index}trailer\n"
        f"<< /Size {size} /Root 1 0 R /Info 4 0 R {trailer_keys} >>\n"
        f"startxref\n{len(data)}\n%%EOF\n"
    ).encode()
    return bytes(data)


def sections(*pages, bookmarks=False, header=None):
    """Each page is a list of (level, title, text), where blank lines part the text's paragraphs."""
    drawn, marks = [], []
    for number, page in enumerate(pages, 1):
        parts, y = [], 90
        if header:
            parts += [text(header, y=40, size=8), text(str(number), WIDTH / 2, 810, size=8)]
        for level, title, body in page:
            marks.append(Bookmark(title, number, y, level))
            parts.append(text(title, y=y + 20, size=_SIZES[level], font="bold"))
            y += 44
            for words in filter(None, body.split("\n\n")):
                parts.append(paragraph(words, y=y))
                y += 13 * len(wrap(words)) + 9
        assert y < HEIGHT - 40, f"page {number} is too full"
        drawn.append(parts)
    return pdf(*drawn, bookmarks=marks if bookmarks else ())


def manual(pages, *, chinese=False, bookmarks=False):
    """Full pages under a running head. Page N is chapter N, with sections N.1 and N.2."""
    build = _chinese_chapter if chinese else _english_chapter
    header = "设备维护手册" if chinese else "Pump Maintenance Manual"
    return sections(*map(build, range(1, pages + 1)), bookmarks=bookmarks, header=header)


def _english_chapter(n):
    filler = "The operator checks the seals, notes the pressure and signs the log before a shift. "
    body = f"\n\n{filler * 5}" * 3
    return [
        (1, f"Chapter {n} Pump P{n}", f"Pump P{n} is kept in bay {n + 100}."),
        (2, f"{n}.1 Inspection", f"Pump P{n} is inspected every {n + 6} days.{body}"),
        (2, f"{n}.2 Warranty", f"The warranty on pump P{n} lasts {n + 11} months.{body}"),
    ]


def _chinese_chapter(n):
    filler = "操作人员在每班开始前检查密封件，记录压力读数，并在值班日志上签字确认。"
    body = f"\n\n{filler * 5}" * 3
    return [
        (1, f"第{n}章 {n}号水泵", f"{n}号水泵存放在{n + 100}号库位。"),
        (2, f"{n}.1 巡检", f"{n}号水泵每{n + 6}天巡检一次。{body}"),
        (2, f"{n}.2 保修", f"{n}号水泵的保修期为{n + 11}个月。{body}"),
    ]
