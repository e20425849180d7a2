"""Cut a question or a label into the pieces by which the two are compared. Pure.

A piece is an English word, a code, a number, a period, or one Chinese character. A character
matches only together with a neighbour, so that no word cutter can spoil a match.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import Enum, auto
from functools import lru_cache

import rjieba

from app.answer.periods import mentions
from app.answer.tabular.vocabulary import FILLERS, MEANINGFUL_STOP_WORDS, SYNONYMS
from app.document.folding import HAN, fold
from app.document.stopwords import STOP_WORDS
from app.document.tables.values import MONTHS
from app.document.terms import Dictionary, camel_parts, stem

Period = tuple[str, int]  # ("year", 2023)
PERIOD_KINDS = ("year", "half", "quarter", "month", "day")

# These open a key that is more, or less, than a word's stem.
AS_WRITTEN, SYNONYM, INITIALS = "'", "=", "^"

_MONTH = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?"
)
_DATES = re.compile(
    rf"""(?<![\w-])(?P<year>(?:19|20)\d\d)(?P<dash>[-/.])(?P<month>0?[1-9]|1[0-2])(?!\d)
           (?:(?P=dash)(?P<day>[0-3]?\d)(?!\d))?
       | (?<![\w-])(?P<opening>(?:19|20)\d\d)[-/](?P<closing>\d\d)(?![\d-])
       | \b(?:(?P<day_before>[0-3]?\d)(?:st|nd|rd|th)?[ -])?
           (?P<name>(?!(?-i:may)\b)(?:{_MONTH}))\b\.?
           (?:[ ]?(?P<day_after>[0-3]?\d)(?:st|nd|rd|th)?\b)?
       | (?<![\d-])(?P<first_month>1[0-2]|[1-9])(?=[-~至到](?:1[0-2]|[1-9])月)
       | (?<=月)(?P<day_in_chinese>[0-3]?\d)[日号]
       | (?<![a-z])(?:fy[ ']?|f)(?P<fiscal>\d\d)\b""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_HALVES = re.compile(
    r"\b(?:(?P<first>jan\w* ?(?:[-–—]|to) ?june?)|jul\w* ?(?:[-–—]|to) ?dec\w*)\b", re.I
)
_PIECE = re.compile(
    rf"""(?P<han>[{HAN}]+) | (?P<number>\d+(?:,\d{{3}})*(?:\.\d+)?) | (?P<sign>%)
       | (?P<word>[^\W\d_{HAN}][^\W_{HAN}]*(?:[-_./&][^\W_{HAN}]+)*)(?:['’]s\b)?""",
    re.VERBOSE,
)
_NOTE_MARK = re.compile(r"\((?:\w|(?:see |refer to )?notes? [\d, and]+)\)|\^\S+|(?<=[a-z]{4})\d\b")
_SPACED_CODE = re.compile(r"\b[A-Z]{2,5} \d{1,3}\b")  # IFRS 9 is IFRS9
_BRACKETED = re.compile(r"\([^()]*\)")
_PART = re.compile(r"(?:(?:non|pre|post|re|sub)-(?=[a-z]{3}))?[^\W_]+", re.IGNORECASE)


class Kind(Enum):
    WORD = auto()
    HAN = auto()
    NUMBER = auto()
    CODE = auto()
    PERIOD = auto()


@dataclass(frozen=True, slots=True)
class Atom:
    kind: Kind
    keys: frozenset[str]  # two atoms match if they share one
    start: int
    end: int
    is_filler: bool = False
    is_aside: bool = False  # in brackets
    period: Period | None = None


def plain(text: str) -> str:
    """Return the text that atoms' offsets count in: folded, but for the case of Latin letters."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", re.sub("[⁰¹²³⁴-⁹①-⑳]", " ", text))
    return re.sub(r"[^\x00-\x7f]+", lambda run: fold(run[0]), text)


def atoms_of(text: str, dictionary: Dictionary) -> list[Atom]:
    """Return the atoms of a plain text, in order. English stop words are left out."""
    periods = list(_periods(text))
    rest = _NOTE_MARK.sub(_blank, text) if len(text) > 3 else text
    for atom in periods:
        rest = rest[: atom.start] + " " * (atom.end - atom.start) + rest[atom.end :]
    found = sorted([*periods, *_pieces(rest)], key=lambda atom: atom.start)
    for code in _SPACED_CODE.finditer(text):
        joined = {code[0].replace(" ", "").lower()}
        found = [replace(a, keys=a.keys | joined) if _within(a, code) else a for a in found]
    for aside in _BRACKETED.finditer(text):
        found = [replace(a, is_aside=True) if _within(a, aside) else a for a in found]
    for word in _synonyms(dictionary).finditer(text.lower()):
        key = {f"{SYNONYM}{word.lastgroup}"}
        found = [replace(a, keys=a.keys | key) if _within(a, word) else a for a in found]
    return found


def period_atom(period: Period, start: int, end: int) -> Atom:
    return Atom(Kind.PERIOD, frozenset({"{} {}".format(*period)}), start, end, period=period)


def number_key(number: Decimal) -> str:
    return f"{number.normalize():f}"


def _periods(text: str) -> Iterator[Atom]:
    for found in _DATES.finditer(text):
        yield from (period_atom(period, *found.span()) for period in _parts(found))
    for half in _HALVES.finditer(text):  # which a question may as well mean as six months
        period = ("half", 1 if half["first"] else 2)
        yield replace(period_atom(period, *half.span()), is_filler=True)
    for mention in mentions(_DATES.sub(_blank, text)):
        yield period_atom((mention.kind, mention.number), mention.start, mention.end)


def _parts(found: re.Match[str]) -> Iterator[Period]:
    if found["opening"]:  # 2018/19
        yield from (("year", int(y)) for y in (found["opening"], found[0][:2] + found["closing"]))
    if found["year"] or found["fiscal"]:
        yield "year", int(found["year"] or f"20{found['fiscal']}")
    if (month := found["month"] or found["first_month"]) or found["name"]:
        yield "month", int(month or MONTHS.index(found["name"][:3].lower()) + 1)
    if day := found["day"] or found["day_after"] or found["day_before"] or found["day_in_chinese"]:
        yield "day", int(day)


def _pieces(text: str) -> Iterator[Atom]:
    for found in _PIECE.finditer(text):
        if found["han"]:
            yield from _characters(found["han"], found.start())
        elif found["number"]:
            number = Decimal(found["number"].replace(",", ""))
            yield Atom(Kind.NUMBER, frozenset({number_key(number)}), *found.span())
        elif found["sign"]:
            yield Atom(Kind.WORD, frozenset("%"), *found.span(), is_filler=True)
        elif any(map(str.isdigit, word := found["word"])) and not re.search(r"-\d+-[a-z]", word):
            code = "".join(filter(str.isalnum, word.lower()))
            noted = [INITIALS + code[:-1]] * bool(re.fullmatch(r"[A-Z]{4,}\d", word))  # EBITDA1
            yield Atom(Kind.CODE, frozenset({code, *noted}), *found.span("word"))
        elif re.fullmatch("[A-Z]&[A-Z]", word):
            yield Atom(Kind.WORD, frozenset({INITIALS + word[::2].lower()}), *found.span("word"))
        else:
            yield from _words(word, found.start(), is_first=not text[: found.start()].strip())


def _words(compound: str, offset: int, *, is_first: bool) -> Iterator[Atom]:
    """Yield the words of non-current, unit_price or netSales. Each has the whole as a key too."""
    parts = list(_parts_of(compound, offset))
    whole = stem("".join(word for word, _, _ in parts).lower())
    for word, start, end in parts:
        lower = word.lower()
        # IT, US and the A of "grade A" are names.
        is_name = word.isupper() and word != "I" and (len(word) > 1 or not is_first)
        if lower in STOP_WORDS and lower not in MEANINGFUL_STOP_WORDS and not is_name:
            continue
        keys = {stem(lower), whole, AS_WRITTEN + lower.removesuffix("s")}
        keys |= {INITIALS + lower} if word.isupper() else set()
        is_filler = bool({lower, lower.removesuffix("s")} & FILLERS) and not is_name
        yield Atom(Kind.WORD, frozenset(keys), start, end, is_filler)


def _parts_of(compound: str, offset: int) -> Iterator[tuple[str, int, int]]:
    for found in _PART.finditer(compound):
        start = offset + found.start()
        if "-" in found[0]:
            yield found[0].replace("-", "").lower(), start, offset + found.end()
            continue
        for word in camel_parts(found[0]):
            yield word, start, start + len(word)
            start += len(word)


def _characters(run: str, offset: int) -> Iterator[Atom]:
    fillers = [word in FILLERS for word in rjieba.cut(run) for _ in word]
    for part in re.finditer("[^的]+", run):
        text = part[0]
        for at, character in enumerate(text):
            keys = {pair for pair in (text[max(at - 1, 0) : at + 1], text[at : at + 2]) if pair[1:]}
            keys |= {character} if len(text) == 1 else set()
            place = part.start() + at
            start = offset + place
            yield Atom(Kind.HAN, frozenset(keys), start, start + 1, fillers[place])


@lru_cache(maxsize=4)
def _synonyms(dictionary: Dictionary) -> re.Pattern[str]:
    own = {f"own{n}": "|".join(map(re.escape, e)) for n, e in enumerate(dictionary.entries)}
    meanings = "|".join(f"(?P<{name}>{words})" for name, words in (own | SYNONYMS).items())
    return re.compile(rf"(?:(?<![a-z])|(?![a-z]))(?:{meanings})(?:(?![a-z])|(?<![a-z]))")


def _within(atom: Atom, found: re.Match[str]) -> bool:
    return atom.start < found.end() and found.start() < atom.end


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])
