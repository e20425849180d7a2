"""Find the elements that CSS selectors match, in time that a page of any size can afford."""

import re
from collections import defaultdict
from collections.abc import Set

import cssselect
from cssselect import parser
from lxml import etree

from app.formats.html.tree import Element

_TRANSLATOR = cssselect.HTMLTranslator()
_NAME = re.compile(r"[.#][\w-]+")
_ARGUMENTS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_VISITS_PER_ELEMENT = 200  # for all of a page's selectors together
_MAX_COUNTED = 2000  # elements whose place among their siblings one selector may count


class TooCostly(cssselect.SelectorError):
    """A selector would take too long to match on this page."""


class Selection:
    """A page's elements by tag, class and id, since a whole XPath would search it for each rule."""

    def __init__(self, root: Element) -> None:
        self._named: defaultdict[str, set[Element]] = defaultdict(set)
        for element in root.iter("*"):
            self._named[str(element.tag)].add(element)
            if element.attrib:
                for name in element.get("class", "").split():
                    self._named["." + name].add(element)
                if id := element.get("id"):
                    self._named["#" + id].add(element)
        self._all = self._named["*"] = set(root.iter("*"))
        self._visits_left = _VISITS_PER_ELEMENT * (len(self._all) + 1000)

    def matching(self, selector: parser.Tree) -> Set[Element]:
        """Return the elements that a selector matches, or raise ``cssselect.SelectorError``."""
        if isinstance(selector, parser.Element):
            return self._named.get((selector.element or "*").lower(), set())
        if not (found := self.matching(selector.selector)):
            return found
        if isinstance(selector, parser.Class):
            return found & self._named.get("." + selector.class_name, set())
        if isinstance(selector, parser.Hash):
            return found & self._named.get("#" + selector.id, set())
        if isinstance(selector, parser.CombinedSelector):
            return self._combined(found, selector.combinator, self.matching(selector.subselector))
        self.spend(len(found))
        path = f"self::{_TRANSLATOR.xpath(selector)}"
        if "-sibling::" in path and len(found) > _MAX_COUNTED:
            raise TooCostly
        try:
            return set(filter(etree.XPath(path), found))
        except (etree.XPathError, ValueError) as error:
            raise cssselect.ExpressionError(path) from error

    def may_match(self, selectors: str) -> bool:
        """Tell, without parsing them, if the page has all the names in one of some selectors."""
        names, required = self._named.keys(), _ARGUMENTS.sub("", selectors)
        if "(" in required or "\\" in required:
            return True
        return any(names >= set(_NAME.findall(one)) for one in required.split(","))

    def spend(self, visits: int) -> None:
        self._visits_left -= visits
        if self._visits_left < 0:
            raise TooCostly

    def _combined(self, left: Set[Element], combinator: str, right: Set[Element]) -> Set[Element]:
        self.spend(len(right))
        if combinator == ">":
            return {element for element in right if element.getparent() in left}
        if combinator == "+":
            return {element for element in right if element.getprevious() in left}
        if combinator == " ":
            return {element for element in right if not left.isdisjoint(element.iterancestors())}
        if len(right) > _MAX_COUNTED:
            raise TooCostly
        return {e for e in right if not left.isdisjoint(e.itersiblings(preceding=True))}
