"""Find the abbreviations that a document defines, and index each form with the other.

English follows Schwartz and Hearst (2003), "A simple algorithm for identifying abbreviation
definitions in biomedical text".
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

import rjieba

from app.document.canonical import Canonical
from app.document.chunker import Chunk
from app.document.folding import HAN, fold, squash
from app.document.stopwords import STOP_WORDS
from app.document.terms import Tokenizer, sure_terms

MAX_ABBREVIATIONS = 500  # of a document, since each is looked for in every chunk
MAX_NAME = 40  # characters of a Chinese name
_REACH = 160  # characters before a bracket, within which the long form starts

_BRACKETS = re.compile(r"[(（]([^()（）\n]{2,120})[)）]")
_QUOTES = "\"'“”‘’「」《》*"
_LEAD_IN = re.compile(r"^(?:the|or|an?|hereinafter(?: referred to as)?(?: the)?) ", re.IGNORECASE)
_SHORT = re.compile(r"(?=(?:[^A-Z]*[A-Z]){2})[A-Za-z][A-Za-z0-9&/-]{1,9}")
_LAST_WORDS = re.compile(r"[A-Za-z0-9&/'’, -]*")  # matched backwards
_CALLED = re.compile(
    r"(?:以下|下文|本文)?(?:[简簡][称稱]|(?<=[下文])[称稱]|^下[称稱])[为為]?[:：]?"
)
_LAST_NAME = re.compile(rf"》[^《》\n]+《|[{HAN}A-Za-z0-9]+(?:[)）][{HAN}]{{2,4}}[(（][{HAN}]+)?")
_LINKS = "的 由 是 于 属于 归属于 与 和 及 向 对 为 在 根据 依据 按照 依照 或者 以及 经 将 系"
_BEFORE_A_NAME = frozenset(_LINKS.split())


def find_abbreviations(text: str) -> dict[str, str]:
    """Return the long form of each short one. One that is defined in two ways is left out."""
    meanings: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for match in _BRACKETS.finditer(text):
        before = text[max(match.start() - _REACH, 0) : match.start()].rstrip(" *")
        inside = match[1].strip()
        for short, long in (*_english(before, inside), *_chinese(before, inside)):
            meanings[short].setdefault(squash(" ".join(sure_terms(long)[:2])), long)
    sure = [(short, *longs.values()) for short, longs in meanings.items() if len(longs) == 1]
    return {pair[0]: pair[1] for pair in sure[:MAX_ABBREVIATIONS]}


def abbreviation_terms(
    canonical: Canonical,
    chunks: Sequence[Chunk],
    counts: Sequence[Counter[str]],
    tokenizer: Tokenizer,
) -> list[tuple[int, str]]:
    """Return the terms that chunks with one form lack of the other, with the chunks' numbers."""
    added = []
    for short, long in find_abbreviations(canonical.text).items():
        for written, other in ((short, long), (long, short)):
            terms = set(tokenizer.terms(other))
            holders: Sequence[int] = range(len(chunks))
            for needed in sure_terms(written):
                holders = [number for number in holders if needed in counts[number]]
            lacking = [number for number in holders if not counts[number].keys() >= terms]
            for number in lacking:
                chunk = chunks[number]
                if form_pattern(written).search(canonical.text, chunk.start, chunk.end):
                    added += [(number, term) for term in terms if term not in counts[number]]
    return list(dict.fromkeys(added))


@lru_cache(maxsize=256)
def form_pattern(form: str) -> re.Pattern[str]:
    """Return a pattern for a form or its plural. A short form keeps its case: IT is not "it"."""
    if _SHORT.fullmatch(form):
        return re.compile(rf"(?<![A-Za-z0-9]){re.escape(form)}s?(?![A-Za-z0-9])")
    if not form.isascii():
        return re.compile(re.escape(form))
    words = r"[\W_]{1,3}".join(re.findall(r"[A-Za-z0-9]+", form.removesuffix("s")))
    return re.compile(rf"(?<![a-z0-9]){words}s?(?![a-z0-9])", re.IGNORECASE)


