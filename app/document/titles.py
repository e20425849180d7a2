"""Terms for whole titles, so that a section, a table or a document can be asked for by name."""

import re
from collections.abc import Iterator, Sequence

from app.document.blocks import Kind
from app.document.canonical import Canonical, LaidBlock
from app.document.chunker import Chunk, chunk_at
from app.document.folding import HAN, fold
from app.document.numbering import parse_label
from app.document.references import opening_citation
from app.document.stopwords import STOP_WORDS
from app.document.terms import all_words, in_name
from app.document.tree import Section

# A title's term counts twice just below a heading; once further down, or below a caption.
HEADING_COUNT = 2
MAX_CAPTION = 120
MAX_CAPTION_LINES = 4
MAX_ENDING = 8  # characters
LAW = re.compile("法典|条例|(?<![办方做说想看用算语写合无违依司])法(?![院律规定人官庭])|公司法")

# "What is not covered" is another title than "What is covered", and "Who pays" than "When to pay".
_TELLING = """not can't didn't doesn't don't isn't when where who why many much
谁 几 多少 多久 为什么 为何 哪里 哪儿"""
_IGNORED = STOP_WORDS.difference(_TELLING.split())
_PLURAL = re.compile(r"(?:'s|(?<!s)s|(?<=ss)es)$")
_PUNCTUATION = re.compile(r"[-_/']")
_OTHER_LABEL = re.compile(
    r"(?:note|table|exhibit|schedule|step|续?附?表)\s*[A-Z]?\d+(?:[-.]\d+)*(?!\d)", re.IGNORECASE
)
_STATUTE = re.compile(f"中华人民共和国([{HAN}]+?法)(?![{HAN}])")
# The A of "contract A" and of "A公司" is a name, though search drops it as an article.
LETTER_IN_NAME = re.compile(r"(?<![a-z\d'])[a-z](?![a-z\d'])")
LETTER_IN_QUESTION = re.compile(
    rf"(?<![A-Za-z\d'’])(?!I\b)(?!(?:^|(?<=[.?!] ))A [a-z])(?:[A-Z](?![A-Za-z\d])|[a-z](?=[{HAN}]))"
)
_HAN_RUN = re.compile(f"[{HAN}]+")


def title_words(text: str) -> list[str]:
    """Return the words that tell one title from another."""
    return [word for word in all_words(text) if word not in _IGNORED]


def title_term(words: Sequence[str]) -> str:
    """Return the term of a title, whatever its plurals and its spaces, which PDFs misplace."""
    singulars = (_PLURAL.sub("", word.replace("ies", "ys")) for word in words)
    return "¶" + _PUNCTUATION.sub("", "".join(singulars))


def title_terms(
    canonical: Canonical, sections: Sequence[Section], chunks: Sequence[Chunk]
) -> Iterator[tuple[int, str]]:
    """Yield the terms of headings and captions, each with the number of a chunk below it."""
    if not chunks:
        return
    titles = {section.ordinal: _terms_of(section.title) for section in sections[1:]}
    headings = {(chunk_at(chunks, s.start), t) for s in sections[1:] for t in titles[s.ordinal]}
    continued = {(n, t) for n, chunk in enumerate(chunks) for t in titles.get(chunk.section, ())}
    captions = {
        (chunk_at(chunks, block.start), term)
        for number, block in enumerate(canonical.blocks)
        if block.table
        for line in (*block.table.caption.split(" · "), *_lines_above(canonical, number))
        for term in _terms_of(line)
    }
    yield from (*headings,) * HEADING_COUNT
    yield from (captions | continued) - headings


def name_ending(ending: str) -> str:
    """Return the term of a document whose Chinese name ends so."""
    return in_name(ending + "$")


def letter_term(letter: str) -> str:
    """Return the term of a document whose name has that letter on its own."""
    return in_name(f"{letter.lower()}.")


def name_terms(names: str, canonical: Canonical) -> set[str]:
    """Return the single letters of a document's names, and the endings of its Chinese ones.

    A title in its first lines counts too. 民法典 names 中华人民共和国民法典, and not
    关于适用民法典的解释. A statute's name cannot be cut: 合同法 is another law than 劳动合同法.
    """
    opening = (_as_title(canonical, block) for block in canonical.blocks[:MAX_CAPTION_LINES])
    terms = {letter_term(letter) for letter in LETTER_IN_NAME.findall(fold(names))}
    lines = fold("\n".join((names, *opening)))
    for name in lines.splitlines():
        is_about_another = "关于" in name
        if is_about_another:
            name = re.sub("《.*?》", "", name)
        for run in _HAN_RUN.findall(name):
            laws = () if is_about_another else LAW.finditer(run)
            for end in (len(run), *(law.end() for law in laws)):
                starts = range(max(end - MAX_ENDING, 0), end - 1)
                terms.update(name_ending(run[start:end]) for start in starts)
    statutes = [statute[-MAX_ENDING:] for statute in _STATUTE.findall(lines)]
    return terms - {name_ending(name[n:]) for name in statutes for n in range(1, len(name))}


def _terms_of(title: str) -> set[str]:
    """Return a title's terms: as it stands, without its number, and for "Table 3" that alone."""
    forms = [title]
    if citation := opening_citation(title):
        forms.append(title[citation.end :])
    elif other := _OTHER_LABEL.match(title):
        forms += [other[0], title[other.end() :]]
    elif label := parse_label(title):
        forms.append(label.rest)
    return {title_term(words) for words in map(title_words, forms) if words}


def _lines_above(canonical: Canonical, number: int) -> Iterator[str]:
    """Yield the titles stacked above a table, which a PDF sets as headings or as paragraphs."""
    for block in reversed(canonical.blocks[max(number - MAX_CAPTION_LINES, 0) : number]):
        if not (line := _as_title(canonical, block)):
            return
        yield line


def _as_title(canonical: Canonical, block: LaidBlock) -> str:
    """Return a block's text if it is a heading or a short line, and otherwise nothing."""
    if block.kind is not Kind.PARAGRAPH or block.end - block.start > MAX_CAPTION:
        return block.title
    line = canonical.text[block.start : block.end].strip("*")
    return "" if line.endswith(tuple("。！？；.!?;")) else line
