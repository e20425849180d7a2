"""Find, in a source, the words that a sentence rests on. Quotes are located, never generated."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from app.answer.markers import MARKER
from app.answer.reply import Citation, Unsupported
from app.document.folding import fold
from app.document.language import is_chinese
from app.document.sentences import Range, sentences, statements
from app.document.terms import Tokenizer
from app.errors import ModelFailed
from app.inference.embedder import Passage
from app.inference.models import Models
from app.search.options import Hit
from app.store.chunks import StoredChunk

MIN_SHARED = 0.4  # of a sentence's words, to count as supported
MIN_CROSS_LANGUAGE_COSINE = 0.45
MIN_CLAIM_WORDS = 4  # an uncited sentence shorter than this is a connective, not a claim

_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_LIST_NUMBER = re.compile(r"^\W*\d+[.)、](?!\d)")
_TRAILING_MARKERS = re.compile(r"(?: ?\[\d{1,3}\])+")
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Statement:
    """A sentence or a table row of a source."""

    source: int  # from 1
    span: Range  # within the chunk's content
    text: str
    match: float  # from 0 to 1


def cite(index: int, chunk: StoredChunk, spans: Sequence[Range]) -> Citation:
    """One quote that reaches from the first of the spans to the last."""
    start = min((start for start, _ in spans), default=0)
    end = max((end for _, end in spans), default=len(chunk.content))
    return Citation(
        index, chunk, chunk.content[start:end], chunk.char_start + start, chunk.char_start + end
    )


class Grounder:
    def __init__(self, tokenizer: Tokenizer, models: Models) -> None:
        self._tokenizer = tokenizer
        self._models = models

    async def match(self, text: str, sources: dict[int, StoredChunk]) -> list[Statement]:
        """Every statement of the sources, with how much of ``text`` it holds."""
        found = [
            (number, span, chunk.content[span[0] : span[1]])
            for number, chunk in sources.items()
            for span in statements(chunk.content)
        ]
        texts = [statement for *_, statement in found]
        matches = self._shared_words(text, texts)
        if texts and is_chinese(text) != is_chinese(" ".join(texts)):
            matches = await self._cosines(text, texts) or matches
        return [Statement(*fields, match) for fields, match in zip(found, matches, strict=True)]

    async def check(
        self, answer: str, sources: Sequence[Hit]
    ) -> tuple[list[Citation], list[Unsupported]]:
        """A citation for each source that the answer marks, and the sentences that lack support."""
        chunks = {number: hit.chunk for number, hit in enumerate(sources, start=1)}
        claims = list(_claims(answer))
        any_cited = any(cited for *_, cited in claims)
        quoted: dict[int, list[Range]] = {}
        unsupported = []
        for start, end, cited in claims:
            claim = _LIST_NUMBER.sub("", MARKER.sub("", answer[start:end]))
            own = {number: chunks[number] for number in cited if number in chunks}
            if not own and not (
                any_cited and len(self._tokenizer.concepts(claim)) >= MIN_CLAIM_WORDS
            ):
                continue
            matched = await self.match(claim, own or chunks)
            for number in own:
                quoted.setdefault(number, []).extend(_best_spans(matched, number))
            if not self._is_supported(claim, list((own or chunks).values()), matched):
                unsupported.append(Unsupported(answer[start:end], start, end))
        return [cite(n, chunks[n], spans) for n, spans in sorted(quoted.items())], unsupported

    def _is_supported(
        self, claim: str, chunks: Sequence[StoredChunk], matched: Sequence[Statement]
    ) -> bool:
        evidence = "\n".join(
            f"{c.filename} {c.node_path} {c.header or ''} {c.content}" for c in chunks
        )
        if is_chinese(claim) != is_chinese(" ".join(c.content for c in chunks)):
            return max((s.match for s in matched), default=0) >= MIN_CROSS_LANGUAGE_COSINE
        concepts = set(self._tokenizer.concepts(claim))
        shared = concepts & set(self._tokenizer.terms(evidence))
        # A wrong figure among the right words is the commonest invention.
        invented = _numbers(claim) - _numbers(evidence) if _numbers(evidence) else set()
        return len(shared) >= MIN_SHARED * len(concepts) and not invented

    def _shared_words(self, text: str, texts: Sequence[str]) -> list[float]:
        """Words that few statements have tell them apart, and so count for more."""
        wanted = set(self._tokenizer.terms(text))
        held = [wanted.intersection(self._tokenizer.terms(other)) for other in texts]
        spread = Counter(term for terms in held for term in terms)
        weight = {term: math.log(1 + len(texts) / count) for term, count in spread.items()}
        total = sum(weight.values()) or 1
        return [sum(weight[term] for term in terms) / total for terms in held]

    async def _cosines(self, text: str, texts: Sequence[str]) -> list[float]:
        if self._models.wanted is None:
            return []
        try:
            embedder = await self._models.embedder(self._models.wanted, patience=1)
            vectors = await embedder.embed_passages([Passage("", t) for t in (text, *texts)])
        except ModelFailed:
            return []
        return [float((windows @ vectors[0][0]).max()) for windows in vectors[1:]]


def _claims(answer: str) -> Iterator[tuple[int, int, list[int]]]:
    """Sentences with their markers, including those that follow the full stop."""
    # Blanked, so that a marker neither hides a sentence's end nor counts inside code.
    prose = _CODE.sub(lambda code: "x" * len(code[0]), answer)
    blanked = MARKER.sub(lambda marker: " " * len(marker[0]), prose)
    spans = list(sentences(blanked)) or [(0, 0)]
    for n, (start, end) in enumerate(spans):
        stop = spans[n + 1][0] if n + 1 < len(spans) else len(answer)
        trailing = _TRAILING_MARKERS.match(prose, end)
        cited = [int(number) for number in MARKER.findall(prose, start if n else 0, stop)]
        yield start, trailing.end() if trailing else end, cited


def _best_spans(matched: Sequence[Statement], source: int) -> list[Range]:
    own = [statement for statement in matched if statement.source == source]
    best = max((statement.match for statement in own), default=0)
    return [statement.span for statement in own if best and statement.match >= 0.85 * best]


def _numbers(text: str) -> set[str]:
    return {
        n.removesuffix(".0") for n in _NUMBER.findall(re.sub(r"(?<=\d),(?=\d{3})", "", fold(text)))
    }
