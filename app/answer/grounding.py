"""Find, in a source, the words that a sentence rests on. Quotes are located, never generated."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from app.answer.markers import MARKER, blank_code
from app.answer.quantities import has_invented_figure
from app.answer.reply import Citation, Unsupported
from app.document.folding import fold
from app.document.language import is_chinese
from app.document.sentences import Range, sentences, statements
from app.document.terms import Tokenizer
from app.errors import ModelFailed
from app.inference.embedder import Passage
from app.inference.models import Models
from app.search.results import Hit
from app.store.chunks import StoredChunk

MIN_SHARED = 0.4  # of a sentence's words, to count as supported
MIN_CROSS_LANGUAGE_COSINE = 0.45
MIN_CLAIM_WORDS = 4  # an uncited sentence shorter than this is a connective, not a claim

_LIST_NUMBER = re.compile(r"^\W*\d+[.)、](?!\d)")
_TRAILING_MARKERS = re.compile(r"(?: ?\[\d{1,3}\])+")
_SOURCES = r"source|document|context|passage|information|文档|资料|来源|材料|信息|内容"
_LACK = r"\b(?:no|not|none|nothing|cannot|unable)\b|n't|没有|未|无法|不包含"
_ADMITS_A_GAP = re.compile(rf"(?=.*(?:{_SOURCES})).*(?:{_LACK})|i (?:don't|do not) know|不知道")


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
        self.tokenizer = tokenizer
        self._models = models

    def coverage(self, text: str, evidence: str) -> float:
        """The share of the text's words that the evidence holds."""
        concepts = set(self.tokenizer.concepts(text))
        shared = concepts.intersection(self.tokenizer.terms(evidence))
        return len(shared) / len(concepts) if concepts else 1

    async def match(self, text: str, sources: dict[int, StoredChunk]) -> list[Statement]:
        """Every statement of the sources, by the words it shares or, translated, by meaning."""
        matched = self.match_words(text, sources)
        texts = [statement.text for statement in matched]
        if texts and is_chinese(text) != is_chinese(" ".join(texts)):
            cosines = await self.cosines(text, texts)
            return [replace(s, match=c) for s, c in zip(matched, cosines, strict=False)] or matched
        return matched

    def match_words(
        self, text: str, sources: dict[int, StoredChunk], *, ignoring: str = ""
    ) -> list[Statement]:
        """Every statement of the sources, with how much of ``text`` it holds."""
        found = [
            (number, span, chunk.content[span[0] : span[1]])
            for number, chunk in sources.items()
            for span in statements(chunk.content)
        ]
        texts = [statement for *_, statement in found]
        wanted = set(self.tokenizer.terms(text)).difference(self.tokenizer.terms(ignoring))
        matches = self._shared_words(wanted, texts)
        return [Statement(*fields, match) for fields, match in zip(found, matches, strict=True)]

    async def check(
        self, answer: str, sources: Sequence[Hit]
    ) -> tuple[list[Citation], list[Unsupported]]:
        """A citation for each source that the answer marks, and the sentences that lack support."""
        chunks = {number: hit.chunk for number, hit in enumerate(sources, start=1)}
        quoted: dict[int, list[Range]] = {}
        unsupported = []
        for start, end, cited in _sentences_with_markers(answer):
            claim = _LIST_NUMBER.sub("", MARKER.sub("", answer[start:end])).strip()
            own = {number: chunks[number] for number in cited if number in chunks}
            if not own and not self._is_claim(claim):
                continue
            matched = await self.match(claim, own) if own else []
            for number in own:
                quoted.setdefault(number, []).extend(_best_spans(matched, number))
            if not await self._is_supported(claim, [sources[n - 1] for n in own or chunks]):
                unsupported.append(Unsupported(answer[start:end], start, end))
        return [cite(n, chunks[n], spans) for n, spans in sorted(quoted.items())], unsupported

    def _is_claim(self, uncited: str) -> bool:
        """Headings, lead-ins, connectives and "the sources do not say" need no support."""
        if uncited.startswith("#") or uncited.rstrip("*").endswith((":", "：")):
            return False
        if _ADMITS_A_GAP.match(fold(uncited)):
            return False
        return len(self.tokenizer.concepts(uncited)) >= MIN_CLAIM_WORDS

    async def _is_supported(self, claim: str, sources: Sequence[Hit]) -> bool:
        evidence = "\n".join(map(_as_shown, sources))
        if has_invented_figure(claim, evidence):
            return False
        if self.coverage(claim, evidence) >= MIN_SHARED:
            return True
        contents = (hit.chunk.content for hit in sources)
        foreign = [text for text in contents if is_chinese(text) != is_chinese(claim)]
        if not foreign:
            return False
        cosines = await self.cosines(claim, [t[a:b] for t in foreign for a, b in statements(t)])
        # With no embedder, a translation cannot be told from an invention.
        return max(cosines, default=1) >= MIN_CROSS_LANGUAGE_COSINE

    def _shared_words(self, wanted: set[str], texts: Sequence[str]) -> list[float]:
        """Words that few statements have tell them apart, and so count for more."""
        held = [wanted.intersection(self.tokenizer.terms(other)) for other in texts]
        spread = Counter(term for terms in held for term in terms)
        weight = {term: math.log(1 + len(texts) / count) for term, count in spread.items()}
        total = sum(weight.values()) or 1
        return [sum(weight[term] for term in terms) / total for terms in held]

    async def cosines(self, text: str, texts: Sequence[str]) -> list[float]:
        """How close each of the texts is in meaning. Empty if no embedder can be had."""
        if self._models.wanted is None:
            return []
        try:
            embedder = await self._models.embedder(self._models.wanted, patience=1)
            passages = [Passage("", t) for t in (text, *texts)]
            vectors = await embedder.embed_passages(passages, urgent=True)
        except ModelFailed:
            return []
        return [float((windows @ vectors[0][0]).max()) for windows in vectors[1:]]


def _as_shown(hit: Hit) -> str:
    """All that the model saw of a source."""
    chunk = hit.chunk
    labels = (chunk.filename, chunk.node_path, chunk.page_start, chunk.header)
    parts = (*labels, chunk.content, hit.section_summary, hit.document_summary)
    return "\n".join(str(part) for part in parts if part)


def _sentences_with_markers(answer: str) -> Iterator[tuple[int, int, list[int]]]:
    """A marker that follows the full stop belongs to the sentence before it."""
    # Blanked, so that a marker neither hides a sentence's end nor counts inside code.
    prose = blank_code(answer)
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
