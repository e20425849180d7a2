"""Keep a lesser passage from answering in the place of one that is struck out."""

from collections.abc import Sequence

from app.answer.quoting.choosing import Chooser, Quote
from app.answer.quoting.reading import Reading, with_header
from app.search.frames import topic_words

BETTER = 3  # logits; a sentence and the one that replaces it score within about 2 of each other
MOST_READ = 12  # struck statements


async def struck_answer(
    chooser: Chooser, question: str, readings: Sequence[Reading], best: Quote | None
) -> Quote | None:
    """Return a struck sentence or row that fits a question plainly better than ``best`` does.

    Rows, which a cross-encoder hardly tells apart, are compared by their words.
    """
    topic, coverage = " ".join(topic_words(question)), chooser.matcher.coverage
    found = [(reading, s) for reading in readings for s in reading.struck_statements]
    found = sorted(found, key=lambda pair: -coverage(topic, pair[1].text))[:MOST_READ]
    if not found:
        return None
    quotes = [Quote(reading, (s.span,), is_row=s.row is not None) for reading, s in found]
    if best is None:
        return quotes[0]
    if chooser.reranker and best.logit is not None and not (best.is_row and quotes[0].is_row):
        texts = [f"{reading.hit.chunk.node_path}: {with_header(s)}" for reading, s in found]
        logits = list(await chooser.reranker.score(question, texts))
        return quotes[logits.index(max(logits))] if max(logits) > best.logit + BETTER else None
    return quotes[0] if coverage(topic, found[0][1].text) > coverage(topic, best.text) else None
