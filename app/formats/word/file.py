"""Open a Word file as a python-docx document."""

from contextlib import suppress
from dataclasses import dataclass
from typing import cast

from docx.document import Document
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.oxml.parser import parse_xml
from docx.oxml.section import CT_SectPr
from docx.oxml.settings import CT_Settings
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.package import Package as DocxPackage
from docx.parts.document import DocumentPart
from docx.parts.settings import SettingsPart
from docx.parts.styles import StylesPart
from docx.section import Section
from lxml import etree

from app.errors import UnreadableFile
from app.formats.ooxml.markup import Element, W
from app.formats.ooxml.package import Package
from app.formats.ooxml.package import parse_xml as parse_plain
from app.formats.source import Source
from app.formats.word.repeats import NUMBER, first_copies, without_repeats


@dataclass(frozen=True, slots=True)
class WordFile:
    package: Package
    part: str  # the name of the main part
    document: Document
    body: Element
    sections: dict[Element, Section]  # by their `sectPr`, in order
    settings: dict[str, Element]  # the sets of them that are repeated, by number

    def in_full(self, settings: Element) -> Element:
        """Return an ``rPr`` or a ``pPr`` with its children, which a copy of another lacks."""
        return self.settings.get(settings.get(NUMBER, ""), settings)

    def related(self, kind: str) -> tuple[str, Element] | None:
        """Return the name and root of the part of a kind, such as "numbering" or "footnotes"."""
        for part in self.package.related(self.part, kind):
            return part, self.package.xml(part)
        return None

    def if_sound(self, kind: str) -> Element | None:
        """Return the root of a part that the text can be read without, unless it is damaged."""
        with suppress(UnreadableFile):
            if found := self.related(kind):
                return found[1]
        return None


def open_word(source: Source) -> WordFile:
    """Hand python-docx the checked parts one by one.

    Its own loader knows no size limit, refuses Strict files, templates and files with macros, and
    fails on the dangling relationships that WPS leaves behind. Its element classes take twice as
    long to walk, so only sections and settings are given them.
    """
    package = Package(source)
    name = package.main_part()
    root = package.parsed(name, parse_plain, without_repeats(package.read(name)))
    body = root.find(W + "body")
    if body is None:
        raise UnreadableFile(
            f"{source.name} is not a Word document inside. Give it the ending of its real format.",
            code="wrong_format",
        )
    for further in root.findall(W + "body")[1:]:  # as programs that splice files leave them
        body.extend(list(further))
    owner = DocxPackage()
    main = DocumentPart(
        PackURI(f"/{name}"), CONTENT_TYPE.WML_DOCUMENT_MAIN, cast("BaseOxmlElement", root), owner
    )
    for part in package.related(name, "styles")[:1]:
        element = cast("BaseOxmlElement", package.xml(part))
        styles = StylesPart(PackURI(f"/{part}"), CONTENT_TYPE.WML_STYLES, element, owner)
        main.relate_to(styles, RELATIONSHIP_TYPE.STYLES)
    for part in package.related(name, "settings")[:1]:
        if isinstance(element := package.parsed(part, parse_xml), CT_Settings):
            settings = SettingsPart(PackURI(f"/{part}"), CONTENT_TYPE.WML_SETTINGS, element, owner)
            main.relate_to(settings, RELATIONSHIP_TYPE.SETTINGS)
    # `Document.sections` misses those that end inside a content control, as cover pages do.
    sections: dict[Element, Section] = {
        end: Section(cast("CT_SectPr", parse_xml(etree.tostring(end, with_tail=False))), main)
        for end in body.iter(W + "sectPr")
        if next(end.iterancestors(W + "sectPrChange"), None) is None
    }
    return WordFile(package, name, main.document, body, sections, first_copies(root))
