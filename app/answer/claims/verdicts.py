"""What a sentence is judged with, and what comes of that."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from app.answer.claims.clauses import Wording
from app.answer.claims.computations import Worked
from app.answer.claims.facts import Fact, Line
from app.document.terms import Tokenizer


class Fault(StrEnum):
    FIGURE = "figure"
    PERIOD = "period"
    SUBJECT = "subject"
    NEGATION = "negation"
    STRUCK = "struck"
    WORDS = "words"  # the sources speak of something else


@dataclass(frozen=True, slots=True)
class Verdict:
    fault: Fault | None
    lines: Sequence[Line] = ()  # that the sentence rests on, or comes nearest to
    facts: Sequence[Fact] = ()  # that bear its figures out
    worked: Worked | None = None  # arithmetic that the model did itself, as the check redid it


@dataclass(frozen=True, slots=True)
class Given:
    """What a sentence may lean on besides its sources."""

    question: Wording
    tokenizer: Tokenizer
    is_first: bool = True  # so it is taken to answer the question
    stated: Sequence[Fact] = ()  # by the sentences before it
    worked: Worked | None = None
