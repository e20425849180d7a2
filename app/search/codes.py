"""Tell the codes in a query, such as E-1042, from other words with digits, such as FY2017."""

import re
from dataclasses import dataclass

from app.document.folding import fold
from app.document.terms import Tokenizer, is_code, sure_terms

MAX_CODES = 16

_WORD = re.compile(r"[0-9A-Za-z０-９Ａ-Ｚａ-ｚ]+(?:[-_./‐‑－][0-9A-Za-z０-９Ａ-Ｚａ-ｚ]+)*")
_PARTS = re.compile(r"\d+|[a-z]+")
_PERIOD = r"""(?:[fca]ye?|[qh][1-4]|jan|feb|mar|apr|may|june?|july?|aug|sept?|oct|nov|dec
    |mid|pre|post|early|late|year|fiscal)"""
_DATE_OR_AMOUNT = re.compile(
    rf"""(?:{_PERIOD}[-_./]?(?:\d{{1,4}}[-_./]?){{0,2}}){{1,3}}
          (?<!\d)(?:19|20)?\d\d(?:[-/]\d+|[-_]?[qh][1-4])?
      | (?:usd|eur|gbp|rmb|cny|chf|jpy|hkd|inr|rs\.
          |top|under|over|page|pp?\.|no\.|fig\.?)-?[\d.]+\w*""",
    re.VERBOSE,
)
_SHAPE = re.compile(r"0x[0-9a-f]{2,}|[a-z].*\d.*\d.*\d.*|[a-z]{1,3}[-_]\d\d")
_CALLS_IT_A_CODE = re.compile(r"\b(?:errors?|codes?|faults?)\b|错误码?|故障码?|报错|代码|报警")


@dataclass(frozen=True, slots=True)
class Code:
    """A code that a query asks about, so that its absence is worth a notice."""

    wording: str
    term: str
    parts: tuple[str, ...]  # the terms of a text that has it with spaces, or within a longer code

    @property
    def series(self) -> str:
        """Its letters, which E-1042 and E-9999 share."""
        return re.sub(r"[\d.]", "", self.term)

    def is_in(self, text: str) -> bool:
        """Tell whether a text has it, however it is spaced: ISO9001 is in "ISO 9001:2015"."""
        parts = _PARTS.findall(fold(self.wording))
        parts = parts[1:] if self.term[0].isdigit() and parts[0] == "v" else parts
        pattern = r"(?<![a-z0-9])" + r"[\W_]{0,3}".join(parts) + r"(?!\d)"
        return re.search(pattern, re.sub(r"(?<=\d)(?=[a-z])", " ", fold(text))) is not None


def codes_in(text: str, tokenizer: Tokenizer) -> list[Code]:
    """Return a query's codes. One as short as E5 counts only if the query calls it a code."""
    is_announced = _CALLS_IT_A_CODE.search(fold(text))
    codes = []
    for wording in dict.fromkeys(_WORD.findall(text)):
        word = fold(wording)
        if not is_code(word) or len(word) > 80 or _DATE_OR_AMOUNT.fullmatch(word):
            continue
        if _SHAPE.fullmatch(word) or (
            is_announced and re.fullmatch(r"[a-gi-pr-uw-z]-?\d\d?", word)
        ):
            *parts, whole = sure_terms(word)
            term = (*tokenizer.concepts(word), whole)[0]
            codes.append(Code(wording, term, tuple(part for part in parts if part != "v")))
    return codes[:MAX_CODES]


def without_codes(text: str, codes: list[Code]) -> str:
    """Return a query without its codes, and without the words that call them so."""
    wordings = {code.wording for code in codes}
    rest = _WORD.sub(lambda word: " " if word[0] in wordings else word[0], text)
    return _CALLS_IT_A_CODE.sub(" ", fold(rest)) if codes else text
