"""Tell where a text has another year, code, place or name in the place of a pinned one. Pure."""

import re
from collections.abc import Sequence

from app.answer.pins import MODEL, NAME, TAGGED, Pin, pins_in
from app.document.terms import Tokenizer

_CAPITAL_WITHIN = re.compile(r"(?<=\w)(?: (?!I\b))?[A-Z]")
_SMALL_WORD = re.compile(r"\b[a-z]")


def rival_kinds(pins: Sequence[Pin]) -> set[str]:
    """Any two names are not rivals, since one may be a person's and the other a product's."""
    return {pin.kind for pin in pins} - {NAME, TAGGED}


def displaced(pins: Sequence[Pin], text: str, tokenizer: Tokenizer) -> list[Pin]:
    """Return the pins that a text has a rival of: one of their kind, or a name in their slot."""
    if not (absent := [pin for pin in pins if not pin.is_in(text, tokenizer)]):
        return []
    theirs = pins_in(text, limit=None)
    kinds = rival_kinds(theirs) - {pin.kind for pin in pins if pin not in absent}
    slots = {other.slot for other in theirs if other not in pins} - {""}
    return [pin for pin in absent if pin.kind in kinds or pin.slot in slots]


def with_capitals(question: str, passage: str) -> str:
    """Give a question that has no capitals, or nothing but, those that a passage calls for.

    Beside "the limit in London" and "iPhone 14", "limit in tokyo" and "iphone 15" are names.
    """
    if _CAPITAL_WITHIN.search(question) and _SMALL_WORD.search(question):
        return question
    pins = pins_in(passage, limit=None)
    patterns = {
        *(rf"(?<=\b{re.escape(pin.slot)} )[a-z]+" for pin in pins if pin.slot),
        *(rf"\b{re.escape(p.key.split()[0])}(?= \d)" for p in pins if p.kind.startswith(MODEL)),
    }
    if not (patterns and (names := re.compile("|".join(patterns), re.IGNORECASE)).search(question)):
        return question
    cased = question if _SMALL_WORD.search(question) else question.lower()
    return names.sub(lambda name: name[0].capitalize(), cased)
