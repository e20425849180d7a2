"""Find the links of a small Markdown text, and show them as words."""

from dataclasses import dataclass

from app.document.canonical import Canonical
from app.document.links.finding import find_links
from app.document.links.model import Links
from app.document.serialiser import lay_out
from app.document.tree import build_tree
from app.formats import registry
from app.formats.source import Source


@dataclass
class Found:
    text: str
    all: Links

    def words(self, ranged):
        return self.text[ranged.start : ranged.end]

    def leads(self, *kinds):
        """Return each link's words with its target's label, or the other text and key, or None."""
        return [
            (self.words(link), _where(link))
            for link in self.all.links
            if (link.kind in kinds if kinds else link.kind != "term")
        ]

    def places(self, *kinds):
        return [where for _, where in self.leads(*kinds)]

    def reached(self):
        """Return the whole text of each link's target."""
        links = (link for link in self.all.links if link.kind != "term")
        return [link.target and self.words(link.target) for link in links]

    def target(self, key):
        return next(self.words(target) for target in self.all.targets if key in target.keys)


def _where(link):
    if link.document:
        return " ".join((link.document, *link.keys[:1]))
    return link.target and link.target.label


def found_in(canonical: Canonical, *names):
    return Found(canonical.text, find_links(canonical, build_tree(canonical, "file"), names))


def found_in_file(name, data):
    return found_in(lay_out(registry.read(Source(name, data)).blocks), name)


def found(*paragraphs, name="file.md"):
    return found_in_file(name, "\n\n".join(paragraphs).encode())
