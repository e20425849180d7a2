"""Find the clauses and sections that a query cites, or tell that there are none. Pure."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from app.document.folding import HAN, fold
from app.document.postings import ORDINAL_BITS, PostingList
from app.document.provisions import mention, numbered, numbering
from app.document.references import Citation, citations
from app.document.terms import Tokenizer, all_words, in_name, sure_terms
from app.document.titles import LAW, LETTER_IN_QUESTION, MAX_ENDING, letter_term, name_ending
from app.search.frames import is_frame, topic_words
from app.search.scores import Addresses, holding_all, holding_any, in_documents

MAX_CITATIONS = 16
MAX_NAME_WORDS = 12

_NAME_AFTER = re.compile(r"(?:\(\w+\))*,? (?:of|in|from|under) ([^,;:?!]+)", re.IGNORECASE)
_CLAUSE_BREAK = re.compile(r"[,;:?!，；：？！。、]")
_LINK = re.compile(r"(?:[\s的中里之》]|'s|有没有|是否有){1,8}$")
_KIND_OF_DOCUMENT = re.compile(
    "(?:法|法典|条例|办法|规定|规则|细则|解释|制度|手册|章程|标准|规范|编|[一二三四五])$"
)
_LOOSE_LINK = re.compile(rf"(?:\b(?:in|under|of|by|per|about|to)|[{HAN}])\s+$")
_HAN = re.compile(f"[{HAN}]")


@dataclass(frozen=True, slots=True)
class DocumentName:
    """The words beside a citation, which may say what document it is in."""

    terms: tuple[str, ...] = ()  # as they would be in a name, the nearest to the citation first
    endings: tuple[str, ...] = ()  # of a Chinese name, as terms
    letters: tuple[str, ...] = ()  # the A of "contract A", as a term
    in_text: tuple[str, ...] = ()  # the terms of a passage that mentions it
    ends_like_one: bool = False  # in 办法, 手册 or the like
    is_law: bool = False  # it can be nothing but a name: 公司法
    is_quoted: bool = False  # nor can this: 《员工手册》
    may_be_topic: bool = False  # "the price in Article 1"


@dataclass(frozen=True, slots=True)
class Cited:
    """A clause or a section that a query cites."""

    citation: Citation
    wording: str
    name: DocumentName
    within: tuple[Citation, ...] = ()  # the 第五编 of 第五编第三章

    @property
    def former_terms(self) -> list[str]:
        """The terms that its number has as mere text."""
        is_digits = self.citation.number in self.wording
        return [self.citation.number] if is_digits else sure_terms(self.wording)

    @property
    def terms(self) -> Iterator[str]:
        """Every term that is needed to find it."""
        references = self.citation.references
        yield from (*references, *map(mention, references), numbered(self.citation.number))
        yield from (*map(numbering, self.citation.families), *self.name.terms, *self.former_terms)
        yield from (*self.name.endings, *self.name.letters, *self.name.in_text)
        for outer in self.within:
            yield from (*outer.references, *outer.next_references)


class Presence(Enum):
    HELD = auto()
    POSSIBLE = auto()  # a line starts with the number, or an index is too old to tell
    MENTIONED = auto()
    MISSING = auto()
    NOT_MEANT = auto()  # 第一条建议 and "item 2" where nothing is numbered so


@dataclass(frozen=True, slots=True)
class Located:
    presence: Presence
    chunks: Addresses  # where it starts, may start, or is mentioned
    namesakes: Addresses  # the same number in other documents than the one that is named
    documents: Addresses | None  # the keys of those that the query names, if it names any
    name_terms: frozenset[str]  # those of the query that name a document


def cited_in(text: str, tokenizer: Tokenizer) -> list[Cited]:
    """Return a query's narrowest citations, as 第三章第二十条 means the clause."""
    cited, name, start = [], DocumentName(), 0
    for citation in [*citations(text)][:MAX_CITATIONS]:
        # In "section 2 of chapter 3" and 民法典第一条和第二条, one name serves both.
        before = _name(_CLAUSE_BREAK.split(text[start : citation.start])[-1], tokenizer)
        name = _name_after(text, citation, tokenizer) or (before if before.terms else name)
        cited.append(Cited(citation, text[citation.start : citation.end], name))
        start = citation.end
    depths = Counter(one.citation.depth for one in cited)
    deepest = max(depths, default=0)
    wider = [c.citation for c in cited if c.citation.depth < deepest]
    within = tuple(outer for outer in wider if depths[outer.depth] == 1)
    return [replace(one, within=within) for one in cited if one.citation.depth == deepest]


