"""The XML of fonts, colours, shapes and fields, for Word files built with ``word``."""

from xml.sax.saxutils import escape, quoteattr

from tests.formats.results import read
from tests.formats.samples.office import NAMESPACES
from tests.formats.samples.word import docx, field_mark, level, list_definition, part

W14 = 'xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml"'
PAGE_BREAK = '<w:p><w:r><w:br w:type="page"/></w:r></w:p>'
_THEME = (
    f"<a:theme {NAMESPACES}><a:themeElements><a:clrScheme>"
    '<a:dk1><a:sysClr val="windowText" lastClr="000000"/></a:dk1>'
    '<a:lt1><a:sysClr val="window" lastClr="FFFFFF"/></a:lt1>'
    '<a:accent1><a:srgbClr val="204080"/></a:accent1></a:clrScheme></a:themeElements></a:theme>'
)


def word(body, *, settings="", related=None, numbering=None, **parts):
    """Read a file that has a theme and, unless told otherwise, one list."""
    related = {
        "theme": ("theme", "theme.xml", _THEME),
        "settings": ("settings", "settings.xml", part("settings", settings)),
        **(related or {}),
    }
    numbering = numbering or list_definition(1, level("%1."), level("(%2)", "lowerLetter"))
    return read("a.docx", docx(body, related=related, numbering=numbering, **parts))


def setting(name, value=None, /, **attributes):
    stated = attributes if value is None else {"val": value, **attributes}
    return f"<w:{name}{''.join(f' w:{k}={quoteattr(str(v))}' for k, v in stated.items())}/>"


def face(name):
    return setting("rFonts", ascii=name, hAnsi=name)


def shaded(fill, **attributes):
    return setting("shd", "clear", fill=fill, **attributes)


def code(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:instrText>{escape(text)}</w:instrText></w:r>"


def bare_field(*pieces, data=""):
    """A field with no result. Each piece is some of its code, or the XML of runs."""
    inside = "".join(piece if piece.startswith("<w:") else code(piece) for piece in pieces)
    return field_mark("begin", data) + inside + field_mark("end")


def simple_field(instruction, content=""):
    return f"<w:fldSimple w:instr={quoteattr(instruction)}>{content}</w:fldSimple>"


def shape(content="", fill="<a:noFill/>", *, style="", hidden=0):
    box = f"<wps:txbx><w:txbxContent>{content}</w:txbxContent></wps:txbx>" if content else ""
    return (
        f'<w:r><w:drawing><wp:anchor><wp:docPr id="1" name="x" hidden="{hidden}"/><a:graphic>'
        f"<a:graphicData><wps:wsp><wps:spPr>{fill}</wps:spPr><wps:style>{style}</wps:style>{box}"
        "</wps:wsp></a:graphicData></a:graphic></wp:anchor></w:drawing></w:r>"
    )


def old_shape(content, attributes):
    box = f"<v:textbox><w:txbxContent>{content}</w:txbxContent></v:textbox>"
    return f"<w:r><w:pict><v:rect {attributes}>{box}</v:rect></w:pict></w:r>"


def solid(colour):
    kind = "schemeClr" if colour[:2] in ("bg", "tx", "ac") else "srgbClr"
    return f'<a:solidFill><a:{kind} val="{colour}"/></a:solidFill>'
