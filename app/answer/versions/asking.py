"""Read whether a question asks what changed, and about what. Pure."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from app.answer.versions.whens import VERSION, When, Which, without
from app.search.frames import topic_words

ASKING = 500  # characters at the end of a long question, which say what it asks

_REMOVED = r"\b(?:removed|deleted|dropped|discontinued)\b | 删[除掉去]? | 去掉 | 取消"
_ADDED = r"\badded\b | 新增 | 增加"
_ALTERED = r"(?:changed|added|removed|deleted|dropped|discontinued|amended|revised|updated)\b"
_CHANGE = "(?:变化|改动|变动|修[改订]|更新|调整|变更)"
_CHANGED = re.compile(
    rf"""\bwhat(?:'s|\ is)?\ (?:new|changing)\b
      | \b(?:what|which|has|have|was|were)\b.*(?<!\bbe\ )(?<!\bis\ )(?<!\bare\ )
        (?<!that\ were\ )(?<!that\ was\ )\b{_ALTERED}
      | \b(?:did|will|going\ to)\b.*\bchange\b(?!\ (?:the|my|our|an?)\b)
      | \b(?:what|which|any|list|show|summar\w+|main|key|recent|latest)\b
        (?:\ \w+){{0,3}}\ changes\b
      | ^changes\b | \bchanges\ (?:between|since)\b | \bredline\b | \bchange\ history\b
      | (?:有什么|有哪些|有啥|有何|有没有|是否有|做了哪些|哪些|什么|历次)(?:地方)?{_CHANGE}
      | (?:[改变]|{_CHANGE}|{_REMOVED}|{_ADDED})[了过](?:些?什么|哪|啥|吗|没|几次|\W*$)
      | 怎么[变改]的 | 变没变 | 改没改 | 有{_CHANGE}吗 | {_CHANGE}(?:情况|历史|记录)\W*$""",
    re.VERBOSE | re.IGNORECASE,
)
_MOVES = r"""\b(?:(?:go|gone|went)\ (?:up|down|from)|(?:in|de)creased?|rise|risen|rose|raised
                 |lowered|reduced|extended|shortened)\b
           | 上?涨|下?降低?|提高|[上下]调|减少|延长|缩短"""
_HAS_MOVED = re.compile(
    rf"\b(?:has|have|did)\b.*(?:{_MOVES}) | (?:{_MOVES})[了过](?:吗|没|多少)", re.X | re.I
)
# A change that the asker makes or supposes is the document's subject.
_SUPPOSED = re.compile(
    r"\b(?:if|once|unless)\b[^,?]*|(?:如果|假如)[^，,？?]*"
    r"|^.*(?:怎么办|\b(?:how|where) (?:do|can|should) I\b).*",
    re.IGNORECASE,
)
_DIFFERS = re.compile(
    r"\b(?:differ\w*|diff|compar\w+|versus|vs)\b|区别|不同|差[别异]|不一样|对比|比较|一样吗",
    re.IGNORECASE,
)
_ABOUT_VERSIONS = re.compile(rf"\b{VERSION}s\b|两个?版|新旧|各个?版|版本之?间", re.IGNORECASE)
_OF_TWO = re.compile(r"\b(?:two|both|these|between|them)\b|两|它们|二者", re.IGNORECASE)
_OF_THE_LAST = re.compile(r"\b(?:last|latest|recent\w*)\b|[这本上]次|最近", re.IGNORECASE)
_SINCE = re.compile(r"\b(?:since|from|than|against|compared)\b|以来|[之以]后|[比跟和与从]", re.I)
_NO_TOPIC = re.compile(
    rf"""\b(?:chang\w+|differ\w*|diff|redline|compar\w+|new|updat\w+|{_ALTERED}|amendment|history
          |{VERSION}|document|file|text|clause|section|part|anything|everything|main|major|key|two
          |both|between|since|versus|vs|latest|last|recent\w*|made|list|summar\w+|exactly|going
          |any|ever|much|we're|using)s?\b
       | {_MOVES} | {_REMOVED} | {_ADDED} | {_CHANGE}
       | 有没有|是否|做了|地方|变没变|改没改|[改变][了过]
       | 区别|不同|差[别异]|不?一样|对比|比较|相比|以来|之?间|新旧|历[次史年]|怎么[变改]|情况|记录
       | [这那]?两[个份]?|各个?|版本?|文[档件]
       | 条款|章节|内容|主要|最近|[这本那上几]次|一下|二者|[比跟和与从到啥没]|(?<=\ )[了过]""",
    re.VERBOSE | re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class WhatChanged:
    whens: Sequence[When]
    topic: str  # what is left of the question; it may still name a document
    is_about_versions: bool  # in so many words
    is_of_change: bool  # and not of a difference, which any two things may have
    is_of_a_move: bool  # up or down, of which a report tells in its own text too
    is_of_two: bool
    is_of_the_last: bool  # update, and not of the whole history
    is_since: bool  # a lone version that it names is the old side
    wants_removed: bool
    wants_added: bool


def what_changed(question: str, whens: Sequence[When]) -> WhatChanged | None:
    """Return what a question asks of a diff, if it may ask for one."""
    own = _SUPPOSED.sub(" ", question[-ASKING:])
    is_of_change, is_of_a_move = bool(_CHANGED.search(own)), bool(_HAS_MOVED.search(own))
    names_one = any(when.is_explicit or when.which is Which.PREVIOUS for when in whens)
    names_two = names_one and len({(w.which, w.number, w.days) for w in whens}) > 1
    if not (is_of_change or is_of_a_move or names_two or _DIFFERS.search(question)):
        return None
    return WhatChanged(
        whens,
        topic=" ".join(topic_words(_NO_TOPIC.sub(" ", without(question, whens)))),
        is_about_versions=names_one or bool(_ABOUT_VERSIONS.search(question)),
        is_of_change=is_of_change or is_of_a_move,
        is_of_a_move=is_of_a_move,
        is_of_two=bool(_OF_TWO.search(question)),
        is_of_the_last=bool(_OF_THE_LAST.search(question)),
        is_since=bool(_SINCE.search(question)),
        wants_removed=bool(re.search(_REMOVED, question, re.X | re.I)),
        wants_added=bool(re.search(_ADDED, question, re.X | re.I)),
    )


def tells_of_a_move(text: str) -> bool:
    return re.search(_MOVES, text, re.VERBOSE | re.IGNORECASE) is not None


def tells_of_a_change(text: str) -> bool:
    words = rf"\bchang | \b{_ALTERED} | {_CHANGE} | {_REMOVED} | {_ADDED} | {_MOVES}"
    return re.search(words, text, re.VERBOSE | re.IGNORECASE) is not None