def _name_after(text: str, citation: Citation, tokenizer: Tokenizer) -> DocumentName | None:
    """Read the name in "Article 9 of Acme". It ends where another citation starts."""
    if after := _NAME_AFTER.match(text, citation.end):
        edges = [edge for other in citations(after[1]) for edge in (other.start, other.end)]
        for start, end in zip([0, *edges[1::2]], [*edges[::2], None], strict=True):
            if (name := _name(after[1][start:end], tokenizer)).terms:
                return replace(name, terms=name.terms[::-1], may_be_topic=False)
    return None


def without_citations(text: str, only: Sequence[Citation] | None = None) -> str:
    """Return a text without its citations, or without ``only`` some of them, given in order."""
    for citation in reversed([*citations(text)] if only is None else only):
        text = f"{text[: citation.start]} {text[citation.end :]}"
    return text


def locate(
    cited: Cited,
    postings: Mapping[str, PostingList],
    stale: Addresses,
    *,
    alone: bool,
    one_document: bool,
) -> Located:
    """Look for a citation in the documents that its name means, or else in all.

    ``stale`` has the keys of documents whose index knows only headings and 第N条. ``alone`` says
    that the query has no topic beside it. In a scope of ``one_document``, that may go by any
    name but a law's.
    """
    citation = cited.citation
    name, with_numbers = cited.name, holding_any(postings, map(numbering, citation.families))
    is_certain = name.is_law or (name.is_quoted and not one_document)
    named = _named_documents(name, postings)
    if name.may_be_topic and not is_certain:
        named = np.intersect1d(named, np.union1d(with_numbers >> ORDINAL_BITS, stale))
    documents = named if len(named) or (is_certain and not len(stale)) else None

    def in_named(found: Addresses) -> Addresses:
        return found if documents is None else in_documents(found, documents)

    def holding(terms: Iterable[str]) -> Addresses:
        return in_named(holding_any(postings, terms))

    held = holding(citation.references)
    for outer in cited.within:
        held = inner if len(inner := _inside(held, outer, postings)) else held
    is_numbered_so = bool(len(in_named(with_numbers)))
    is_plain_word = citation.families in (("item",), ("part",))
    # "9." in a list is not 第九条 where there are clauses, nor Item 9 where there are Items.
    is_formal = citation.families == ("clause",) or (is_plain_word and cited.wording[0].isupper())
    is_strict = citation.insert or (is_numbered_so and is_formal)
    possible = holding([] if is_strict else [numbered(citation.number)])
    # Nor need "part 4471" or "section 401(k)" be a division of a document at all.
    is_name = not citation.is_clause and len(citation.number) > 1 + is_numbered_so
    unsure = holding_all(postings, cited.former_terms)
    unsure = unsure if is_name and cited.wording.isascii() else in_documents(unsure, stale)
    possible = np.union1d(possible, in_named(unsure))
    mentions = [mention(reference) for reference in citation.references]
    beside_name = holding_all(postings, cited.name.in_text)
    mentioned = np.union1d(
        holding(mentions), np.intersect1d(holding_any(postings, mentions), beside_name)
    )
    is_everyday = not citation.is_dotted and (len(citation.number) == 1 or is_plain_word)
    if len(held):
        presence, chunks = Presence.HELD, held
    elif is_everyday and not (alone or is_numbered_so or documents is not None):
        presence, chunks = Presence.NOT_MEANT, held
    elif len(possible):
        presence, chunks = Presence.POSSIBLE, np.union1d(possible, mentioned)
    else:
        presence, chunks = Presence.MENTIONED if len(mentioned) else Presence.MISSING, mentioned
    namesakes = np.setdiff1d(holding_any(postings, citation.references), held)
    names = () if documents is None else cited.name.terms
    return Located(presence, chunks, namesakes, documents, frozenset(names))


