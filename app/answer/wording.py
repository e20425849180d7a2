"""Read a model's own words: whether they decline, and whether they hold a value."""

import re

from app.answer.markers import MARKER
from app.document.folding import fold
from app.document.sentences import sentences
from app.document.spans import one_line

MAX_SHORT_ANSWER = 100  # characters

_SOURCES = r"(?:sources?|documents?|context|passages?|excerpts?|texts?|(?:provided|given)\ \w+)"
_TOLD = r"(?:say|state|mention|specif|contain|provide|give|list|answer|address|f[io]u?nd)"
_SOURCES_ZH = "(?:^|[,的据]|上述|现有|所给)(?:文档|资料|来源|材料|上下文|文中|信息|内容)"
_DECLINES = re.compile(
    rf"""\b{_SOURCES}(?:\ provided|\ given)?\ (?:
            (?:do|does|did)(?:\ not|n't)\ (?:\w+ly\ )?
            (?:{_TOLD}|(?:have|hold|include)\ (?:\w+\ ){{0,2}}(?:information|answer|detail))
          | (?:holds?|says?|contains?|has|have|gives?)\ (?:nothing|no\ (?:information|answer)) )
      | \b(?:not|n't|cannot\ be)\ (?:\w+ly\ )?(?:{_TOLD}|available|determined)\w*
        \ (?:in|by|from)\ (?:any\ of\ )?(?:the|these)\ {_SOURCES}\b
      | \bno\ (?:\w+\ )?(?:information|mention|answer)\b.*\b(?:in|from)\ the\ {_SOURCES}\b
      | \bnone\ of\ the\ {_SOURCES}\ (?:\w+\ )?{_TOLD}
      | \bi(?:\ do\ not|\ don't|\ cannot|\ can't|\ could\ not|\ couldn't|(?:\ am|'m)\ unable\ to)
        \ (?:know|find|answer|determine|have\ (?:\w+\ )?information)
      | ^\W*no.answer\W*$
      | {_SOURCES_ZH}[中里内,]{{0,2}}[并均都]?(?:没有|未|不|无法)(?:明确|直接)?
        (?:找到|提及|提到|提供|给出|说明|包含|列出|记载|涉及|回答|确定|相关|关于)
      | ^(?:抱歉,)?我?(?:不知道|无法回答|[未没]有?找到相关)""",
    re.VERBOSE,
)
_PREAMBLES = (
    *("the source", "the document", "the provided", "the given", "the context", "there is no"),
    *("based on", "according to", "no answer", "none of", "sorry", "unfortunately"),
    *("i ", "i'", "let me", "根据", "文档", "资料", "提供的", "所提供", "抱歉", "我", "让我"),
)
_NOT_OF_A_VALUE = re.compile(r"[*`]|(?<=\d),(?=\d{3})")


def declines(reply: str) -> bool:
    """Tell whether a reply opens by saying that the sources do not answer.

    Whatever follows is then a near miss. A gap that is admitted later leaves an answer in part.
    """
    opening = reply[slice(*next(iter(sentences(reply)), (0, 0)))]
    return bool(_DECLINES.search(fold(one_line(opening))))


def may_be_preamble(text: str) -> bool:
    """Tell whether a reply begins as refusals do, and as remarks before a tool call do."""
    opening = fold(text[:20])
    return any(opening.startswith(words) or words.startswith(opening) for words in _PREAMBLES)


def stated_value(value: str | None, answer: str) -> str | None:
    """Return the value, bare, if the answer states it. "5 days" is not in "15 days"."""
    bare = one_line(MARKER.sub("", value or "")).strip("*`。 ").removesuffix(".")
    wanted = _comparable(bare).replace(" ", "")
    if not any(map(str.isalnum, wanted)) or len(bare) > MAX_SHORT_ANSWER:
        return None
    before = r"(?<!\d)(?<!\d\.)" if wanted[0].isdigit() else _not_beside_letter("<!", wanted[0])
    after = r"(?!\.?\d)" if wanted[-1].isdigit() else _not_beside_letter("!", wanted[-1])
    pattern = before + " ?".join(map(re.escape, wanted)) + after
    return bare if re.search(pattern, _comparable(answer)) else None


def _not_beside_letter(side: str, edge: str) -> str:
    return f"(?{side}[a-z])" if "a" <= edge <= "z" else ""


def _comparable(text: str) -> str:
    return one_line(_NOT_OF_A_VALUE.sub("", fold(MARKER.sub("", text))))
