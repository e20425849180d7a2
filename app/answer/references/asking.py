"""Read what a question asks of a document's references. Pure."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from app.document.links.mentions import mentions
from app.document.links.model import Mention
from app.document.terms import words

_PLACES = r"""(?:other\ )?
    (?:clause|article|section|provision|paragraph|chapter|place|part|note|page)s?"""
_CITE = r"""(?:cit(?:es?|ing|ed) | refer(?:s|ring|red)?\ (?:back\ )?to | points?\ to
             | (?:cross-)?referenc(?:es?|ing|ed))"""
_MENTION = r"""(?:mention(?:s|ing|ed)? | contain(?:s|ing)?(?=\ (?:the\ (?:word|term|phrase)|["“]))
                | us(?:es?|ing)(?=\ the\ (?:word|term|phrase)))"""
_WHICH = rf"""\b(?:which | what | how\ many | all(?:\ the)? | every
                 | (?:list|show|find|give)(?:\ me)?(?:\ all|\ every)?(?:\ the)?)\ {_PLACES}"""
_WHICH_ZH = (
    "(?:哪些|哪几|哪一?|所有|全部|多少|几)个?(?:条款|条文|条|章节|章|节|地方|段落|处)|哪里|哪儿"
)
_CITE_ZH = "(?:引用|援引|引述|指向)[了到过]?"
_MENTION_ZH = "(?:提[到及]|出现|写到|说到|用到|包含|含有)[了过]?"
# In each, `what` is the thing cited or mentioned. All before it may say where to look.
_ASKS_FOR_PLACES = [
    re.compile(pattern, re.VERBOSE | re.IGNORECASE)
    for pattern in (
        rf"""(?:{_WHICH}\b[^?]{{0,80}}?|^what)
             \ (?:(?P<cite>{_CITE})|{_MENTION})\ (?P<what>[^?]+)""",
        r"""\b(?:where(?:\ else)?|how\ (?:often|many\ times))\ (?:is|are|does|do)\ (?P<what>[^?]+?)
             \ (?:(?P<cite>cited|referenced|referred\ to)|mentioned|appear|occur)\b""",
        rf"(?!哪[里儿]出现)(?:{_WHICH_ZH})[里中都还也]{{0,2}}"
        rf"(?:(?P<cite>{_CITE_ZH})|{_MENTION_ZH})(?P<what>[^？?。]+)",
        rf"(?P<what>[^，,？?。]+?)都?[被在](?:{_WHICH_ZH})[里中所被]{{0,2}}(?:(?P<cite>{_CITE_ZH})|{_MENTION_ZH})",
        rf"""(?:(?P<cite>{_CITE_ZH})|{_MENTION_ZH})(?P<what>[^，,？?。]+?)
             的(?:条款|条文|章节|地方)(?:都?有哪些|是哪些|有几|\W*$)""",
    )
]
_ASKS_WHAT_IT_CITES = re.compile(
    rf"{_CITE_ZH}(?:{_WHICH_ZH})|\b(?:which|what)\ {_PLACES}\ does\b.*\b{_CITE}",
    re.VERBOSE | re.IGNORECASE,
)
_QUOTED = re.compile(r"[\"“‘「『]([^\"“”‘’「」『』]+)[\"”’」』]|(?<!\w)'([^']+)'(?!\w)")
_AROUND_A_PHRASE = re.compile(
    r"^(?:the (?:word|term|phrase) |the |an? )"
    r"|(?: in (?:the|this|our|my) .*|这个词|一词|的?内容|[吗呢]|\W+)$",
    re.IGNORECASE,
)
_STEP = re.compile(
    r"""的?(?:(?P<next>[下后]面?(?:一|那)[条章节])|[上前]面?(?:一|那)[条章节])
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
    if (found := _ASKS_WHAT_IT_CITES.search(question)) and numbered_in(question):
        return AsksForPlaces(Relation.CITES, question, "")
    if (found := next(filter(None, (p.search(question) for p in _ASKS_FOR_PLACES)), None)) is None:
        return None
    what, rest = (
        found["what"].strip(),
        question[: found.start("what")] + question[found.end("what") :],
    )
    if quoted := _QUOTED.search(what):
        is_cited = found["cite"] is not None
        relation = Relation.CITED_BY if is_cited else Relation.MENTIONED_IN
        return AsksForPlaces(relation, quoted[1] or quoted[2], rest)
    if numbered_in(what):
        return AsksForPlaces(Relation.CITED_BY, what, rest)
    phrase = _AROUND_A_PHRASE.sub("", _AROUND_A_PHRASE.sub("", what)).strip("《》")
    rest += what.replace(phrase, " ")
    is_sure = len(words(phrase)) == 1
    return AsksForPlaces(Relation.MENTIONED_IN, phrase, rest, is_sure) if phrase else None


def numbered_in(text: str) -> list[Mention]:
    """Return the citations of a clause, a table or the like, and not of a whole text."""
    return [mention for mention in mentions(text) if mention.keys]


def steps_in(question: str) -> tuple[int, str]:
    """Return how many clauses on, or back, a question goes; and its other words."""
    forwards = [any(step.groups()) for step in _STEP.finditer(question)]
    return sum(1 if each else -1 for each in forwards), _STEP.sub(" ", question)


def points_elsewhere(question: str) -> bool:
    """Tell whether a question says that its answer is at the far end of a reference."""
    return _POINTS_ELSEWHERE.search(question) is not None


def asks_for_a_note(question: str) -> bool:
    return re.search(r"\bfootnotes?\b|脚注|注释", question, re.IGNORECASE) is not None
