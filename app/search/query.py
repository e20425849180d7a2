"""Read a query: its terms, and the things in it that must match exactly."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from app.document.folding import squash
from app.document.references import cited_references
from app.document.terms import (
    CURRENT,
    Tokenizer,
    former_terms,
    in_name,
    is_code,
    sure_terms,
    words,
)
from app.search.clauses import Cited, cited_in, without_citations
from app.search.codes import Code, codes_in, without_codes
from app.search.frames import topic_words
from app.search.headings import AskedTitle, asked_titles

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
    cited: tuple[Cited, ...]  # the narrowest of those, each with the document that it names
    titles: tuple[AskedTitle, ...]
    code_terms: tuple[str, ...]  # of every word that mixes letters and digits
    codes: tuple[Code, ...]  # model numbers, error codes, versions
    topic: tuple[str, ...]  # the words beside its numbers or codes, as they would be in a name
    phrases: tuple[Phrase, ...]
    only_phrases: bool
    former: Mapping[str, str]  # what the first tokenizer gave for some of its terms

    @property
    def exact_terms(self) -> set[str]:
        """The terms that tell whether the clauses and codes that it asks for exist."""
        return {
            *(term for cited in self.cited for term in cited.terms),
            *(term for code in self.codes for term in (code.term, in_name(code.term), *code.parts)),
            *self.topic,
            *self.former.values(),
            *([CURRENT] if self.cited or self.former else []),
        }

    @property
    def all_terms(self) -> set[str]:
        return {
            *self.terms,
            *self.names,
            *self.concepts,
            *self.references,
            *(term for title in self.titles for term in (title.term, *title.name)),
            *self.code_terms,
            *self.exact_terms,
        }


def parse_query(text: str, tokenizer: Tokenizer) -> Query:
    quoted = ["".join(groups) for groups in _QUOTED.findall(text)]
    phrases = [Phrase(squash(q), frozenset(sure_terms(q))) for q in quoted if squash(q)]
    mixed = (tokenizer.concepts(word) for word in words(text) if is_code(word) and len(word) > 3)
    references, cited = cited_references(text), cited_in(text, tokenizer)
    uncited = without_citations(text) if cited else text
    codes = codes_in(uncited, tokenizer)
    topic = topic_words(without_codes(uncited, codes)) if references or codes else []
    former = dict([*former_terms(text).items()][:MAX_TERMS])
    for one in cited:  # Item 1A used to be one of the Items 1
        if insert := one.citation.insert:
            former |= {term: term.removesuffix(insert) for term in one.citation.references}
    return Query(
        text=text,
        terms=dict(Counter(tokenizer.search_terms(text)).most_common(MAX_TERMS)),
        names=_distinct(map(in_name, tokenizer.terms(text))),
        concepts=_distinct(tokenizer.concepts(text)),
        references=_distinct(references),
        cited=tuple(cited),
        titles=tuple(asked_titles(text, tokenizer)),
        code_terms=_distinct(term for terms in mixed for term in terms),
        codes=tuple(codes),
        topic=_distinct(map(in_name, tokenizer.concepts(" ".join(topic)))),
        phrases=tuple(phrases),
        only_phrases=bool(phrases) and not squash(_QUOTED.sub("", text)),
        former=former | {in_name(term): in_name(old) for term, old in former.items()},
    )


def _distinct(terms: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(terms))[:MAX_TERMS]
