"""Rewrite a page as a browser shows it: its signs, marks and form values, and nothing unseen."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from app.document.reading import Skipped
from app.document.spans import one_line
from app.document.symbols import as_drawn
from app.document.visibility import invisible
from app.formats.html.forms import fill_in
from app.formats.html.hiding import HIDDEN, is_folded, is_set_aside, opened_by_controls, why_hidden
from app.formats.html.ink import Ink, is_lifted
from app.formats.html.marks import as_inline_style, struck_by_class
from app.formats.html.style_sheets import SheetSource, Style, Styles, read_styles
from app.formats.html.tree import Element, remove, spaced_text

_CODE = ("script", "style", "template", "title", "meta", "link", "rp", "datalist")
_OWN_COLOUR = ("a", "svg", "button", "mark", "select", "textarea")  # by the browser's own sheet
_COLOURING_CLASS = re.compile(r"\b(?:bg-|text-(?:white|light|[a-z]+-\d))")
_NO_STYLE: Style = {}


@dataclass(frozen=True, slots=True)
class _Unseen:
    """Text that is not shown: a whole element, or only the text directly in it."""

    element: Element
    cause: str
    is_whole: bool


def show(
    root: Element,
    place: str,
    sheets: SheetSource = lambda _: None,
    is_awaited: Callable[[Element], bool] = lambda _: False,
) -> list[Skipped]:
    """Apply the page's styles, and report the text that this leaves out.

    ``is_awaited`` tells whether a hidden element is one that a script will show.
    """
    styles = read_styles(root, sheets)
    titles = [one for one in root.iter("title") if next(one.iterancestors("svg"), None) is None]
    strays = _leave_out([_Unseen(title, HIDDEN, is_whole=True) for title in titles[1:]], place)
    remove(root.iter(*_CODE))
    skipped = fill_in(root)
    for element in struck_by_class(root):
        if "text-decoration-line" not in styles.declared.get(element, _NO_STYLE):
            element.set("style", f"{element.get('style', '')};text-decoration-line:line-through")
    for element, style in styles.declared.items():
        if written := as_inline_style(element, style):
            element.set("style", f"{element.get('style', '')};{written}")
    return [*_leave_out(list(_unseen(root, styles, is_awaited)), place), *strays, *skipped]


def _leave_out(unseen: list[_Unseen], place: str) -> list[Skipped]:
    """Remove unseen text, and report it by its cause."""
    texts: defaultdict[str, list[str]] = defaultdict(list)
    for one in unseen:
        element = one.element
        if one.is_whole:
            texts[one.cause].append(spaced_text(element))
            if element.tag in ("td", "th") and one.cause != HIDDEN:  # it still holds its column
                element.text, element[:] = None, []
            else:
                remove([element])
        else:
            texts[one.cause] += filter(None, (element.text, *(child.tail for child in element)))
            element.text = " " if element.text else None
            for child in element:
                child.tail = " " if child.tail else None
    words = {cause: one_line(" ".join(found)) for cause, found in texts.items()}
    return [invisible(place, c, text) for c, text in words.items() if any(map(str.isalnum, text))]


def _unseen(
    root: Element, styles: Styles, is_awaited: Callable[[Element], bool]
) -> Iterator[_Unseen]:
    declared, opened = styles.declared, opened_by_controls(root)
    covered = _over_a_backdrop(declared)
    waiting = [(root, Ink())]
    while waiting:
        element, ink = waiting.pop()
        style = declared.get(element, _NO_STYLE)
        if element.attrib or style or element.tag == "dialog":
            is_aside = is_set_aside(element, declared, styles.is_whole)
            cause = HIDDEN if is_aside else why_hidden(element, style)
            is_shut = cause or style.get("visibility") == "hidden"
            if is_shut and (
                element in styles.clickable or is_folded(element, opened) or is_awaited(element)
            ):
                style = {**style, "visibility": "inherit"}
            elif cause:
                yield _Unseen(element, cause, is_whole=True)
                continue
        ink = _inherited(element, ink, styles.is_whole)
        if style:
            ink = ink.under(style)
        if element in covered:
            ink = ink._replace(background=None)
        if cause := ink.why_unseen:
            if (element.text or "").strip() or any((c.tail or "").strip() for c in element):
                yield _Unseen(element, cause, is_whole=False)
        elif ink.font:
            _draw(element, ink.font)
        if len(element):
            waiting += [(child, ink) for child in reversed(element)]


def _inherited(element: Element, ink: Ink, has_all_rules: bool) -> Ink:
    """Return as much of its parent's ink as is sure to reach an element."""
    if element.tag in _OWN_COLOUR:
        ink = ink._replace(colour=None)
    if not has_all_rules:
        return ink.in_doubt
    # A script may write the rules for such classes.
    return ink.in_doubt if _COLOURING_CLASS.search(element.get("class", "")) else ink


def _over_a_backdrop(declared: Mapping[Element, Style]) -> set[Element | None]:
    """Return the elements that hold a picture or a fill which is laid out under their text."""
    return {
        element.getparent()
        for element, style in declared.items()
        if is_lifted(style)
        and (
            any(name.startswith("background") for name in style)
            or next(element.iter("img", "video", "svg", "canvas"), None) is not None
        )
    }


def _draw(element: Element, font: str) -> None:
    element.text = element.text and as_drawn(element.text, font)
    for child in element:
        child.tail = child.tail and as_drawn(child.tail, font)
