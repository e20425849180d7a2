"""Notice a figure that is given for one version of a document, and stated for another. Pure."""

from collections.abc import Mapping
from datetime import date

from app.answer.claims.clauses import Wording
from app.answer.claims.facts import Fact
from app.answer.claims.figures import Assertion, same_value
from app.answer.claims.grounds import Grounds
from app.answer.quantities import Figure
from app.answer.versions.whens import When, Which, whens_in

_FROM = frozenset({"<from", "<从", "<由"})
_TO = frozenset({"<to", "<到", "<至", "<为"})


def is_of_another_version(
    claim: Wording, found: Mapping[Assertion, Fact | None], grounds: Grounds
) -> bool:
    """Tell whether a claim puts a figure in the wrong version, or a change the wrong way round."""
    whens = _numbered(claim.text)
    amounts = {
        assertion: fact.line.source.chunk
        for assertion, fact in found.items()
        if fact and isinstance(assertion.stated, Figure) and not fact.line.is_label
        if not any(when.start <= assertion.stated.start < when.end for when in whens)
    }
    if len(named := {when.number for when in whens}) == len(amounts) == 1:
        ((assertion, chunk),) = amounts.items()
        if chunk.told_version and not _numbered(chunk.content):  # a product has versions too
            stating = (fact for fact in grounds.facts if same_value(assertion.stated, fact))
            return named.isdisjoint(fact.line.source.chunk.version for fact in stating)
    return any(
        was.document_id == now.document_id and (was.version or 0) > (now.version or 0)
        for before, was in amounts.items()
        for after, now in amounts.items()
        if before.neighbours & _FROM and after.neighbours & _TO
    )


def _numbered(text: str) -> list[When]:
    return [when for when in whens_in(text, date.today()) if when.which is Which.NUMBER]
