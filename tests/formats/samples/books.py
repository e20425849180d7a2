"""EPUB books, built small."""

from tests.formats.samples.containers import zipped

_CONTAINER = """<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>
<rootfile full-path="OPS/book.opf" media-type="application/oebps-package+xml"/></rootfiles>
</container>"""


def page(body, head="<title/>"):
    return (
        '<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE html>'
        '<html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops">'
        f"<head>{head}</head><body>{body}</body></html>"
    )


def _nav(entries):
    items = []
    for title, address, *below in entries:
        label = f'<a href="{address}">{title}</a>' if address else f"<span>{title}</span>"
        items.append(f"<li>{label}{_nav(below) if below else ''}</li>")
    return f"<ol>{''.join(items)}</ol>"


def _ncx(entries):
    return "".join(
        f'<navPoint><navLabel><text>{title}</text></navLabel><content src="{address}"/>'
        f"{_ncx(below)}</navPoint>"
        for title, address, *below in entries
    )


def epub(pages, *, nav=None, ncx=None, spine=None, metadata="", files=None, around=None):
    """``pages`` holds bodies, or whole pages as bytes. An entry is (title, address, *entries)."""
    parts = {name: page(body) if isinstance(body, str) else body for name, body in pages.items()}
    kinds = dict.fromkeys(parts, 'media-type="application/xhtml+xml"')
    if nav:
        parts["nav.xhtml"] = page(f'<nav epub:type="toc">{_nav(nav)}</nav>')
        kinds["nav.xhtml"] = 'media-type="application/xhtml+xml" properties="nav"'
    if ncx:
        parts["toc.ncx"] = (
            '<!DOCTYPE ncx PUBLIC "-//NISO//DTD ncx 2005-1//EN" "ncx-2005-1.dtd">'
            f'<ncx xmlns="http://www.daisy.org/z3986/2005/ncx/"><navMap>{_ncx(ncx)}</navMap></ncx>'
        )
        kinds["toc.ncx"] = 'media-type="application/x-dtbncx+xml"'
    items = "".join(f'<item id="{name}" href="{name}" {kind}/>' for name, kind in kinds.items())
    order = "".join(f'<itemref idref="{name}"/>' for name in spine or pages)
    parts["book.opf"] = (
        '<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">'
        f"<metadata>{metadata}</metadata><manifest>{items}</manifest><spine>{order}</spine>"
        "</package>"
    )
    inside = {f"OPS/{name}": data for name, data in (parts | (files or {})).items()}
    opening = {"mimetype": "application/epub+zip", "META-INF/container.xml": _CONTAINER}
    return zipped(opening | inside | (around or {}))
