"""Read a sentence into clauses, each with its words, figures, periods and negations. Pure."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

import rjieba

from app.answer.claims.dates import dates
from app.answer.periods import Mention
from app.answer.quantities import Figure, figures_stated_or_implied
from app.document.folding import HAN, fold
from app.document.stopwords import STOP_WORDS
from app.document.terms import Tokenizer, is_code

RISE, FALL = "↑", "↓"

_BREAK = re.compile(
    r"[,;:，；：、。—|\n]|\b(?:and|but|while|whereas|compared|versus|vs|against|because|if|when|unless|except)\b|而|但",
    re.IGNORECASE,
)
_NEGATION = re.compile(
    r"""(?P<plain> \b(?:not(?![ ]only)|no(?![.,]|$)|never|cannot|neither|none|nothing|unable
                      |without|prohibit(?:s|ed)?|forbid(?:s|den)?|banned)\b | \b\w+n['’]t\b
          | 禁止|严禁|没有|[无不][需须法权]|不[得能可会是予再用必应准许]以?|未[能曾]|并非|[请切]?勿
          | 不(?![同断仅但过久错管论锈列]|动产|少(?!于)) | 没(?!收)
          | 未(?!来|成年) | 无(?![论线锡数]) )
      | \b(?:only|unless|except|exclud\w+|exempt|fail\w*|lack\w*|free|optional|avoid\w*|instead|nor
             |rather|at[ ](?:most|least)|up[ ]to|within|limit(?:ed)?|cap(?:ped)?|m(?:ax|in)imum
             |until|un(?!der|it|i[oqvf])\w{4,}|non-?\w+|in(?:valid|eligible)|impossible)\b
      | 除[外非了]|[只仅才免非]|[最至][多少长高低迟]|以[内上下]|[上下]限|缺[少乏]|拒绝""",
    re.VERBOSE | re.IGNORECASE,
)
_A_PART = "(?:article|section|clause|chapter|part|page|step|table|figure|note|item)"
_PART = re.compile(
    rf"(?:第|\b{_A_PART}s?|[表图§]) ?$|\b{_A_PART}s (?:[\d.]+(?:, | and |, and | or | to ))+$",
    re.IGNORECASE,
)
_TOKEN = re.compile(rf"(?P<han>[{HAN}]+)|[^\W_{HAN}]+(?:[-_.'’][^\W_{HAN}]+)*")
_DIRECTIONS = {
    RISE: """increase increased increases increasing rise rises rose risen rising grow grows grew
    grown growth climbed jumped 增加 增长 上升 上涨 提高 提升 增 涨 升至 增至 增幅 涨幅""",
    FALL: """decrease decreased decreases decreasing fall falls fell fallen falling decline declined
    declines drop dropped shrank reduced reduction 减少 下降 下跌 降低 下滑 减 降 降至 降幅 跌幅""",
}
_DIRECTION_OF = {word: sign for sign, words in _DIRECTIONS.items() for word in words.split()}
# They frame a statement, or say only whether a thing is allowed, which its negation shows.
_FRAMING = """answer 答案
according based source sources document documents provided says stated states yes ok
however therefore thus compared respectively approximately around roughly nearly
allow allows allowed permit
permits permitted able need needs required get gets each every per all both during between
go goes through come comes
根据 文档 资料 来源 是的 因此 分别 可以 可 能 能够 允许 应当 应 应该 必须 需要 需 须
要 会 将 则 约 大约 每"""
_EMPTY = STOP_WORDS | frozenset(_FRAMING.split())
_NAME_TAGS = ("nr", "ns", "nt", "nz")  # jieba's people, places, organisations and other names
_PLAIN = Tokenizer()


@dataclass(frozen=True, slots=True)
class Word:
    key: str  # the same for each form of it
    start: int
    end: int
    is_name: bool = False
    is_noun: bool = True  # any English word may be


@dataclass(frozen=True, slots=True)
class Negation:
    start: int
    end: int
    is_plain: bool  # "not", unlike "only" or "at most", which may merely stand in for one


@dataclass(frozen=True, eq=False)
class Clause:
    start: int
    end: int
    words: Sequence[Word]  # those with a meaning, and its figures and periods
    holds: frozenset[str]  # the keys that another text's words can be found under
    negations: Sequence[Negation]

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(word.key for word in self.words)


@dataclass(frozen=True, eq=False)
class Wording:
    text: str
    clauses: Sequence[Clause]
    figures: Sequence[Figure]
    periods: Sequence[Mention]
    implied: Sequence[Figure]  # "a year", and years, since 2000 may be an amount

    @cached_property
    def words(self) -> list[Word]:
        return [word for clause in self.clauses for word in clause.words]

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(word.key for word in self.words)

    @cached_property
    def holds(self) -> frozenset[str]:
        return frozenset().union(*(clause.holds for clause in self.clauses))

    def has_figure_in(self, clause: Clause) -> bool:
        return any(clause.start <= f.start < clause.end and not is_loose(f) for f in self.figures)

    def clause_at(self, offset: int) -> int:
        return max(bisect_right(self.clauses, offset, key=lambda clause: clause.start) - 1, 0)


def is_number(key: str) -> bool:
    """Tell the key of a figure or a period from that of a word."""
    return key.startswith("#")


def is_period(key: str) -> bool:
    return is_number(key) and key[1].isalpha()


def only_words(keys: frozenset[str]) -> frozenset[str]:
    return frozenset(key for key in keys if not is_number(key))


def key_of(stated: Figure | Mention) -> str:
    return f"#{stated.value:.12g}" if isinstance(stated, Figure) else f"#{stated.term}"


@lru_cache(maxsize=1024)  # each row of a table is read with the same headers
def read(text: str, tokenizer: Tokenizer = _PLAIN) -> Wording:
    """Read a text. The tokenizer's dictionary supplies synonyms."""
    found = list(figures_stated_or_implied(text))
    amounts = [f for f in found if (f.measure or f.scale > 1) and not re.search("[年日]$", f.text)]
    periods = [p for p in dates(text) if not any(_overlap(p, f) for f in amounts)]
    found = [f for f in found if f.text != "一"]  # which is mostly a part of a word
    figures = [f for f in found if not (f.implied or any(_overlap(p, f) for p in periods))]
    negations = [Negation(*n.span(), bool(n["plain"])) for n in _NEGATION.finditer(text)]
    stated: list[Figure | Mention] = [
        *periods,
        *(f for f in figures if not is_loose(f) or f.number > 1),
    ]
    numbers = [Word(key_of(number), number.start, number.end) for number in stated]
    rest = _blanked(text, [*numbers, *(n for n in negations if n.is_plain)])
    words = sorted([*_words(rest), *numbers], key=lambda word: word.start)
    breaks = [0, *_breaks(rest, periods), len(text)]
    clauses = []
    for start, end in pairwise(breaks):
        own = [word for word in words if start <= word.start < end]
        denied = [negation for negation in negations if start <= negation.start < end]
        if own or denied:
            holds = {word.key for word in own} | _also_held(rest[start:end], tokenizer)
            clauses.append(Clause(start, end, own, frozenset(holds), denied))
    implied = [figure for figure in found if figure not in figures]
    return Wording(text, clauses, figures, periods, implied)


def is_loose(figure: Figure) -> bool:
    """Tell whether a figure may be a manner of speaking, as in "one of them", 一个 and 统一."""
    is_count = figure.kind in (None, "count") and figure.scale == 1
    return figure.in_words and is_count and figure.number <= 10


def numbers_a_part(text: str, stated: Figure | Mention) -> bool:
    """Tell whether a figure is the number of an article, a step or a note, and no amount."""
    before = text[max(stated.start - 80, 0) : stated.start]
    return isinstance(stated, Figure) and bool(_PART.search(before))


def _breaks(text: str, periods: Sequence[Mention]) -> Iterator[int]:
    """Yield where clauses start. None does within "June 30, 2022" or "2021 and 2022"."""
    starts, ends = {period.start for period in periods}, {period.end for period in periods}
    for found in _BREAK.finditer(text):
        start, end = found.span()
        if not (ends & {start, start - 1} and starts & {end, end + 1}):
            yield start


def _overlap(period: Mention, figure: Figure) -> bool:
    return period.start < figure.end and figure.start < period.end


def _blanked(text: str, parts: Sequence[Word | Negation]) -> str:
    characters = list(text)
    for part in parts:
        characters[part.start : part.end] = " " * (part.end - part.start)
    return "".join(characters)


def _words(text: str) -> Iterator[Word]:
    for n, token in enumerate(_TOKEN.finditer(text)):
        at = token.start()
        if token["han"]:
            for word, tag in rjieba.tag(token[0]):
                is_name = tag.startswith(_NAME_TAGS) and len(word) > 1
                is_noun = "n" in tag or tag in "xjl"
                yield from (Word(key, at, at + len(word), is_name, is_noun) for key in _keys(word))
                at += len(word)
        else:
            word = token[0]
            is_name = is_code(word) or not (word[1:] if n == 0 else word).islower()
            yield from (Word(key, at, token.end(), is_name) for key in _keys(word))


@lru_cache(maxsize=1 << 16)
def _keys(word: str) -> tuple[str, ...]:
    folded = fold(word)
    if folded in _EMPTY:
        return ()
    if folded in _DIRECTION_OF:
        return (_DIRECTION_OF[folded],)
    if not re.match(f"[{HAN}]", folded):
        return tuple(_PLAIN.concepts(folded))
    if len(folded) <= 2:
        return (folded,)
    return (*_keys(folded[:2]), *_keys(folded[2:]))  # a long word is seldom cut alike twice


def _also_held(text: str, tokenizer: Tokenizer) -> set[str]:
    """Return the keys that a text holds besides its words': their parts, and their synonyms."""
    held = {
        run[start : start + length]
        for run in re.findall(f"[{HAN}]+", fold(text))
        for length in (1, 2)
        for start in range(len(run))
    }
    terms = set(tokenizer.terms(text))
    entries = (entry for entry in tokenizer.dictionary.entries if f"={entry[0]}" in terms)
    synonyms = {word.key for entry in entries for word in _words(" ".join(entry))}
    return held | terms | synonyms
