"""Check each sentence of a chat model's answer against the sources that it cites."""

import re
from collections.abc import Iterator, Sequence

from app.answer.citing import cite
from app.answer.markers import MARKER, blank_code
from app.answer.matching import Match, Matcher
from app.answer.quantities import has_invented_figure
from app.answer.reply import Citation, Unsupported
from app.answer.sources import Source
from app.document.folding import fold
from app.document.language import is_chinese
from app.document.sentences import Range, sentences
from app.document.terms import Tokenizer

MIN_SHARED = 0.4  # of a sentence's words, to count as supported
MIN_CROSS_LANGUAGE_CLOSENESS = 0.72
NEARLY_BEST = 0.85  # of the best statement's match, for another to be quoted with it
MIN_CLAIM_WORDS = 4  # an uncited sentence shorter than this is a connective, not a claim

_LIST_NUMBER = re.compile(r"^\W*\d+[.)、](?!\d)")
_TRAILING_MARKERS = re.compile(r"(?: ?\[\d{1,3}\])+")
_SOURCES = r"source|document|context|passage|information|文档|资料|来源|材料|信息|内容"
_LACK = r"\b(?:no|not|none|nothing|cannot|unable)\b|n't|没有|未|无法|不包含"
_ADMITS_A_GAP = re.compile(rf"(?=.*(?:{_SOURCES})).*(?:{_LACK})|i (?:don't|do not) know|不知道")


async def check_claims(
    matcher: Matcher, answer: str, sources: Sequence[Source]
) -> tuple[list[Citation], list[Unsupported]]:
    """Return a citation for each source that the answer marks, and the sentences unsupported."""
    quoted: dict[int, list[Range]] = {}
    unsupported = []
    matcher = matcher.remembering()  # each uncited sentence is compared with every source
    for start, end, cited in _sentences_with_markers(answer):
        claim = _LIST_NUMBER.sub("", MARKER.sub("", answer[start:end])).strip()
        own = [source for source in sources if source.number in cited]
        if not own and not _is_claim(matcher.tokenizer, claim):
            continue
        matches = await matcher.in_any_language(claim, own)
        for source in own:
            quoted.setdefault(source.number, []).extend(_best_spans(matches, source))
        if not await _is_supported(matcher, claim, own or sources):
            unsupported.append(Unsupported(answer[start:end], start, end))
    return [cite(s, quoted[s.number]) for s in sources if s.number in quoted], unsupported


def _is_claim(tokenizer: Tokenizer, uncited: str) -> bool:
    """Tell a claim from a heading, a lead-in, a connective or "the sources do not say"."""
    if uncited.startswith("#") or uncited.rstrip("*").endswith((":", "：")):
        return False
    if _ADMITS_A_GAP.match(fold(uncited)):
        return False
    return len(tokenizer.concepts(uncited)) >= MIN_CLAIM_WORDS


async def _is_supported(matcher: Matcher, claim: str, sources: Sequence[Source]) -> bool:
    evidence = "\n".join(map(_as_shown, sources))
    if has_invented_figure(claim, evidence):
        return False
    if matcher.coverage(claim, evidence) >= MIN_SHARED:
        return True
    foreign = [s for s in sources if is_chinese(s.chunk.content) != is_chinese(claim)]
    if not foreign:
        return False
    close = await matcher.closeness(claim, [s.text for f in foreign for s in f.statements])
    # With no embedder, a translation cannot be told from an invention.
    return max(close, default=1) >= MIN_CROSS_LANGUAGE_CLOSENESS


def _as_shown(source: Source) -> str:
    """Return all that the model saw of a source."""
    hit, chunk = source.hit, source.chunk
    labels = (source.metadata, chunk.filename, chunk.node_path, chunk.page_start, chunk.header)
    parts = (*labels, chunk.content, hit.section_summary, hit.document_summary)
    return "\n".join(str(part) for part in parts if part)


def _sentences_with_markers(answer: str) -> Iterator[tuple[int, int, list[int]]]:
    """Yield each sentence's range and the sources that it cites, before its full stop or after."""
    # Blanked, so that a marker neither hides a sentence's end nor counts inside code.
    prose = blank_code(answer)
    blanked = MARKER.sub(lambda marker: " " * len(marker[0]), prose)
    spans = list(sentences(blanked)) or [(0, 0)]
    for n, (start, end) in enumerate(spans):
        stop = spans[n + 1][0] if n + 1 < len(spans) else len(answer)
        trailing = _TRAILING_MARKERS.match(prose, end)
        cited = [int(number) for number in MARKER.findall(prose, start if n else 0, stop)]
        yield start, trailing.end() if trailing else end, cited


def _best_spans(matches: Sequence[Match], source: Source) -> list[Range]:
    own = [match for match in matches if match.source is source]
    best = max((match.score for match in own), default=0)
    return [match.statement.span for match in own if best and match.score >= NEARLY_BEST * best]
