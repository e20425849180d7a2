"""Hold a passage to what the question pins down."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from app.answer.pins import MODEL, NAME, PLACE, TAGGED, Pin, pins_in
from app.answer.quoting.reading import Reading, with_header
from app.answer.rivals import displaced, rival_kinds, with_capitals
from app.answer.sources import text_of
from app.document.language import is_chinese
from app.document.postings import split_address
from app.document.terms import Tokenizer, in_name, sure_terms
from app.search.results import Hit
from app.store.database import Database
from app.store.postings import fetch_postings
from app.store.scope import Scope, resolve

# A word goes without saying in a passage if this share of its document's chunks have it, or one
# of those that open the document or are this near.
THROUGHOUT = 0.03
NEAR = 2
OFTEN = 20  # chunks; in a short document, the name of its subject still tells much
SURE = 4  # a logit at which the reranker is trusted above the tagger of Chinese names

_CLAUSE = re.compile(r"(?:《[^《》]*》|[^,;?!.，；？！。]|[.,](?=\w))+")
_ASKS = re.compile(r"\b(?:what|which|how|when|where|who|why)\b|[多几哪啥谁吗呢怎咋何]|什么", re.I)
_JOINS = re.compile(r"(?:[\s,，、/]|\b(?:and|or|vs\.?|versus|than|in)\b|[和与跟或比及在者])+", re.I)


@dataclass(frozen=True, slots=True)
class Demands:
    """A question's pins, and where in the documents their words are."""

    question: str
    pins: Sequence[Pin]
    tokenizer: Tokenizer
    chunks_with: Mapping[Pin, set[int]] = field(default_factory=dict)  # by address
    naming: Mapping[Pin, set[int]] = field(default_factory=dict)  # documents, by key

    def lacking(self, hit: Hit) -> list[Pin]:
        """Return the pins that a hit lacks or contradicts."""
        text = text_of(hit)
        absent = [pin for pin in self.pins if not pin.is_in(text, self.tokenizer)]
        rivals = rival_kinds(pins_in(text, limit=None)) if absent else set()
        return [
            pin
            for pin in absent
            if self._is_comparable(pin, text)
            and (pin.kind in rivals or not (self._is_aside(pin) or self._is_given(pin, hit)))
        ]

    def unmet(self, lacking: Sequence[Pin]) -> list[Pin]:
        """Return those that rule a passage out. Of two that are compared, it need have but one."""
        held = [pin for pin in self.pins if pin not in lacking]
        return [pin for pin in lacking if not any(self._are_paired(pin, other) for other in held)]

    def finds_its_codes(self, hit: Hit) -> bool:
        """Tell whether a hit has the codes asked for, which is enough to make it relevant."""
        codes = [pin for pin in self.pins if pin.is_code and len(pin.key) > 3]
        return bool(codes) and all(pin.is_in(hit.chunk.content, self.tokenizer) for pin in codes)

    def without_commonplaces(self, hit: Hit) -> str | None:
        """Return the question without the year and the name that a hit's document has throughout.

        "Acme" and "2015" are in every other sentence of Acme's report for that year.
        """
        chunk, question = hit.chunk, self.question
        for pin in reversed(self.pins):
            places = map(split_address, self.chunks_with.get(pin, ()))
            count = sum(doc_key == chunk.doc_key for doc_key, _ in places)
            is_often = count > max(THROUGHOUT * chunk.total_chunks, OFTEN)
            if is_often and (pin.is_period or chunk.doc_key in self.naming.get(pin, ())):
                stand_in = "" if is_chinese(question) else "that year" if pin.is_period else "it"
                question = question[: pin.start] + stand_in + question[pin.end :]
        return None if question == self.question else question

    def gaps(self, reading: Reading) -> dict[int, list[Pin]]:
        """Return, by each statement's offset, the pins that it is plainly not about.

        It has a rival of them; or it is a row, and they pick other rows between them.
        """
        rows = "\n".join(s.text for s in reading.statements if s.row and not s.is_header)
        picking = [p for p in self.pins if p.kind != TAGGED and p.is_in(rows, self.tokenizer)]
        ends = {(pin.kind, pin.end + 1) for pin in picking}  # Acme Foods is one name
        are_several = sum((pin.kind, pin.start) not in ends for pin in picking) > 1
        gaps = {}
        for statement in reading.statements:
            text = with_header(statement)
            gaps[statement.start] = displaced(self.pins, text, self.tokenizer)
            if statement.row and are_several:
                absent = [pin for pin in picking if not pin.is_in(text, self.tokenizer)]
                gaps[statement.start] += self.unmet(absent)
        return gaps

    def held_apart(self, reading: Reading) -> list[Pin]:
        """Return the pins that a hit has only apart: the model in one row, the city in another."""
        gaps = self.gaps(reading)
        pinned = (s for s in reading.statements if self._is_pinned(s.text) and not s.is_header)
        return min((gaps[s.start] for s in pinned), key=len, default=[])

    def _is_pinned(self, text: str) -> bool:
        return any(pin.is_in(text, self.tokenizer) for pin in self.pins)

    def _is_comparable(self, pin: Pin, text: str) -> bool:
        """A translation spells places and most names otherwise."""
        if pin.kind in (PLACE, TAGGED):
            return is_chinese(text)
        is_translated = pin.kind == NAME and pin.wording.istitle() and is_chinese(text)
        return not is_translated or is_chinese(self.question)

    def _is_aside(self, pin: Pin) -> bool:
        """Tell the asker's own circumstances: "I work in Leeds, how much leave do I get?"."""
        clauses = list(_CLAUSE.finditer(self.question))
        asking = [clause for clause in clauses if _ASKS.search(clause[0])] or clauses
        is_asked = any(clause.start() <= pin.start < clause.end() for clause in asking)
        return not (is_asked or pin.is_code)

    def _is_given(self, pin: Pin, hit: Hit) -> bool:
        """Tell whether a pin goes without saying, as a company's name does in its own report."""
        if pin.is_period and pin.kind != "year":  # January to June is a half, in other words
            return True
        if pin.kind.startswith(MODEL):  # Chapter 3 may be headed by a bare 3
            return True
        if pin.kind == TAGGED and (hit.rerank_score or 0) >= SURE:
            return True
        chunk, places = hit.chunk, map(split_address, self.chunks_with.get(pin, ()))
        own = [ordinal for doc_key, ordinal in places if doc_key == chunk.doc_key]
        is_near = any(n <= NEAR or abs(n - chunk.chunk_index) <= NEAR for n in own)
        is_named = chunk.doc_key in self.naming.get(pin, ())
        return is_named or is_near or len(own) > max(THROUGHOUT * chunk.total_chunks, 1)

    def _are_paired(self, one: Pin, other: Pin) -> bool:
        between = self.question[min(one.end, other.end) : max(one.start, other.start)]
        is_joined = _JOINS.fullmatch(between) is not None and not between.isspace()
        return one.kind == other.kind and (one.kind not in (NAME, PLACE, TAGGED) or is_joined)


