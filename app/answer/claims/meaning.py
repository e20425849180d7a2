"""Judge by the embedder a sentence that shares too few words with its sources."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from app.answer.claims.clauses import Wording
from app.answer.claims.facts import Line
from app.answer.claims.grounds import Grounds
from app.answer.claims.negation import is_flipped_in_translation
from app.answer.claims.verdicts import Fault, Verdict
from app.document.language import is_chinese

# In `Matcher.closeness`. Set on the tuning half of benchmarks/claim_check.py.
MIN_TRANSLATED = 0.72
MIN_REWORDED = 1.2  # in the same language, where any sentence on the topic comes close
MAX_FARTHER = 0.15  # than the closest line, for the one that has a translation's figure
MAX_EMBEDDED = 64  # lines that one sentence is compared with

Closeness = Callable[[str, Sequence[str]], Awaitable[list[float]]]


async def judge_by_meaning(
    claim: Wording, grounds: Grounds, by_words: Verdict, closeness: Closeness, *, is_cited: bool
) -> Verdict:
    """Return a better verdict than the words gave, if a line says the same in other words."""
    foreign = [line for line in grounds.lines if line.span and _is_foreign(line, claim)]
    behind = [fact.line for fact in by_words.facts]
    if is_cited and any(line.cells and line in foreign for line in behind):
        return replace(by_words, fault=None)  # a row is no sentence, and embeds unlike one
    lines = [*dict.fromkeys([*by_words.lines, *foreign])][:MAX_EMBEDDED]
    scores = await closeness(claim.text, [line.wording.text for line in lines]) if lines else []
    if not scores:  # with no embedder, a translation cannot be told from an invention
        return replace(by_words, fault=None) if is_cited and foreign else by_words
    close = dict(zip(lines, scores, strict=True))
    best = max(lines, key=close.__getitem__)
    if close[best] < (MIN_TRANSLATED if best in foreign else MIN_REWORDED):
        return by_words
    if best in foreign:
        own = [close[line] for line in behind if line in close and not line.cells]
        if own and max(own) < close[best] - MAX_FARTHER:
            return Verdict(Fault.FIGURE, [best])  # it is that of another sentence
        if is_flipped_in_translation(claim, best):
            return Verdict(Fault.NEGATION, [best])
    return Verdict(None, [line for line in behind if line.span] or [best], by_words.facts)


def _is_foreign(line: Line, claim: Wording) -> bool:
    text = line.source.chunk.content if line.cells else line.wording.text
    return is_chinese(text) != is_chinese(claim.text)