def _english(before: str, inside: str) -> Iterator[tuple[str, str]]:
    """Yield the pair in "Paid Time Off (PTO)" or in "PTO (Paid Time Off)"."""
    first = _LEAD_IN.sub("", re.split("[,;，；] ?", inside)[0]).strip(_QUOTES)
    words = _last(_LAST_WORDS, before.rstrip(_QUOTES)).split()
    if _SHORT.fullmatch(first):
        short = first.removesuffix("s")
        if long := _long_form(short, words):
            yield short, long
    elif words and _SHORT.fullmatch(words[-1]) and _LAST_WORDS.fullmatch(first):
        short = words[-1].removesuffix("s")
        if _long_form(short, first.split()) == first:
            yield short, first


def _long_form(short: str, words: Sequence[str]) -> str | None:
    """Return the fewest last words that hold the short form's letters in order, the first in front.

    They may number five more than the letters, and at most twice as many.
    """
    letters = [letter for letter in short.lower() if letter.isalnum()]
    text = " ".join(words[-min(len(letters) + 5, 2 * len(letters)) :])
    lowered, at = text.lower(), len(text)
    for position in reversed(range(len(letters))):
        at = lowered.rfind(letters[position], 0, at)
        while position == 0 and at > 0 and _is_no_start(lowered, at):
            at = lowered.rfind(letters[0], 0, at)
        if at < 0:
            return None
    long = text[at:].strip(", ")
    is_longer = len(long) > len(short) + 2 and short not in re.split(r"[^A-Za-z0-9&]+", long)
    # "Commission" alone is the tail of a longer name, which holds the letters by chance.
    is_tail = " " not in long and long.istitle() and re.search(r"[A-Z]\w+ $", text[:at])
    return long if is_longer and not is_tail and _is_spelt_out(letters, long) else None


def _is_no_start(text: str, at: int) -> bool:
    return text[at - 1].isalnum() or text[at:].split()[0] in ("and", "the", "of", "for", "a", "an")


def _is_spelt_out(letters: Sequence[str], long: str) -> bool:
    """Tell whether most words give their initial, since any phrase holds two letters by chance."""
    words = [word for word in re.findall("[a-z0-9]+", long.lower()) if word not in STOP_WORDS]
    initials = (Counter(word[0] for word in words) & Counter(letters)).total()
    return 3 * initials >= 2 * len(words) > 0


def _chinese(before: str, inside: str) -> Iterator[tuple[str, str]]:
    """Yield the pairs in 全称（以下简称“简称”或“又称”）."""
    called = _CALLED.search(inside)
    if not called or not (name := _last(_LAST_NAME, before.rstrip('”」" '))):
        return
    if re.search("等|或", name[-8:]) or before.removesuffix(name).endswith("、"):
        return  # a word for a list of things is no name of the last
    said = re.split("[，,；;。]", inside[called.end() :])[0]
    for written in re.split("或者?|、", said):
        short = written.strip(_QUOTES + " ")
        long = name.strip("《》") if name.endswith("》") else _full_name(name, short)
        if len(short) >= 2 and len(short) < len(long) <= MAX_NAME:
            yield short, long


def _full_name(run: str, short: str) -> str:
    """Return the end of a run of Chinese that is the name: what follows the last linking word."""
    words: list[str] = rjieba.cut(run)
    links = [n for n, word in enumerate(words) if fold(word) in _BEFORE_A_NAME]
    for start in reversed([0, *(link + 1 for link in links)]):
        name = "".join(words[start:])
        # 住房和城乡建设部 has a linking word inside it, as its short form 住建部 shows.
        lacks_start = short[:1] in run and short[:1] not in name
        if len(name) > len(short) and not lacks_start:
            return name
    return ""


def _last(pattern: re.Pattern[str], text: str) -> str:
    """Return the end of a text that a pattern matches when the text is read backwards."""
    match = pattern.match(text[::-1])
    return match[0][::-1] if match else ""
