"""Word files, built from the XML of their bodies."""

from xml.sax.saxutils import escape

from tests.formats.samples.office import NAMESPACES, Parts


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def p(content="", properties="", *, style=None, font=""):
    """``content`` is plain text, or the XML of runs."""
    runs = content if content.startswith("<") or not content else run(content, font)
    named = f'<w:pStyle w:val="{style}"/>' if style else ""
    return f"<w:p><w:pPr>{named}{properties}</w:pPr>{runs}</w:p>"


def ps(*lines):
    return "".join(map(p, lines))


def heading(text, level=1, properties=""):
    return p(text, properties, style=f"H{level}")


def cell(content="", properties=""):
    blocks = content if content.startswith("<") else p(content)
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{blocks}</w:tc>"


def row(*cells, properties=""):
    built = (one if one.startswith(("<w:tc>", "<w:sdt>")) else cell(one) for one in cells)
    return f"<w:tr><w:trPr>{properties}</w:trPr>{''.join(built)}</w:tr>"


def table(*rows, properties=""):
    built = "".join(one if isinstance(one, str) else row(*one) for one in rows)
    return f"<w:tbl><w:tblPr>{properties}</w:tblPr>{built}</w:tbl>"


def control(content):
    return f"<w:sdt><w:sdtPr/><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def field_mark(kind, inside=""):
    return f'<w:r><w:fldChar w:fldCharType="{kind}">{inside}</w:fldChar></w:r>'


def field_start(code):
    instruction = f"<w:r><w:instrText>{escape(code)}</w:instrText></w:r>"
    return field_mark("begin") + instruction + field_mark("separate")


def field(code, result=""):
    return field_start(code) + run(result) + field_mark("end")


def drawing(graphic, alt=""):
    return (
        f'<w:r><w:drawing><wp:inline><wp:docPr id="1" name="x" descr="{alt}"/><a:graphic>'
        f"<a:graphicData>{graphic}</a:graphicData></a:graphic></wp:inline></w:drawing></w:r>"
    )


def picture(id, alt=""):
    return drawing(f'<pic:pic><pic:blipFill><a:blip r:embed="{id}"/></pic:blipFill></pic:pic>', alt)


def text_box(content):
    """Stored twice, as Word does."""
    box = f"<w:txbxContent>{content}</w:txbxContent>"
    return (
        '<w:r><mc:AlternateContent><mc:Choice Requires="wps"><w:drawing><wp:anchor><a:graphic>'
        f"<a:graphicData><wps:wsp><wps:txbx>{box}</wps:txbx></wps:wsp></a:graphicData></a:graphic>"
        f"</wp:anchor></w:drawing></mc:Choice><mc:Fallback><w:pict><v:shape><v:textbox>{box}"
        "</v:textbox></v:shape></w:pict></mc:Fallback></mc:AlternateContent></w:r>"
    )


def style(id, name, properties="", *, based_on=None, font="", kind="paragraph"):
    base = f'<w:basedOn w:val="{based_on}"/>' if based_on else ""
    return (
        f'<w:style w:type="{kind}" w:styleId="{id}"><w:name w:val="{name}"/>{base}'
        f"<w:pPr>{properties}</w:pPr><w:rPr>{font}</w:rPr></w:style>"
    )


def outline_level(value):
    return f'<w:outlineLvl w:val="{value}"/>'


def numbered(list_id, depth=0):
    return f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>'


def level(pattern, format="decimal", start=1, extra=""):
    return (
        f'<w:start w:val="{start}"/><w:numFmt w:val="{format}"/>{extra}'
        f'<w:lvlText w:val="{pattern}"/>'
    )


def list_definition(id, *levels):
    built = "".join(f'<w:lvl w:ilvl="{n}">{one}</w:lvl>' for n, one in enumerate(levels))
    return f'<w:abstractNum w:abstractNumId="{id}">{built}</w:abstractNum>{list_instance(id, id)}'


def list_instance(id, definition, overrides=""):
    return f'<w:num w:numId="{id}"><w:abstractNumId w:val="{definition}"/>{overrides}</w:num>'


def part(root, content):
    return f"<w:{root} {NAMESPACES}>{content}</w:{root}>"


def docx(body, *, styles="", numbering="", related=None, pages=None):
    """``related`` maps a relationship's id to its kind, its target and the target's content."""
    parts = Parts()
    main = "word/document.xml"
    parts.add("", "main", "officeDocument", main, part("document", f"<w:body>{body}</w:body>"))
    headings = "".join(style(f"H{n}", f"heading {n}", outline_level(n - 1)) for n in (1, 2, 3))
    parts.add(main, "styles", "styles", "styles.xml", part("styles", headings + styles))
    if numbering:
        parts.add(main, "numbering", "numbering", "numbering.xml", part("numbering", numbering))
    if pages:
        count = f"<Properties><Pages>{pages}</Pages></Properties>"
        parts.add("", "app", "extended-properties", "docProps/app.xml", count)
    for id, relationship in (related or {}).items():
        parts.add(main, id, *relationship)
    return parts.zipped()
