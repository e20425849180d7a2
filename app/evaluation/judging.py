"""Judge a reply against a question's labels, by a fixed rule and with no model. Pure."""

import re
from collections.abc import Sequence
from decimal import Decimal
from enum import StrEnum

from app.answer.markers import MARKER
from app.answer.reply import Answer
from app.document.folding import HAN, fold
from app.evaluation.dataset import Question
from app.evaluation.metrics import is_relevant
from app.evaluation.targets import Stretch, Target
from mulu.types import Grade

READ_LENGTH = 500  # characters of a reply or a quote, so that saying everything does not pay

_TOKEN = re.compile(
    rf"""(?P<figure>(?:(?<![^\W{HAN}])-)?(?:[0-9]{{1,3}}(?:,[0-9]{{3}})+(?![0-9])|[0-9]+)
                    (?:\.[0-9]+)?)
       | [零〇一二两三四五六七八九十百千]+ | [{HAN}] | [^\W0-9_{HAN}]+""",
    re.VERBOSE,
)


class Verdict(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    DECLINED = "declined"
    RIGHTLY_DECLINED = "rightly_declined"
    WRONGLY_ANSWERED = "wrongly_answered"
    FAILED = "failed"  # the chat model gave no reply


def judge(
    question: Question, answer: Answer, quotes: Sequence[Stretch], targets: Sequence[Target]
) -> tuple[Verdict, str]:
    """Return the verdict and, for a wrong reply, the reason. ``quotes`` are those that it cites."""
    if answer.grade is not Grade.ANSWER:
        return Verdict.RIGHTLY_DECLINED if question.unanswerable else Verdict.DECLINED, ""
    if question.unanswerable:
        return Verdict.WRONGLY_ANSWERED, "the documents hold no answer"
    said = MARKER.sub("", answer.text)
    if ruled_out := [value for value in question.forbidden if states(said, str(value))]:
        return Verdict.WRONG, f"it states {ruled_out[0]}"
    if question.values:
        fault = _missing_value(question.values, said[:READ_LENGTH], answer.short_answer)
    else:
        fault = _misplaced_quote(quotes, targets)
    return Verdict.WRONG if fault else Verdict.RIGHT, fault


def states(text: str, value: str) -> bool:
    """Tell whether a text holds a value, in whole words and whole figures."""
    said, wanted = _tokens(text), _tokens(value)
    starts = range(len(said) - len(wanted) + 1)
    return any(all(map(_is_same, said[at : at + len(wanted)], wanted)) for at in starts)


def _missing_value(values: Sequence[Sequence[str]], text: str, short_answer: str | None) -> str:
    """Say which value is missing. Where one is asked for, a short answer has to be that one."""
    subject = "it"
    if short_answer and len(values) == 1:
        subject, text = f"its short answer, {short_answer},", short_answer
    for spellings in values:
        if not any(states(text, spelling) for spelling in spellings):
            return f"{subject} lacks {' or '.join(spellings)}"
    return ""


def _misplaced_quote(quotes: Sequence[Stretch], targets: Sequence[Target]) -> str:
    if not quotes:
        return "it cites nothing"
    first = quotes[0]
    read = Stretch(first.document, first.start, min(first.end, first.start + READ_LENGTH))
    is_evidence = any(is_relevant(read, target) for target in targets)
    return "" if is_evidence else "its first quote is not the evidence"


def _tokens(text: str) -> list[str | Decimal]:
    found = _TOKEN.finditer(fold(text))
    return [Decimal(token[0].replace(",", "")) if token["figure"] else token[0] for token in found]


def _is_same(said: str | Decimal, wanted: str | Decimal) -> bool:
    """Compare two tokens. A figure that is wanted with decimals may be said with more."""
    if isinstance(said, Decimal) and isinstance(wanted, Decimal):
        exponent = int(wanted.as_tuple().exponent)
        return said == wanted or (exponent < 0 and abs(said - wanted) <= Decimal(f"0.5e{exponent}"))
    return said == wanted
