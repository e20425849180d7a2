"""How many true statements the claim check flags, and how many false ones it catches.

    python -m benchmarks.claim_check DATA

DATA holds the folders `evalsets` and `corpus`: see docs/citations.md. Each statement cites the one
source that it comes from. No server is needed, only the default embedder. The check was tuned on
one half of the sources, and the other is reported. Exits with 1 if a target is missed.
"""

import asyncio
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from app.answer.claims.meaning import Closeness
from app.answer.claims.review import Reviewer
from app.answer.sources import Source
from app.config import DEFAULT_EMBEDDING_MODEL, Settings
from app.document.language import is_wide
from app.document.terms import Tokenizer
from app.indexing.cosine_scale import measure_scale
from app.inference.embedder import Passage, Vectors
from app.inference.local_embedder import LocalEmbedder
from app.inference.model_files import prepare_model
from benchmarks.claim_cases import from_sets, reworded
from benchmarks.claim_cases.cases import Case
from benchmarks.isolated import command_line

MAX_FLAGGED, MIN_CAUGHT = 0.05, 0.85
MUTATIONS = ("figure", "period", "subject", "negation")
KINDS = ("true", *MUTATIONS, "unrelated")


def main() -> int:
    parser = command_line(__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--half", choices=("test", "tune"), default="test")
    parser.add_argument("--uncited", action="store_true", help="no markers, and more sources")
    parser.add_argument("--mistakes", action="store_true", help="list what is judged wrongly")
    options = parser.parse_args()
    cases = [*from_sets.cases_in(options.data, Random(0)), *reworded.cases()]
    cases = [case for case in cases if case.half == options.half]
    rejected = asyncio.run(_measure(cases, "" if options.uncited else " [1]", options.mistakes))
    print(f"| statements | {' | '.join(KINDS)} |\n|{' --- |' * (len(KINDS) + 1)}")
    for group in (*dict.fromkeys(sorted(case.group for case in cases)), "all"):
        print(f"| {group} | {' | '.join(_share(rejected[group, kind]) for kind in KINDS)} |")
    rates = {kind: sum(found) / len(found) for kind in KINDS if (found := rejected["all", kind])}
    return int(rates["true"] > MAX_FLAGGED or min(map(rates.get, MUTATIONS)) < MIN_CAUGHT)


async def _measure(
    cases: Sequence[Case], marker: str, lists_mistakes: bool
) -> dict[tuple[str, str], list[bool]]:
    """Return, by group and kind, whether each statement was kept from standing as supported."""
    closeness, tokenizer = await _closeness(), Tokenizer()
    rejected: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for case in cases:
        sources = [case.source] if marker else case.among_neighbours()
        reviewer = Reviewer(sources, tokenizer, closeness)
        for kind, statement, question in _statements(case, cases, sources):
            findings = (await reviewer.review(statement + marker, question)).findings
            verdicts = {finding.is_supported for finding in findings}
            is_rejected = False in verdicts or True not in verdicts
            rejected[case.group, kind].append(is_rejected)
            rejected["all", kind].append(is_rejected)
            if lists_mistakes and is_rejected == (kind == "true"):
                print(case.group, kind, case.source.chunk.filename, statement, sep="\t")
    return rejected


def _statements(
    case: Case, cases: Sequence[Case], shown: Sequence[Source]
) -> Iterator[tuple[str, str, str]]:
    """Yield each kind of statement, with its question. One is true of another part of the file."""
    yield "true", case.true, case.question
    yield from ((kind, statement, case.question) for kind, statement in case.false.items())
    own = case.source.chunk
    elsewhere = [
        other
        for other in cases
        if other.group == case.group == "sentences"
        and other.source.chunk.filename == own.filename
        and not any(other.true in source.chunk.content for source in shown)
    ]
    if elsewhere:
        yield "unrelated", Random(case.true).choice(elsewhere).true, ""


async def _closeness() -> Closeness:
    """Return what `Matcher.closeness` is to a server, which reads the scale from its database."""
    embedder = LocalEmbedder(prepare_model(DEFAULT_EMBEDDING_MODEL, Settings().cache_dir))
    scale, _ = await measure_scale(embedder)
    known: dict[str, Vectors] = {}

    async def closeness(text: str, texts: Sequence[str]) -> list[float]:
        if new := [t for t in dict.fromkeys((text, *texts)) if t not in known]:
            vectors = await embedder.embed_passages([Passage("", t) for t in new])
            known.update(zip(new, vectors, strict=True))
        cosines = {other: float((known[other] @ known[text][0]).max()) for other in texts}
        return [scale.closeness(cosines[other], wide=is_wide(other)) for other in texts]

    return closeness


def _share(rejected: Sequence[bool]) -> str:
    return f"{sum(rejected) / len(rejected):.1%} of {len(rejected)}" if rejected else ""


if __name__ == "__main__":
    sys.exit(main())
