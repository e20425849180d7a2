"""Map the many spellings of a character to one, for matching only: stored text is never folded."""

import re
import unicodedata
from functools import cache

import opencc

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"

# PDF fonts often map characters to these look-alike radicals, which NFKC leaves alone.
_RADICALS = dict(
    zip(
        "⺁⺇⺌⺎⺐⺒⺓⺝⺟⺠⺪⺮⻁⻄⻅⻆⻉⻋⻐⻑⻒⻓⻔⻗⻘⻙⻚⻛⻜⻝⻡⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲⻳",
        "厂几小兀尢巳幺月母民疋竹虎西见角贝车钅长长长门雨青韦页风飞食首马骨鬼鱼鸟卤麦黄黾齐齐齿齿龙龙龟龟龟",
        strict=True,
    )
)
_TABLE = str.maketrans(
    {
        **_RADICALS,
        **dict.fromkeys("‐‑‒–−﹘", "-"),
        **dict.fromkeys("‘’ʼ", "'"),
        **dict.fromkeys("\u200b\u200c\u200d\u200e\u200f\u2060\ufe0f"),
    }
)
_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_CYRILLIC = str.maketrans("авекмнорстухі", "abekmhopctyxi")
_MIXED_WORD = re.compile(r"\b(?=[\w-]*[a-z0-9])(?=[\w-]*[а-і])[авекмнорстухіa-z0-9-]+\b")
_HAN_RUN = re.compile(f"[{HAN}]+")


def fold(text: str) -> str:
    """Lower case, plain width, no accents, and simplified Chinese."""
    if text.isascii():
        return text.lower()
    text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    text = unicodedata.normalize("NFC", text).translate(_TABLE)
    if re.search("[а-і]", text):
        text = _MIXED_WORD.sub(lambda word: word[0].translate(_CYRILLIC), text)
    return str(_simplifier().convert(text)) if _HAN_RUN.search(text) else text


def squash(text: str) -> str:
    """Keep only letters and digits, to compare wording whatever its spacing and punctuation."""
    return "".join(filter(str.isalnum, fold(text)))


@cache
def _simplifier() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")
