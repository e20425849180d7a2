"""Ready an .odt file for LibreOffice, whose .docx would show what it hides and redo its dates."""

import io
import zipfile

from lxml import etree

from app.formats.ooxml.markup import Element
from app.formats.ooxml.package import Package

_OFFICE, _STYLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "text")
)
_PARTS = ("content.xml", "styles.xml")  # the second holds the headers and footers
_RECOMPUTED = (_TEXT + "date", _TEXT + "time", _TEXT + "file-name")
_PARAGRAPHS = (_TEXT + "p", _TEXT + "h")
_HIDDEN_STYLE = "MuluHidden"


def as_saved(package: Package) -> bytes:
    """Return the file with such fields as plain text, and hidden parts as hidden runs."""
    changed = {}
    for part in (name for name in _PARTS if name in package):
        root = package.xml(part)
        hidden = _hidden_paragraphs(root)
        if hidden or next(root.iter(*_RECOMPUTED), None) is not None:
            etree.strip_tags(root, *_RECOMPUTED)
            _hide(root, hidden)
            changed[part] = etree.tostring(root)
    if not changed:
        return package.source.data
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as copy:
        for name in dict.fromkeys(zipfile.ZipFile(io.BytesIO(package.source.data)).namelist()):
            copy.writestr(name, changed.get(name) or package.read(name))
    return saved.getvalue()


def _hidden_paragraphs(root: Element) -> set[Element]:
    hidden: set[Element] = set()
    for one in root.iter(_TEXT + "section", _TEXT + "hidden-paragraph"):
        if one.get(_TEXT + "display") == "none" or one.get(_TEXT + "is-hidden") == "true":
            is_section = one.tag == _TEXT + "section"
            hidden.update(
                one.iter(*_PARAGRAPHS) if is_section else [*one.iterancestors(*_PARAGRAPHS)][:1]
            )
    return hidden


def _hide(root: Element, paragraphs: set[Element]) -> None:
    styles = root.find(_OFFICE + "automatic-styles")
    if styles is None:
        root.insert(0, styles := etree.Element(_OFFICE + "automatic-styles"))
    named = {_STYLE + "name": _HIDDEN_STYLE, _STYLE + "family": "text"}
    style = etree.SubElement(styles, _STYLE + "style", named)
    etree.SubElement(style, _STYLE + "text-properties", {_TEXT + "display": "none"})
    for paragraph in paragraphs:
        span = etree.Element(_TEXT + "span", {_TEXT + "style-name": _HIDDEN_STYLE})
        span.text, paragraph.text = paragraph.text, None
        span.extend(list(paragraph))
        paragraph.append(span)