async def demands_of(
    database: Database, tokenizer: Tokenizer, question: str, hits: Sequence[Hit], scope: Scope
) -> Demands:
    cased = with_capitals(question, "\n".join(hit.chunk.content for hit in hits[:1]))
    if not (pins := pins_in(cased)):
        return Demands(question, (), tokenizer)
    terms = {
        pin: sure_terms(pin.key) if pin.kind == TAGGED else tokenizer.concepts(pin.searched)
        for pin in pins
    }
    named = {pin: [*map(in_name, own)] for pin, own in terms.items()}
    wanted = {term for own in (*terms.values(), *named.values()) for term in own}
    async with database.reading() as connection:
        documents = tuple({hit.chunk.document_id for hit in hits})
        read = await resolve(connection, replace(scope, document_ids=documents))
        postings = await fetch_postings(connection, "chunk_postings", read, wanted)

    def holding(all_of: Sequence[str]) -> set[int]:
        each = [set(postings[t].addresses.tolist()) if t in postings else set() for t in all_of]
        return set.intersection(*each) if each else set()

    chunks_with = {pin: holding(own) for pin, own in terms.items()}
    naming = {pin: {split_address(at)[0] for at in holding(own)} for pin, own in named.items()}
    return Demands(question, pins, tokenizer, chunks_with, naming)
