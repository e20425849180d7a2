"""Recognise years, halves, quarters and months, however they are written. Pure."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from app.document.numbering import chinese_number

_ORDINALS = ("first", "second", "third", "fourth")
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_NUMBERS = {
    **{word: n for words in (_ORDINALS, _MONTHS) for n, word in enumerate(words, start=1)},
    **{"上": 1, "下": 2},
}
_ORDINAL = f"(?a:{'|'.join(_ORDINALS)})"  # in Unicode, ı and ſ would match i and s
# A group's name is the kind of period, and then a letter to tell the spellings apart.
_PERIOD = re.compile(
    rf"""(?<![a-z\d$¥€£])(?<!\d[.,]) (?:fy[ ]?)? (?P<year_a>(?:19|20)\d\d)
           (?![\d%元万亿]|[.,]\d{{3}}|(?![qh]\d)[a-z]) (?:[ ]?(?:财年|年度|年))?
       | (?<![a-z]) fy[ ']? (?P<year_b>\d\d) (?!\d)
       | (?<![a-z]) q(?P<quarter_a>[1-4]) (?![a-z\d])
       | \b(?P<quarter_b>{_ORDINAL})[ -]quarter\b
       | 第?(?P<quarter_c>[一二三四1-4])季度
       | (?<![a-z]) h(?P<half_a>[12]) (?![a-z\d])
       | \b(?P<half_b>(?a:first|second))[ -]half\b
       | (?P<half_c>[上下])半年
       | \b(?P<month_a>(?-i:{"|".join(map(str.title, _MONTHS))}))\b
       | (?<!\d)(?P<month_b>1[0-2]|0?[1-9]|十[一二]?|[一二三四五六七八九])[ ]?月份?""",
    re.VERBOSE | re.IGNORECASE,
)
_WITHIN_A_PERIOD = re.compile(r"[ \-的]*|[ ]of[ ]")


@dataclass(frozen=True, slots=True)
class Mention:
    """A period in a text. "Q1 2023" is two of them."""

    kind: str
    number: int
    start: int
    end: int

    @property
    def term(self) -> str:
        """The same for every spelling."""
        return f"{self.kind} {self.number}"


def mentions(text: str) -> Iterator[Mention]:
    for found in _PERIOD.finditer(text):
        group = found.lastgroup or ""
        written = found[group].lower()
        number = int(written) if written.isdecimal() else _NUMBERS.get(written)
        number = chinese_number(written) if number is None else number
        yield Mention(group[:-2], number + 2000 * (group == "year_b"), *found.span())


def period_terms(text: str) -> set[str]:
    return {mention.term for mention in mentions(text)}


def without_periods(text: str) -> str:
    return _PERIOD.sub(" ", text)


def with_full_years(text: str) -> str:
    """Write FY22 as "2022 (FY22)", so that a search finds either."""
    return _PERIOD.sub(lambda m: f"20{m['year_b']} ({m[0]})" if m["year_b"] else m[0], text)


def split_by_period(question: str) -> dict[frozenset[str], str]:
    """Return, for each period that has a rival, the question as if it had named only that one."""
    found = list(mentions(question))
    periods: list[dict[str, Mention]] = []
    for before, mention in zip((None, *found), found, strict=False):
        goes_on = before and _WITHIN_A_PERIOD.fullmatch(question, before.end, mention.start)
        if not goes_on or mention.kind in periods[-1]:
            periods.append({})
        periods[-1][mention.kind] = mention
    questions = {}
    for period in periods:
        rivals = [m for m in found if m.kind in period and m.term != period[m.kind].term]
        text = question
        for rival in reversed(rivals):
            text = f"{text[: rival.start]} {text[rival.end :]}"
        if rivals:
            questions[frozenset(mention.term for mention in period.values())] = text
    return questions
