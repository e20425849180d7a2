"""Find the statement or the cell that a claim's figure or date belongs to. Pure.

That a source has the number is not enough. It must be for the same period, and no other number
may fit the claim's words better.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from app.answer.claims.clauses import Wording, is_loose, key_of, numbers_a_part, only_words, read
from app.answer.claims.dates import Periods, disagree, periods_by_figure, periods_of
from app.answer.claims.facts import Fact, Keys, neighbours_of, reach_of
from app.answer.claims.grounds import Grounds
from app.answer.measures import COUNT, PERCENT
from app.answer.periods import Mention
from app.answer.pins import spells_out
from app.answer.quantities import Figure
from app.document.language import is_chinese

# What a claim's word counts for, by where it is. Set on the tuning half of the benchmark.
INHERITED = 0.9  # in a clause before the figure's own, or in its row group
CONTRASTED = 0.3  # the same, if the claim has none of the words that set the later clause apart
AROUND = 0.3  # in a heading, a caption or the sentence before
ELSEWHERE = 0.3  # the word is in another of the claim's clauses
NEIGHBOUR = 0.3  # the same word stands next to both figures
UNEXPLAINED = 0.15  # the doubt from a word that the sources lack, since it may be a synonym
MARGIN = 1.5  # how many times more must speak for a rival than against it

_CHANGES = read("rise fall change difference 变化 变动 差额 相差").keys
_ALSO_CHANGES = read("up down higher lower more less by inc dec variance yoy 同比 环比 增减").keys
_AVERAGES = read("average mean 平均").keys


@dataclass(frozen=True, slots=True)
class Assertion:
    """A figure or a date of a claim, and the words that say what it is."""

    stated: Figure | Mention
    near: Keys
    far: Keys
    periods: Periods
    neighbours: Keys
    names: frozenset[tuple[str, str]]  # each one's key, and how it is written
    is_alone: bool  # the claim has no other figure
    numbers_a_part: bool  # as in "article 12", which only has to exist


def assertions(claim: Wording, question: Wording | None = None) -> Iterator[Assertion]:
    """Yield a claim's figures and then its dates. A lone figure answers the question, if given."""
    periods = periods_by_figure(claim.text, claim.figures, claim.periods)
    names = frozenset((w.key, claim.text[w.start : w.end]) for w in claim.words if w.is_name)
    everything: list[Figure | Mention] = [*claim.figures, *claim.periods]
    for stated in everything:
        near = frozenset().union(*(clause.keys for clause in reach_of(claim, stated)[0]))
        own = periods[stated] if isinstance(stated, Figure) else frozenset()
        if question and len(claim.figures) == 1 and isinstance(stated, Figure):
            own = own or periods_of(question.periods)
        if isinstance(stated, Figure) and stated.text[:3].isalpha() and stated.text[:3].isupper():
            near |= {stated.text[:3].lower()}  # a currency may name a row: "Zone EUR 9,467"
        if question and not only_words(claim.keys):
            near |= question.keys
        yield Assertion(
            stated,
            near - {key_of(stated)},
            claim.keys - near,
            own,
            neighbours_of(claim.text, stated),
            names,
            claim.figures == [stated],
            numbers_a_part(claim.text, stated),
        )


def same_value(stated: Figure | Mention, fact: Fact) -> bool:
    other = fact.stated
    if isinstance(stated, Mention):
        if isinstance(other, Mention):
            return stated.term == other.term
        is_amount = stated.kind == "year" and not fact.is_incidental  # as 2000 may be
        return is_amount and stated.number == other.value
    if isinstance(other, Mention):
        return False
    is_bare = other.text[0].isdigit() and other.text[-1].isdigit()
    if fact.column and is_bare and stated.kind in (PERCENT, COUNT):
        other = replace(other, measure=None)  # a column's unit need not hold for every row
    if fact.column and other.scale == 1 and not fact.scales and stated.number == other.number:
        return stated.restates(other, stated.scale)  # the table's scale may be on another page
    return any(stated.restates(other, scale) for scale in (1, *fact.scales))


def fact_behind(assertion: Assertion, grounds: Grounds) -> Fact | None:
    """Return the fact that bears an assertion out."""
    timely = [fact for fact in grounds.facts if not disagree(assertion.periods, fact.periods)]
    same = [fact for fact in timely if same_value(assertion.stated, fact)]
    same.sort(key=lambda fact: -fit(assertion, fact, grounds))
    if assertion.numbers_a_part:
        return next(iter(same), None)
    others = [fact for fact in timely if not fact.is_incidental and fact not in same]
    if isinstance(assertion.stated, Mention):  # "from 2021 to 2022" says the same of both
        others = [fact for fact in others if key_of(fact.stated) not in assertion.near]
    for fact in same:
        if fact.numbers_a_part or _is_worked_from(assertion, fact) or _is_beside(assertion, fact):
            continue
        rivals = [other for other in others if _is_comparable(assertion.stated, fact, other)]
        rivals = [other for other in rivals if not _is_its_counterpart(assertion, fact, other)]
        if not _is_of_another_name(assertion, fact, rivals, grounds) and not any(
            fits_better(assertion, rival, fact, grounds) for rival in rivals
        ):
            return fact
    return None


def is_miscounted(assertion: Assertion, grounds: Grounds) -> bool:
    """Tell whether a loose figure, as in "three steps", is given otherwise of the same things."""
    counted = {word for word in assertion.neighbours if word.startswith(">")}
    return isinstance(stated := assertion.stated, Figure) and any(
        isinstance(fact.stated, Figure)
        and not fact.is_incidental
        and fact.stated.kind == stated.kind
        and (counted & fact.neighbours or (stated.measure and stated.number > 1))
        and 2 * len(assertion.near & fact.near) > len(assertion.near)
        for fact in grounds.facts
    )


