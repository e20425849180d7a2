"""Find what a question pins down: periods, codes, places and names. Pure.

A passage on the same subject but for another year or model reads like the answer, to a
cross-encoder as to a hurried person. So these are compared as written.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import rjieba

from app.answer.periods import mentions, period_terms
from app.document.folding import fold, squash
from app.document.terms import Tokenizer, is_code, words

CODE, PLACE, NAME = "code", "place", "name"
MODEL = "model"  # the number after a name, as in iPhone 15
TAGGED = "tagged"  # a Chinese name, which only a tagger that often errs tells from other words
MAX_PINS = 16

_LATIN = re.compile(r"[A-Za-z0-9]+(?:[-_./][A-Za-z0-9]+)*")
_PARTS = re.compile(r"\d+|[a-z]+")
_SENTENCE_START = re.compile(r"(?:^|[.?!:\"“(]) *$")
_TWO_WORDS = re.compile(r"\b([A-Za-z]+ [a-z]+) $")
_NO_NAMES = ("ok", "asap")
_AMOUNT = re.compile(
    r"\d[\d.]*-?(?:[a-z]{2,}|[ghkmstvwx](?-i:(?<![A-Z])))(?:[-/][a-z]+)*", re.I
)  # 64MB, 3rd, 10-year
_NOUNS = frozenset({"n", "ng", "nr", "nrt", "ns", "nt", "nz", "g", "zg"})  # jieba's tags
_WHICH = re.compile(r"(?:哪.?|什么|何)$")
_TITLE = re.compile("(?<=《)[^《》]{2,40}(?=》)")
_CALLS_A_NUMBER = re.compile(r"(?:\b(?:code|error|version|model)|错误码|异常码|型号|版本) ?$", re.I)


@dataclass(frozen=True, slots=True)
class Pin:
    kind: str  # two pins of one kind are rivals: 2021 and 2022, E-1041 and E-1042
    key: str  # the same for every spelling
    wording: str = field(compare=False)
    start: int = field(compare=False)
    slot: str = field(default="", compare=False)  # the two words before a name: "limit in"

    @property
    def end(self) -> int:
        return self.start + len(self.wording)

    @property
    def is_code(self) -> bool:
        return self.kind.startswith(CODE)

    @property
    def is_period(self) -> bool:
        return not self.kind.startswith((CODE, MODEL, PLACE, NAME, TAGGED))

    @property
    def label(self) -> str:
        return self.key if self.kind.startswith(MODEL) else self.wording

    @property
    def searched(self) -> str:
        """How a document would most likely write it: FY23 as 2023."""
        return self.key.rpartition(" ")[2]

    def is_in(self, text: str, tokenizer: Tokenizer) -> bool:
        """Tell whether a text has it, however it is spaced, inflected or spelled out."""
        if self.is_period:
            return self.key in period_terms(text)
        if self.kind.startswith((CODE, MODEL)):
            parts = r"[\W_]{0,3}".join(_PARTS.findall(self.key.removeprefix("v")))
            return bool(re.search(rf"(?<![a-z\d])v?{parts}(?![\d_])", fold(text)))
        if self.kind in (PLACE, TAGGED):
            return self.key in squash(text)
        if {*tokenizer.concepts(self.key)} <= {*tokenizer.terms(text)}:
            return True
        joined = r"\W?".join(_PARTS.findall(self.key))  # Wal-Mart is Walmart; Dec, December
        return bool(re.search(rf"(?<![a-z]){joined}", fold(text))) or spells_out(text, self.wording)


def spells_out(text: str, name: str) -> bool:
    """Tell whether a name is the initials of some of a text's words: CFO, or EPS."""
    if not (capitals := name.removesuffix("s")).isupper():
        return False
    spelled = r"\w*\W+(?:(?:of|and|for)\W+)?".join(map(re.escape, squash(capitals)))
    return re.search(rf"(?<![a-z]){spelled}", fold(text)) is not None


def pins_in(text: str, limit: int | None = MAX_PINS) -> list[Pin]:
    """Return a text's pins, in order."""
    periods = [Pin(m.kind, m.term, text[m.start : m.end], m.start) for m in mentions(text)]
    others = (
        pin
        for pin in (*_latin(text), *_chinese(text))
        if not any(period.start < pin.end and pin.start < period.end for period in periods)
    )
    return sorted({*periods, *others}, key=lambda pin: pin.start)[:limit]


def _latin(text: str) -> Iterator[Pin]:
    found = list(_LATIN.finditer(text))
    # In Title Case or IN CAPITALS, a capital says nothing.
    has_case = any(word[0].islower() for word in found) or len(found) <= 3
    for previous, word in zip((None, *found), found, strict=False):
        key, before = fold(word[0]), text[max(word.start() - 12, 0) : word.start()]
        is_number = key[0].isdigit() and _CALLS_A_NUMBER.search(before)
        if is_number or ((is_code(key) or "_" in key) and not _AMOUNT.fullmatch(word[0])):
            series = re.sub(r"[^a-z].*", "", key)
            yield Pin(f"{CODE} {series}", key, word[0], word.start())
        elif previous and _numbers(previous, word):
            name = fold(previous[0])
            yield Pin(f"{MODEL} {name}", f"{name} {key}", word[0], word.start())
        elif key[0].isalpha() and len(key) > 1 and words(key) and has_case:
            opens = _SENTENCE_START.search(text[: word.start()][-12:]) is not None
            if not word[0][opens:].islower() and key not in _NO_NAMES:
                slot = _TWO_WORDS.search(text, max(word.start() - 40, 0), word.start())
                lead = slot[1].lower() if slot and words(slot[1]) else ""
                yield Pin(NAME, key, word[0], word.start(), lead)


def _numbers(name: re.Match[str], number: re.Match[str]) -> bool:
    is_next = name.string[name.end() : number.start()] == " "
    return is_next and number[0].isdecimal() and name[0].isalpha() and not name[0].islower()


def _chinese(text: str) -> Iterator[Pin]:
    for title in _TITLE.finditer(text):
        yield Pin(TAGGED, squash(title[0]), title[0], title.start())
    untitled = _TITLE.sub(lambda title: " " * len(title[0]), text)
    tagged, start = () if text.isascii() else rjieba.tag(untitled), 0
    for is_noun, group in groupby(tagged, lambda pair: pair[1] in _NOUNS):
        run = list(group)
        phrase = "".join(word for word, _ in run)
        is_asked_for = _WHICH.search(text[max(start - 3, 0) : start])  # as 城市 is in 哪座城市
        counts = int(len(run[0][0]) == 1 and text[:start].rstrip()[-1:].isdigit())  # 第3条规定
        if is_noun and not is_asked_for:
            yield from _names_among(run[counts:], start + counts)
        start += len(phrase)


def _names_among(nouns: Sequence[tuple[str, str]], start: int) -> Iterator[Pin]:
    """Yield the names in a run of tagged nouns. One that the dictionary lacks is cut to pieces."""
    phrase = "".join(word for word, _ in nouns)
    has_place = any(tag == "ns" and len(word) > 1 for word, tag in nouns)
    if len(phrase) > 2 and not has_place and any(len(word) == 1 for word, _ in nouns):
        yield Pin(TAGGED, fold(phrase), phrase, start)
        return
    for word, tag in nouns:
        if tag == "ns" and len(word) > 1:
            key = fold(word[:-1] if len(word) > 2 and word[-1] in "省市区县" else word)
            yield Pin(PLACE, key, word, start)
        elif tag in ("nr", "nz") and len(word) > 1:  # a person, or another proper name
            yield Pin(TAGGED, fold(word), word, start)
        start += len(word)