def _inside(chunks: Addresses, outer: Citation, postings: Mapping[str, PostingList]) -> Addresses:
    """Keep the chunks that lie between a division's start and that of the next."""

    def last_before(references: Iterable[str]) -> Addresses:
        starts = np.concatenate([[-1], holding_any(postings, references)])
        return starts[np.searchsorted(starts, chunks, side="right") - 1]

    start, end = last_before(outer.references), last_before(outer.next_references)
    inside: Addresses = chunks[(start > end) & (start >> ORDINAL_BITS == chunks >> ORDINAL_BITS)]
    return inside


def _name(text: str, tokenizer: Tokenizer) -> DocumentName:
    """Read the words that end a text as the name of a document."""
    folded = _LINK.sub("", fold(text))
    topic = topic_words(folded)[-MAX_NAME_WORDS:]
    concepts = tuple(tokenizer.concepts(" ".join(topic)))
    name = DocumentName(
        terms=tuple(map(in_name, reversed(concepts))),
        letters=tuple(map(letter_term, LETTER_IN_QUESTION.findall(text)[:MAX_NAME_WORDS])),
        in_text=concepts,
        may_be_topic=bool(_LOOSE_LINK.search(text)),
    )
    if not (topic and _HAN.match(folded[-1:])):
        return name
    ending = _ending(all_words(folded))
    is_law = any(law.end() == len(ending) > 1 for law in LAW.finditer(ending))
    is_law = is_law and ending.endswith(topic[-1]) and not re.match("[本该此这]|法典|条例", ending)
    ends_like_one = bool(_KIND_OF_DOCUMENT.search(ending))
    longer = (folded[-size:] for size in range(len(ending) + 1, MAX_ENDING + 1) if is_law)
    return replace(
        name,
        endings=tuple(map(name_ending, {ending[-MAX_ENDING:], *longer})),
        in_text=tuple(sure_terms(ending[-MAX_ENDING:])),
        ends_like_one=ends_like_one,
        is_law=is_law,
        is_quoted=text.rstrip().endswith("》"),
        may_be_topic=name.may_be_topic and not ends_like_one,
    )


def _ending(words: Sequence[str]) -> str:
    """Return a Chinese name's last word, with the one before if it is as general as 条例."""
    is_general = len(words[-1]) == 1 or _KIND_OF_DOCUMENT.fullmatch(words[-1])
    return "".join(words[-2:] if is_general and not is_frame(words[-2:][0]) else words[-1:])


def _named_documents(name: DocumentName, postings: Mapping[str, PostingList]) -> Addresses:
    """Return the keys of the documents that a name fits best.

    A shared word is not enough in Chinese: 合同第五条 does not mean 劳动合同法.
    """
    holders = [
        np.unique(holding_any(postings, [term]) >> ORDINAL_BITS)
        for term in (*name.terms, *name.letters)
    ]
    ended = holding_any(postings, name.endings) >> ORDINAL_BITS
    keys, hits = np.unique(np.concatenate([ended, *holders]), return_counts=True)
    if len(ended) or name.is_law:
        fits = np.isin(keys, ended)
    elif name.endings:
        fits = (hits >= max(2, len(name.terms) / 2)) & name.ends_like_one
    else:
        fits = np.isin(keys, holders[0] if name.terms else [])
    best: Addresses = keys[fits & (hits == hits[fits].max(initial=0))]
    return best
