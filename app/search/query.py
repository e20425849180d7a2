"""Read a query: its terms, and the things in it that must match exactly."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from app.document.folding import squash
from app.document.references import cited_references, without_references
from app.document.terms import Tokenizer, in_name, is_code, words

MAX_TERMS = 256  # bounds the postings that one query can read

_QUOTED = re.compile(r'"([^"]+)"|“([^”]+)”|「([^」]+)」|＂([^＂]+)＂')


@dataclass(frozen=True, slots=True)
class Phrase:
    wording: str  # squashed
    terms: frozenset[str]  # every chunk that holds the phrase has these


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    terms: Mapping[str, int]
    names: tuple[str, ...]  # its terms as they would be in a document's name
    concepts: tuple[str, ...]  # one term a word, for `score`
    references: tuple[str, ...]  # clause and section numbers
    cited_from: tuple[str, ...]  # if it has those, its other words, as they would be in a name
    codes: tuple[str, ...]  # model numbers, error codes, versions
    phrases: tuple[Phrase, ...]
    only_phrases: bool

    @property
    def all_terms(self) -> set[str]:
        return {
            *self.terms,
            *self.names,
            *self.concepts,
            *self.references,
            *self.cited_from,
            *self.codes,
        }


def parse_query(text: str, tokenizer: Tokenizer) -> Query:
    quoted = ["".join(groups) for groups in _QUOTED.findall(text)]
    phrases = [Phrase(squash(q), frozenset(_sure_terms(q, tokenizer))) for q in quoted if squash(q)]
    codes = (tokenizer.concepts(word) for word in words(text) if is_code(word) and len(word) > 3)
    references = tuple(dict.fromkeys(cited_references(text)))[:MAX_TERMS]
    others = tokenizer.concepts(without_references(text)) if references else []
    return Query(
        text=text,
        terms=dict(Counter(tokenizer.search_terms(text)).most_common(MAX_TERMS)),
        names=tuple(dict.fromkeys(map(in_name, tokenizer.terms(text))))[:MAX_TERMS],
        concepts=tuple(dict.fromkeys(tokenizer.concepts(text)))[:MAX_TERMS],
        references=references,
        cited_from=tuple(dict.fromkeys(map(in_name, others)))[:MAX_TERMS],
        codes=tuple(dict.fromkeys(term for terms in codes for term in terms))[:MAX_TERMS],
        phrases=tuple(phrases),
        only_phrases=bool(phrases) and not squash(_QUOTED.sub("", text)),
    )


def _sure_terms(phrase: str, tokenizer: Tokenizer) -> list[str]:
    """Return the terms that any text holding the phrase must have.

    Chinese words depend on the text around them; character pairs do not.
    """
    return [term for term in tokenizer.terms(phrase) if term.isascii() or len(term) == 2]
