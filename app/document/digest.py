"""Extractive summaries and keywords, drawn from the whole of each section.

A digest depends on its section's text alone, so an unchanged section keeps its digest.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from app.document.blocks import Kind
from app.document.canonical import Canonical
from app.document.headings import is_contents_title
from app.document.spans import one_line
from app.document.statements import statements
from app.document.terms import words
from app.document.tree import Section

PREVIEW_LENGTH = 200
KEYWORDS = 8
SUMMARY_SENTENCES = 3
SENTENCE_LENGTH = 160

_MARKUP = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)|\*\*|`+|^(?:[-*+>#]+|\d+[.)])\s+")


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
        summary = " ".join(_shorten(sentence.text) for sentence in chosen)
        digests.append(Digest(summary or section.title, _keywords(tally)))
        if section.parent is not None:
            candidates[section.parent].extend(chosen)
            counts[section.parent].update(tally)
    return digests[::-1]


def preview(text: str, section: Section) -> str:
    end = min(section.end, section.body_start + 4 * PREVIEW_LENGTH)
    return (text[section.body_start : end].strip() or section.title)[:PREVIEW_LENGTH]


def plain(markdown: str) -> str:
    """Return the text on one line, without the commonest Markdown marks."""
    return _MARKUP.sub(lambda match: match[1] or "", one_line(markdown))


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


def _shorten(sentence: str) -> str:
    return sentence if len(sentence) <= SENTENCE_LENGTH else sentence[: SENTENCE_LENGTH - 1] + "…"
