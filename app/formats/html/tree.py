"""Parse HTML into a tree that holds all of its text, and say how its elements display."""

import re
from collections.abc import Iterable, Iterator

from lxml import etree

from app.document.spans import clean, one_line
from app.errors import OverLimit

Element = etree._Element

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
LISTS = ("ul", "ol", "menu", "dir")
BLOCKS = frozenset(
    (
        *HEADINGS,
        *LISTS,
        *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd"),
        *("details", "dialog", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer"),
        *("form", "header", "hgroup", "hr", "legend", "li", "main", "nav", "option", "p", "pre"),
        *("section", "summary", "table", "tbody", "td", "textarea", "tfoot", "th", "thead", "tr"),
    )
)

REMOVED = "mulu-removed"  # the tag of what is left of an element that is not read
LINE_BREAK = "\u2028"  # in an element's text, where a newline would only be a space

# Browsers read on after these tags, and libxml2 drops what follows them.
_EARLY_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
# libxml2 reads references to control characters, and then refuses text that has them.
_CONTROL = re.compile(
    r"&#(?:0*(?:[1-8]|1[124-9]|2\d|3[01]|6553[45])(?!\d)"
    r"|x0*(?:[1-8bcef]|1[\da-f]|fff[ef])(?![\da-f]));?",
    re.IGNORECASE,
)
_WIDE = "\u2e80-\u9fff\uff00-\uffef"
_WRAP_IN_CHINESE = re.compile(rf"(?<=[{_WIDE}])[ \t]*\n[ \t\n]*(?=[{_WIDE}])")
_SPACE = re.compile("[ \t\n\r\xa0]+")
_MAX_DEPTH = 100  # wrappers below this depth are dissolved, which bounds recursion over the tree
_KEPT_AT_ANY_DEPTH = {*HEADINGS, "p", "pre", "br", "img", "script", "style", "table", "tr", "td"}
_DISSOLVED = "mulu-dissolved"


def parse(markup: str, name: str) -> Element:
    # libxml2's HTML parser loads no DTD and knows only HTML's own entities.
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True, huge_tree=True
    )
    markup = _CONTROL.sub("", _EARLY_END.sub("", clean(markup)))
    root = etree.fromstring(markup.encode() or b" ", parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise OverLimit(
            f"{name} nests its elements too deeply to be read whole. Open it in a browser and "
            "save it again, or print it to PDF.",
            code="too_deep",
        )
    if root is None:
        return etree.Element("html")
    _dissolve_deep_wrappers(root)
    return root


def _dissolve_deep_wrappers(root: Element) -> None:
    """Unwrap the deepest elements.

    An old page that never closes its <font> or <div> nests one level deeper with each line.
    """
    deep: list[Element] = []
    depth = 0
    for event, element in etree.iterwalk(root, events=("start", "end")):
        depth += 1 if event == "start" else -1
        if event == "start" and depth > _MAX_DEPTH and element.tag not in _KEPT_AT_ANY_DEPTH:
            deep.append(element)
    for element in deep:
        if element.tag in BLOCKS:
            line_break = etree.Element("br")
            line_break.tail, element.text = clean(element.text or ""), None
            element.insert(0, line_break)
            etree.SubElement(element, "br")
        element.tag = _DISSOLVED
    etree.strip_tags(root, _DISSOLVED)


def contents(element: Element) -> Iterator[Element | str]:
    """Yield the children and the text between them, with white space as a browser shows it."""
    if element.text:
        yield _collapse(element.text)
    for child in element:
        yield child
        if child.tail:
            yield _collapse(child.tail)


def _collapse(text: str) -> str:
    return _SPACE.sub(" ", _WRAP_IN_CHINESE.sub("", text) if "\n" in text else text).replace(
        LINE_BREAK, "\n"
    )


def all_text(element: Element) -> str:
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)


def spaced_text(element: Element) -> str:
    """Return an element's words for a report, parted wherever a tag stands."""
    return one_line(" ".join(map(str, element.itertext())))


def remove(elements: Iterable[Element]) -> None:
    """Empty elements of all that they hold and mean. The text after each stays."""
    for element in list(elements):
        tail = element.tail
        element.clear()
        element.tag, element.tail = REMOVED, tail


def inline_style(element: Element) -> dict[str, str]:
    """Return the declarations in an element's ``style`` attribute, in lower case."""
    if not (written := element.get("style")):
        return {}
    declarations = (part.partition(":") for part in written.lower().split(";"))
    return {name.strip(): value.partition("!")[0].strip() for name, _, value in declarations}


def table_rows(table: Element) -> list[Element]:
    """Return a table's rows. A <tfoot> displays last wherever it is written."""
    return sorted(_own(table, ("tr",)), key=lambda row: row_group(row) == "tfoot")


def row_group(row: Element) -> str:
    parent = row.getparent()
    return "" if parent is None else str(parent.tag)


def row_cells(row: Element) -> list[Element]:
    return list(_own(row, ("td", "th")))


def _own(element: Element, tags: tuple[str, ...]) -> Iterator[Element]:
    """Yield descendants with these tags, through wrappers such as <form> but not tables."""
    for child in element:
        if child.tag in tags:
            yield child
        if child.tag not in ("table", "td", "th") and (child.tag != "tr" or "tr" in tags):
            yield from _own(child, tags)


def whole_number(element: Element, attribute: str, default: int) -> int:
    written = element.get(attribute)
    digits = written and re.match(r"\s*(\d{1,9})", written)
    return int(digits[1]) if digits else default
