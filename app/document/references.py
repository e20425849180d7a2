"""Terms for the numbers that people cite: 第十二条, 第14.2条, "section 3.2", "chapter 3"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from app.document.folding import fold
from app.document.numbering import chinese_number, parse_label

_HAN = "[零〇一二两三四五六七八九十百千]{1,8}"
_DIGITS = r"\d{1,6}(?:[.．]\d{1,3}){0,7}"
_CITED = re.compile(
    rf"""(?=[第附§acipsACIPS])(?:
        第\s*(?P<n1>{_HAN}|{_DIGITS})\s*(?P<u1>部分|[编編篇章节節条條](?![件目])|(?<=[.．]\d)[款项]
            |(?<=[.．]\d\d)[款项])(?:之(?P<insert>{_HAN})(?![般些定]))?
      | (?P<u2>附[录錄件])\s*(?P<n2>{_HAN}|\d{{1,3}}|[A-Za-z](?![A-Za-z]))
      | (?:(?<![A-Za-z])(?P<u3>(?i:chapter|part|section|article|clause|appendix|annex|item))\s+
            |(?<![A-Za-z])(?P<u5>Art|ART|Sec|SEC|Ch|Cl|art|sec)\.\s?(?=\d)
            |(?P<u4>§)\s*)
        (?P<n3>(?:[A-Za-z]\.)?{_DIGITS}|[A-Za-z]+)(?P<letter>(?<=\d)[A-Za-z])?(?![A-Za-z0-9]|\.\d))""",
    re.VERBOSE,
)
# "Is this part a spare?" and "the item I ordered" cite nothing; "what does part I say" does.
_NOT_A_NUMBER = re.compile(
    r"(?:part|item|article|section|clause|chapter) [ai]"
    r"(?:'| (?!(?:of|in|and|about|says?|covers?)\b)\w)",
    re.IGNORECASE,
)
_BARE_DECIMAL = re.compile(r"第\s*(\d+(?:\.\d+)+)|(\d+(?:\.\d+)+)\s*[节条]|^(\d+(?:\.\d+)+)$")
# Words and styles that name the same division. A title's bare "3" is a chapter or a section.
_FAMILIES = {
    **dict.fromkeys(("条", "條", "article", "art"), ("clause",)),
    **dict.fromkeys(("clause", "cl", "§"), ("clause", "section")),
    **dict.fromkeys(("章", "ch"), ("chapter",)),
    **dict.fromkeys(("部分", "编", "編", "篇"), ("part",)),
    **dict.fromkeys(("节", "節", "sec"), ("section",)),
    **dict.fromkeys(("附录", "附錄", "附件", "annex"), ("appendix",)),
    **dict.fromkeys(("1.", "一、", "I."), ("chapter", "section")),
}
_DEPTHS = {"part": 0, "appendix": 0, "chapter": 1, "section": 2}


@dataclass(frozen=True, slots=True)
class Citation:
    """A number with the word that says what it numbers, and where in a text the two stand."""

    families: tuple[str, ...]
    number: str  # "12" or "14.2"
    insert: str  # "a" of Item 1A, and "-1" of 第十七条之一
    start: int
    end: int

    @property
    def references(self) -> list[str]:
        return [f"§{family} {self.number}{self.insert}" for family in self.families]

    @property
    def depth(self) -> int:
        """0 for the widest division, such as a part, up to 4 for a clause."""
        return 4 if self.is_clause else _DEPTHS.get(self.families[0], 3)

    @property
    def next_references(self) -> list[str]:
        """Those of the division that follows it, if its number is a whole one."""
        following = [int(self.number) + 1] if self.number.isdecimal() else []
        return [f"§{family} {number}" for family in self.families for number in following]

    @property
    def is_dotted(self) -> bool:
        return "." in self.number

    @property
    def is_clause(self) -> bool:
        return self.is_dotted or "clause" in self.families


def clause_reference(number: int) -> str:
    return f"§clause {number}"


def citations(text: str) -> Iterator[Citation]:
    """Yield the numbers that a text cites, in order. It need not be folded."""
    for match in _CITED.finditer(text):
        if not _NOT_A_NUMBER.match(text, match.start()) and (citation := _citation(match)):
            yield citation


def opening_citation(line: str) -> Citation | None:
    """Return the number that a line starts with, if a word says what it numbers."""
    match = _CITED.match(line)
    return _citation(match) if match else None


def title_references(title: str) -> list[str]:
    """Return the references that lead to a section with this title."""
    if citation := opening_citation(title.strip()):
        return citation.references
    if not (label := parse_label(title)):
        return []
    number = ".".join(map(str, label.number))
    return [f"§{family} {number}" for family in _families(label.style.lstrip("第"), number)]


def cited_references(query: str) -> list[str]:
    """Return the references of a query's citations, and of a dotted number that may be one."""
    folded = fold(query).strip()
    cited = (reference for citation in citations(folded) for reference in citation.references)
    decimals = ("§section " + "".join(groups) for groups in _BARE_DECIMAL.findall(folded))
    return list(dict.fromkeys([*cited, *decimals]))


def _citation(match: re.Match[str]) -> Citation | None:
    unit = (match["u1"] or match["u2"] or match["u3"] or match["u4"] or match["u5"]).lower()
    try:
        number = _number(match["n1"] or match["n2"] or match["n3"])
        insert = f"-{_number(match['insert'])}" if match["insert"] else match["letter"] or ""
    except ValueError:  # "section heading", and 第十十条
        return None
    return Citation(_families(unit, number), number, insert.lower(), *match.span())


def _families(unit: str, number: str) -> tuple[str, ...]:
    return ("section",) if "." in number else _FAMILIES.get(unit, (unit,))


def _number(written: str) -> str:
    """Return a number in digits, whether it was written so, in words, or as a letter."""
    parts = re.split("[.．]", written)
    if all(map(str.isdecimal, parts)):
        return ".".join(str(int(part)) for part in parts)
    if not written.isascii():
        return str(chinese_number(written))
    if label := parse_label(written.upper() if len(parts) > 1 else f"Part {written.upper()}"):
        return ".".join(map(str, label.number))
    raise ValueError(written)
