"""Find a question's evidence in the indexed text, so that results are judged by their offsets."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz

from app.document.canonical import Canonical
from app.document.folding import squash
from app.document.numbering import parse_label
from app.evaluation.dataset import Evidence
from app.store.trees import Node

MIN_SIMILARITY = 85  # evidence copied from a PDF viewer is seldom exact


@dataclass(frozen=True, slots=True)
class Stretch:
    document: str
    start: int
    end: int

    def overlap(self, other: "Stretch") -> int:
        if self.document != other.document:
            return 0
        return max(0, min(self.end, other.end) - max(self.start, other.start))


@dataclass(frozen=True, slots=True)
class Target:
    """One item of evidence. It may occur in several places, and any of them will do."""

    places: tuple[Stretch, ...]
    is_quote: bool  # a quote is wanted whole; of a page or a section, any part is a find
    sections: frozenset[tuple[str, int]] = frozenset()  # those that its first place lies in


class IndexedDocument:
    def __init__(self, name: str, canonical: Canonical, nodes: Sequence[Node]) -> None:
        self.name = name
        self.text = canonical.text
        self._nodes = nodes
        self._origins = [origin for block in canonical.blocks for origin in block.origins]
        # Letters and digits alone, so that markup and line breaks do not hide a quote.
        self._offsets = [n for n, character in enumerate(self.text) if character.isalnum()]
        self._letters = _letters(self.text)

    def find(self, evidence: Evidence, *, fuzzy: bool = False) -> list[Stretch]:
        if evidence.text:
            spans = self._quoted(_letters(evidence.text), fuzzy)
        elif evidence.page:
            spans = self._on_page(evidence.page)
        else:
            spans = self._titled(squash(evidence.section or ""))
        return [Stretch(self.name, start, end) for start, end in spans]

    def sections_of(self, place: Stretch, *, whole: bool) -> frozenset[tuple[str, int]]:
        offsets = (place.start, place.end - 1) if whole else (place.start,)
        ordinals = (bisect_right(self._nodes, at, key=lambda n: n.char_start) for at in offsets)
        return frozenset((self.name, ordinal) for ordinal in ordinals)

    def _quoted(self, wanted: str, fuzzy: bool) -> list[tuple[int, int]]:
        found = []
        if fuzzy:
            if near := fuzz.partial_ratio_alignment(
                wanted, self._letters, score_cutoff=MIN_SIMILARITY
            ):
                found.append((near.dest_start, near.dest_end))
        else:
            at = self._letters.find(wanted)
            while at >= 0:
                found.append((at, at + len(wanted)))
                at = self._letters.find(wanted, at + len(wanted))
        return [(self._offsets[start], self._offsets[end - 1] + 1) for start, end in found]

    def _on_page(self, page: int) -> list[tuple[int, int]]:
        ends = [*(origin.offset for origin in self._origins[1:]), len(self.text)]
        spans: list[tuple[int, int]] = []
        for origin, end in zip(self._origins, ends, strict=False):
            if origin.place.page == page:
                joined = spans and spans[-1][1] == origin.offset
                spans.append((spans.pop()[0] if joined else origin.offset, end))
        return spans

    def _titled(self, wanted: str) -> list[tuple[int, int]]:
        def names(node: Node) -> tuple[str, ...]:
            label = parse_label(node.title)
            return squash(node.title), squash(node.path), squash(label.rest if label else "")

        return [(n.char_start, n.char_end) for n in self._nodes[1:] if wanted in names(n)]


def locate(
    evidence: Evidence, documents: Mapping[str, IndexedDocument], scope: Sequence[str]
) -> Target:
    """Find the evidence in the text. A target that is not found has no places, and scores 0."""
    candidates = [documents[name] for name in ([evidence.document] if evidence.document else scope)]
    places = [place for document in candidates for place in document.find(evidence)]
    if evidence.text and not places:
        places = [place for document in candidates for place in document.find(evidence, fuzzy=True)]
    is_quote = bool(evidence.text)
    if not places:
        return Target((), is_quote)
    return Target(
        tuple(places),
        is_quote,
        documents[places[0].document].sections_of(places[0], whole=is_quote),
    )


def _letters(text: str) -> str:
    return "".join(character.lower()[0] for character in text if character.isalnum())
