"""Tell a sentence that gives struck words as current from one that says they are struck. Pure."""

import re
from collections.abc import Sequence

from app.answer.claims.clauses import Wording, only_words, read
from app.answer.claims.facts import Line
from app.answer.claims.grounds import Grounds

MIN_REVIVED = 0.5  # of the words that only a struck run has

_TELLS_OF_A_STRIKE = re.compile(
    r"~~|\b(?:struck|stricken|strike-?(?:out|through)|crossed[ -](?:out|through))\b"
    r"|删除线|划[掉去除]",
    re.IGNORECASE,
)


def tells_of_a_strike(sentence: str) -> bool:
    return _TELLS_OF_A_STRIKE.search(sentence) is not None


def revives(claim: Wording, lines: Sequence[Line], grounds: Grounds) -> bool:
    """Tell whether a claim asserts the words of a struck run, which its ``lines`` no longer have.

    "Not on Sundays" is a fair reading of a struck "and on Sundays".
    """
    sources = {line.source for line in grounds.lines if not line.source.reads_struck}
    asserted = {key for c in claim.clauses if not c.negations for key in c.keys}
    held = frozenset().union(*(line.wording.holds | line.setting for line in lines))
    for source in sources:
        for span in source.struck:
            own = only_words(read(source.text(*span)).keys) - held
            if own and len(own & asserted) > MIN_REVIVED * len(own):
                return True
    return False
