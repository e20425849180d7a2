"""Index where a document's numbered clauses and sections start, and where they are only cited."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from app.document.blocks import Kind
from app.document.canonical import Canonical, LaidBlock
from app.document.chunker import Chunk, chunk_at
from app.document.headings import ends_in_page_number
from app.document.numbering import parse_label
from app.document.references import (
    citations,
    clause_reference,
    opening_citation,
    title_references,
)
from app.document.tree import Section

# A line that may start with a number, after the marks of a list, a row or bold type.
_LINE = re.compile(
    r"^[ \t|>*-]*((?:[\d第§附]|[一二三四五六七八九十]+、|[A-Z]+\.|[ACIPS][A-Za-z]+[ .])[^\n]*)",
    re.MULTILINE,
)
# What follows the number of a provision, and not that in "Section 2 describes" or 第五条规定的.
OPENS = re.compile(r"\s*$|\s*[.:：、—–|【-]|\s+[^\sa-z,(]")
_WORD = re.compile(r"[^\W\d_]{2}")
# A row of a table of contents has a title, and then its page.
LISTED_ROW = re.compile(r".{0,100}[^\s.。][\s|]{0,9}\|\s*\d+\s*\|\s*")
_PLAIN_STYLES = ("1.", "一、", "I.")


@dataclass(frozen=True, slots=True)
class _NumberedLine:
    start: int
    kind: Kind
    references: Sequence[str]
    is_named: bool  # "Article 5", and not a bare "5."
    is_listed: bool  # in a table of contents

    @property
    def number(self) -> str:
        return _number_of(self.references[0])


def mention(reference: str) -> str:
    """Return the term of a chunk that cites a clause or section."""
    return "~" + reference


def numbered(number: str) -> str:
    """Return the term of a chunk in which a line starts with a number, whatever that numbers."""
    return f"~§ {number}"


def numbering(family: str) -> str:
    """Return the term of a document that has numbered clauses, or chapters, or the like."""
    return f"§{family}"


def is_numbering(term: str) -> bool:
    return term.startswith("§") and " " not in term


def provision_terms(
    canonical: Canonical, sections: Sequence[Section], chunks: Sequence[Chunk]
) -> set[tuple[int, str]]:
    """Return the terms for numbers, each with the number of its chunk."""
    if not chunks:
        return set()
    titled = {(s.start, term) for s in sections[1:] for term in title_references(s.title)}
    lines = [line for block in canonical.blocks for line in _numbered_lines(canonical.text, block)]
    starts = {(chunk_at(chunks, at), term) for at, term in (*titled, *_openings(titled, lines))}
    starts |= {(n, clause_reference(c)) for n, chunk in enumerate(chunks) for c in chunk.clauses}
    if not any(term.startswith("§clause") for _, term in starts):
        starts |= {(chunk_at(chunks, at), term) for at, term in _as_clauses(titled, lines)}
    # Where headings are numbered, the steps of a list are not taken for sections.
    others = (n for n in lines if "." in n.number or n.kind is Kind.PARAGRAPH or not titled)
    loose = [*titled, *((line.start, term) for line in others for term in line.references)]
    cited = [(c.start, term) for c in citations(canonical.text) for term in c.references]
    mentions = {(chunk_at(chunks, at), term) for at, term in cited} - starts
    return {
        *starts,
        *((0, numbering(term[1:].split()[0])) for _, term in starts),
        *((chunk_at(chunks, at), numbered(_number_of(t))) for at, t in loose if "§clause" not in t),
        *((number, mention(term)) for number, term in mentions),
    }


def _numbered_lines(text: str, block: LaidBlock) -> Iterator[_NumberedLine]:
    if block.kind not in (Kind.PARAGRAPH, Kind.LIST, Kind.TABLE):
        return
    for match in _LINE.finditer(text, block.start, block.end):
        line = match[1].replace("**", " ")
        is_listed = ends_in_page_number(line) or bool(LISTED_ROW.fullmatch(line))
        found = partial(_NumberedLine, match.start(1), block.kind, is_listed=is_listed)
        if citation := opening_citation(line):
            if OPENS.match(line, citation.end):
                yield found(citation.references, is_named=True)
        elif (label := parse_label(line[:60])) and _WORD.search(label.rest):
            is_plain = label.style in _PLAIN_STYLES and block.kind is not Kind.TABLE
            if is_plain or len(label.number) > 1:
                references = title_references(line[:60])
                yield found(references, is_named=False)


def _openings(
    titled: set[tuple[int, str]], lines: Sequence[_NumberedLine]
) -> Iterator[tuple[int, str]]:
    """Yield the provisions that start in the text, with their offsets. A heading goes before them.

    A bare 14.2 is one only beside 14.1 or 14.3, since "2.5 litres" may start a line too.
    """
    headed = {term for _, term in titled}
    known = {*map(_number_of, headed), *(line.number for line in lines)}
    for line in lines:
        if not line.is_listed and (line.is_named or known.intersection(_neighbours(line.number))):
            yield from ((line.start, term) for term in line.references if term not in headed)


def _neighbours(number: str) -> list[str]:
    parent, _, last = number.rpartition(".")
    return [f"{parent}.{int(last) + step}" for step in (-1, 1)] if parent else []


def _as_clauses(
    titled: set[tuple[int, str]], lines: Sequence[_NumberedLine]
) -> Iterator[tuple[int, str]]:
    """Yield a contract's headings as clauses: "14 违约", above paragraphs 14.1 and 14.2."""
    parents = {
        n.number.split(".")[0] for n in lines if "." in n.number and n.kind is not Kind.TABLE
    }
    for start, term in titled:
        if term.startswith("§section") and _number_of(term) in parents:
            yield start, clause_reference(int(_number_of(term)))


def _number_of(reference: str) -> str:
    return reference.split()[-1]
