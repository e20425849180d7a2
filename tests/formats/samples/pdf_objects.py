"""Write one-page PDFs that need objects of their own: fonts, layers, forms and annotations.

Positions are in points from the top left corner, as in `pdf`. ``objects`` are numbered from FIRST.
"""

from tests.formats.samples.pdf import _CHINESE, HEIGHT, WIDTH, _file

FIRST = 10
_FONTS = "/plain 5 0 R /mono 6 0 R /chinese 7 0 R"
_STATES = (
    "/half << /ca 0.5 /CA 0.5 >> /clear << /ca 0 /CA 0 >> /multiply << /BM /Multiply >> "
    "/nearly << /ca 0.98 >>"
)


def sheet(*content, objects=(), fonts="", resources="", annotations=(), catalog="", keys=""):
    """The annotations are numbered after the objects. Widgets among them make up a form."""
    numbered = dict(enumerate(annotations, FIRST + len(objects)))
    if fields := " ".join(f"{n} 0 R" for n, source in numbered.items() if "/Widget" in source):
        catalog += f" /AcroForm << /Fields [{fields}] /DA (/plain 10 Tf 0 g) /DR 9 0 R >>"
    listed = " ".join(f"{n} 0 R" for n in numbered)
    return _file(
        [
            f"<< /Type /Catalog /Pages 2 0 R {catalog} >>",
            "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {WIDTH} {HEIGHT}] /Resources 9 0 R "
            f"/Contents 8 0 R /Annots [{listed}] {keys} >>",
            "<< >>",
            font("Helvetica", "/Encoding /WinAnsiEncoding"),
            font("Courier", "/Encoding /WinAnsiEncoding"),
            _CHINESE,
            stream("".join(content)),
            f"<< /Font << {_FONTS} {fonts} >> /ExtGState << {_STATES} >> {resources} >>",
            *objects,
            *annotations,
        ],
        "",
    )


def stream(content, keys=""):
    return f"<< /Length {len(content)} {keys} >>\nstream\n{content}\nendstream"


def form(content, keys="", box=f"0 0 {WIDTH} {HEIGHT}"):
    return stream(content, f"/Type /XObject /Subtype /Form /BBox [{box}] /Resources 9 0 R {keys}")


def font(name, keys="", kind="Type1"):
    return f"<< /Type /Font /Subtype /{kind} /BaseFont /{name} {keys} >>"


def to_unicode(characters):
    """A map from one-byte codes to text."""
    pairs = "".join(f"<{c:02x}> <{t.encode('utf-16-be').hex()}>\n" for c, t in characters.items())
    space = "1 begincodespacerange <00> <ff> endcodespacerange"
    return stream(f"begincmap {space} {len(characters)} beginbfchar\n{pairs}endbfchar endcmap")


def area(x, y, width, height):
    return f"{x} {HEIGHT - y - height} {width} {height} re "


def fill(x, y, width, height, paint="1 g"):
    return f"q {paint} {area(x, y, width, height)}f Q\n"


def annotation(kind, x, y, width, height, keys=""):
    box = f"{x} {HEIGHT - y - height} {x + width} {HEIGHT - y}"
    return f"<< /Type /Annot /Subtype /{kind} /Rect [{box}] {keys} >>"
