"""Notice a figure that is given for one model or place, and stated for another. Pure."""

from collections.abc import Sequence

from app.answer.claims.clauses import Wording, is_loose, read
from app.answer.claims.facts import Fact
from app.answer.claims.verdicts import Given
from app.answer.pins import Pin, pins_in
from app.answer.quantities import Figure
from app.answer.rivals import displaced


def is_of_a_rival(claim: Wording, facts: Sequence[Fact], given: Given) -> bool:
    """Tell whether each line behind a claim's figures has a rival of what the claim is about.

    A first sentence that pins nothing down is about what the question does.
    """
    amounts = [f for f in facts if isinstance(f.stated, Figure) and not is_loose(f.stated)]
    if not amounts:
        return False
    pins = _subjects(claim) or (_subjects(given.question) if given.is_first else [])
    return all(_is_displaced(pins, fact, given) for fact in amounts)


def _subjects(wording: Wording) -> list[Pin]:
    return [pin for pin in pins_in(wording.text) if not pin.is_period]


def _is_displaced(pins: Sequence[Pin], fact: Fact, given: Given) -> bool:
    """A pin that the line's column or headings have is not displaced."""
    line, tokenizer = fact.line, given.tokenizer
    chunk = line.source.chunk
    around = f"{chunk.node_path}\n{chunk.header or ''}\n{chunk.told_version or ''}"
    return any(
        not (pin.is_in(around, tokenizer) or read(pin.wording, tokenizer).keys <= fact.near)
        for pin in displaced(pins, line.wording.text, tokenizer)
    )
