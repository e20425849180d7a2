"""Keep an answer's short form and its computation only where its supported sentences carry them."""

from collections.abc import Sequence

from app.answer.claims.computations import Worked
from app.answer.claims.review import Finding
from app.answer.quantities import figures
from app.answer.reply import Computation
from app.document.folding import squash


def standing_short_answer(short: str | None, findings: Sequence[Finding]) -> str | None:
    """Return a short answer if a supported sentence states it."""
    if short is None:
        return None
    supported = "\n".join(f.sentence.claim for f in findings if f.is_supported)
    if own := figures(short):
        stated = figures(supported)
        return short if all(any(map(figure.restates, stated)) for figure in own) else None
    return short if squash(short) in squash(supported) else None


def standing_computation(worked: Worked | None, findings: Sequence[Finding]) -> Computation | None:
    """Return a computation if its inputs' sources are cited, and its result is not in doubt."""
    if worked is None:
        return None
    cited = {None, *(number for f in findings if f.is_supported for number in f.cites)}
    verdicts = {
        f.is_supported for f in findings if any(map(worked.gives, figures(f.sentence.claim)))
    }
    is_in_doubt = False in verdicts and True not in verdicts
    is_cited = all(given.citation in cited for given in worked.computation.inputs)
    return worked.computation if is_cited and not is_in_doubt else None
