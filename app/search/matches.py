"""Say where in a passage the words of a query are. Pure."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

from app.document.canonical import PICTURE_ADDRESS
from app.document.folding import fold
from app.document.references import citations, cited_references
from app.document.sentences import Range
from app.document.stopwords import STOP_WORDS
from app.document.terms import UNSPACED, Tokenizer, camel_parts, is_code, words
from app.search.clauses import without_citations

_LETTERS = rf"(?:[^\W_{UNSPACED}]+[\u0300-\u036f\u200b-\u200d\u2060]*)+"
_WORD = re.compile(
    rf"{PICTURE_ADDRESS}|((?:\.(?=[nN][eE][tT]\b))?{_LETTERS}"
    rf"(?:(?:[-_./'’‐‑－．]|(?<=\d),(?=\d{{3}}\b)){_LETTERS})*(?:[+＋]{{2}}|(?<!\w\w)[#＃])?)"
)
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_PART = re.compile(r"\.[nN][eE][tT]\b|\d+(?:\.\d+)*|[^\W\d_]+(?:\+\+|#)?")
_PLAIN = Tokenizer()


class _Folding(dict[int, str]):
    """Folds each character by itself, and into one, so that offsets hold."""

    def __missing__(self, point: int) -> str:
        folded = fold(chr(point))
        self[point] = folded if len(folded) == 1 else chr(point)
        return self[point]


_FOLDING = _Folding()


class Highlighter:
    """Finds one query's words in any passage. It does no work until it is first asked."""

    def __init__(self, query: str, tokenizer: Tokenizer) -> None:
        self._query = query
        self._tokenizer = tokenizer

    def matches(self, text: str, offset: int = 0) -> list[Range]:
        """Return the ranges that match, in order, and joined where only spaces lie between."""
        found = [*self._words(text)]
        if self._unspaced or self._pattern:
            folded = text.lower() if text.isascii() else text.translate(_FOLDING)
            found += (span for word in self._unspaced for span in _occurrences(word, folded))
            found += (m.span() for m in self._pattern.finditer(folded)) if self._pattern else ()
        if self._references:
            cited = (c for c in citations(text) if self._references.intersection(c.references))
            found += ((citation.start, citation.end) for citation in cited)
        return [(offset + start, offset + end) for start, end in _merged(text, found)]

    def _words(self, text: str) -> Iterator[Range]:
        """Yield the words with a term of the query; of a compound, the parts that have one."""
        if not (wanted := self._terms):
            return
        at, initials = 0, {term[0] for term in wanted}
        # Much faster than looking for words, as pieces recur. Chinese would make them long.
        for piece in (text if text.isascii() else _UNSPACED_RUN.sub(" ", text)).split():
            at = text.index(piece, at)
            is_plain = piece.isascii() and piece.isalpha() and piece.islower()
            may_match = not is_plain or piece[0] in initials  # a stem keeps its word's initial
            for start, word, terms in _words_in(piece) if may_match else ():
                if not wanted.isdisjoint(terms):
                    spans = _matching_parts(word, wanted)
                    yield from ((at + start + a, at + start + b) for a, b in spans)
            at += len(piece)

    @cached_property
    def _terms(self) -> frozenset[str]:
        """The terms of the query's spaced words. A code counts whole: E-1043 is not E-1042."""
        terms: set[str] = set()
        for word in filter(None, _WORD.findall(self._query)):
            is_whole = is_code(fold(word)) and word[-1] not in "+#"
            terms.update(_PLAIN.concepts(word) if is_whole else _PLAIN.terms(word))
        return frozenset(terms)

    @cached_property
    def _unspaced(self) -> set[str]:
        """The query's Chinese words, and their pairs of characters."""
        runs = " ".join(_UNSPACED_RUN.findall(without_citations(self._query)))
        pieces = (t for t in _PLAIN.terms(runs) if len(t) > 1 and STOP_WORDS.isdisjoint(t))
        return {word.translate(_FOLDING) for word in (*words(runs), *pieces)}

    @cached_property
    def _pattern(self) -> re.Pattern[str] | None:
        """A pattern for its synonyms, and for its codes with spaces in them."""
        patterns = self._tokenizer.synonym_patterns(self._query)
        for code in filter(is_code, words(without_citations(self._query))):
            spaced = r"[-_./ ]?".join(re.findall(r"\d+|[a-z]+", code))
            patterns.append(rf"(?<![a-z0-9]){spaced}(?!\.?\d)")
        return re.compile("|".join(patterns)) if patterns else None

    @cached_property
    def _references(self) -> frozenset[str]:
        return frozenset(cited_references(self._query))


def _occurrences(word: str, text: str) -> Iterator[Range]:
    at = text.find(word)
    while at >= 0:
        yield at, at + len(word)
        at = text.find(word, at + 1)


@lru_cache(maxsize=1 << 15)
def _words_in(piece: str) -> list[tuple[int, str, list[str]]]:
    """Return the spaced words of some text, each with its offset and its terms."""
    return [(m.start(), m[1], _PLAIN.terms(m[1])) for m in _WORD.finditer(piece) if m[1]]


def _matching_parts(word: str, wanted: frozenset[str]) -> list[Range]:
    """Return all of a word, unless it is a compound of which the query has only some parts."""
    whole = [(0, len(word))]
    if word.isalpha() and (word.islower() or word.istitle()):
        return whole
    if wanted.issuperset(_PLAIN.concepts(word)):
        return whole
    return [span for span, terms in _parts_of(word) if wanted & terms] or whole


def _parts_of(word: str) -> list[tuple[Range, frozenset[str]]]:
    """Return a compound's parts with their terms: state-of-the-art, maxRetryCount, C/C++."""
    parts = []
    for match in _PART.finditer(word):
        start, run = match.start(), match[0]
        parts.append((match.span(), frozenset(_PLAIN.concepts(run))))
        for part in camel_parts(run) if run.isascii() and run.isalpha() else ():
            parts.append(((start, start + len(part)), frozenset(_PLAIN.terms(part))))
            start += len(part)
    return parts


def _merged(text: str, ranges: Iterable[Range]) -> list[Range]:
    merged: list[Range] = []
    for start, end in sorted(ranges):
        if merged and not text[merged[-1][1] : start].strip(" "):
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        else:
            merged.append((start, end))
    return merged
