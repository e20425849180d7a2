"""Cut an answer into its claims, and leave out what asserts nothing. Pure."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from app.answer.claims.clauses import is_loose, numbers_a_part
from app.answer.markers import MARKER, blank_code, without_markers
from app.answer.quantities import figures
from app.answer.wording import declines
from app.document.sentences import sentences

_LIST_NUMBER = re.compile(r"^\W*\d+[.)、](?!\d)")
_ITEM = re.compile(r" *(?:[-*•]|\d+[.)、]) ")
_TRAILING_MARKERS = re.compile(r"(?: ?\[\d{1,3}\])+")
_TABLE_RULE = re.compile(r"\s*\|?[ :|]*-[-:| ]*(?:\n|$)")
_ENDED = re.compile(r"[.!?。！？；|\]][\"'”’)）*]*$")
_LAST_WORD = re.compile(r"(?:[A-Za-z\d.,]+|.)\s*$")
_SOURCE_NUMBER = re.compile(
    r"(?:\b(?:source|passage|document)|来源|资料) ?\d{1,2}\b", re.IGNORECASE
)

_BOLD_LINE = re.compile(r"\*\*[^*\d]+\*\*")
_COURTESY = re.compile(
    r"(?:let me know|feel free|(?:i )?hope th)|希望.{0,8}帮助|如.{0,8}其他问题", re.I
)
_TURN = re.compile(r"\b(?:but|however|although|though|so|yet)\b|[;；]|但是?|不过|因此|所以", re.I)


@dataclass(frozen=True, slots=True)
class Sentence:
    start: int  # in the answer, and with its markers
    end: int
    claim: str  # what it asserts; empty for "the sources do not say", or a heading with no amount
    cited: Sequence[int]
    admits_a_gap: bool = False
    is_unfinished: bool = False  # cut off, or only leading in to what follows
    is_item: bool = False


def sentences_of(answer: str, *, is_cut: bool = False) -> Iterator[Sentence]:
    """Yield each sentence with the sources that it cites, before its full stop or after."""
    # Blanked, so that a marker neither hides a sentence's end nor counts inside code.
    prose = blank_code(answer)
    blanked = MARKER.sub(lambda marker: " " * len(marker[0]), prose)
    spans = list(sentences(blanked)) or [(0, 0)]
    header: list[str] = []
    for n, (start, end) in enumerate(spans):
        is_last = n + 1 == len(spans)
        stop = len(answer) if is_last else spans[n + 1][0]
        cited = [int(number) for number in MARKER.findall(prose, start if n else 0, stop)]
        trailing = _TRAILING_MARKERS.match(prose, end)
        text = _SOURCE_NUMBER.sub("", _LIST_NUMBER.sub("", without_markers(answer[start:end])))
        is_unfinished = is_cut and is_last and not (trailing or _ENDED.search(text))
        if text.startswith("|") and _TABLE_RULE.match(answer, end):
            header, text = text.strip("|").split("|"), ""
        elif _BOLD_LINE.fullmatch(text) and answer.startswith("\n", end) and not (is_last or cited):
            text = ""  # a heading
        elif text.startswith("|"):
            text = _row_as_prose(header, text.strip("|").split("|"))
        claim, admits = _asserted(_as_far_as_sure(text) if is_unfinished else text.strip())
        is_item = _ITEM.match(answer, answer.rfind("\n", 0, start) + 1) is not None
        end = trailing.end() if trailing else end
        yield Sentence(start, end, claim, cited, admits, is_unfinished or _leads_in(text), is_item)


def _asserted(text: str) -> tuple[str, bool]:
    """Return what a sentence asserts, and whether any of it says that the sources do not tell."""
    parts = _TURN.split(text)
    if any(map(declines, parts)):
        return ", ".join(part for part in parts if not declines(part)).strip(), True
    is_aside = (
        text.rstrip("*").endswith(("?", "？"))
        or _COURTESY.match(text)
        or not any(map(str.isalnum, text))
    )
    has_amount = any(not (is_loose(f) or numbers_a_part(text, f)) for f in figures(text))
    return "" if is_aside or (_leads_in(text) and not has_amount) else text, False


def _leads_in(text: str) -> bool:
    return text.startswith("#") or text.rstrip("* ").endswith((":", "："))


def _row_as_prose(header: Sequence[str], cells: Sequence[str]) -> str:
    if _TABLE_RULE.fullmatch("|".join(cells)):
        return ""
    named = (
        f"{name.strip()} {cell.strip()}" for name, cell in zip(header[1:], cells[1:], strict=False)
    )
    return f"{cells[0].strip()} {', '.join(named) if header else ', '.join(cells[1:])}"


def _as_far_as_sure(text: str) -> str:
    """Drop the last word, which may be a part of one, and a figure that may lack its scale."""
    text = _LAST_WORD.sub("", text).rstrip()
    last = figures(text)[-1:]
    return text[: last[0].start] if last and last[0].end == len(text) else text
