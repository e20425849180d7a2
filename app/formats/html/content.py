"""Cut a page down to its main content, and account for what is cut."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from app.document.reading import Skipped
from app.document.spans import one_line
from app.formats.html.appearance import show
from app.formats.html.style_sheets import SheetSource
from app.formats.html.tree import HEADINGS, Element, all_text, remove, spaced_text

_EMBEDDED = ("iframe", "frame", "object", "embed", "video", "audio", "canvas")
_NAVIGATION_ROLES = {"navigation", "search", "menu", "menubar", "toolbar"}
_SITE_ROLES = {"banner", "contentinfo", "complementary"}
_CONTENT_TAGS = ("main", "article", "section")
_MENU_NAME = re.compile(
    r"(?<![a-z])(?:(?:top|side|main|sub)?(?:nav|menu)(?:bar|box|igation)?|sidebar|breadcrumbs?"
    r"|pagination|pager|header|footer|toc|share)(?![a-z])",
    re.IGNORECASE,
)
_SITE_NAME = re.compile(
    r"(?:site[-_]|page[-_])?footer|breadcrumbs?|cookie[-_]?(?:banner|consent|notice)", re.IGNORECASE
)


def main_content(root: Element, sheets: SheetSource) -> tuple[list[Element], list[Skipped]]:
    """Return the elements to read, in order, with everything else in them emptied."""
    # A page may hide all of itself until a script has run.
    whole = cache(lambda: _prose_size(root))
    skipped = show(root, "page", sheets, lambda element: _is_the_page(element, whole(), 0.95))
    skipped += map(_embedded, root.iter(*_EMBEDDED))
    remove(root.iter("iframe", "video", "audio"))
    # Some forums and shops put the whole page in <noscript>; elsewhere it repeats or nags.
    _remove_where(root, lambda element: element.tag == "noscript", unless_share=0.5)
    site = _remove_where(root, is_site_furniture, unless_share=0.8)
    content = _landmarks(root)
    if content:
        content = [*_title_outside(root, content), *content]
        site += _remove_around(root, content)
    skipped += _account("navigation and site text", site, "It is not the page's main content.")
    return content or [root], skipped


def is_site_furniture(element: Element) -> bool:
    role = element.get("role")
    if element.tag == "nav" or role in _NAVIGATION_ROLES or _is_permalink(element):
        return True
    if element.tag == "button":
        return not any(True for _ in element.iterancestors(*HEADINGS)) and not _opens(element)
    if element.tag in ("header", "footer", "aside") or role in _SITE_ROLES:
        return not _inside_content(element) and _belongs_to_site(element)
    names = f"{element.get('id', '')} {element.get('class', '')}"
    if element.tag not in ("div", "ul", "ol", "span", "table", "td") or names == " ":
        return False
    if any(map(_SITE_NAME.fullmatch, names.split())) and not _inside_content(element):
        return True
    return "editsection" in names or (bool(_MENU_NAME.search(names)) and _is_menu(element))


def _is_menu(element: Element) -> bool:
    """Tell whether an element is a menu, by its class name and by being a run of links."""
    return len(element.findall(".//a")) > 1 and _is_mostly_links(element) and not _titled(element)


def _is_permalink(element: Element) -> bool:
    return (
        element.tag == "a"
        and element.get("href", "").startswith("#")
        and all_text(element).strip(" \n\u200b") in ("¶", "#", "§", "🔗", "\uf0c1")
    )


def _opens(button: Element) -> bool:
    """Tell whether a button opens a tab or a folded answer, and so carries its title."""
    return button.get("aria-expanded") is not None or button.get("role") == "tab"


def _belongs_to_site(element: Element) -> bool:
    """Tell whether an element is the site's and not the page's.

    Simple pages put their own title in <header>, and their notes in <aside>.
    """
    if element.tag == "aside":
        return _is_mostly_links(element)
    return element.tag == "footer" or not _titled(element)


def _inside_content(element: Element) -> bool:
    return any(
        parent.tag in (*_CONTENT_TAGS, "blockquote", "figure") or parent.get("role") == "main"
        for parent in element.iterancestors()
    )


def _titled(element: Element) -> bool:
    return next(element.iter("h1", "h2"), None) is not None


def _size(element: Element) -> int:
    return sum(map(str.isalnum, all_text(element)))


def _prose_size(element: Element) -> int:
    links = (link for link in element.iter("a") if link.get("href") is not None)
    return _size(element) - sum(map(_size, links))


def _is_mostly_links(element: Element) -> bool:
    return 2 * _prose_size(element) < _size(element)


def _remove_where(
    root: Element, unwanted: Callable[[Element], bool], *, unless_share: float
) -> list[str]:
    """Remove matches and return their text. One that holds most of the prose is the page itself,
    behind an unclosed <nav> or waiting for a script to show it."""
    whole = cache(lambda: _prose_size(root))
    removed: list[str] = []
    waiting = list(reversed(root))
    while waiting:
        element = waiting.pop()
        if unwanted(element) and not _is_the_page(element, whole(), unless_share):
            removed.append(spaced_text(element))
            remove([element])
        else:
            waiting.extend(reversed(element))
    return removed


def _is_the_page(element: Element, whole: int, share: float) -> bool:
    size = _prose_size(element)
    has_landmark = next(element.iter("main", "h1"), None) is not None
    return size > 0 and size >= share * whole and (has_landmark or size == whole or size > 500)


def _landmarks(root: Element) -> list[Element]:
    """Return what the author marked as the main content, if the text is really there."""
    mains = _outermost(e for e in root.iter() if e.tag == "main" or e.get("role") == "main")
    if not mains and next(root.iter("article"), None) is None:
        return []
    whole = _prose_size(root)
    outside = whole - sum(map(_prose_size, mains))
    if any(map(_size, mains)) and (outside < 500 or outside < 0.7 * whole):
        return mains
    articles = _outermost(root.iter("article"))
    if len(articles) == 1 and _prose_size(articles[0]) > 0.8 * whole:
        return articles
    return []


def _outermost(elements: Iterable[Element]) -> list[Element]:
    found = dict.fromkeys(elements)
    return [e for e in found if not any(parent in found for parent in e.iterancestors())]


def _title_outside(root: Element, content: list[Element]) -> list[Element]:
    """Return the last <h1> before the content, if the content has none of its own."""
    if any(next(element.iter("h1"), None) is not None for element in content):
        return []
    titles: list[Element] = []
    for element in root.iter():
        if element is content[0]:
            break
        if element.tag == "h1" and element not in content[0].iterancestors():
            titles = [element]
    return titles


def _remove_around(root: Element, content: list[Element]) -> list[str]:
    """Detach the content, and return the text that remains."""
    for element in content:
        parent = element.getparent()
        if parent is None:
            return []
        parent.remove(element)
    remaining = " ".join([*map(str, root.itertext()), *(e.tail or "" for e in content)])
    return [one_line(remaining)]


def _embedded(element: Element) -> Skipped:
    address = (element.get("src") or element.get("data") or "")[:200]
    what = one_line(f"embedded {element.tag} {address}")
    words = "" if element.tag in ("object", "canvas") else spaced_text(element)
    return Skipped(what, "page", "Mulu fetches nothing and runs no script.", words)


def _account(what: str, texts: list[str], reason: str) -> list[Skipped]:
    texts = [text for text in texts if any(map(str.isalnum, text))]
    if not texts:
        return []
    place = f'{sum(map(len, texts)):,} characters, starting at "{texts[0][:40]}"'
    return [Skipped(what, place, reason, " ".join(texts))]
