"""Find the sections and tables that a query asks for by their title. Pure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from app.document.postings import PostingList
from app.document.stopwords import STOP_WORDS
from app.document.terms import Tokenizer, in_name
from app.document.titles import HEADING_COUNT, title_term, title_words
from app.search.frames import AFTER_A_TITLE, BEFORE_A_TITLE, is_frame
from app.search.scores import Scores

# Each reading of a query is one more term to look up, so long queries get few.
MAX_NAME_WORDS = 4
MAX_WORDS_WITH_NAME = 8
MAX_FRAME_WORDS = 4

# Words between a document's name and a title.
_LINKS = frozenset(("section", "chapter", "table", "中", "里", "关于"))


@dataclass(frozen=True, slots=True)
class AskedTitle:
    """One reading of a query: as a title, with the rest naming the document or framing it."""

    term: str
    name: tuple[str, ...]  # the terms that the document's name must have


def asked_titles(text: str, tokenizer: Tokenizer) -> list[AskedTitle]:
    """Return the titles that a query may be, the longest first."""
    words = title_words(text)
    first, last = _framing(words, BEFORE_A_TITLE), len(words) - _framing(words[::-1], AFTER_A_TITLE)
    spans = {(start, end) for start in range(first + 1) for end in range(last, len(words) + 1)}
    if last - first <= MAX_WORDS_WITH_NAME:
        for size in range(1, min(MAX_NAME_WORDS + 1, last - first)):
            spans |= {(first + size, last), (first, last - size)}
    asked = []
    for start, end in sorted(spans, key=lambda span: (span[0] - span[1], span)):
        title, name = words[start:end], [*words[first:start], *words[end:last]]
        is_request = len(title) < len(words) and (end <= first or start >= last)
        if title and not is_request and STOP_WORDS.isdisjoint(name):
            terms = tokenizer.concepts(" ".join(w for w in name if not is_frame(w, _LINKS)))
            asked.append(AskedTitle(title_term(title), tuple(map(in_name, terms))))
    return asked


def titled_chunks(asked: Sequence[AskedTitle], postings: Mapping[str, PostingList]) -> Scores:
    """Return the chunks below the longest title that exists: 1 for a heading's first, else 0."""
    for title in asked:
        if (found := postings.get(title.term)) and all(term in postings for term in title.name):
            named = np.ones(len(found.addresses), bool)
            for term in title.name:
                named &= np.isin(found.addresses, postings[term].addresses)
            if named.any():
                is_first = found.entries["tf"][named] >= HEADING_COUNT
                return Scores.summed([(found.addresses[named], is_first.astype(np.float32))])
    return Scores.summed([])


def _framing(words: Sequence[str], frames: frozenset[str]) -> int:
    """Count the words at the start that only frame the request."""
    return len([*takewhile(lambda word: is_frame(word, frames), words[:MAX_FRAME_WORDS])])
