"""Read what a question asks of a document's references. Pure."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from app.document.links.mentions import keys_of, mentions
from app.document.links.model import LinkKind, Mention
from app.document.terms import words
from app.search.frames import topic_words

LONGEST = 300  # characters; a longer question asks for more than a list

_PLACES = r"""(?:other\ )?
    (?:clause|article|section|provision|paragraph|chapter|place|part|note|page|document|file)s?"""
_CITE = r"""(?:cit(?:es?|ing|ed) | refer(?:s|ring|red)?\ (?:back\ )?to | points?\ (?:you\ )?to
             | sends?\ you\ to | links?\ to | (?:rel(?:y|ies)|depends?)\ on
             | (?:cross-)?referenc(?:es?|ing|ed))"""
_MENTION = r"""(?:mention(?:s|ing|ed)? | contain(?:s|ing)?(?=\ (?:the\ (?:word|term|phrase)|["“]))
                | us(?:es?|ing)(?=\ the\ (?:word|term|phrase)))"""
_WHICH = rf"""\b(?:which | what | how\ many | all(?:\ the)? | every
                 | (?:list|show|find|give)(?:\ me)?(?:\ all|\ every)?(?:\ the)?)\ {_PLACES}
           | \b(?:anything|what\ else|anywhere)"""
_PLACES_ZH = "(?:条款|条文|条|章节|章|节|地方|段落|处|文件|文档)"
_WHICH_ZH = f"(?:哪些|哪几|哪一?|所有|全部|多少|几)个?{_PLACES_ZH}|哪里|哪儿"
_CITE_ZH = "(?:引用|援引|引述|指向)[了到过]?+"
_MENTION_ZH = "(?:提[到及]|出现|写到|说到|用到|包含|含有)[了过]?+"
# In each, `what` is the thing cited or mentioned. All before it may say where to look.
_ASKS_FOR_PLACES = [
    re.compile(pattern, re.VERBOSE | re.IGNORECASE)
    for pattern in (
        rf"""(?:(?:{_WHICH})\b[^?]{{0,80}}?|^what)
             \ (?:(?P<cite>{_CITE})|{_MENTION})\ (?P<what>[^?]+)""",
        r"""\b(?:where(?:\ else)?|how\ (?:often|many\ times))\ (?:is|are|does|do)\ (?P<what>[^?]+?)
             \ (?:(?P<cite>cited|referenced|referred\ to)|mentioned|appear|occur)\b""",
        r"""\b(?:all|any|every|each|list|find|show)(?:\ the)?
             \ (?:(?P<cite>(?:cross-)?references?\ to|citations?\ of)
                 |(?:mentions?|occurrences?|instances?)\ of)\ (?P<what>[^?]+)""",
        r"""\bwhere(?:\ else)?\ is\ (?:the\ \w+\ )?(?P<what>["“][^?]+["”])\ used\b""",
        rf"(?P<what>[^，,？?。]{{1,40}}?)(?:在[^，,？?。]{{1,30}}[里中])?(?:一共|总共|都)?"
        rf"出现在(?:哪些|哪几)个?{_PLACES_ZH}",
        rf"(?!(?<![中里])哪[里儿]出现)(?:{_WHICH_ZH})[里中都还也]{{0,2}}"
        rf"(?:(?P<cite>{_CITE_ZH})|{_MENTION_ZH})(?P<what>[^？?。]+)",
        rf"(?P<what>[^，,？?。]+?)都?[被在](?:{_WHICH_ZH})[里中所被]{{0,2}}(?:(?P<cite>{_CITE_ZH})|{_MENTION_ZH})",
        rf"""(?:(?P<cite>{_CITE_ZH})|{_MENTION_ZH}|涉及到?(?=.*(?:条款|条文|章节)))
             (?P<what>[^，,？?。]+?)
             的(?:(?:条款|条文|章节|地方)(?:都?有哪些|是哪些|有几|[都全]部?[列找]|\W*$)
                 |(?(cite)都?有哪些|(?!)))""",
    )
]
_ASKS_WHAT_IT_CITES = re.compile(
    rf"{_CITE_ZH}(?:{_WHICH_ZH})|\b(?:which|what)\ {_PLACES}\ does\b.*\b{_CITE}"
    rf"|^what\ does\ (?:\S+\ ){{1,2}}{_CITE}\W*$",
    re.VERBOSE | re.IGNORECASE,
)
_QUOTED = re.compile(r"[\"“‘「『]([^\"“”‘’「」『』]+)[\"”’」』]|(?<!\w)'([^']+)'(?!\w)")
_AROUND_A_PHRASE = re.compile(
    r"^(?:the (?:word|term|phrase) |the |an? )"
    r"|(?: in (?:the|this|our|my) .*|这个词|一词|的?内容|[吗呢]|\W+)$",
    re.IGNORECASE,
)
_STEP = re.compile(
    r"""^\W*(?:and\ )?(?:the\ )?(?:(?P<bare>next)|previous)\W*$
      | 的?再?往?(?:(?P<next>[下后]面?(?:一|那)[条章节])|[上前]面?(?:一|那)[条章节])
      | \b(?:the\ )?(?:(?P<following>next|following)|previous|preceding)
        \ (?:clause|article|section|chapter|one)\b(?:\ (?:after|before|to)\b)?
      | \b(?:the\ )?(?:clause|article|section|chapter|one|comes)\ (?:right\ )?
        (?:(?P<after>after|following)|before|preceding)\b(?:\ (?:that|it|this)(?:\ one)?\b)?""",
    re.VERBOSE | re.IGNORECASE,
)
_POINTS_ELSEWHERE = re.compile(
    r"\b(?:footnote|points? to|refers?|references?|sends? you|cites?|see)\b"
    r"|引用|援引|脚注|注释|参见|详见|指向",
    re.IGNORECASE,
)
_BARE_NUMBER = re.compile(r"(?<![\w.])\d{1,3}(?:(?:\.\d{1,3})+(?:\(\w{1,4}\))*|(?:\(\w{1,4}\))+)")
_ONLY_ASKS = re.compile(
    r"\b(?:show|read|quote|text|wording|please)\b|内容|原文|全文|[写说讲]的?", re.I
)
_BREACH = re.compile(r"\b(?:breach|violat|contraven|fails? to comply)|违[反背]|不遵守", re.I)
_MEANS = re.compile(
    r"\b(?:counts? as|means?|meant|meaning|defin\w+)\b|定义|含义|意思|指的?是?[什哪]", re.I
)


class Relation(Enum):
    CITED_BY = auto()
    CITES = auto()
    MENTIONED_IN = auto()


@dataclass(frozen=True, slots=True)
class AsksForPlaces:
    relation: Relation
    what: str  # the words for the clause, or the phrase itself
    rest: str  # of the question, which may name a document
    is_sure: bool = True  # that it means these very words, so that none found is the answer


def asks_for_places(question: str) -> AsksForPlaces | None:
    """Read "Which clauses cite Article 39?" or "Where is overtime mentioned?"."""
    if len(question) > LONGEST:
        return None
    if (found := _ASKS_WHAT_IT_CITES.search(question)) and numbered_in(question):
        return AsksForPlaces(Relation.CITES, question, "")
    if (found := next(filter(None, (p.search(question) for p in _ASKS_FOR_PLACES)), None)) is None:
        return None
    what = found["what"].strip()
    rest = question[: found.start("what")] + question[found.end("what") :]
    relation = Relation.CITED_BY if found.groupdict().get("cite") else Relation.MENTIONED_IN
    if quoted := _QUOTED.search(what):
        return AsksForPlaces(relation, quoted[1] or quoted[2], rest)
    if numbered_in(what):
        return AsksForPlaces(Relation.CITED_BY, what, rest)
    phrase = _AROUND_A_PHRASE.sub("", _AROUND_A_PHRASE.sub("", what)).strip("《》")
    rest += what.replace(phrase, " ")
    return AsksForPlaces(relation, phrase, rest, len(words(phrase)) == 1) if phrase else None


def numbered_in(text: str) -> list[Mention]:
    """Return the citations of a clause, a table or the like, and not of a whole text."""
    return [mention for mention in mentions(text) if mention.keys]


def uncited(question: str, cited: Sequence[Mention]) -> str:
    for mention in reversed(cited):
        question = f"{question[: mention.start]} {question[mention.end :]}"
    return question


def only_cites(question: str) -> Mention | None:
    """Return the citation of "What does clause 4.2 say?" or "5.2(b)", which ask nothing else."""
    bare = _BARE_NUMBER.finditer(question)
    cited = numbered_in(question) or [
        Mention(LinkKind.CLAUSE, *m.span(), keys_of(m[0])) for m in bare
    ]
    rest = _ONLY_ASKS.sub(" ", uncited(question, cited))
    return cited[0] if len(cited) == 1 and not topic_words(rest) else None


def tells_of_a_breach(text: str) -> bool:
    return _BREACH.search(text) is not None


def asks_for_a_meaning(question: str) -> bool:
    return _MEANS.search(question) is not None


def steps_in(question: str) -> tuple[int, str]:
    """Return how many clauses on, or back, a question goes; and its other words."""
    forwards = [any(step.groups()) for step in _STEP.finditer(question)]
    return sum(1 if each else -1 for each in forwards), _STEP.sub(" ", question)


def points_elsewhere(question: str) -> bool:
    """Tell whether a question says that its answer is at the far end of a reference."""
    return _POINTS_ELSEWHERE.search(question) is not None


def asks_for_a_note(question: str) -> bool:
    return re.search(r"\bfootnotes?\b|脚注|注释", question, re.IGNORECASE) is not None
