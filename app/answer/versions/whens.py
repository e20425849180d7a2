"""Read which versions a question names. Pure."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from enum import Enum, auto

from app.answer.periods import period_terms
from app.answer.versions.dates import periods_in
from app.document.numbering import chinese_number


class Which(Enum):
    NUMBER = auto()
    PERIOD = auto()
    OLDEST = auto()
    PREVIOUS = auto()
    NEWEST = auto()
    CURRENT = auto()


@dataclass(frozen=True, slots=True)
class When:
    """Words that may mean a version of a document."""

    which: Which
    start: int
    end: int
    is_explicit: bool  # they say "version", or the like; "in 2023" and "formerly" do not
    number: int = 0  # of the version; or how many steps back a previous one is
    days: tuple[date, date] = (date.min, date.max)  # the first and the last of a period
    term: str = ""  # by which a passage that speaks of that period is known


VERSION = r"(?:version|edition|revision|draft)"
_IN = r"(?:\b(?:in|under|per|according\ to|as\ of|back\ in|during|on)\ )?(?:\bthe\ )?\b"
_BAN = r"版本?(?![权面图式块税画])(?:里面?|中)?的?"
_TEXT = r"""(?:policy|handbook|rules?|regulations?|contract|agreement|lease|manual|guide|standard
              |text|wording|law|act|terms|price\ list|prices?|rates?)"""
_TEXT_ZH = "(?:规[定则程]|制度|手册|政策|合同|协议|办法|条例|细则|章程|标准|价格)"
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
# One goes back "to the previous version" of a program, and a document may well say how.
_NOT_A_GOAL = r"(?<!\bto\ )(?<!\bto\ the\ )(?<!\bto\ an\ )(?<!\bto\ a\ )(?<![到回退复载装])"
_NAMED = (
    (
        Which.NUMBER,
        True,
        rf"""{_IN}(?:{VERSION}s?\ |ver?\.\ ?|v)(?P<n>\d{{1,3}})(?![a-z\d]|\.\d)
           | {_IN}(?P<word>{"|".join(_ORDINALS)})\ {VERSION}\b
           | (?<![a-z\d])v(?P<v>\d{{1,3}})(?![a-z\d]|\.\d)(?:{_BAN})?
           | 第\ ?(?P<han>[\d一二三四五六七八九十]{{1,3}})\ ?个?{_BAN}
           | 版本\ ?(?P<after>\d{{1,3}})(?!\.?\d)[里中]?的?""",
    ),
    (
        Which.OLDEST,
        True,
        rf"""{_IN}(?:original|initial|oldest|earliest)\ {VERSION}\b
           | (?:最[初早老旧]的?那?一?个?|原始|初){_BAN}""",
    ),
    (
        Which.OLDEST,
        False,
        rf"""{_IN}original\ {_TEXT}\b | \b(?:originally|at\ first(?=\W*$))\b
           | (?:最初|起初|一开始|最开始)的? | 最早的?(?:{_TEXT_ZH}|时候)的?""",
    ),
    (
        Which.PREVIOUS,
        True,
        rf"""{_NOT_A_GOAL}(?:{_IN}(?:previous|earlier|old|older|prior|last|former)\ {VERSION}\b
           | \btwo\ {VERSION}s\ (?P<two>ago|back)\b
           | (?:(?P<twice>上上)一?个?|上一?个?|前一个?|(?<!新)[旧老原]的?|[以之]前的?){_BAN})""",
    ),
    (
        Which.PREVIOUS,
        False,
        rf"""{_IN}(?:old|previous|former|earlier)\ {_TEXT}\b
           | \b(?:previously|formerly)\b
           | \b(?:before|prior\ to)\ (?:the|this|it\ was)\ (?:\w+\ )?
             (?:updat|chang|revis|amend|increas|ris|rais|reduc|reform|cut)\w*
           | \bused?\ to(?=\ (?:be|get|have|say)\b) | (?<=^was\ it\ )before
           | \bbefore(?:\ that)?(?=\W*$)
           | (?:[这本上]次)?(?:修[订改正]|改版|调整|[上下]调|涨价)[之以]?前的?
           | (?<!新)[旧老原]{_TEXT_ZH}[里中]?的?
           | (?:^|(?<=[，,那]))(?:以前|原来|[原早]先|之前|过去|从前)的?
           | (?:以前|原来|原先)(?=[是有能的呢])的?""",
    ),
    (
        Which.NEWEST,
        True,
        rf"""{_NOT_A_GOAL}(?:{_IN}(?:new|newest|newer|next|latest|upcoming)\ {VERSION}\b
           | (?:最?新的?|下一?个?|即将(?:生效|施行|实施)的){_BAN})""",
    ),
    (
        Which.CURRENT,
        False,
        rf"""{_IN}(?:current|this)\ (?:{VERSION}|one)\b | \b(?:now|today|currently)\b
           | (?:现行|当前|现在的?|这一?个?){_BAN} | (?:现在|目前|如今|现行)的?""",
    ),
)
_PATTERNS = [(w, explicit, re.compile(p, re.VERBOSE | re.IGNORECASE)) for w, explicit, p in _NAMED]
_AFTER_A_PERIOD = re.compile(rf"(?P<explicit>\ {VERSION}\b|的?{_BAN})|的时候|[时的]?", re.X | re.I)
_ANOTHER_TIME = re.compile(
    r"""\b(?:did|was|were|had|will|going\ to|ago|then|earlier|formerly|past|future|last|next|old
          |prior|still|any\ ?more|no\ longer|at\ the\ time)\b
      | [以之从先此]前 | [以之今]后 | [当那]时 | 当[初年] | 那会 | 曾经?
      | 过去 | 原[来先本] | 最[早初] | 早[先期年]
      | [往去前明历几]年 | \d\ ?年 | 将来 | 未来 | 即将 | [旧老]的 | 现在还""",
    re.VERBOSE | re.IGNORECASE,
)


def whens_in(question: str, today: date) -> list[When]:
    """Return all that may name a version, in order, and none within another."""
    named = [
        When(which, *found.span(), is_explicit, _number(which, found))
        for which, is_explicit, pattern in _PATTERNS
        for found in pattern.finditer(question)
    ]
    kept: list[When] = []
    for when in (*_periods(question, today), *named):
        if not any(when.start < other.end and other.start < when.end for other in kept):
            kept.append(when)
    return sorted(kept, key=lambda when: when.start)


def hints_at_another_time(question: str) -> bool:
    """Tell whether a question's tense or words may mean the past or the future, however vaguely."""
    return bool(_ANOTHER_TIME.search(question) or period_terms(question))


def without(question: str, whens: Sequence[When]) -> str:
    for when in reversed(whens):
        question = f"{question[: when.start]} {question[when.end :]}"
    return " ".join(question.split()).lstrip(",，") or question


def _number(which: Which, found: re.Match[str]) -> int:
    groups = found.groupdict()
    if which is not Which.NUMBER:
        return (which is Which.PREVIOUS) + bool(groups.get("two") or groups.get("twice"))
    if word := groups["word"]:
        return _ORDINALS.index(word.lower()) + 1
    written = groups["n"] or groups["v"] or groups["han"] or groups["after"]
    with suppress(ValueError):
        return int(written) if written.isdecimal() else chinese_number(written)
    return 0


def _periods(question: str, today: date) -> Iterator[When]:
    for period in periods_in(question, today):
        after = _AFTER_A_PERIOD.match(question, period.end)
        assert after is not None  # it matches nothing, too
        span, days = (period.start, after.end()), (period.first, period.last)
        yield When(Which.PERIOD, *span, bool(after["explicit"]), days=days, term=period.term)
