"""Running text: its spans, where each came from, and which are raised, lowered or struck."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TypeAlias

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as fractions of the page as displayed, from its top left corner."""

UNKNOWN = "\ufffd"
"""Stands for a sign that is printed but cannot be named, so that "50 µA" never becomes "50 A"."""

# Control characters, lone surrogates, soft hyphens and byte order marks. PostgreSQL cannot store
# NUL or a surrogate, and none of them is seen by a reader.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\ud800-\udfff\ufeff\ufffe\uffff]")
_LINE_END = re.compile("\r\n|[\r\x0b\x0c\x85\u2028\u2029]")
_WHITE_SPACE = re.compile(r"\s+")


@dataclass(frozen=True, slots=True)
class Place:
    """Where text sits in the source. Pages (or slides) and rows count from 1."""

    page: int | None = None
    box: Box | None = None
    sheet: str | None = None
    row: int | None = None


NOWHERE = Place()


class Mark(StrEnum):
    """Formatting that changes what text means. Bold and italic do not, and are not kept."""

    RAISED = "raised"
    LOWERED = "lowered"
    STRUCK = "struck"


@dataclass(frozen=True, slots=True)
class Span:
    """A run of text with one place and one set of marks. It brings its own trailing space."""

    text: str
    place: Place = NOWHERE
    marks: frozenset[Mark] = frozenset()
    is_markup: bool = False  # in an author's own Markdown: a delimiter, such as ~~ or <sup>
    link: str = ""  # the anchor in the same file that these words lead to
    anchors: tuple[str, ...] = ()  # the names by which the file's links lead to where it starts


Text: TypeAlias = str | Sequence[Span]
"""A plain string stands for one span with no marks."""


def clean(text: str) -> str:
    """Remove invisible characters and turn every kind of line end into a newline."""
    return text if text.isprintable() else _INVISIBLE.sub("", _LINE_END.sub("\n", text))


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def spans_of(text: Text, place: Place = NOWHERE) -> tuple[Span, ...]:
    return (Span(text, place),) if isinstance(text, str) else tuple(text)


def characters(text: Text) -> str:
    """Return the text without its marks, so 10⁶ gives 106: for measuring, and not for showing."""
    if isinstance(text, str):
        return text
    return text[0].text if len(text) == 1 else "".join([span.text for span in text])


def cleaned(text: Text, place: Place = NOWHERE) -> tuple[Span, ...]:
    spans = spans_of(text, place)
    return tuple(
        [s if new == s.text else replace(s, text=new) for s in spans if (new := clean(s.text))]
    )


def joined(texts: Iterable[Text], separator: str = "") -> Text:
    """Join texts as ``str.join`` does."""
    texts = list(texts)
    if all(isinstance(text, str) for text in texts):
        return separator.join(map(characters, texts))
    spans: list[Span] = []
    for number, text in enumerate(texts):
        if number and separator:
            spans.append(Span(separator, spans[-1].place if spans else NOWHERE))
        spans.extend(spans_of(text))
    return tuple(spans)


def sliced(spans: Sequence[Span], start: int, end: int | None = None) -> tuple[Span, ...]:
    """Return the spans of ``characters(spans)[start:end]``."""
    kept, offset = [], 0
    for span in spans:
        text = span.text[max(start - offset, 0) : None if end is None else max(end - offset, 0)]
        if text:
            kept.append(span if text == span.text else replace(span, text=text))
        offset += len(span.text)
    return tuple(kept)


def split_lines(spans: Sequence[Span]) -> list[tuple[Span, ...]]:
    lines: list[list[Span]] = [[]]
    for span in spans:
        for number, text in enumerate(span.text.split("\n")):
            if number:
                lines.append([])
            if text:
                lines[-1].append(span if text == span.text else replace(span, text=text))
    return [tuple(line) for line in lines]


def stripped(spans: Sequence[Span]) -> tuple[Span, ...]:
    whole = characters(spans)
    if len(whole.strip()) == len(whole):
        return tuple([span for span in spans if span.text])
    return sliced(spans, len(whole) - len(whole.lstrip()), len(whole.rstrip()))


def on_one_line(text: Text) -> Text:
    """Do to marked text what ``one_line`` does to a string."""
    if isinstance(text, str):
        return one_line(text)
    spans: list[Span] = []
    for span in cleaned(text):
        words = _WHITE_SPACE.sub(" ", span.text)
        if words := words.lstrip() if spans and spans[-1].text.endswith(" ") else words:
            spans.append(replace(span, text=words))
    return stripped(spans)
