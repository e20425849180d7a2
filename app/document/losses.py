"""Check a reader's output against a plain count of the words that its file holds."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, combinations

from app.document.blocks import Block, List, Table, texts_in
from app.document.folding import HAN
from app.document.places import name_pages
from app.document.reading import Held, Loss, Reading, Skipped
from app.document.spans import Span, characters, one_line, shortened
from app.document.symbols import as_drawn
from app.errors import Notice

WORDS_LOST = "words"
WARNED_SHARE = 0.03  # of a file's words
MAX_SEARCHED = 2000  # pieces that are looked for in the output; past that, the count decides alone

# A lone letter is no word: it may be a bullet or a tick in a symbol font.
_WORD = re.compile(rf"[{HAN}]|\d+|[^\W\d_{HAN}]{{2,}}")
_NO_WORD = re.compile(r"[\W_]+")
_LATIN = "abcdefghijklmnopqrstuvwxyz"
_AS_STORED = str.maketrans(as_drawn(_LATIN, "Symbol"), _LATIN, "\xad\u200b\u2060")
_GREEK_OR_SOFT = re.compile("[\u0370-\u03ff\xad\u200b\u2060]")
_MAYBE_SIGNS = str.maketrans("¹²³¼½¾", " " * 6)  # they fold to digits, and in Symbol ³ is ≥
_MAX_PARTED = 48  # characters of two or three words that run together
_QUOTED = 60  # characters
_EXAMPLES = 3
_HEAD_ROWS, _TITLE_BLOCKS = 3, 2  # of a table and above it, that its later pages may repeat


def with_losses(reading: Reading, held: Iterable[Held]) -> Reading:
    """Return a reading that reports the words which are neither in its text nor set aside."""
    pieces = list(held)
    whole, output = "\n".join([piece.text for piece in pieces]), _Output(reading)
    # Most of what stands between spaces is alike on both sides, and need not be cut into words.
    unmatched = Counter(whole.split())
    unmatched.subtract(Counter(output.text.split()) if unmatched else ())
    gone, new = (Counter(_words(" ".join(side.elements()))) for side in (+unmatched, -unmatched))
    missing = gone - new
    losses = tuple(_losses(pieces, missing, new - gone, {*+unmatched}, output)) if missing else ()
    skipped = [replace(entry, words="") for entry in reading.coverage.skipped]
    warnings = []
    if lost := sum(loss.count for loss in losses):
        total = len(_words(whole))
        skipped.append(entry := _entry(losses, lost, total))
        warnings = [Notice("words_lost", entry.reason)] * (lost > WARNED_SHARE * total)
    coverage = replace(reading.coverage, skipped=tuple(skipped))
    warned = (*reading.warnings, *warnings)
    return replace(reading, coverage=coverage, warnings=warned, held=(), losses=losses)


def letters(text: str) -> str:
    """Return only a text's letters and digits, so that spacing and hyphens do not matter."""
    return _NO_WORD.sub("", _folded(text))


def _folded(text: str) -> str:
    """Fold case and width. A file stores Symbol's μ as m, so Greek is folded to Latin."""
    text = unicodedata.normalize("NFKC", text).lower()
    return text.translate(_AS_STORED) if _GREEK_OR_SOFT.search(text) else text


def _words(text: str) -> list[str]:
    return _WORD.findall(_folded(text))


class _Output:
    """All that a reader has accounted for."""

    def __init__(self, reading: Reading) -> None:
        self._blocks = reading.blocks
        aside = (entry.words for entry in reading.coverage.skipped)
        self._aside = "\n".join([*aside, reading.title or "", str(reading.metadata)])
        self.text = "\n".join([*chain.from_iterable(map(_texts, self._blocks)), self._aside])

    def holds(self, piece: Held) -> bool:
        """Tell whether a piece is there after all, though parted into other words.

        One from a page must be on that page, or head a table, since that is only given once.
        """
        wanted = letters(piece.text)
        if (page := piece.page) is None:
            return wanted in self._letters
        return wanted in self._pages.get(page, "") or wanted in self._unpaged

    @cached_property
    def aside_words(self) -> set[str]:
        return set(_words(self._aside))

    @cached_property
    def _letters(self) -> str:
        return letters(self.text)

    @cached_property
    def _pages(self) -> dict[int | None, str]:
        texts: dict[int | None, list[str]] = defaultdict(list)
        for page, text in chain.from_iterable(map(_paged, self._blocks)):
            texts[page].append(text)
        return {page: letters("".join(own)) for page, own in texts.items()}

    @cached_property
    def _unpaged(self) -> str:
        headers: list[str] = []
        for number, block in enumerate(self._blocks):
            if isinstance(block, Table):
                above = self._blocks[max(number - _TITLE_BLOCKS, 0) : number]
                heads = (*(b for b in above if not isinstance(b, Table)), _head_of(block))
                headers += chain.from_iterable(map(_texts, heads))
        return letters("".join([*headers, self._aside])) + self._pages.get(None, "")


