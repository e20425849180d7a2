"""Tell Chinese text from other text."""

import re

from app.document.folding import HAN

WIDE_BYTES = 1.5  # of UTF-8 a character: Chinese has nearly 3, and English 1

_HAN = re.compile(f"[{HAN}]")
_WORD = re.compile("[A-Za-z]+")


def is_wide(text: str) -> bool:
    """Tell whether a text is in Chinese or a like script, by a test that SQL can make too."""
    return len(text.encode()) >= WIDE_BYTES * len(text)


def is_chinese(text: str) -> bool:
    """Tell whether a text is mainly Chinese.

    Its characters are counted against words, not letters, since Chinese is full of English names.
    """
    step = max(len(text) // 8, 500)
    sample = " ".join(text[start : start + 500] for start in range(0, len(text), step))
    return len(_HAN.findall(sample)) >= max(len(_WORD.findall(sample)), 1)
