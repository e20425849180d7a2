"""Read running text as words, leaving out what is only layout or Markdown."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from app.document.folding import HAN, fold
from app.document.references import citations
from app.document.sentences import Range

NUMERALS = "零〇一二两三四五六七八九十百千万亿壹贰叁肆伍陆柒捌玖拾佰仟"

_LETTER = rf"[^\W\d_{HAN}〇\u3040-\u30ff]"
_WORD = re.compile(
    rf"""(?:(?<![0-9A-Za-z%)])[-−+±])?[$¥￥€£]?\d+(?:[.．,:/\u00a0\u2009\u202f]\d+)*[%％‰]?
      | (?:[百千万]分之)?[{NUMERALS}](?:[ ]?[{NUMERALS}])*(?:点[{NUMERALS}]+)?
      | {_LETTER}+(?:['’]{_LETTER}+)?
      | [^\s\u200b-\u200f\u2060\ufe0f]""",
    re.VERBOSE,
)
# What a pattern's groups match is markup. Stars between figures multiply, so they stay.
_MARKUP = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"(\\)[!-/:-@\[-`{-~\n]",
        r"(?<![0-9A-Za-z\\*])(\*{1,3})(?=[^\s*])[^*]*?(?<=[^\s\\*])(\1)(?![0-9*])",
        r"(?<![0-9\\*])(\*\*)(?=[^\s*]).*?(?<=[^\s\\])(\*\*)",
        r"(?<![\w\\])(_{1,3})(?=[^\s_])[^_]*?(?<=[^\s\\_])(\1)(?!\w)",
        r"(`+)[^`]+(\1)",
        r"(!\[)(?:\\.|[^\[\]\\])*(\]\([^()]*\))",
        r"(\[)[^\[\]]*(\])\([^()\s]*\)",
        r"(</?(?:b|i|u|em|strong|br ?/?)>)",
        r"^[ ]*((?:>[ ]?)+)(?![ ]*[\d=])",
        r"^[ ]*(#{1,6}[ ]|[•·●○■□◆▪◦\ue000-\uf8ff]|[-*+][ ](?!\d)|[-*_]{3,}$)",
        r"((?:[.·…][ ]?){4,}|(?<=[ ])…(?=[ ]\w+$))",  # a leader, as long as the line lets it be
    )
]
_MAY_HAVE_MARKUP = re.compile(r"[^\w\s,，。、；：（）]|_")
_ADDRESS = re.compile(r"(?<=\])\([^()\s]*\)")
# Cited numbers that `citations` leaves out: "Articles 8 and 9", "see 14.2", 详见14.2.
_CITED_FIGURES = re.compile(
    r"(?:\b(?:articles|clauses|sections|chapters|paragraphs?) |(?:\bsee |[参详]见 ?)(?=\d+\.\d))"
    r"\d[\d.]*(?:(?:,|,? and|,? or| to) \d[\d.]*)*",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"\d+(?:\.\d+)*")
_STRUCK = re.compile(r"(~~|<del>|<s>)(?=\S).+?(~~|</del>|</s>)", re.DOTALL)
_LOOKALIKES = str.maketrans("‐‑‒–−﹘‘’ʼ“”", "------'''\"\"")
_KEPT_APART = re.compile("([⁰¹²³⁴-₎①-⑳])")  # folding would make 10² a hundred and two
_RADICAL = re.compile("[\u2e80-\u2eff]")
_BLANK = " "


class Role(Enum):
    TEXT = auto()
    LABEL = auto()  # the number of a clause or an item
    CITATION = auto()  # such a number, mentioned
    ADDRESS = auto()  # of a link


class Word(NamedTuple):
    """A word, a figure, a Chinese character or a sign."""

    start: int
    end: int
    key: str  # the same however it is typeset
    role: Role = Role.TEXT

    @property
    def shape(self) -> str:
        """What it is aligned by. Numbers of clauses all look alike, since they shift."""
        return self.key if self.role in (Role.TEXT, Role.ADDRESS) else "§"


def read_words(text: str, start: int, end: int) -> list[Word]:
    """Return the words of a stretch of Markdown."""
    source = without_markup(text[start:end])
    struck = list(_STRUCK.finditer(source))
    source = _blanked(source, [match.span(group) for match in struck for group in (1, 2)])
    wholes = [(found.start, found.end, Role.CITATION) for found in citations(source)]
    for cited in _CITED_FIGURES.finditer(source):
        wholes += [(*m.span(), Role.CITATION) for m in _FIGURE.finditer(source, *cited.span())]
    links = _ADDRESS.finditer(text[start:end])
    wholes += [(*link.span(), Role.ADDRESS) for link in links if source[link.start()] == "("]
    words: list[Word] = []
    done = 0
    for low, high, role in sorted(wholes, key=lambda whole: whole[0]):
        if low >= done:
            words += plain_words(source, done, low, start)
            words.append(Word(start + low, start + high, key_of(source[low:high]), role))
            done = high
    words += plain_words(source, done, len(source), start)
    for match in struck:
        words = list(_struck(words, start + match.start(), start + match.end()))
    return words


def plain_words(text: str, start: int, end: int, offset: int = 0) -> list[Word]:
    """Return the words of a stretch that has no markup, in a text that starts at ``offset``."""
    found = _WORD.finditer(text, start, end)
    return [Word(offset + match.start(), offset + match.end(), key_of(match[0])) for match in found]


def without_markup(markdown: str) -> str:
    """Put spaces in place of the marks of emphasis, escapes and the like, so offsets stay."""
    if not _MAY_HAVE_MARKUP.search(markdown):
        return markdown
    for pattern in _MARKUP:
        groups = range(1, pattern.groups + 1)
        if spans := [match.span(n) for match in pattern.finditer(markdown) for n in groups]:
            markdown = _blanked(markdown, spans)
    return markdown


@lru_cache(maxsize=65536)
def key_of(written: str) -> str:
    """Drop spaces, and fold widths, ligatures and look-alikes. Case stays: mW is not MW."""
    parts = _KEPT_APART.split("".join(written.split()))
    key = "".join(p if n % 2 else unicodedata.normalize("NFKC", p) for n, p in enumerate(parts))
    return _RADICAL.sub(lambda radical: fold(radical[0]), key).translate(_LOOKALIKES)


def spelling(words: Sequence[Word], text: str, *, is_typeset: bool) -> str:
    """Join words so that two runs are equal if only their line ends differ.

    A PDF does not say whether a hyphen or a space at a line's end belongs to the text, so if
    either side ``is_typeset``, none between letters counts. Those between figures always do.
    """
    pieces: list[str] = []
    is_broken = False
    words = [word for word in words if word.role is not Role.ADDRESS]
    for number, word in enumerate(words):
        last = pieces[-1][-1] if pieces else _BLANK
        if word.key == "-" and last.isalpha() and words[number - 1].end == word.start:
            after = words[number + 1].key[0] if number + 1 < len(words) else _BLANK
            if is_broken := after.isalpha() and (is_typeset or text[word.end].isspace()):
                continue
        first = word.key[0]
        are_letters = (last + first).isascii() and (last + first).isalpha()
        is_spaced = are_letters and any(map(str.isspace, text[words[number - 1].end : word.start]))
        if (last + first).isdecimal() or (is_spaced and not (is_typeset or is_broken)):
            pieces.append(_BLANK)
        pieces.append(word.key)
        is_broken = False
    return "".join(pieces)


def _blanked(text: str, spans: Sequence[Range]) -> str:
    pieces, done = [], 0
    for start, end in spans:
        pieces += [text[done:start], _BLANK * (end - start)]
        done = end
    return "".join([*pieces, text[done:]])


def _struck(words: Sequence[Word], start: int, end: int) -> Iterator[Word]:
    """Make the words of a struck run differ from plain ones, and give its marks to its ends."""
    for number, word in enumerate(words):
        if start <= word.start < end:
            is_first = number == 0 or words[number - 1].start < start
            is_last = number + 1 == len(words) or words[number + 1].start >= end
            yield Word(
                start if is_first else word.start, end if is_last else word.end, f"~{word.key}"
            )
        else:
            yield word
