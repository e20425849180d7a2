"""The zip of related parts that Word and PowerPoint files are, and their shared DrawingML."""

import posixpath
from xml.sax.saxutils import escape, quoteattr

from tests.formats.samples.containers import zipped

_OPEN = "http://schemas.openxmlformats.org/"
_MICROSOFT = "http://schemas.microsoft.com/office/"
NAMESPACES = " ".join(
    f'xmlns:{prefix}="{name}"'
    for prefix, name in {
        "a": _OPEN + "drawingml/2006/main",
        "c": _OPEN + "drawingml/2006/chart",
        "cx": _MICROSOFT + "drawing/2014/chartex",
        "dgm": _OPEN + "drawingml/2006/diagram",
        "m": _OPEN + "officeDocument/2006/math",
        "mc": _OPEN + "markup-compatibility/2006",
        "o": "urn:schemas-microsoft-com:office:office",
        "p": _OPEN + "presentationml/2006/main",
        "p14": _MICROSOFT + "powerpoint/2010/main",
        "pic": _OPEN + "drawingml/2006/picture",
        "r": _OPEN + "officeDocument/2006/relationships",
        "v": "urn:schemas-microsoft-com:vml",
        "w": _OPEN + "wordprocessingml/2006/main",
        "wp": _OPEN + "drawingml/2006/wordprocessingDrawing",
        "wps": _MICROSOFT + "word/2010/wordprocessingShape",
    }.items()
)
_CONTENT_TYPES = {
    "word/document.xml": "wordprocessingml.document.main",
    "ppt/presentation.xml": "presentationml.presentation.main",
}


class Parts:
    def __init__(self):
        self._contents = {}
        self._relationships = {}

    def add(self, owner, id, kind, target, content=None):
        """A target with a scheme is external. Any other without content is left dangling."""
        mode = ' TargetMode="External"' if ":" in target else ""
        self._relationships.setdefault(owner, []).append(
            f'<Relationship Id="{id}" Type="{_OPEN}officeDocument/2006/relationships/{kind}" '
            f"Target={quoteattr(target)}{mode}/>"
        )
        if content is not None:
            name = posixpath.normpath(posixpath.join(posixpath.dirname(owner), target))
            self._contents[name] = content

    def zipped(self):
        types = "".join(
            f'<Override PartName="/{name}" '
            f'ContentType="application/vnd.openxmlformats-officedocument.{kind}+xml"/>'
            for name, kind in _CONTENT_TYPES.items()
            if name in self._contents
        )
        listing = f'<Types xmlns="{_OPEN}package/2006/content-types">{types}</Types>'
        parts = {"[Content_Types].xml": listing, **self._contents}
        for owner, entries in self._relationships.items():
            folder, name = posixpath.split(owner)
            parts[posixpath.join(folder, "_rels", f"{name}.rels")] = (
                f'<Relationships xmlns="{_OPEN}package/2006/relationships">{"".join(entries)}'
                "</Relationships>"
            )
        return zipped(parts)


def run(text, attributes=""):
    return f"<a:r><a:rPr {attributes}/><a:t>{escape(text)}</a:t></a:r>"


def line(content, properties=""):
    """``content`` is plain text, or the XML of runs."""
    return f"<a:p>{properties}{content if content.startswith('<a:r>') else run(content)}</a:p>"


def chart_title(text):
    return f"<c:title><c:tx><c:rich>{line(text)}</c:rich></c:tx></c:title>"


def plot(categories, series, number_format="General", axes=()):
    """``axes`` are the ids of its category axis and its value axis."""

    def points(values):
        return "".join(f'<c:pt idx="{n}"><c:v>{v}</c:v></c:pt>' for n, v in enumerate(values))

    plotted = "".join(
        f"<c:ser><c:tx><c:v>{name}</c:v></c:tx><c:cat><c:strLit>{points(categories)}</c:strLit>"
        f"</c:cat><c:val><c:numLit><c:formatCode>{number_format}</c:formatCode>{points(values)}"
        "</c:numLit></c:val></c:ser>"
        for name, values in series.items()
    )
    named = "".join(f'<c:axId val="{id}"/>' for id in axes)
    return f"<c:barChart>{plotted}{named}</c:barChart>"


def axis(kind, id, title):
    return f'<c:{kind}Ax><c:axId val="{id}"/>{chart_title(title)}</c:{kind}Ax>'


def chart_space(title, *plots_and_axes):
    return (
        f"<c:chartSpace {NAMESPACES}><c:chart>{chart_title(title)}"
        f"<c:plotArea>{''.join(plots_and_axes)}</c:plotArea></c:chart></c:chartSpace>"
    )


def chart(title, categories, series, number_format="General"):
    return chart_space(title, plot(categories, series, number_format))


def smartart(*links):
    """``links`` are (parent, child) in reading order; "" is the root. They are stored reversed."""
    points = "".join(
        f'<dgm:pt modelId="{name}"><dgm:t>{line(name)}</dgm:t></dgm:pt>' for _, name in links[::-1]
    )
    connections = [
        f'<dgm:cxn srcId="{parent or "0"}" destId="{child}" srcOrd="{n}"/>'
        for n, (parent, child) in enumerate(links)
    ]
    return (
        f'<dgm:dataModel {NAMESPACES}><dgm:ptLst>{points}<dgm:pt modelId="0" type="doc"/>'
        f"</dgm:ptLst><dgm:cxnLst>{''.join(connections[::-1])}</dgm:cxnLst></dgm:dataModel>"
    )
