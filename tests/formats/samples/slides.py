"""PowerPoint files, built from the XML of their shapes. Positions are in hundredths of a slide."""

from dataclasses import dataclass, field

from tests.formats.samples.office import NAMESPACES, Parts, line

_UNIT = 68_580


@dataclass
class Slide:
    shapes: str
    notes: str = ""
    related: dict = field(default_factory=dict)  # by id: kind, target and the target's content


def _frame(at, tag="a:xfrm"):
    if at is None:
        return ""
    x, y, width, height = (n * _UNIT for n in at)
    return f'<{tag}><a:off x="{x}" y="{y}"/><a:ext cx="{width}" cy="{height}"/></{tag}>'


def shape(*lines, at=None, placeholder=None, index=0, levels=""):
    """Each line is plain text or the XML of a paragraph. ``at`` is left, top, width and height."""
    role = f'<p:ph type="{placeholder}" idx="{index}"/>' if placeholder else ""
    body = "".join(one if one.startswith("<") else line(one) for one in lines)
    return (
        f'<p:sp><p:nvSpPr><p:cNvPr id="1" name=""/><p:cNvSpPr/><p:nvPr>{role}</p:nvPr></p:nvSpPr>'
        f"<p:spPr>{_frame(at)}</p:spPr><p:txBody><a:bodyPr/>"
        f"<a:lstStyle>{levels}</a:lstStyle>{body}</p:txBody></p:sp>"
    )


def title(text):
    return shape(text, placeholder="title")


def group(*shapes, at=None):
    return f"<p:grpSp><p:grpSpPr>{_frame(at)}</p:grpSpPr>{''.join(shapes)}</p:grpSp>"


def graphic(content, at=None):
    return (
        f"<p:graphicFrame>{_frame(at, 'p:xfrm')}<a:graphic><a:graphicData>{content}</a:graphicData>"
        "</a:graphic></p:graphicFrame>"
    )


def cell(text="", attributes=""):
    return f"<a:tc {attributes}><a:txBody>{line(text)}</a:txBody></a:tc>"


def table(*rows, at=None, attributes=""):
    cells = ("".join(one if one.startswith("<") else cell(one) for one in row) for row in rows)
    body = "".join(f"<a:tr>{row}</a:tr>" for row in cells)
    return graphic(f"<a:tbl><a:tblPr {attributes}/>{body}</a:tbl>", at)


def picture(id, alt="", at=None):
    return (
        f'<p:pic><p:nvPicPr><p:cNvPr id="1" name="" descr="{alt}"/></p:nvPicPr><p:blipFill>'
        f'<a:blip r:embed="{id}"/></p:blipFill><p:spPr>{_frame(at)}</p:spPr></p:pic>'
    )


def _page(root, shapes, after=""):
    return (
        f"<p:{root} {NAMESPACES}><p:cSld><p:spTree>{shapes}</p:spTree></p:cSld>{after}</p:{root}>"
    )


def pptx(*slides, layout="", sections=None):
    """Parts are named in reverse, as after reordering. ``sections`` maps names to slide numbers."""
    parts, main = Parts(), "ppt/presentation.xml"
    numbers = range(1, len(slides) + 1)
    ids = "".join(f'<p:sldId id="{n}" r:id="s{n}"/>' for n in numbers)
    named = "".join(
        f'<p14:section name="{name}"><p14:sldIdLst><p14:sldId id="{first}"/></p14:sldIdLst>'
        "</p14:section>"
        for name, first in (sections or {}).items()
    )
    root = f"<p:sldIdLst>{ids}</p:sldIdLst><p:extLst>{named}</p:extLst>"
    parts.add(
        "", "main", "officeDocument", main, f"<p:presentation {NAMESPACES}>{root}</p:presentation>"
    )
    for number, given in zip(numbers, slides, strict=True):
        slide = Slide(given) if isinstance(given, str) else given
        name = f"slides/slide{len(slides) + 1 - number}.xml"
        parts.add(main, f"s{number}", "slide", name, _page("sld", slide.shapes))
        owner = f"ppt/{name}"
        parts.add(owner, "layout", "slideLayout", "../layout.xml", _page("sldLayout", layout))
        if slide.notes:
            notes = shape(slide.notes, placeholder="body") + shape("9", placeholder="sldNum")
            parts.add(owner, "notes", "notesSlide", f"../notes{number}.xml", _page("notes", notes))
        for id, relationship in slide.related.items():
            parts.add(owner, id, *relationship)
    bullets = '<p:bodyStyle><a:lvl1pPr><a:buChar char="•"/></a:lvl1pPr></p:bodyStyle>'
    master = _page("sldMaster", "", f"<p:txStyles>{bullets}</p:txStyles>")
    parts.add("ppt/layout.xml", "master", "slideMaster", "master.xml", master)
    return parts.zipped()
