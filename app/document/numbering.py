"""Recognise the number that opens a line: 第三章, 一、, （二）, 1.2.3, Chapter 4, IV."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

CLAUSE = "第条"

_ROMAN = {"I": 1, "V": 5, "X": 10, "L": 50}
_SPELT = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
sixteen seventeen eighteen nineteen twenty"""
_WORDS = _SPELT.split()
_SIMPLIFIED = str.maketrans(
    "編節條錄○壹贰貳叁參肆伍陆陸柒捌玖拾", "编节条录〇一二二三三四五六六七八九十"
)
_SEPARATORS = " \t\n.:、-–—"

_HAN = "[零〇一二两三四五六七八九十百千]{1,8}"
_NUMERAL = "(?=[IVXL])L?X{0,3}(?:IX|IV|V?I{0,3})"
_NAMED = "chapter|part|section|article|appendix|annex|schedule|item"
# Every line that has a label opens like this, and few others do.
_OPENING = re.compile(
    rf"(?:[第附(\d○壹贰貳叁參肆伍陆陸柒捌玖拾]|{_HAN}|[A-Z]\.|[IVXL]+\.|(?i:{_NAMED})\s)"
)

# Tried in order. A style of "" takes its name from the pattern's `unit` group.
_PATTERNS = [
    (style, re.compile(pattern))
    for style, pattern in (
        ("", rf"第\s*(?P<n>{_HAN}|\d{{1,4}})\s*(?P<unit>分编|部分|[编篇卷部章节条])(?:之{_HAN})?"),
        ("", rf"(?P<unit>附录|附件)\s*(?P<n>{_HAN}|\d{{1,3}}|[A-Z](?![A-Za-z]))"),
        (
            "",
            rf"(?i:(?P<unit>{_NAMED}))\s+(?P<n>\d{{1,3}}(?:\.\d{{1,3}})*|{_NUMERAL}|[A-Z]"
            rf"|(?i:{'|'.join(_WORDS)}))(?:(?<=\d)[A-Z])?(?![A-Za-z0-9])",
        ),
        ("一、", rf"(?P<n>{_HAN})\s*[、.]"),
        ("(一)", rf"\(\s*(?P<n>{_HAN})\s*\)"),
        ("(1)", r"\(\s*(?P<n>\d{1,3})\s*\)"),
        ("1)", r"(?P<n>\d{1,3})\s*\)"),
        ("1.1", r"(?P<n>(?:\d{1,3}|[A-Z])(?:\.\d{1,3}){1,7})(?![\d%])\.?(?=\s|$|[^\x00-\x7f])"),
        ("1.", r"(?P<n>\d{1,3})(?:\s*、|\.(?!\d)|(?=\s))"),
        ("I.", rf"(?P<n>{_NUMERAL})\.(?=\s)"),
        ("A.", r"(?P<n>[A-Z])\.(?=\s)"),
    )
]
_DIGIT_PATTERNS = [(style, pattern) for style, pattern in _PATTERNS if style.startswith("1")]


@dataclass(frozen=True, slots=True)
class Label:
    """A parsed number. Labels of one ``style`` are siblings: "第章", "一、", "1.1", "chapter"..."""

    style: str
    number: tuple[int, ...]
    rest: str  # the line after the label and its punctuation, with full-width forms folded
    spaced: bool  # whether anything separates the label from the rest

    def follows(self, other: "Label") -> bool:
        """Tell whether this is the next sibling of ``other``."""
        expected = (*other.number[:-1], other.number[-1] + 1)
        return self.style == other.style and self.number == expected


def parse_label(line: str) -> Label | None:
    # Most lines have no label, and folding the whole of a long one is slow.
    if not _OPENING.match(unicodedata.normalize("NFKC", line.lstrip()[:12])):
        return None
    folded = unicodedata.normalize("NFKC", line).strip()
    # Folding makes ① a plain 1, which would run into a title that starts with a digit.
    if (first := line.lstrip()[:1]) and "①" <= first <= "⑳":
        number = ord(first) - ord("①") + 1
        return Label("①", (number,), folded[len(str(number)) :].lstrip(_SEPARATORS), spaced=True)
    is_figure = folded[0].isdecimal()
    simplified = folded[:40] if is_figure else folded[:40].translate(_SIMPLIFIED)
    for style, pattern in _DIGIT_PATTERNS if is_figure else _PATTERNS:
        if match := pattern.match(simplified):
            tail = folded[match.end() :]
            rest = tail.lstrip(_SEPARATORS)
            try:
                parts = tuple(_value(part, style) for part in match["n"].split("."))
            except ValueError:  # 十十 is no number
                return None
            return Label(_style(style, match, len(parts)), parts, rest, spaced=rest != tail)
    return None


def _style(style: str, match: re.Match[str], depth: int) -> str:
    if style == "1.1":
        return ".".join("1" * depth)
    if style:
        return style
    unit = match["unit"].lower()
    return f"第{unit}" if match[0].startswith("第") else unit + ".1" * (depth - 1)


def _value(text: str, style: str) -> int:
    if text.isdecimal():
        return int(text)
    if text.lower() in _WORDS:
        return _WORDS.index(text.lower()) + 1
    if not text.isascii():
        return chinese_number(text)
    if style not in ("A.", "1.1") and set(text) <= _ROMAN.keys():
        values = [_ROMAN[letter] for letter in text]
        pairs = zip(values, [*values[1:], 0], strict=True)
        return sum(-value if value < following else value for value, following in pairs)
    return ord(text[0]) - ord("A") + 1


@lru_cache(maxsize=4096)
def chinese_number(text: str) -> int:
    """Return the value of 十二, 一百零五 or the digit-by-digit 一〇五, or raise ValueError."""
    import cn2an  # slow to import, and English text never needs it

    try:
        return int(cn2an.cn2an(text, "normal"))
    except KeyError as error:  # as it does for 十十三
        raise ValueError(text) from error
