"""Work out the style that a page's own sheets and attributes give each of its elements."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

import cssselect
import tinycss2

from app.formats.html.selectors import Selection
from app.formats.html.tree import Element

Style: TypeAlias = Mapping[str, str]
"""Values by property, in lower case."""

SheetSource: TypeAlias = Callable[[str], str | None]
"""Gives the text of the sheet at an address, if the file holds it."""

_Declaration: TypeAlias = tuple[str, str, bool]  # a property, its value, and if it is !important
_Rank: TypeAlias = tuple[bool, tuple[int, int, int]]  # importance, then specificity

DECORATED = "decorated"  # stands among the properties where ::before or ::after paints something

_SCREEN_WIDTH = 1280  # pixels: the page is read as a desktop browser shows it
_MAX_NESTING = 4  # of @import and @media
# Most rules of a site's sheet are for its other pages, and are dropped before it is parsed.
_LARGE_SHEET = 5000  # characters
_PLAIN_RULE = re.compile(r"(?<=[{}])([^{}@;/]++)\{((?:[^{}/]|/(?!\*))*+)\}")
_INLINE_DATA = re.compile(r";base64,[\w+/=]+")
_INLINE = (1 << 20, 0, 0)
_WIDTH_QUERY = re.compile(r"\(\s*(min|max)-width\s*:\s*(\d+(?:\.\d+)?)(px|r?em)\s*\)")
_VARIABLE = re.compile(r"var\(\s*(--[\w-]+)\s*\)")
_ON_CLICK = re.compile(r":(?:checked|target)\b|\[open\]")
_RELEVANT = re.compile(
    "--|display|visibility|opacity|color|background|font|text-(?:dec|ind|sha)|vertical-align|clip"
    "|position|left|right|top|bottom|margin-(?:left|top)|(?:max-)?(?:width|height)|overflow|transform"
    "|transition|animation|mso-hide|-webkit-(?:text|background)|list-style-type|padding"
    "|(?:page-)?break-"
)
# Attributes from before CSS, which any rule overrides.
_ATTRIBUTES = {
    "bgcolor": "background-color",
    "background": "background-image",
    "color": "color",
    "text": "color",
    "face": "font-family",
}
_STYLED = "//*[@style or @bgcolor or @background] | //font[@color or @face] | //body[@text]"


@dataclass(frozen=True, slots=True)
class Styles:
    """What is declared for each element, without what it inherits."""

    declared: Mapping[Element, Style]
    clickable: frozenset[Element]  # those that a rule restyles once something has been clicked
    is_whole: bool  # false if some rules are missing or were not applied


def read_styles(root: Element, source: SheetSource) -> Styles:
    cascade = _Cascade(root, source)
    for element in root.iter("style", "link"):
        is_inert = next(element.iterancestors("template"), None) is not None
        if is_inert or not _is_for_screen(element.get("media", "")):
            continue
        if element.tag == "style":
            cascade.add_sheet(element.text or "")
        elif element.get("rel", "").lower().strip() == "stylesheet":
            cascade.add_linked(element.get("href", ""))
    styles = cascade.styles()
    schemes = (one.get("content", "") for one in root.iterfind(".//meta[@name='color-scheme']"))
    return replace(styles, is_whole=False) if "dark" in " ".join(schemes) else styles


class _Cascade:
    def __init__(self, root: Element, source: SheetSource) -> None:
        self._root, self._source = root, source
        self._rules: list[tuple[_Rank, dict[str, str], Iterable[Element]]] = []
        self._clickable: set[Element] = set()
        self._linked: set[str] = set()
        self._is_whole = True

    @cached_property
    def _selection(self) -> Selection:
        return Selection(self._root)

    def add_linked(self, address: str, depth: int = 0) -> None:
        if address not in self._linked:
            self._linked.add(address)
            text = self._source(address)
            self._is_whole &= text is not None
            self.add_sheet(text or "", depth)

    def add_sheet(self, text: str, depth: int = 0) -> None:
        if len(text) > _LARGE_SHEET:
            text = _PLAIN_RULE.sub(self._if_of_use, _INLINE_DATA.sub("", text))
        try:
            self._add_rules(_parsed(text), depth)
        except RecursionError:  # brackets or selectors nested by the thousand
            self._is_whole = False

    def styles(self) -> Styles:
        declared: defaultdict[Element, dict[str, str]] = defaultdict(dict)
        for element in _styled(self._root):
            for attribute, name in _ATTRIBUTES.items():
                if value := element.get(attribute, "").strip().lower():
                    is_bare = name.endswith("color") and re.fullmatch("[0-9a-f]{6}", value)
                    declared[element][name] = f"#{value}" if is_bare else value
            self._add(_INLINE, _inline(element.get("style", "")), (element,))
        variables: defaultdict[str, set[str]] = defaultdict(set)
        for _, values, _ in self._rules:
            for name in [name for name in values if name.startswith("--")]:
                variables[name].add(values.pop(name))
        constants = {name: found.pop() for name, found in variables.items() if len(found) == 1}
        for _, values, elements in sorted(self._rules, key=lambda rule: rule[0]):
            for name, value in values.items() if constants else ():
                values[name] = _VARIABLE.sub(lambda used: constants.get(used[1], used[0]), value)
            for element in elements if values else ():
                declared[element].update(values)
        return Styles(dict(declared), frozenset(self._clickable), self._is_whole)

    def _if_of_use(self, rule: re.Match[str]) -> str:
        is_of_use = self._selection.may_match(rule[1]) and _RELEVANT.search(rule[2].lower())
        return rule[0] if is_of_use else ""

    def _add_rules(self, rules: Iterable[Any], depth: int) -> None:
        for rule in rules:
            if rule.type == "qualified-rule":
                self._add_rule(tinycss2.serialize(rule.prelude), rule.content)
            elif rule.type == "at-rule" and depth < _MAX_NESTING:
                self._add_at_rule(rule, depth + 1)

    def _add_at_rule(self, rule: Any, depth: int) -> None:
        keyword, prelude = rule.lower_at_keyword, tinycss2.serialize(rule.prelude).strip()
        self._is_whole &= keyword not in ("container", "scope")
        if keyword == "import":
            found = re.match(r"""(?:url\()?\s*["']?([^"')]*)["']?\s*\)?(.*)""", prelude, re.I)
            if found and _is_for_screen(found[2]):
                self.add_linked(found[1].strip(), depth)
        elif rule.content and (
            _is_for_screen(prelude)
            if keyword == "media"
            else keyword in ("layer", "supports") and not prelude.startswith("not")
        ):
            self._add_rules(tinycss2.parse_rule_list(rule.content, True, True), depth)

    def _add_rule(self, selectors: str, content: list[Any]) -> None:
        selection = self._selection
        declared: list[_Declaration] = []
        self._is_whole &= all(token.type != "{} block" for token in content)  # nested rules
        try:
            if _ON_CLICK.search(selectors) and "display" in tinycss2.serialize(content):
                for selector in cssselect.parse(_ON_CLICK.sub(":not(_)", selectors)):
                    self._clickable |= selection.matching(selector.parsed_tree)
            for selector in cssselect.parse(selectors):
                if not (elements := selection.matching(selector.parsed_tree)):
                    continue
                selection.spend(len(elements))
                found = declared = declared or list(_declarations(content))
                if selector.pseudo_element:
                    paints = any(name.startswith("background") for name, _, _ in found)
                    is_box = selector.pseudo_element in ("before", "after")
                    found = [(DECORATED, "yes", False)] if paints and is_box else []
                self._add(selector.specificity(), found, elements)
        except cssselect.SelectorError:
            self._is_whole &= not re.search("background|color", tinycss2.serialize(content))

    def _add(
        self,
        specificity: tuple[int, int, int],
        found: Iterable[_Declaration],
        elements: Iterable[Element],
    ) -> None:
        for is_important in (False, True):
            if values := {name: value for name, value, flag in found if flag == is_important}:
                self._rules.append(((is_important, specificity), values, elements))


def _styled(root: Element) -> list[Element]:
    found = root.xpath(_STYLED)
    return [e for e in found if isinstance(e, Element)] if isinstance(found, list) else []


@lru_cache(maxsize=4)  # a book's chapters share their sheets
def _parsed(sheet: str) -> tuple[Any, ...]:
    return tuple(tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True))


@lru_cache(maxsize=4096)
def _inline(written: str) -> tuple[_Declaration, ...]:
    try:
        return tuple(_declarations(written))
    except RecursionError:
        return ()


def _declarations(content: str | list[Any]) -> Iterator[_Declaration]:
    """Yield the declarations that bear on what is seen, with shorthands spelt out."""
    for one in tinycss2.parse_blocks_contents(content, True, True):
        if one.type != "declaration" or not _RELEVANT.match(name := one.lower_name):
            continue
        parts = [tinycss2.serialize([t]).lower() for t in one.value if t.type != "whitespace"]
        values = {name: " ".join(parts)}
        if name == "background":
            is_plain = len(parts) == 1 and not re.match(r"url|.*gradient", parts[0])
            colour = parts[0].replace("none", "transparent") if is_plain else "transparent"
            values = {"background-color": colour, "background-image": "none" if is_plain else "yes"}
        elif name == "font":
            sized = (n for n, part in enumerate(parts) if re.match(r"0$|[\d.]+[a-z%]", part))
            size = next(sized, len(parts))
            family = parts[size + (3 if parts[size + 1 : size + 2] == ["/"] else 1) :]
            values = {"font-size": "".join(parts[size : size + 1]), "font-family": " ".join(family)}
        elif name == "text-decoration":
            values = {"text-decoration-line": values[name]}
        yield from ((name, value, one.important) for name, value in values.items())


def _is_for_screen(queries: str) -> bool:
    """Tell whether any of a list of media queries holds on a desktop screen."""
    return any(all(map(_holds, query.split(" and "))) for query in queries.lower().split(","))


def _holds(condition: str) -> bool:
    if width := _WIDTH_QUERY.fullmatch(condition.strip()):
        pixels = float(width[2]) * (1 if width[3] == "px" else 16)
        return pixels <= _SCREEN_WIDTH if width[1] == "min" else pixels >= _SCREEN_WIDTH
    return condition.strip().removeprefix("only ") in ("", "all", "screen", "not print")
