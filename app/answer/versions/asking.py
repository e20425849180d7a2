"""Read which versions a question names, and whether it asks what changed. Pure."""

import re
from calendar import monthrange
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from enum import Enum, auto

from app.answer import periods
from app.document.numbering import chinese_number
from app.search.frames import topic_words


class Which(Enum):
    NUMBER = auto()
    PERIOD = auto()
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
    number: int = 0
    days: tuple[date, date] = (date.min, date.max)  # the first and the last of a period


_VERSION = r"(?:version|edition|revision|draft)"
_IN = r"(?:\b(?:in|under|per|according\ to|as\ of|back\ in|during|on)\ )?(?:\bthe\ )?\b"
_BAN = r"版本?(?![权面图式块税画])(?:里面?|中)?的?"
_TEXT = r"(?:policy|handbook|rules?|contract|agreement|manual|text|wording|law|terms)"
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
# One goes back "to the previous version" of a program, and a document may well say how.
_NOT_A_GOAL = r"(?<!\bto\ )(?<!\bto\ the\ )(?<!\bto\ an\ )(?<!\bto\ a\ )(?<![到回退复载装])"
_NAMED = (
    (
        Which.NUMBER,
        True,
        rf"""{_IN}(?:{_VERSION}s?\ |ver?\.\ ?|v)(?P<n>\d{{1,3}})(?![a-z\d]|\.\d)
           | {_IN}(?P<word>{"|".join(_ORDINALS)}|original|initial|oldest)\ {_VERSION}\b
           | (?<![a-z\d])v(?P<v>\d{{1,3}})(?![a-z\d]|\.\d)(?:{_BAN})?
           | 第\ ?(?P<han>[\d一二三四五六七八九十]{{1,3}})\ ?个?{_BAN}
           | 版本\ ?(?P<after>\d{{1,3}})(?!\.?\d)[里中]?的? | (?:最[初早]的?|原始|初){_BAN}""",
    ),
    (
        Which.PREVIOUS,
        True,
        rf"""{_NOT_A_GOAL}(?:{_IN}(?:previous|earlier|old|older|prior|last|former)\ {_VERSION}\b
           | (?:上一?个?|前一个?|[旧老原]的?|[以之]前的?){_BAN})""",
    ),
    (
        Which.PREVIOUS,
        False,
        rf"""{_IN}(?:old|previous|former|earlier)\ {_TEXT}\b
           | \b(?:previously|formerly|originally)\b
           | \bbefore\ (?:the|this|it\ was)\ (?:last\ |latest\ )?(?:updat|chang|revis|amend)\w+
           | \bused?\ to(?=\ (?:be|get|have|say)\b) | (?<=^was\ it\ )before | \bbefore(?=\W*$)
           | (?:修[订改正]|改版|调整)[之以]?前的? | [旧老原](?:规定|制度|手册|政策|合同)[里中]?的?
           | (?:^|(?<=[，,那]))(?:以前|原来|原先|之前|过去|从前)的?
           | (?:以前|原来|原先)(?=[是有能的呢])的?""",
    ),
    (
        Which.NEWEST,
        True,
        rf"""{_NOT_A_GOAL}(?:{_IN}(?:new|newest|newer|next|latest|upcoming)\ {_VERSION}\b
           | (?:最?新的?|下一?个?){_BAN})""",
    ),
    (
        Which.CURRENT,
        False,
        rf"""{_IN}(?:current|this)\ (?:{_VERSION}|one)\b | \b(?:now|today|currently)\b
           | (?:现行|当前|现在的?|这一?个?){_BAN} | (?:现在|目前|如今)的?""",
    ),
)
_PATTERNS = [(w, explicit, re.compile(p, re.VERBOSE | re.IGNORECASE)) for w, explicit, p in _NAMED]
_DAY = re.compile(r"(?<!\d)((?:19|20)\d\d)[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)(?!\d)[日号]?")
_YEARS_AGO = re.compile(
    r"\blast year(?:'s)?\b|(?<!过)去年|(?<![以之目提当从订改])前年", re.IGNORECASE
)
_DAY_OF_MONTH = re.compile(r"\b([0-3]?\d)(?:st|nd|rd|th)?\b")
_JOINS_A_PERIOD = re.compile(r"[ ,\-的]*(?:of |[0-3]?\d(?:st|nd|rd|th)?,? )?")
_BEFORE_A_PERIOD = re.compile(
    r"(?:\b(?:in|under|per|as of|back in|during|on) )?"
    r"(?:the )?(?:[0-3]?\d(?:st|nd|rd|th)? )?$|(?:截至|在)$",
    re.IGNORECASE,
)
_AFTER_A_PERIOD = re.compile(rf"(?P<explicit>\ {_VERSION}\b|的?{_BAN})|的时候|[时的]?", re.X | re.I)
_MONTHS_IN = {"half": 6, "quarter": 3, "month": 1}

