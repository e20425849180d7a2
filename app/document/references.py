"""Terms for the numbers that people cite: 第十二条, 第12条, "section 3.2", "chapter 3"."""

import re

from app.document.folding import fold
from app.document.numbering import CLAUSE, Label, parse_label

_CITED = re.compile(
    r"""第\s*[零〇一二两三四五六七八九十百千\d]+\s*(?:部分|[编篇章节条])(?![件款目])
      | 附[录件]\s*[一二三四五六七八九十\da-z]+
      | \b(?:chapter|part|section|article|appendix|annex|item)\s+\w+(?:\.\d+)*""",
    re.VERBOSE,
)
# "Is this part a spare?" and "the item I ordered" cite nothing; "what does part I say" does.
_NOT_A_NUMBER = re.compile(
    r"\b(?:part|item|article|section) [ai] (?!of\b|in\b|and\b|about\b|says?\b|covers?\b)(?=\w)"
)
_CITED_DECIMAL = re.compile(
    r"(?:§|\bclause|第(?=\s*\d+\.))\s*(\d+(?:\.\d+)*)|(\d+(?:\.\d+)+)\s*[节条]|^(\d+(?:\.\d+)+)$"
)
# Styles that name the same division. A bare "3" in a title answers to "chapter 3" and "section 3".
_FAMILIES = {
    CLAUSE: ("clause",),
    "article": ("clause",),
    "第章": ("chapter",),
    "第部分": ("part",),
    "第编": ("part",),
    "第篇": ("part",),
    "第节": ("section",),
    "附录": ("appendix",),
    "附件": ("appendix",),
    "annex": ("appendix",),
    "1.": ("chapter", "section"),
    "一、": ("chapter", "section"),
    "I.": ("chapter", "section"),
}


def clause_reference(number: int) -> str:
    return f"§clause {number}"


def title_references(title: str) -> list[str]:
    """Return the references that lead to a section with this title."""
    label = parse_label(title)
    return _references(label) if label else []


def cited_references(query: str) -> list[str]:
    folded = _NOT_A_NUMBER.sub("", fold(query).strip())
    labels = (parse_label(cited.upper()) for cited in _CITED.findall(folded))
    decimals = ("".join(groups) for groups in _CITED_DECIMAL.findall(folded))
    return [
        *(reference for label in labels if label for reference in _references(label)),
        *(f"§section {number}" for number in decimals),
    ]


def without_references(query: str) -> str:
    return _CITED.sub(" ", fold(query))


def _references(label: Label) -> list[str]:
    number = ".".join(map(str, label.number))
    if len(label.number) > 1:
        return [f"§section {number}"]
    return [f"§{family} {number}" for family in _FAMILIES.get(label.style, (label.style,))]
