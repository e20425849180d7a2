"""Find figures that a sentence has and its source lacks, however either of them is written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from app.document.folding import fold
from app.document.numbering import chinese_number

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ENGLISH = {
    **{word: n for n, word in enumerate(_SMALL.split())},
    **{word: 10 * n for n, word in enumerate(_TENS.split(), start=2)},
}
_SCALES = {
    **{"hundred": 1e2, "thousand": 1e3, "million": 1e6, "billion": 1e9},
    **{"百万": 1e6, "千万": 1e7, "千": 1e3, "万": 1e4, "亿": 1e8},
}
_WORD = rf"(?:{'|'.join(_ENGLISH)})\b"
_FIGURE = re.compile(
    rf"""(?: (?P<digits>[0-9]+(?:\.[0-9]+)?)
           | (?P<han>[零〇一二两三四五六七八九十][零〇一二两三四五六七八九十百千]{{0,11}})
           | \b(?P<words>{_WORD}(?:-{_WORD})?) )
         (?:[ ]?(?P<scale>{"|".join(_SCALES)}))?
         (?P<half>[ ]and[ ]a[ ]half|个?半)?""",
    re.VERBOSE,
)
_UNIT = re.compile(
    r"个?(?:年|月|日|天|周|工作日|小时|分钟|秒|元|倍|岁|米|公里|公斤)"
    r"|[ -](?:working )?(?:year|month|week|day|hour|minute|second|percent|dollar|euro|k[gm])s?\b"
)


@dataclass(frozen=True, slots=True)
class _Figure:
    readings: frozenset[float]  # "48 million" is 48 in a table of millions
    is_measure: bool


def has_invented_figure(claim: str, evidence: str) -> bool:
    """Tell whether the claim has a measure that the evidence lacks."""
    known = {reading for figure in _figures(evidence) for reading in figure.readings}
    known.add(1)  # "every week" and "a year" write no number
    return any(figure.is_measure and not figure.readings & known for figure in _figures(claim))


def _figures(text: str) -> Iterator[_Figure]:
    """Yield every figure. One in words is a measure only with a unit, unlike "three steps"."""
    text = re.sub(r"(?<=\d),(?=\d{3})", "", fold(text))
    for found in _FIGURE.finditer(text):
        if found["digits"]:
            value = float(found["digits"])
        elif found["han"]:
            try:
                value = chinese_number(found["han"])
            except ValueError:  # 三五十, "some dozens", is no one figure
                continue
        else:
            value = sum(_ENGLISH[word] for word in found["words"].split("-"))
        scaled = (value + 0.5 * bool(found["half"])) * _SCALES.get(found["scale"], 1)
        has_unit = _UNIT.match(text, found.end()) or text.endswith("百分之", 0, found.start())
        yield _Figure(frozenset({value, round(scaled, 6)}), bool(found["digits"] or has_unit))
