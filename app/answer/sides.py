"""Find a question's sides: the several documents or periods that it names. Pure."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePosixPath
from uuid import UUID

import rjieba

from app.answer.periods import period_terms, split_by_period, without_periods
from app.document.folding import fold
from app.document.terms import Tokenizer, in_name, words
from app.document.titles import LETTER_IN_NAME, LETTER_IN_QUESTION, letter_term
from app.search.clauses import Cited, cited_in, without_citations
from app.store.names import Names

Terms = frozenset[str]

_CAPITALISED = re.compile(r"(?<![A-Za-z])[A-ZÀ-Þ][A-Za-zÀ-ɏ\d]+")
_TITLE_LINE = re.compile(r"\w.{0,78}[^。！？；：，.!?;:,]")
_PROPER_TAGS = ("nr", "ns", "nt", "nz")  # jieba's people, places, organisations and other names

MAX_SIDES = 8  # each takes a search


@dataclass(frozen=True, slots=True)
class Side:
    """One of the several documents or periods that a question names."""

    question: str  # as it is searched for this side
    document_ids: tuple[UUID, ...] | None = None
    filename: str = ""  # of the first of them
    period: frozenset[str] = frozenset()


def find_sides(question: str, documents: Sequence[Names], tokenizer: Tokenizer) -> list[Side]:
    """Return the sides of a question; none unless it names several documents or periods."""
    named = _named_documents(question, documents, tokenizer)
    if len(named) < 2:
        named = {}
    naming = frozenset[str]().union(*named)
    cited = cited_in(question, tokenizer) if named else []
    best_fits = {one: max(_fit(one, terms) for terms in named) for one in cited}
    sides = []
    for terms in sorted(named, key=len, reverse=True):
        of_others = [one.citation for one in cited if _fit(one, terms) < best_fits[one]]
        own = without_citations(question, of_others)
        ids = tuple(document.id for document in named[terms])
        sides.append(Side(_without_names(own, naming, tokenizer), ids, named[terms][0].filename))
    periods = split_by_period(question)
    sides += [Side(text, period=terms) for terms, text in periods.items() if not terms <= naming]
    return sides[:MAX_SIDES]


def _fit(cited: Cited, terms: Terms) -> int:
    """Count the terms of a document's name that stand beside a citation."""
    beside = {*cited.name.terms, *cited.name.letters}
    return sum(in_name(term) in beside or letter_term(term) in beside for term in terms)


def _named_documents(
    question: str, documents: Sequence[Names], tokenizer: Tokenizer
) -> dict[Terms, list[Names]]:
    """Return the documents that are named, grouped by the question's terms that name them.

    A name is told from the others by its rarest words. A question names it if it holds most of
    those, or one of them as a proper noun or with the name's date. "The 2023 handbook" leaves out
    the handbook of 2022, whose terms in the question are only some of the other's.
    """
    letters = {letter.lower() for letter in LETTER_IN_QUESTION.findall(question)}
    asked = {*tokenizer.terms(question), *letters, *period_terms(question)}
    proper = {*tokenizer.concepts(" ".join(_proper_nouns(question))), *letters}
    names = [[_terms(name, tokenizer) for name in _names(document)] for document in documents]
    spread = Counter(term for own in names for term in frozenset().union(*own))
    groups: dict[Terms, list[Names]] = {}
    for document, own in zip(documents, names, strict=True):
        if any(_is_named(name, asked, proper, spread) for name in own):
            groups.setdefault(frozenset().union(*own) & asked, []).append(document)
    return {held: group for held, group in groups.items() if not any(held < o for o in groups)}


def _without_names(question: str, terms: Terms, tokenizer: Tokenizer) -> str:
    """Return what a question asks, without the words that only say where to look."""
    if terms & period_terms(question):
        question = without_periods(question)
    for word in sorted(set(words(question)), key=len, reverse=True):
        if (concepts := tokenizer.concepts(word)) and terms.issuperset(concepts):
            pattern = rf"(?<![a-z\d]){re.escape(word)}(?![a-z\d])" if word.isascii() else word
            question = re.sub(pattern, " ", question, flags=re.IGNORECASE)
    return question


def _names(document: Names) -> set[str]:
    """Return a document's names. With no title, a first line that looks like one stands in."""
    line = document.first_line.strip("* ")
    title = document.title or (line if _TITLE_LINE.fullmatch(line) else "")
    return {PurePosixPath(document.filename).stem, title, *document.aliases} - {""}


@lru_cache(maxsize=1 << 13)
def _terms(name: str, tokenizer: Tokenizer) -> Terms:
    spaced = re.sub(r"[-_]", " ", name)
    rest = fold(without_periods(spaced))
    return frozenset(
        (*tokenizer.concepts(rest), *LETTER_IN_NAME.findall(rest), *period_terms(spaced))
    )


def _is_named(name: Terms, asked: set[str], proper: set[str], spread: Counter[str]) -> bool:
    # People leave out a name's dates and serial numbers, unless it has nothing else.
    said = {term for term in name if not any(map(str.isdigit, term))} or name
    fewest = min((spread[term] for term in said), default=0)
    rarest = {term for term in said if spread[term] == fewest}
    is_dated = bool((name - said) & asked)
    return 2 * len(rarest & asked) > len(rarest) or bool(rarest & (asked if is_dated else proper))


def _proper_nouns(question: str) -> list[str]:
    tagged = () if question.isascii() else rjieba.tag(fold(question))
    chinese = [word for word, tag in tagged if tag.startswith(_PROPER_TAGS)]
    return [*_CAPITALISED.findall(question), *chinese]