_CHANGED = re.compile(
    r"""\bwhat(?:'s|\ has|\ have|\ is|\ was)?\ (?:been\ )?
        (?:changed|new|added|removed|deleted|updated)\b
      | \b(?:how|did|has|have|which|was|were)\b(?=.*\b(?:changed?|added|removed|deleted|amended)\b)
      | \b(?:changes|redline)\b
      | (?:有什么|有哪些|有啥|有何|有没有|做了哪些|哪些|什么)(?:地方)?
        (?:变化|改动|变动|修改|更新|调整|变更)
      | (?:[改变删]|修[改订]|更新|新增|增加|删除|调整|变化|改动)[了过]
        (?:些?什么|哪些|哪里|啥|吗|没有?|\W*$)
      | 变没变 | 改没改 | 有(?:变化|改动|变动)吗""",
    re.VERBOSE | re.IGNORECASE,
)
_DIFFERS = re.compile(
    r"\b(?:differ\w*|diff|compar\w+|versus|vs)\b|区别|不同|差[别异]|不一样|对比|比较|一样吗",
    re.IGNORECASE,
)
_ABOUT_VERSIONS = re.compile(rf"\b{_VERSION}s\b|两个?版|新旧|各个?版|版本之?间", re.IGNORECASE)
_OF_TWO = re.compile(r"\b(?:two|both|these|between|them)\b|两|它们|二者", re.IGNORECASE)
_SINCE = re.compile(r"\b(?:since|from|than|against|compared)\b|以来|[之以]后|[比跟和与从]", re.I)
_NO_TOPIC = re.compile(
    rf"""\b(?:chang\w+|differ\w*|diff|redline|compar\w+|new|added|removed|deleted|updat\w+|amended
          |{_VERSION}|document|file|text|clause|section|part|anything|everything|main|major|key|two
          |both|between|since|versus|vs|latest|last|recently|made|list|summar\w+|exactly)s?\b
       | 有没有|做了|地方|变化|改动|变动|修[改订]|更新|调整|变更|新增|增加|删除
       | 变没变|改没改|[改变删][了过]
       | 区别|不同|差[别异]|不?一样|对比|比较|相比|以来|之?间|新旧
       | [这那]?两[个份]?|各个?|版本?|文[档件]
       | 条款|章节|内容|主要|最近|这次|本次|一下|二者|[比跟和与从到啥]""",
    re.VERBOSE | re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class WhatChanged:
    whens: Sequence[When]
    topic: str  # what is left of the question; it may still name a document
    is_about_versions: bool  # in so many words
    is_of_change: bool  # and not of a difference, which any two things may have
    is_of_two: bool
    is_since: bool  # a lone version that it names is the old side


def whens_in(question: str, today: date) -> list[When]:
    """Return all that may name a version, in order, and none within another."""
    named = [
        When(which, *found.span(), is_explicit, _number(found) if which is Which.NUMBER else 0)
        for which, is_explicit, pattern in _PATTERNS
        for found in pattern.finditer(question)
    ]
    kept: list[When] = []
    for when in (*_periods(question, today), *named):
        if not any(when.start < other.end and other.start < when.end for other in kept):
            kept.append(when)
    return sorted(kept, key=lambda when: when.start)


def without(question: str, whens: Sequence[When]) -> str:
    for when in reversed(whens):
        question = f"{question[: when.start]} {question[when.end :]}"
    return " ".join(question.split()).lstrip(",，") or question


def what_changed(question: str, whens: Sequence[When]) -> WhatChanged | None:
    """Return what a question asks of a diff, if it may ask for one."""
    is_of_change, explicit = bool(_CHANGED.search(question)), [w for w in whens if w.is_explicit]
    names_two = len({(w.which, w.number, w.days) for w in whens}) > 1 and any(
        when.is_explicit or when.which is Which.PREVIOUS for when in whens
    )
    if not (is_of_change or names_two or _DIFFERS.search(question)):
        return None
    return WhatChanged(
        whens,
        topic=" ".join(topic_words(_NO_TOPIC.sub(" ", without(question, whens)))),
        is_about_versions=bool(explicit or names_two or _ABOUT_VERSIONS.search(question)),
        is_of_change=is_of_change,
        is_of_two=bool(_OF_TWO.search(question)),
        is_since=bool(_SINCE.search(question)),
    )


def _number(found: re.Match[str]) -> int:
    if word := found["word"]:
        return _ORDINALS.index(word.lower()) + 1 if word.lower() in _ORDINALS else 1
    written = found["n"] or found["v"] or found["han"] or found["after"] or "1"
    with suppress(ValueError):
        return int(written) if written.isdecimal() else chinese_number(written)
    return 0


def _periods(question: str, today: date) -> Iterator[When]:
    for found in _DAY.finditer(question):
        with suppress(ValueError):
            day = date(*map(int, found.groups()))
            yield _period(question, *found.span(), day, day)
    for found in _YEARS_AGO.finditer(question):
        past = today.year - 1 - (found[0] == "前年")
        yield _period(question, *found.span(), date(past, 1, 1), date(past, 12, 31))
    mentions = list(periods.mentions(question))
    for year in (each for each in mentions if each.kind == "year"):
        beside = (m for m in mentions if m.kind in _MONTHS_IN and _are_joined(question, m, year))
        part = next(beside, year)
        months = _MONTHS_IN.get(part.kind, 12)
        last = 12 if part is year else part.number * months
        days = (
            date(year.number, last - months + 1, 1),
            date(year.number, last, monthrange(year.number, last)[1]),
        )
        start, end = min(year.start, part.start), max(year.end, part.end)
        if months == 1 and (named := _DAY_OF_MONTH.search(question, max(start - 5, 0), year.start)):
            with suppress(ValueError):
                days = (days[0].replace(day=int(named[1])),) * 2
        yield _period(question, start, end, *days)


def _are_joined(question: str, one: periods.Mention, other: periods.Mention) -> bool:
    between = min(one.end, other.end), max(one.start, other.start)
    return _JOINS_A_PERIOD.fullmatch(question, *between) is not None


def _period(question: str, start: int, end: int, first: date, last: date) -> When:
    before, after = _BEFORE_A_PERIOD.search(question[:start]), _AFTER_A_PERIOD.match(question, end)
    assert after is not None  # it matches nothing, too
    start = before.start() if before else start
    return When(Which.PERIOD, start, after.end(), bool(after["explicit"]), days=(first, last))
