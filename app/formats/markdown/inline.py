"""Find the raised, lowered and struck runs of an author's Markdown, and keep its spelling."""

import re

from app.document.spans import Mark, Span

_TAGS = {"sup": Mark.RAISED, "sub": Mark.LOWERED}  # any other delimiter strikes
# Every repeat is bounded, so that no text makes matching quadratic.
_MARKED = re.compile(
    r"""\\. | (?P<ticks>`{1,3})[^`].{0,1000}?(?P=ticks)
      | (?P<open>(?P<tildes>~~)(?=[^\s~])|<(?P<tag>
            (?:sup|sub|del|s|strike)(?=[\s>])
          | \w{1,10}(?=\s[^<>]{0,300}?(?:line-through|vertical-align:\s?(?P<shift>sup|sub)))
        )[^<>]{0,500}>)
        (?P<inner>.{1,2000}?)
        (?P<close>(?(tildes)(?<!\s)~~|</(?P=tag)>))""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_WRAPPED = re.compile(r"(\*{1,3}|__|`)([^*`]+)\1")
_ESCAPE = re.compile(r"(\\)(?=[!-/:-@\[-`{-~])")


def marked(source: str, marks: frozenset[Mark] = frozenset()) -> tuple[Span, ...]:
    """Return spans whose texts, joined, are the source."""
    spans: list[Span] = []
    done = 0
    for found in _MARKED.finditer(source) if "~~" in source or "</" in source else ():
        mark = _TAGS.get((found["shift"] or found["tag"] or "").lower(), Mark.STRUCK)
        if found["open"] and mark not in marks:
            inner = marks | {mark}
            opening, closing = (
                Span(found[n], marks=inner, is_markup=True) for n in ("open", "close")
            )
            before = Span(source[done : found.start()], marks=marks)
            spans += [before, opening, *marked(found["inner"], inner), closing]
            done = found.end()
    return tuple(span for span in (*spans, Span(source[done:], marks=marks)) if span.text)


def cell_spans(source: str) -> tuple[Span, ...]:
    """Do as ``marked`` does, and set apart markup that would hide a value, as in **1,200**."""
    if wrapped := _WRAPPED.fullmatch(source):
        delimiter = Span(wrapped[1], is_markup=True)
        return (delimiter, *cell_spans(wrapped[2]), delimiter)
    return tuple(
        Span(text, marks=span.marks, is_markup=span.is_markup or bool(number % 2))
        for span in marked(source)
        for number, text in enumerate(_ESCAPE.split(span.text))
        if text
    )
