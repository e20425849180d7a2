"""Turn text into the terms that keyword search matches."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, filterfalse

import rjieba
import Stemmer

from app.document.folding import HAN, fold
from app.document.hashing import text_hash
from app.document.stopwords import STOP_WORDS

TOKENIZER_VERSION = 2  # raise it when the same text would give other terms
# On the first chunk of every document. One that lacks it was indexed by the first tokenizer.
CURRENT = "^current"

UNSPACED = f"{HAN}\u3040-\u30ff\uac00-\ud7af"
_LETTERS = rf"[^\W_{UNSPACED}]+"
_TOKEN = re.compile(rf"([{UNSPACED}]+)|({_LETTERS}(?:[-_./']{_LETTERS})*)")
_ASCII_WORD = re.compile(r"[a-z0-9]+(?:[-_./'][a-z0-9]+)*")  # the same words, found much faster
_PARTS = re.compile(r"\d+(?:\.\d+)*|[^\W\d_]+")
_VERSION = re.compile(r"v(\d+(?:\.\d+){2,})")  # people add the v where a text has none
_FIGURE_TARGET = re.compile(r"\]\((?:images/\w+|data:[^)\s]*)\)")
_CHARACTER = re.compile(f"[{HAN}]")
_GROUPED_DIGITS = re.compile(r",(?<=\d,)(?=\d{3}\b)")
_SIGNED_NAME = re.compile(r"(?<![a-z0-9])(?:[a-z]+\+\+|[a-z]#)(?![a-z+#])|\.net(?![a-z0-9])")
_SIGNED_LETTER = re.compile(r"(?<![a-z0-9])[a-z](?:\+\+|#)(?![a-z+#])")
# The s of "URLs" starts no word.
_HUMP = re.compile(r"[A-Z](?:(?<=[a-z].)|(?<=[A-Z]{2}.)(?=[a-z]{2}))")
_HUMPED_WORD = re.compile(rf"(?<![A-Za-z])[A-Za-z]*{_HUMP.pattern}[A-Za-z]*")
_CAMEL_PART = re.compile(r"[A-Z]+(?![a-z]{2})[a-z]?|[A-Z]?[a-z]+")


@dataclass(frozen=True, slots=True)
class Dictionary:
    """A user's own words. The words of one entry are synonyms."""

    entries: tuple[tuple[str, ...], ...] = ()

    @classmethod
    def parse(cls, text: str) -> "Dictionary":
        """Read one entry a line, its words separated by commas. ``#`` starts a comment line."""
        lines = (line for line in fold(text).splitlines() if not line.lstrip().startswith("#"))
        entries = (tuple(filter(None, map(str.strip, line.split(",")))) for line in lines)
        return cls(tuple(filter(None, entries)))


class Tokenizer:
    def __init__(self, dictionary: Dictionary | None = None) -> None:
        self.dictionary = dictionary or Dictionary()
        entries = self.dictionary.entries
        self._entry_of = {word: entry[0] for entry in entries for word in entry}
        longest_first = sorted(self._entry_of, key=len, reverse=True)
        self._own_words = re.compile("|".join(map(_whole_word, longest_first)) or "(?!)")
        self.version = str(TOKENIZER_VERSION) + (f"+{text_hash(repr(entries))[:8]}" * bool(entries))

    def terms(self, text: str) -> list[str]:
        """Return the plain terms, with names such as C++ and the words of names in camelCase."""
        folded = _prepare(text)
        terms = [*_plain_terms(folded), *_signed_names(folded), *camel_terms(text)]
        if self._entry_of:
            terms.extend("=" + self._entry_of[word] for word in self._own_words.findall(folded))
        return terms

    def search_terms(self, text: str) -> list[str]:
        """Return the terms for ranking, with Chinese characters too, which link 赔钱 to 赔偿."""
        characters = () if text.isascii() else _CHARACTER.findall(fold(text))
        return [*self.terms(text), *("*" + c for c in characters if c not in STOP_WORDS)]

    def concepts(self, text: str) -> list[str]:
        """Return one term for each word with a meaning, to measure how much is matched."""
        folded = _prepare(text)
        own = ["=" + self._entry_of[word] for word in self._own_words.findall(folded)]
        rest = self._own_words.sub(" ", folded) if own else folded
        signed = _signed_names(rest)
        plain = words(_SIGNED_NAME.sub(" ", rest) if signed else rest)
        return [*own, *signed, *(term for word in plain for term in _concept(word))]

    def synonym_patterns(self, text: str) -> list[str]:
        """Return a pattern for each word that the dictionary gives for a word of the text."""
        entries = {self._entry_of[word] for word in self._own_words.findall(_prepare(text))}
        synonyms = (word for word, entry in self._entry_of.items() if entry in entries)
        return [*map(_whole_word, sorted(synonyms, key=len, reverse=True))] if entries else []


