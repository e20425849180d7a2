"""Make a follow-up stand alone, with no chat model.

The earlier turn supplies the topic, the new words decide, and a change of topic drops the old one.
"""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from app.answer.matching import Matcher
from app.answer.pins import NAME, TAGGED, Pin, pins_in
from app.answer.sources import text_of
from app.document.folding import fold
from app.document.references import citations, cited_references
from app.document.spans import one_line
from app.document.terms import words
from app.search.clauses import without_citations
from app.search.frames import is_question, topic_words
from app.search.results import Hit

OWN_WORDS = 3  # a question with more stands alone, even if it has an "it"
TOPIC_LENGTH = 300  # characters of an earlier question
HELD = 0.5  # of its words, for a passage to be about a topic

_GOES_ON = re.compile(r"^(?:and|(?:what|how) about)\b|^那(?![个些])|^还有|呢\W*$")
_HOW = re.compile(r"\bhow \w+", re.IGNORECASE)
_PRONOUN = re.compile(
    r"\bit\b(?! \w+ (?:to|that)\b)"  # it points nowhere in "does it take to" and "is it true that"
    r"|\b(?:its|they|them|their|he|him|his|she|her|th(?:at|is) one)\b|\bth(?:at|is|ose|ese)\W*$"
    r"|(?<!其)[它他她](?!人)|[这那][个些]"
)

Search = Callable[[str], Awaitable[Sequence[Hit]]]


class Leaning(Enum):
    """How a question depends on the one before."""

    NOT_AT_ALL = auto()
    SAME_TOPIC = auto()  # "How do I update it?"
    SAME_QUESTION = auto()  # "And in 2022?", "What about the motor?"
    PERHAPS = auto()  # "How long?" does, and "Parking fees?" does not


@dataclass(frozen=True, slots=True)
class Resolved:
    question: str
    latest: str | None = None  # the follow-up's own words, if the question has others too
    turns: tuple[str, ...] = ()  # what each turn has added to the question, if several have


def leaning_of(question: str) -> Leaning:
    pins, cited = pins_in(question), [*citations(question)]
    rest = without_citations(question, cited) if cited else _without(question, pins)
    rest = fold(rest).strip()  # only now, since "IT" is no pronoun
    own, goes_on = topic_words(rest), _GOES_ON.search(rest)
    if cited_references(question):  # "第五条呢？" is of the same law
        return Leaning.SAME_QUESTION if cited and goes_on and not own else Leaning.NOT_AT_ALL
    if len(own) > OWN_WORDS:
        return Leaning.NOT_AT_ALL
    if _PRONOUN.search(rest):
        return Leaning.SAME_TOPIC
    if goes_on:
        return Leaning.SAME_QUESTION
    asks = own or pins or is_question(question) or not words(question)  # "Thanks!" does not
    return Leaning.PERHAPS if asks and len(words(question)) < OWN_WORDS else Leaning.NOT_AT_ALL


async def resolve(
    question: str, earlier: Sequence[str], search: Search, matcher: Matcher
) -> Resolved:
    """Return the question to search for. ``search`` tells what the documents have on a topic."""
    leaning = leaning_of(question)
    if not earlier or leaning is Leaning.NOT_AT_ALL:
        return Resolved(question)
    question = one_line(question)
    before, new = last_asked(earlier), _without(question, pins_in(question))
    if leaning is Leaning.SAME_QUESTION:
        joined = _again(before, question)
        if cited_references(question) or not topic_words(new):
            return _of_turns(joined)
    topic = _topic(before, question, await search(one_line(before)), matcher)
    if leaning is not Leaning.SAME_QUESTION:
        joined = f"{topic}:\n{question}"
    if not topic_words(new):
        return _of_turns(joined)
    if leaning is not Leaning.SAME_TOPIC:
        texts, known = map(text_of, await search(one_line(joined))), topic_words(before)
        said = " ".join(word for word in topic_words(new) if word not in known)
        shares = [(matcher.coverage(topic, t), matcher.coverage(said, t)) for t in texts]
        if not any(min(pair) >= HELD for pair in shares):
            return Resolved(question)
    return _of_turns(joined, question)


def _of_turns(lines: str, latest: str | None = None) -> Resolved:
    return Resolved(lines.replace("\n", " "), latest, tuple(lines.split("\n")))


def last_asked(earlier: Sequence[str]) -> str:
    """Return the last question that stood alone, as those after it have varied it.

    The words that a later turn has added are on a line of their own.
    """
    asked = one_line(earlier[0])[:TOPIC_LENGTH]
    for question in map(one_line, earlier[1:]):
        leaning = leaning_of(question)
        if leaning is Leaning.SAME_QUESTION:
            asked = _again(asked, question)[-TOPIC_LENGTH:]
        elif leaning is not Leaning.SAME_TOPIC and _names_a_topic(question):
            asked = question[:TOPIC_LENGTH]
    return asked


def _names_a_topic(question: str) -> bool:
    """Tell "Where is the printer?" from "How long?" and "Thanks!"."""
    return bool(topic_words(_HOW.sub("", question)))


def _again(before: str, question: str) -> str:
    """Ask the earlier question again, with the new year, code or name in place of the old."""
    if cited := [*citations(question)]:
        clause, replaced = question[cited[0].start : cited[-1].end], [*citations(before)]
        if not replaced:
            return f"{before} {clause}"
        return before[: replaced[0].start] + clause + before[replaced[-1].end :]
    new = pins_in(question)
    for kind in dict.fromkeys(pin.kind for pin in new):
        if old := [pin for pin in pins_in(before) if pin.kind == kind]:
            old = _last_name(before, old) if kind == NAME else old
            wording = " ".join(pin.wording for pin in new if pin.kind == kind)
            before = before[: old[0].start] + wording + before[old[-1].end :]
            question = _without(question, [p for p in pins_in(question) if p.kind == kind])
    return f"{before}\n{question}" if pins_in(question) or topic_words(question) else before


def _last_name(text: str, names: list[Pin]) -> list[Pin]:
    """Return the words of the last name, which may be several: Zone EUR."""
    first = len(names) - 1
    while first and text[names[first - 1].end : names[first].start].isspace():
        first -= 1
    return names[first:]


def _topic(before: str, question: str, hits: Sequence[Hit], matcher: Matcher) -> str:
    """Return what the earlier question was about: its words that head the section it led to.

    What it pinned down stays, unless the follow-up pins down another of the kind.
    """
    pins, replaced = pins_in(before), {pin.kind for pin in pins_in(question)} - {NAME, TAGGED}
    asked = topic_words(_without(before, pins))
    path = hits[0].chunk.node_path if hits else ""
    heading = [word for word in asked if matcher.coverage(word, path) == 1]
    kept = [pin.wording for pin in pins if pin.kind not in replaced]
    return " ".join(dict.fromkeys([*kept, *(heading or asked)]))


def _without(text: str, pins: Sequence[Pin]) -> str:
    for pin in sorted(pins, key=lambda pin: -pin.start):
        text = f"{text[: pin.start]} {text[pin.end :]}"
    return text