def _head_of(table: Table) -> Table:
    return replace(table, rows=table.rows[: max(table.header_rows, _HEAD_ROWS)])


def _texts(block: Block) -> Iterator[str]:
    if isinstance(block, List):
        return (f"{item.marker}{characters(item.text)}" for item in block.items)
    return map(characters, texts_in(block))


def _paged(block: Block) -> Iterator[tuple[int | None, str]]:
    """Yield a block's texts, each with its page. A merged cell is on all of its rows' pages."""
    if isinstance(block, Table):
        for number, row in enumerate(block.rows):
            for cell in row.cells:
                pages = {each.place.page for each in block.rows[number : number + cell.row_span]}
                pages |= {s.place.page for s in cell.text if isinstance(s, Span) and s.place.page}
                yield from ((page, characters(cell.text)) for page in pages)
        return
    for text, whole in zip(texts_in(block), _texts(block), strict=True):
        pages = {None} if isinstance(text, str) else {span.place.page for span in text}
        yield from ((page, whole) for page in pages)


def _losses(
    pieces: Sequence[Held],
    missing: Counter[str],
    spare: Counter[str],
    unmatched: set[str],
    output: _Output,
) -> Iterator[Loss]:
    """Yield the pieces that have missing words, and are not in the output in another form.

    ``spare`` are the words that the output has more of than the file.
    """
    searched, before = 0, ""
    for piece in pieces:
        words = [] if unmatched.isdisjoint(piece.text.split()) else _words(piece.text)
        if missing.keys().isdisjoint(words):
            before = piece.text if piece.text.strip() else before
            continue
        searched += piece.page is None
        if searched <= MAX_SEARCHED and output.holds(piece):
            continue
        lost = Counter(_words(piece.text.translate(_MAYBE_SIGNS))) & missing
        if searched <= MAX_SEARCHED:
            lost = Counter(word for word in lost.elements() if not _take_parts(word, spare, output))
        if lost:
            missing -= lost
            yield Loss(one_line(piece.text), lost.total(), piece.page, before)


def _take_parts(word: str, spare: Counter[str], output: _Output) -> bool:
    """Take a word's parts from the spare words, if a run in it was set aside or set apart."""
    ends = range(len(word) + 1) if len(word) <= _MAX_PARTED else ()
    for start, end in combinations(ends, 2):
        run = word[start:end]
        # Lists and pages leave many spare numbers, so a part of a number must have been set aside.
        if spare.get(run) and (not run.isdecimal() or run in output.aside_words):
            before, after = word[:start], word[end:]
            for rest in ((before + after,), (before, after)):
                if (parts := Counter(filter(_WORD.fullmatch, (run, *rest)))) <= spare:
                    spare.subtract(parts)
                    return True
    return False


def _entry(losses: Sequence[Loss], lost: int, held: int) -> Skipped:
    pages = sorted({loss.page for loss in losses if loss.page})
    worst = sorted(losses, key=lambda loss: -loss.count)[:_EXAMPLES]
    examples = "; ".join(f'"{shortened(loss.text, _QUOTED)}"' for loss in worst)
    return Skipped(
        WORDS_LOST,
        name_pages(pages) if pages else "whole document",
        f"{lost:,} of the file's {held:,} words ({lost / held:.1%}) are not in the text, for no "
        f"known reason. They are from: {examples}.",
    )
