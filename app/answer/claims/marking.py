"""Write the findings into an answer: its markers, its citations and its unsupported sentences."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from app.answer.citing import cite
from app.answer.claims.review import Finding
from app.answer.markers import without_markers
from app.answer.reply import Citation, Unsupported
from app.answer.sources import Source
from app.document.language import is_chinese

_ENDING = re.compile(r"[.!;。！；]*\s*\|?$")


@dataclass(frozen=True, slots=True)
class Marked:
    text: str
    citations: Sequence[Citation]
    unsupported: Sequence[Unsupported]


def mark(answer: str, findings: Sequence[Finding], sources: Sequence[Source]) -> Marked:
    """Return the answer with each sentence's markers as found, and offsets that count in that."""
    text, done, unsupported = "", 0, []
    for finding, following in zip(findings, (*findings[1:], None), strict=False):
        sentence = finding.sentence
        stop = following.sentence.start if following else len(answer)
        before, said = answer[done : sentence.start], answer[sentence.start : sentence.end]
        after, done = answer[sentence.end : stop], stop
        if set(finding.cites) != set(sentence.cited):
            before, after = without_markers(before), without_markers(after)
            said = _with_markers(without_markers(said), finding.cites)
        text += before
        if finding.is_supported is False:
            unsupported.append(Unsupported(said, len(text), len(text) + len(said)))
        text += said + after
    citations = []
    for source in sources:
        citing = [finding for finding in findings if source.number in finding.cites]
        quoted = [f for f in citing if f.is_supported] or citing
        spans = [
            line.span
            for finding in quoted
            for line in finding.lines
            if line.source.number == source.number and line.span
        ]
        if citing:
            citations.append(cite(source, spans))
    return Marked(text, citations, unsupported)


def _with_markers(sentence: str, numbers: Sequence[int]) -> str:
    """Put markers before the full stop, within a row's last cell, or below a listing."""
    markers = "".join(f"[{number}]" for number in sorted(numbers))
    if sentence.endswith("```"):
        return f"{sentence}\n\n{markers}"
    ending = _ENDING.search(sentence)
    at = ending.start() if ending else len(sentence)
    return sentence[:at] + ("" if is_chinese(sentence) else " ") + markers + sentence[at:]
