"""Find the figures of a Chinese or English text with their units, however written. Pure."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from app.answer.measures import CURRENCY_SIGN, UNIT, Measure, measure_of
from app.document.tables.units import SCALES
from app.document.tables.values import is_year

ROUNDING = 0.05  # the most that a rounded figure may be off by, as a share
HEDGED_ROUNDING = 0.1  # the same after "about"

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBER_WORDS = {
    **{word: n for n, word in enumerate(_SMALL.split())},
    **{word: 10 * n for n, word in enumerate(_TENS.split(), start=2)},
}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_TIMES = {"once": 1, "twice": 2}
_POWERS = {**SCALES, "hundred": 2, "百": 2, "十万": 5, "k": 3, "m": 6, "b": 9}
# One character for one, so that offsets hold.
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_PLAIN |= str.maketrans("萬億兩個時鐘歲噸週￥−–\xa0İıſ", "万亿两个时钟岁吨周¥-- Iis")

_WORD = rf"(?:{'|'.join(_NUMBER_WORDS)})\b"
_WORDS = rf"(?:{_WORD}|a(?=[ ]hundred))(?:[ ]hundred(?:(?:[ ]and)?[ ]{_WORD})?)?(?:[- ]{_WORD})?"
_DIGIT = "零〇一二两三四五六七八九"
_HAN = rf"[{_DIGIT}十](?:[{_DIGIT}十百千]|[万亿](?=[{_DIGIT}])){{0,15}}(?:点[{_DIGIT}]+(?!刻))?"
_DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,6}(?!\d)|\d{1,18})(?:\.\d{1,12})?"
_SCALE = "|".join(sorted((name for name in _POWERS if name not in "kmb"), key=len, reverse=True))
_FIGURE = re.compile(
    rf"""(?:(?<![a-z])(?P<currency>{CURRENCY_SIGN})[ ]?\(?)?
         (?: (?P<whole>{_HAN}|[百千万])分之(?P<part>{_HAN}|{_DIGITS}|百)
           | \b(?P<shares>{_WORD})[- ](?P<share>{"|".join(_PARTS)})s?\b(?=[ ]of\b)
           | (?(currency)|(?<![a-z\d_])(?<![a-z\d][.])(?<![a-z]-))
             (?P<digits>{_DIGITS})(?!\.?\d)(?:st|nd|rd|th)?
           | (?P<han>{_HAN})
           | \b(?P<words>{_WORDS})
           | \b(?P<times>once|twice)\b
           | (?P<halved>半|\bhalf[ ]an?\b)(?=[ ]?{UNIT})
           | (?P<implied>每|\b(?:an?|each|every|per)\b)(?=[ ]?{UNIT}) )
         (?P<half>[ ]and[ ]a[ ]half|个半)?
         [多余]?
         (?:[ ]?(?!千[米克瓦]|百分)(?P<scale>{_SCALE}|(?(currency)[kmb]|(?!)))(?![a-z]))?
         [多余]?
         (?:[ -]?(?P<unit>{UNIT})(?P<half_more>(?<=年)半)?)?""",
    re.VERBOSE | re.IGNORECASE,
)
_HEDGE = re.compile(
    r"(?:\b(?:about|around|roughly|approximately|nearly|almost|some|close to)"
    r"|[约近~≈]|大概)[为是有]? ?$",
    re.IGNORECASE,
)
_BOUND = re.compile(r"(?:\b(?:over|more than|under|less than)|超过?|逾) ?$", re.IGNORECASE)
_LASTS = re.compile(r"\b(?:is|are|was|for|within|after|takes|lasts) an?$")
_RANGE = re.compile(r" ?(?:-|~|to|至|到) ?")
# It is no part of the year before it, as in "2019 US$'000", and no figure itself.
_COLUMN_UNIT = re.compile(rf"(?:{CURRENCY_SIGN})['’](?:000|million)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Figure:
    """A number as a text states it. It has no sign, since a fall is as often put in words."""

    text: str  # with its currency, scale and unit: "$4.5 million", "百分之七十"
    start: int
    end: int
    number: float  # as written: 4.5
    scale: float = 1
    measure: Measure | None = None
    step: float = 1  # the place of the number's last digit: 0.1
    in_words: bool = False
    hedged: bool = False  # "about 3,700"
    implied: bool = False  # "$5 a day" and "每月" write no number

    @property
    def value(self) -> float:
        return self.number * self.scale

    @property
    def kind(self) -> str | None:
        """What it measures, if it has a unit."""
        return self.measure.kind if self.measure else None

    def rounds(self, exact: float) -> bool:
        """Tell whether this is a fair way to write a value of the same unit."""
        step, error = self.step * self.scale, abs(self.value - abs(exact))
        if self.hedged:
            while self.value and self.value % (10 * step) == 0:
                step *= 10
            return error <= min(step, HEDGED_ROUNDING * abs(exact))
        return error <= min(step / 2, ROUNDING * abs(exact)) + 1e-9 * self.value

    def restates(self, other: "Figure", scale: float = 1) -> bool:
        """Tell whether this says what another does, in any unit, if that is times ``scale``."""
        if self.measure and other.measure:
            ratio = other.measure.size / self.measure.size
            return self.kind == other.kind and self.rounds(other.value * scale * ratio)
        is_bare = self.scale == 1 and not self.measure
        return self.rounds(other.value * scale) or (is_bare and self.number == other.number)


def figures(text: str) -> list[Figure]:
    """Return the figures that a text states, in order. Years are among them, and codes are not."""
    return [figure for figure in figures_stated_or_implied(text) if not figure.implied]


def figures_stated_or_implied(text: str) -> Iterator[Figure]:
    """Yield those too that are implied: "every week" is one week."""
    plain = _COLUMN_UNIT.sub(lambda unit: " " * len(unit[0]), text.translate(_PLAIN))
    matches = list(_FIGURE.finditer(plain))
    for found, following in zip(matches, (*matches[1:], None), strict=False):
        try:
            number, step = _number(found)
        except (ValueError, ZeroDivisionError):  # 三五十, "some dozens", is no one figure
            continue
        # In "5 to 7 days" and "3至5万元", the second figure's scale and unit serve both.
        opens_range = following and _RANGE.fullmatch(plain, found.end(), following.start())
        is_bare = not (found["scale"] or found["unit"] or is_year(found[0]))
        ending = following if following and opens_range and is_bare else found
        scale = 10.0 ** _POWERS.get((ending["scale"] or "").lower(), 0)
        is_share = found["part"] or found["share"]
        unit = "%" if is_share else "times" if found["times"] else ending["unit"]
        before = plain[max(found.start() - 16, 0) : found.start()]
        is_loose = number * scale >= 1000 and _BOUND.search(before)
        after = plain.startswith("左右", found.end()) or re.search("[多余]", found[0])
        yield Figure(
            text[found.start() : found.end()],
            *found.span(),
            number,
            scale,
            measure_of(found["currency"] or unit or ""),
            step,
            in_words=not found["digits"],
            hedged=bool(_HEDGE.search(before) or is_loose or after),
            implied=bool(found["implied"]) and not _LASTS.search(before + found["implied"]),
        )


def _number(found: re.Match[str]) -> tuple[float, float]:
    """Return the number, and the place of its last digit. A fraction is a percentage."""
    if found["part"]:
        return 100 * _numeral(found["part"]) / _numeral(found["whole"]), 0.1
    if found["share"]:
        return 100 * _numeral(found["shares"]) / _PARTS[found["share"].casefold()], 1
    if found["halved"] or found["implied"] or found["times"]:
        return 0.5 if found["halved"] else _TIMES.get((found["times"] or "").lower(), 1), 0.1
    number = _numeral(found["digits"] or found["han"] or found["words"])
    if found["half"] or found["half_more"]:
        return number + 0.5, 0.1
    decimals = re.split("[.点]", found["digits"] or found["han"] or "")[1:]
    return number, 10.0 ** -len("".join(decimals))


def _numeral(written: str) -> float:
    if written[0].isdecimal():
        return float(written.replace(",", ""))
    if written in _POWERS:
        return 10.0 ** _POWERS[written]
    if not written.isascii():
        import cn2an  # slow to import, and English text never needs it

        return float(cn2an.cn2an(written, "normal"))
    number = 0
    for word in re.split("[- ]", written.lower()):
        number = max(number, 1) * 100 if word == "hundred" else number + _NUMBER_WORDS.get(word, 0)
    return number
