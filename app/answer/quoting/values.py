"""Tell whether a question asks for a fact or a figure, and find the figure in a passage. Pure."""

import re
from dataclasses import dataclass

from app.answer.measures import COUNT, PERCENT, UNIT, measure_of
from app.answer.quantities import Figure, figures
from app.document.folding import fold
from app.document.tables.values import is_year
from app.search.frames import is_question

_MONEY = frozenset({"dollars", "yuan", "euros", "sterling", "francs"})
_TIME = frozenset({"seconds", "months"})
_ASKS = (
    (r"多少钱|几块钱|什么价|\bhow much\b.*\b(?:costs?|pay|paid|spend|spent)\b", _MONEY | {PERCENT}),
    (r"多久|多长时间", _TIME),
    (r"百分之[几多]|\bwhat percent", frozenset({PERCENT})),
)
_ALLOWS = {
    "how many": frozenset({COUNT, PERCENT}),
    "how long": _TIME | {COUNT, "metres", "bytes"},
}
_HOW_MANY = re.compile(
    rf"(?:多少|(?<![好十])几(?={UNIT}|[点号回级期])|\bhow (?:many|much|long)\b ?)({UNIT})?"
)
_ADVICE = re.compile(r"吗|是否|能否|如何|怎|可以|应|需|\b(?:how|can|should|do i)\b")
_CITES = re.compile(r"(?:第|\b(?:page|section|chapter|figure|table|step|article|note) )$", re.I)


@dataclass(frozen=True, slots=True)
class Wanted:
    """The figure that a question asks for."""

    kinds: frozenset[str]  # of unit; with none, any figure will do
    given: frozenset[float]  # the question's own
    only: frozenset[str] | None = None  # the units that such a figure may have, if it has one

    def figures_in(self, text: str) -> list[Figure]:
        """Return the figures of a text that could be it."""
        return [
            figure
            for figure in figures(text)
            if figure.value not in self.given
            and (figure.kind in self.kinds if self.kinds else _is_amount(figure, text))
            and (self.only is None or figure.kind is None or figure.kind in self.only)
        ]


ANY_FIGURE = Wanted(frozenset(), frozenset())


def asks_for_a_fact(question: str) -> bool:
    """Tell "Who founded it?" from a request for advice, which is often worded unlike its rule."""
    return is_question(question) and not asks_for_advice(question)


def asks_for_advice(question: str) -> bool:
    return _ADVICE.search(fold(question)) is not None


def wanted_by(question: str) -> Wanted | None:
    folded = fold(question)
    kinds = next((kinds for asks, kinds in _ASKS if re.search(asks, folded)), None)
    if kinds is None and (asked := _HOW_MANY.search(folded)):
        measure = measure_of(asked[1] or "")
        kinds = (
            frozenset() if measure is None or measure.kind == COUNT else frozenset({measure.kind})
        )
        kinds = next((family for family in (_MONEY, _TIME) if kinds & family), kinds)
    if kinds is None:
        return None
    given = frozenset(figure.value for figure in figures(question))
    only = next((units for asks, units in _ALLOWS.items() if asks in folded), None)
    return Wanted(kinds, given, None if kinds else only)


def _is_amount(figure: Figure, text: str) -> bool:
    """Leave out years, the numbers of clauses and steps, and the 一 of ordinary words."""
    is_bare_word = figure.in_words and not figure.kind and not figure.text.isascii()
    is_numbering = _CITES.search(text[: figure.start][-10:]) is not None
    return not (is_bare_word or is_numbering or is_year(figure.text.rstrip("年 ")))
