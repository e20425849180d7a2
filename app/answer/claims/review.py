"""Judge every sentence of an answer, and find the sources of those that name none."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from app.answer.claims.clauses import Wording, read
from app.answer.claims.computations import Worked, borne_out
from app.answer.claims.facts import Fact, Line, read_source
from app.answer.claims.grounds import Grounds
from app.answer.claims.judging import judge
from app.answer.claims.meaning import Closeness
from app.answer.claims.queries import queries_by_source, read_result
from app.answer.claims.sentences import Sentence, sentences_of
from app.answer.claims.struck import tells_of_a_strike
from app.answer.claims.verdicts import Fault, Given, Verdict
from app.answer.reply import Computation
from app.answer.sources import Source
from app.answer.toolbox import Calculation
from app.document.terms import Tokenizer, all_words

MIN_CLAIM_WORDS = 3  # beside other sentences, an uncited one with fewer is a connective


@dataclass(frozen=True, slots=True)
class Finding:
    """What the check makes of a sentence."""

    sentence: Sentence
    is_supported: bool | None  # None if it asserts nothing that can be checked
    cites: Sequence[int]  # the sources that it is to cite
    lines: Sequence[Line] = ()  # to quote from them


@dataclass(frozen=True, slots=True)
class Review:
    findings: Sequence[Finding]
    worked: Worked | None  # a tool's computation that the sources bear out, or else the check's own


class Reviewer:
    """Holds what has been read of the sources, for the sentences of one answer."""

    def __init__(
        self,
        sources: Sequence[Source],
        tokenizer: Tokenizer,
        closeness: Closeness,
        calculations: Sequence[Calculation] = (),
    ):
        self._queries = queries_by_source(calculations, sources)
        self._sources = {source.number: source for source in sources}
        self._tokenizer = tokenizer
        self._closeness = closeness
        self._read: dict[tuple[int, bool], tuple[list[Line], list[Fact]]] = {}

    async def review(
        self,
        answer: str,
        question: str = "",
        computation: Computation | None = None,
        *,
        is_cut: bool = False,
    ) -> Review:
        """Return a finding for each sentence. ``is_cut`` says that the last may be unfinished."""
        asked = read(question, self._tokenizer)
        given = Given(asked, self._tokenizer)
        if computation:
            facts = (await self._grounds(self._sources)).facts
            said = read(answer, self._tokenizer)
            given = replace(given, worked=borne_out(computation, facts, asked, said))
        found = list(sentences_of(answer, is_cut=is_cut))
        claims = [read(sentence.claim, self._tokenizer) for sentence in found]
        is_alone = sum(bool(claim.keys) for claim in claims) <= 1
        findings, checked = [], None
        for sentence, claim in zip(found, claims, strict=True):
            if not (claim.keys or (sentence.cited and not sentence.admits_a_gap)):
                findings.append(Finding(sentence, None, sentence.cited))
                continue
            verdict, cites = await self._judge(sentence, claim, given)
            is_excused = not claim.keys or _is_excused(sentence, claim, verdict, is_alone)
            is_supported = None if is_excused else not verdict.fault
            cites = sentence.cited if is_excused else cites
            findings.append(Finding(sentence, is_supported, cites, verdict.lines))
            checked = (verdict.worked if is_supported else None) or checked
            if claim.keys:
                given = replace(given, is_first=False, stated=[*given.stated, *verdict.facts])
        return Review(findings, given.worked or checked)

    async def _judge(
        self, sentence: Sentence, claim: Wording, given: Given
    ) -> tuple[Verdict, Sequence[int]]:
        """Judge a sentence by the sources that it cites and, failing that, by all."""
        own = [number for number in dict.fromkeys(sentence.cited) if number in self._sources]
        verdict, with_struck = None, tells_of_a_strike(sentence.claim)
        if own:
            grounds = await self._grounds(own, with_struck=with_struck)
            verdict = await judge(claim, grounds, given, self._closeness, is_cited=True)
            if not verdict.fault:
                behind = [fact.line.source.number for fact in verdict.facts]
                return verdict, [*dict.fromkeys([*sentence.cited, *behind])]
        if verdict is None or len(own) < len(self._sources):
            grounds = await self._grounds(self._sources, with_struck=with_struck)
            wider = await judge(claim, grounds, given, self._closeness, is_cited=False)
            if not wider.fault and wider.lines:
                return wider, [*dict.fromkeys(line.source.number for line in wider.lines)]
            verdict = verdict or replace(wider, fault=wider.fault or Fault.WORDS)
        return verdict, sentence.cited

    async def _grounds(self, numbers: Iterable[int], *, with_struck: bool = False) -> Grounds:
        lines, facts = [], []
        for number in numbers:
            key = (number, with_struck and bool(self._sources[number].struck))
            if key not in self._read:
                self._read[key] = await asyncio.to_thread(self._read_source, *key)
            lines += self._read[key][0]
            facts += self._read[key][1]
        return Grounds(lines, facts)

    def _read_source(self, number: int, with_struck: bool) -> tuple[list[Line], list[Fact]]:
        source = self._sources[number]
        source = replace(source, reads_struck=True) if with_struck else source
        lines, facts = read_source(source, self._tokenizer)
        for query, span in self._queries.get(number, ()):
            more_lines, more_facts = read_result(query, source, span, self._tokenizer)
            lines, facts = [*lines, *more_lines], [*facts, *more_facts]
        return lines, facts


def _is_excused(sentence: Sentence, claim: Wording, verdict: Verdict, is_alone: bool) -> bool:
    """Tell whether a sentence is too slight, or too incomplete, to be held to its fault."""
    is_slight = len(all_words(claim.text)) < MIN_CLAIM_WORDS and not claim.figures
    if sentence.is_unfinished:  # its "not" or its subject may have been still to come
        return verdict.fault not in (Fault.FIGURE, Fault.PERIOD) and bool(
            verdict.fault or is_slight
        )
    is_connective = is_slight and not sentence.cited and (sentence.admits_a_gap or not is_alone)
    return is_connective and not sentence.is_item and verdict.fault is Fault.WORDS
