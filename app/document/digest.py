"""Extractive summaries and keywords, drawn from the whole of each section.

A digest depends on its section's text alone, so an unchanged section keeps its digest.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from app.document.blocks import Kind
from app.document.canonical import Canonical, blocks_between
from app.document.gist import (
    as_line,
    full_sentences,
    is_apparatus,
    opening_lines,
    plain,
    spread,
    subsections,
)
from app.document.headings import is_contents_title
from app.document.spans import shortened
from app.document.statements import Statement, statements
from app.document.terms import words
from app.document.tree import Section

PREVIEW_LENGTH = 200
KEYWORDS = 8
SUMMARY_SENTENCES = 3
SENTENCE_LENGTH = 160
SUMMARY_PARTS = 12  # of a document, that its summary names
PARTS_LENGTH = 840  # characters, for them together
STRETCHES = 5  # of a document with no parts
OPENING_STATEMENTS = 12  # of a part, among which a sentence is looked for


@dataclass(frozen=True, slots=True)
class Digest:
    summary: str
    keywords: tuple[str, ...]
    model: str | None = None  # the chat model that wrote it, if one did


@dataclass(frozen=True, slots=True)
class _Sentence:
    start: int
    text: str
    words: frozenset[str]
    is_prose: bool


def digest_sections(canonical: Canonical, sections: Sequence[Section]) -> list[Digest]:
    """Work up from the leaves: a parent chooses among its own sentences and its children's."""
    candidates = [_own_sentences(canonical, section) for section in sections]
    counts = [Counter(chain.from_iterable(s.words for s in own)) for own in candidates]
    digests = []
    for section in reversed(sections):
        tally = counts[section.ordinal]
        if section.ordinal:  # the root's title is only a file name
            tally.update(dict.fromkeys(_topic_words(section.title), 2))
        chosen = _choose(sorted(candidates[section.ordinal], key=lambda s: s.start), tally)
        summary = " ".join(shortened(sentence.text, SENTENCE_LENGTH) for sentence in chosen)
        if not section.ordinal:
            summary = _document_summary(canonical, sections) or summary
        digests.append(Digest(summary or section.title, _keywords(tally)))
        if section.parent is not None:
            candidates[section.parent].extend(chosen)
            counts[section.parent].update(tally)
    return digests[::-1]


def preview(text: str, section: Section) -> str:
    end = min(section.end, section.body_start + 4 * PREVIEW_LENGTH)
    return (text[section.body_start : end].strip() or section.title)[:PREVIEW_LENGTH]


def _document_summary(canonical: Canonical, sections: Sequence[Section]) -> str:
    """Write the opening sentence, then the title and the opening of each main part.

    The most typical sentences of a whole document are details, which do not say what it is.
    """
    root = sections[0]
    parts = subsections(root, sections)
    before = _statements(canonical, root.start, parts[0].start if parts else root.end)
    if not (parts := [part for part in parts if not is_apparatus(part.title)]):
        return _from_end_to_end(list(before))
    parts = spread(parts, SUMMARY_PARTS)[::-1]
    length = min(PARTS_LENGTH // len(parts), SENTENCE_LENGTH)
    lines = [as_line(full_sentences(before)[:1], SENTENCE_LENGTH)]
    for part in parts:
        opening = [*islice(_statements(canonical, part.body_start, part.end), OPENING_STATEMENTS)]
        if said := as_line(full_sentences(opening)[:1] or opening_lines(opening), length):
            lines.append(f"{shortened(part.title, length)}: {said}")
    return "\n".join(filter(None, lines))


def _from_end_to_end(found: Sequence[Statement]) -> str:
    """Write the first sentence of each stretch of a text with no parts; of a table, its start."""
    if not (sentences := full_sentences(found)):
        return as_line(opening_lines(found), 2 * SENTENCE_LENGTH)
    openers = [s for s in sentences if s.start == s.block.start]
    chosen = spread(openers if len(openers) > STRETCHES else sentences, STRETCHES)[::-1]
    return " ".join(dict.fromkeys(as_line([s], SENTENCE_LENGTH) for s in chosen))


def _statements(canonical: Canonical, start: int, end: int) -> Iterator[Statement]:
    for block in blocks_between(canonical.blocks, start, end):
        yield from statements(canonical.text[block.start : block.end], [block], block.start)


def _own_sentences(canonical: Canonical, section: Section) -> list[_Sentence]:
    found = []
    before = section.title
    for block in canonical.blocks[section.body_blocks.start : section.body_blocks.stop]:
        text = canonical.text[block.start : block.end]
        is_contents, before = block.kind is Kind.LIST and is_contents_title(before), text[:40]
        if is_contents:  # its entries are made of the document's commonest words
            continue
        for statement in statements(text, [block], block.start):
            sentence = plain(statement.text)
            is_prose = block.kind in (Kind.PARAGRAPH, Kind.LIST)
            found.append(_Sentence(statement.start, sentence, _topic_words(sentence), is_prose))
    return found


def _topic_words(text: str) -> frozenset[str]:
    return frozenset([word for word in words(text) if 1 < len(word) < 40 and word[0].isalpha()])


def _keywords(tally: Counter[str]) -> tuple[str, ...]:
    """Return the most frequent words; of equals, the longer."""
    by_length = sorted(sorted(tally), key=len, reverse=True)
    return tuple(sorted(by_length, key=tally.__getitem__, reverse=True)[:KEYWORDS])


def _choose(sentences: Sequence[_Sentence], tally: Counter[str]) -> list[_Sentence]:
    """Choose the most typical sentence of the start, of the middle and of the end."""

    def typicality(sentence: _Sentence) -> float:
        weight = math.fsum(map(math.log1p, map(tally.__getitem__, sentence.words)))
        return weight / (len(sentence.words) + 8) * (1 if sentence.is_prose else 0.5)

    parts = min(SUMMARY_SENTENCES, len(sentences))
    chosen: dict[str, _Sentence] = {}
    for part in range(parts):
        stretch = sentences[len(sentences) * part // parts : len(sentences) * (part + 1) // parts]
        best = max(stretch, key=lambda s: (s.text not in chosen, typicality(s)))
        chosen.setdefault(best.text, best)
    return list(chosen.values())
