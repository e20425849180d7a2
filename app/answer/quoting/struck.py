"""Keep a lesser passage from answering in the place of one that is struck out."""

from collections.abc import Sequence

from app.answer.quoting.choosing import Chooser, Quote
from app.answer.quoting.excerpts import has_lost_its_list, introduces, is_question
from app.answer.quoting.markdown import quoted
from app.answer.quoting.reading import Reading, with_header
from app.document.blocks import Kind
from app.search.frames import topic_words

BETTER = 3  # logits; a sentence and the one that replaces it score within about 2 of each other
MOST_READ = 12  # struck statements


async def struck_answer(
    chooser: Chooser, question: str, readings: Sequence[Reading], best: Quote | None
) -> Quote | None:
    """Return a struck sentence or row that fits a question plainly better than ``best`` does.

    Plainly is by a wide margin, or by any if it also has more of the question's words. Rows, which
    a cross-encoder hardly tells apart, are compared by their words alone.
    """
    topic, coverage = " ".join(topic_words(question)), chooser.matcher.coverage
    found = [(reading, s) for reading in readings for s in reading.struck_statements]
    found.sort(key=lambda f: (-coverage(topic, with_header(f[1])), -coverage(topic, f[1].text)))
    del found[MOST_READ:]
    if not found:
        return None
    quotes = [Quote(reading, (s.span,), is_row=s.row is not None) for reading, s in found]
    if best is None:
        return quotes[0]
    unanswered = _struck_after(best)
    if unanswered and coverage(topic, unanswered.text) >= coverage(topic, best.text):
        return unanswered
    held = coverage(topic, " ".join(quoted(best.reading.source, span) for span in best.spans))
    is_fuller = [coverage(topic, with_header(s)) > held for _, s in found]
    if not chooser.reranker or best.logit is None or (best.is_row and quotes[0].is_row):
        return quotes[0] if is_fuller[0] else None
    texts = [f"{reading.hit.chunk.node_path}: {with_header(s)}" for reading, s in found]
    logits = await chooser.reranker.score(question, texts)
    leads = [own - BETTER * (not fuller) for own, fuller in zip(logits, is_fuller, strict=True)]
    return quotes[leads.index(max(leads))] if max(leads) > best.logit else None


def _struck_after(quote: Quote) -> Quote | None:
    """Widen a mere question or lead-in to what follows it, if all of that is struck."""
    start, source = quote.spans[0][0], quote.reading.source
    said = [statement for statement in source.statements if statement.start >= start]
    if not said or not (is_question(said[0]) or introduces(said[0])):
        return None
    first, following = said[0], next(iter(said[1:]), None)
    until = following.start if following else source.chunk.char_end
    ends = [end for start, end in source.struck if first.end <= start < until]
    is_answered = following and not (is_question(following) or following.block.kind is Kind.HEADING)
    if not ends or (is_answered and not has_lost_its_list(source, first, until)):
        return None
    return Quote(quote.reading, ((first.start, max(ends)),))