def sure_terms(text: str) -> list[str]:
    """Return terms that any chunk which holds the text has, whichever tokenizer indexed it.

    Chinese words depend on the text around them; character pairs do not.
    """
    return [term for term in _plain_terms(_prepare(text)) if term.isascii() or len(term) == 2]


def camel_parts(word: str) -> list[str]:
    """Split a run of letters where its case changes: parseHTTPReply gives parse, HTTP and Reply."""
    return _CAMEL_PART.findall(word) if _HUMP.search(word) else [word]


def camel_terms(text: str) -> list[str]:
    """Return the terms of the words inside names such as maxRetryCount."""
    if not _HUMP.search(text):  # much faster than looking for whole words
        return []
    names = _HUMPED_WORD.findall(_FIGURE_TARGET.sub("]", text))
    parts = (part.lower() for name in names for part in camel_parts(name) if len(part) > 1)
    return list(chain.from_iterable(map(_word_terms, parts)))


def former_terms(text: str) -> dict[str, str]:
    """Map names such as C++ to the terms that the first tokenizer gave them."""
    return {name: stem(name.strip("+#.")) for name in _signed_names(_prepare(text))}


def in_name(term: str) -> str:
    """Mark a term as one of a document's name or title.

    Every chunk has those, so as plain terms they would be common.
    """
    return "@" + term


def words(text: str) -> list[str]:
    """Return the folded words as people write them, without stop words."""
    return list(filterfalse(STOP_WORDS.__contains__, _words(_prepare(text))))


def all_words(text: str) -> list[str]:
    """Return the folded words in order, with stop words, and with the signs of C++ and C#."""
    folded = _prepare(text)
    found, start = [], 0
    for name in _SIGNED_LETTER.finditer(folded):
        found += [*_words(folded[start : name.start()]), name[0]]
        start = name.end()
    return [*found, *_words(folded[start:])]


def _words(folded: str) -> list[str]:
    if folded.isascii():
        return _ASCII_WORD.findall(folded)
    tokens = _TOKEN.findall(folded)
    return [w for run, word in tokens for w in (rjieba.cut(run) if run else (word,))]


def _prepare(text: str) -> str:
    return _GROUPED_DIGITS.sub("", fold(_FIGURE_TARGET.sub("]", text)))


def _plain_terms(folded: str) -> list[str]:
    """Return words and character pairs for Chinese, and stems and whole codes for other scripts."""
    if "++" in folded or "#" in folded:
        folded = _SIGNED_LETTER.sub(" ", folded)  # C++ is not C, though count++ is count
    if folded.isascii():
        return list(chain.from_iterable(map(_word_terms, _ASCII_WORD.findall(folded))))
    groups = (_unspaced_terms(r) if r else _word_terms(w) for r, w in _TOKEN.findall(folded))
    return list(chain.from_iterable(groups))


def _signed_names(folded: str) -> list[str]:
    """Return the names that have a sign in them: C++, C#, .NET."""
    has_sign = "++" in folded or "#" in folded or ".net" in folded
    return _SIGNED_NAME.findall(folded) if has_sign else []


def _whole_word(word: str) -> str:
    before = "(?<![a-z0-9])" if word[0].isascii() else ""
    after = "(?![a-z0-9])" if word[-1].isascii() else ""
    return before + re.escape(word) + after


def _unspaced_terms(run: str) -> list[str]:
    # Pairs find words that the dictionary lacks, or that context made it cut another way.
    pairs = (run[i : i + 2] for i in range(len(run) - 1))
    return [term for term in (*rjieba.cut_for_search(run), *pairs) if term not in STOP_WORDS]


def _concept(word: str) -> tuple[str, ...]:
    token = _TOKEN.match(word)
    if token and token[1]:
        return tuple(word[i : i + 2] for i in range(0, len(word) - 1, 2)) or (word,)
    if version := _VERSION.fullmatch(word):
        return (version[1],)
    terms = _word_terms(word)
    return terms[-1:] if is_code(word) else terms[: len(_PARTS.findall(word))]


def is_code(word: str) -> bool:
    """Tell whether a folded word mixes letters and digits, as E-1042 and v2.3.1 do."""
    return word.isascii() and any(map(str.isdigit, word)) and any(map(str.isalpha, word))


@lru_cache(maxsize=1 << 17)
def _word_terms(word: str) -> tuple[str, ...]:
    """Return a word's parts, then the whole: E-1042, E1042 and e_1042 all end in "e1042"."""
    word = word.removesuffix("'s")
    if word in STOP_WORDS:
        return ()
    parts = _PARTS.findall(word)
    terms = [stem(part) for part in parts if part not in STOP_WORDS]
    if len(parts) > 1:
        whole = re.sub(r"[-_/']", "", word)
        terms.append(whole if is_code(word) else stem(whole))
    return tuple(terms)


def stem(word: str) -> str:
    # A stemmer may not be shared between threads; making one is cheap, and words are cached.
    return str(Stemmer.Stemmer("english", 0).stemWord(word))
