"""Make a true statement false, with a figure, a year or a subject from elsewhere in its source.

The patterns are the benchmark's own, so that a form which the check cannot read is still mutated.
"""

import re
from collections.abc import Callable
from random import Random

import rjieba

_YEAR = re.compile(r"(?<![\d.,$A-Za-z])(?:19|20)\d\d(?![\d%]|[.,]\d)")
_DIGITS = re.compile(
    r"(?<![\dA-Za-z.,_\-第])\d+(?:,\d{3})*(?:\.\d+)?(?![\d.]*[A-Za-z]|\.\d| ?[月)）])"
)
_HAN_NUMBER = re.compile(
    r"(?<![第一二三四五六七八九十百千])[二两三四五六七八九十][一二三四五六七八九十百千]*(?=万?元|个月|[年日倍]|周岁)"
)
_NUMBER_WORD = re.compile(r"\b(?:two|three|four|five|six|seven|eight|nine|ten)\b")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][A-Za-z]+(?: [A-Z][A-Za-z]+){0,2}\b(?! [A-Z])")
_NOUN = re.compile(r"(?<=\b[Tt]he )[a-z]{4,}(?= (?:is|are|was|were|of|has|have|can|will|may)\b)")
_MONTH = re.compile("Jan|Feb|March|April|May|June|July|August|Sept|Octo|Novem|Decem")
_AFFIRMATIONS = (
    (r"\bcannot\b|\bcan't\b", "can"),
    (r"\b(?:[Dd]o|does|did)(?: not|n't) ", ""),
    (r" (?:not|never)\b(?! only)", ""),
    ("不得|不能", "可以"),
    ("没有", "有"),
    (r"不(?=[属承是会予适影再受符具支需])|未(?=[按经在履])", ""),
)
_DENIALS = (
    (r"\b(is|are|was|were|can|will|must|should|may)\b", r"\1 not"),
    ("可以|应当", "不得"),
    ("(?<![但于或还只])是|位于|属于", r"不\g<0>"),
)


def mutations(statement: str, source: str, chance: Random) -> dict[str, str]:
    made = {
        "figure": other_figure(statement, source, chance),
        "period": other_year(statement, source, chance),
        "subject": other_subject(statement, source, chance),
        "negation": negated(statement),
    }
    return {kind: text for kind, text in made.items() if text and text not in source}


def other_figure(statement: str, source: str, chance: Random) -> str | None:
    """Prefer a number that the source has with the same unit, then any that it has."""
    for pattern, spare in ((_DIGITS, "17"), (_HAN_NUMBER, "十七"), (_NUMBER_WORD, "twelve")):
        own = [m for m in pattern.finditer(statement) if m.start() and not _YEAR.fullmatch(m[0])]
        if not own:
            continue
        old = chance.choice(own)
        taken = {found[0] for found in own}
        others = [
            m for m in pattern.finditer(source) if m[0] not in taken and not _YEAR.match(m[0])
        ]
        unit = statement[old.end() : old.end() + 2].strip()[:1]
        alike = [m for m in others if source[m.end() : m.end() + 2].strip()[:1] == unit]
        new = chance.choice(alike or others)[0] if others else spare
        return _put(statement, old.span(), new) if new != old[0] else None
    return None


def other_year(statement: str, source: str, chance: Random) -> str | None:
    if not (own := list(_YEAR.finditer(statement))):
        return None
    old = chance.choice(own)
    others = sorted(set(_YEAR.findall(source)) - {found[0] for found in own})
    return _put(statement, old.span(), chance.choice(others or [str(int(old[0]) - 7)]))


def other_subject(statement: str, source: str, chance: Random) -> str | None:
    """Replace the first name or, with none, the first noun, by another of the source's."""
    finders: tuple[Callable[[str], list[str]], ...] = (
        lambda text: _tagged(text, ("nr", "ns", "nt")),
        lambda text: _tagged(text, ("n",)),
        lambda text: [n for n in _NAME.findall(text) if not _MONTH.match(n)],
        _NOUN.findall,
    )
    for find in finders:
        if own := find(statement):
            old, said = own[0], statement.lower()
            others = sorted({n for n in find(source) if n.lower() not in said and old not in n})
            if others:
                return statement.replace(old, chance.choice(others), 1)
    return None


def negated(statement: str) -> str | None:
    """Take a negation out or, with none, put one in."""
    for pattern, replacement in (*_AFFIRMATIONS, *_DENIALS):
        changed, count = re.subn(pattern, replacement, statement, count=1)
        if count:
            return changed
    return None


def _tagged(text: str, tags: tuple[str, ...]) -> list[str]:
    if text.isascii():
        return []
    return [word for word, tag in rjieba.tag(text) if tag in tags and len(word) > 1]


def _put(text: str, span: tuple[int, int], new: str) -> str:
    return text[: span[0]] + new + text[span[1] :]
