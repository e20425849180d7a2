"""Tell when text that is moved off the line (Font > Advanced > Position) is raised or lowered."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from app.document.spans import Mark
from app.formats.word.fonts import Font

# Word moves text by 3 points unless told otherwise. Converters and equation editors nudge whole
# phrases by a point or two, to line them up.
_LEAST_SHIFT = 0.19  # of the size of the text beside it
_LEAST_SHIFT_IF_SMALLER = 0.09
_SMALLER = 0.9
_MAX_INDEX = 8  # characters, unless they are smaller


def shifted(runs: Sequence[tuple[str, Font]]) -> Iterator[tuple[int, Mark]]:
    """Yield the index and the mark of each run that is an exponent or an index.

    ``runs`` are those of a paragraph that hold words.
    """
    baseline = 0 if any(not font.shift for _, font in runs) else runs[0][1].shift
    beside = next(font for _, font in runs if font.shift == baseline)
    for shift, group in groupby(range(len(runs)), key=lambda n: runs[n][1].shift):
        indexes = list(group)
        if shift == baseline:
            beside = next((runs[n][1] for n in reversed(indexes) if not runs[n][1].script), beside)
            continue
        text = "".join(runs[n][0] for n in indexes).strip()
        size = max(runs[n][1].size for n in indexes) / beside.size
        distance = abs(shift - baseline) / beside.size
        if size <= _SMALLER:
            is_script = distance >= _LEAST_SHIFT_IF_SMALLER
        else:
            is_script = size <= 1 and distance >= _LEAST_SHIFT and _could_be_index(text)
        if is_script:
            mark = Mark.RAISED if shift > baseline else Mark.LOWERED
            yield from ((n, mark) for n in indexes if not runs[n][1].script)


def _could_be_index(text: str) -> bool:
    is_chinese = any(character >= "\u3000" for character in text)
    return len(text) <= _MAX_INDEX and not is_chinese and " " not in text