def fit(assertion: Assertion, fact: Fact, grounds: Grounds) -> float:
    """Weigh the assertion's words that are said of a fact."""
    return sum(_credits(assertion, fact, grounds).values())


def fits_better(assertion: Assertion, rival: Fact, fact: Fact, grounds: Grounds) -> bool:
    """Tell whether an assertion's words are plainly those of a rival, and not of the fact."""
    mine, theirs = _credits(assertion, fact, grounds), _credits(assertion, rival, grounds)
    # Within one sentence, the claim's other clauses may be about the rival itself.
    is_one_sentence = rival.line is fact.line and not fact.column
    telling = mine.keys() - assertion.far if is_one_sentence else mine.keys()
    gain = sum(max(theirs[key] - mine[key], 0) for key in telling)
    loss = sum(max(mine[key] - theirs[key], 0) for key in mine)
    if rival.column and fact.column:
        named, rival_named = _named(assertion, fact, rival), _named(assertion, rival, fact)
        if rival_named == 1 > named and gain >= loss:  # "Revenue", and not "Deferred revenue"
            return True
        return gain > MARGIN * loss and rival_named >= max(named, 0.5)
    doubt = UNEXPLAINED * len(only_words(assertion.near) - grounds.holds)
    return gain > MARGIN * loss + doubt


def _credits(assertion: Assertion, fact: Fact, grounds: Grounds) -> dict[str, float]:
    """Return what each of an assertion's words counts for, as a sign that it means this fact."""
    is_contrasted = fact.apart and fact.apart.isdisjoint(assertion.near | assertion.far)
    inherited = CONTRASTED if is_contrasted else INHERITED

    def credit(key: str) -> float:
        if key in fact.near:
            return 1
        return inherited if key in fact.inherited else AROUND * (key in fact.line.setting)

    credits = {key: NEIGHBOUR * (key in fact.neighbours) for key in assertion.neighbours}
    for keys, share in ((assertion.far, ELSEWHERE), (assertion.near, 1)):
        credits.update((key, share * credit(key) * grounds.weight([key])) for key in keys)
    return credits


def _named(assertion: Assertion, cell: Fact, other: Fact) -> float:
    """Return how fully an assertion names the row or column that sets a cell apart from another."""
    said = assertion.near | assertion.far
    apart = (name for name in cell.names if name and name not in other.names)
    return max((len(name & said) / len(name) for name in apart), default=0)


def _is_comparable(stated: Figure | Mention, fact: Fact, other: Fact) -> bool:
    """Tell whether another fact could have stood in the claim's place."""
    if isinstance(stated, Mention) or isinstance(other.stated, Mention):
        return type(stated) is type(other.stated) and stated.kind == other.stated.kind
    if is_loose(other.stated) and not is_loose(stated):
        return False
    is_any_cell = other.column is not None and not (stated.kind and other.stated.kind)
    return is_any_cell or other.stated.kind in (stated.kind, fact.stated.kind)


def _is_its_counterpart(assertion: Assertion, fact: Fact, other: Fact) -> bool:
    """Tell the other figure of "from 15 to 20 days", where two texts say each of one thing."""
    is_elsewhere = fact.line.source.chunk.revision_id != other.line.source.chunk.revision_id
    is_of_the_same = only_words(fact.near) == only_words(other.near)
    return (
        is_elsewhere and is_of_the_same and key_of(other.stated) in assertion.near | assertion.far
    )


def _is_worked_from(assertion: Assertion, fact: Fact) -> bool:
    """Tell whether the claim gives as a change or an average what the source gives as a level."""
    if isinstance(assertion.stated, Mention) or not fact.periods:
        return False
    spans_years = sum(kind == "year" for kind, _ in assertion.periods) > 1
    is_level = assertion.neighbours & {"<to", "<from", "<到", "<至"}
    is_change = assertion.neighbours & {"<by", "<了"} or (spans_years and not is_level)
    said = fact.near | fact.inherited
    if is_change and assertion.near & _CHANGES:
        return said.isdisjoint(_CHANGES | _ALSO_CHANGES)
    return spans_years and bool(assertion.near & _AVERAGES) and said.isdisjoint(_AVERAGES)


def _is_beside(assertion: Assertion, cell: Fact) -> bool:
    """Tell whether a claim names another column than the cell's, even one that is empty there."""
    if not (cell.column and assertion.is_alone):
        return False
    *row, own = map(only_words, cell.labels)
    said = assertion.near | assertion.far
    named = (header for header in cell.line.headers if header and header <= said)
    return bool(own - said) and any(own & said < header and header not in row for header in named)


def _is_of_another_name(
    assertion: Assertion, cell: Fact, rivals: Sequence[Fact], grounds: Grounds
) -> bool:
    """Tell whether a name that the sources lack is all that could choose a cell among its like."""
    text = cell.line.source.chunk.content
    unknown = (name for key, name in assertion.names if key not in grounds.holds)
    if not cell.column or all(spells_out(text, name) for name in unknown):
        return False
    if is_chinese(text) == all(map(str.isascii, assertion.near)):
        return False  # it may be the cell's own name, translated
    own = fit(assertion, cell, grounds)
    return any(
        rival.column
        and [*map(only_words, rival.labels)] != [*map(only_words, cell.labels)]
        and fit(assertion, rival, grounds) >= own
        for rival in rivals
    )
