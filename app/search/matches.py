"""Say where in a passage the words of a query are. Pure."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

from app.document.folding import fold
from app.document.references import citations, cited_references
from app.document.sentences import Range
from app.document.stopwords import STOP_WORDS
from app.document.terms import UNSPACED, Tokenizer, camel_parts, is_code, words
from app.search.clauses import without_citations

_LETTERS = rf"(?:[^\W_{UNSPACED}]+[\u0300-\u036f\u200b-\u200d\u2060]*)+"
_WORD = re.compile(
    rf"\]\(images/\w+\)|((?:\.(?=[nN][eE][tT]\b))?{_LETTERS}"
    rf"(?:(?:[-_./'’‐‑－]|(?<=\d),(?=\d{{3}}\b)){_LETTERS})*(?:[+＋]{{2}}|(?<!\w\w)[#＃])?)"
)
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
        if self._literals:
            folded = text.lower() if text.isascii() else text.translate(_FOLDING)
            found += (match.span(1) for match in self._literals.finditer(folded))
        if self._references:
            cited = (c for c in citations(text) if self._references.intersection(c.references))
            found += ((citation.start, citation.end) for citation in cited)
        return [(offset + start, offset + end) for start, end in _merged(text, found)]

    def _words(self, text: str) -> Iterator[Range]:
        """Yield the words with a term of the query; of a compound, the parts that have one."""
        if not (wanted := self._terms):
            return
        for match in _WORD.finditer(text):
            if match[1] and not wanted.isdisjoint(_terms_of(match[1])):
                parts = [span for span, terms in _parts_of(match[1]) if wanted & terms]
                if _is_whole(match[1], wanted) or not parts:
                    yield match.span()
                else:
                    yield from ((match.start() + a, match.start() + b) for a, b in parts)

    @cached_property
    def _terms(self) -> frozenset[str]:
        """The terms of the query's spaced words. A code counts whole: E-1043 is not E-1042."""
        terms: set[str] = set()
        for word in filter(None, _WORD.findall(self._query)):
            is_whole = is_code(fold(word)) and word[-1] not in "+#"
            terms.update(_PLAIN.concepts(word) if is_whole else _terms_of(word))
        return frozenset(terms)

    @cached_property
    def _literals(self) -> re.Pattern[str] | None:
        """A pattern for its Chinese words, its codes with spaces in them, and its synonyms."""
        query = without_citations(self._query)
        unspaced = re.compile(f"[{UNSPACED}]+").fullmatch
        pieces = (t for t in _PLAIN.terms(query) if len(t) > 1 and STOP_WORDS.isdisjoint(t))
        chinese = {*filter(unspaced, (*words(query), *pieces))}
        patterns = [
            re.escape(w.translate(_FOLDING)) for w in sorted(chinese, key=len, reverse=True)
        ]
        patterns = [*self._tokenizer.synonym_patterns(query), *patterns]
        for code in filter(is_code, words(query)):
            spaced = r"[-_./ ]?".join(re.findall(r"\d+|[a-z]+", code))
            patterns.append(rf"(?<![a-z0-9]){spaced}(?!\.?\d)")
        return re.compile(f"(?=({'|'.join(patterns)}))") if patterns else None

    @cached_property
    def _references(self) -> frozenset[str]:
        return frozenset(cited_references(self._query))


@lru_cache(maxsize=1 << 15)
def _terms_of(word: str) -> tuple[str, ...]:
    return tuple(_PLAIN.terms(word))


def _is_whole(word: str, wanted: frozenset[str]) -> bool:
    """Tell whether the query has a compound as one word, or has all of its parts."""
    return wanted.issuperset(_concepts_of(word))


@lru_cache(maxsize=1 << 12)
def _concepts_of(word: str) -> tuple[str, ...]:
    return tuple(_PLAIN.concepts(word))


@lru_cache(maxsize=1 << 12)
def _parts_of(word: str) -> list[tuple[Range, frozenset[str]]]:
    """Return a compound's parts with their terms: state-of-the-art, maxRetryCount, C/C++."""
    parts = []
    for match in _PART.finditer(word):
        start, run = match.start(), match[0]
        parts.append((match.span(), frozenset(_PLAIN.concepts(run))))
        for part in camel_parts(run) if run.isascii() and run.isalpha() else ():
            parts.append(((start, start + len(part)), frozenset(_terms_of(part))))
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
