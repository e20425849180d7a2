"""Tell which lines of unstyled text are headings, and at what level, from their numbering."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from app.document.numbering import CLAUSE, Label, parse_label

MAX_TITLE_WIDTH = 90  # display columns: 45 Chinese characters, or about 15 English words

# Divisions that name themselves, outermost first. Other styles nest in order of appearance.
_RANK = {
    **dict.fromkeys(("第卷", "第部"), 0),
    **dict.fromkeys(("第编", "第篇", "part"), 1),
    "第分编": 2,
    **dict.fromkeys(("第章", "chapter"), 3),
    "第节": 4,
}
_APPENDICES = {"附录", "附件", "appendix", "annex", "schedule"}
_SELF_EVIDENT = {*_RANK, *_APPENDICES, "第部分", "section", "article"}
_UNNUMBERED = re.compile("前言|序言|引言|附则|参考文献")
_PAGE_REFERENCE = re.compile(r"(?:(?:[.·…_-]\s?){3,}|……|\t)\s*(?:\d+|[(（]\d+[)）]|- ?\d+ ?-)$")
_CONTENTS_TITLE = re.compile("目[录錄次]|(?:tableof)?contents", re.IGNORECASE)
# Words that make the number before them part of a sentence: "5.2所列材料", "5.2 and 5.3".
_REFERRING = re.compile(
    r"(?:[和与及或至~]?\s?\d[\d.、和与及或至~ ]*)?"
    r"[章节条款项]?(?:所[列述指称示]|中[的所]|的(?![士确]))"
    r"|(?:above|below)\b|(?:and|or|to|through) \(?\d"
)
_PICTURE_LABEL = re.compile(
    r"(?i:fig(?:ure)?|pic(?:ture)?|photo(?:graph)?|image|illus(?:tration)?|plate|diagram|chart|map"
    r"|screenshot)\.?\s*(?:\d|[A-Z]\b|[IVX]+\b|[:：])"
    r"|(?:[附插配上下左右]?[图圖]|[图圖][片示表]|照片)\s*(?:[\dA-Z:：]|[一二三四五六七八九十]+\b)|[▲△↑]"
)
_LONG_TITLE_WIDTH = 130  # for a title whose label is strong evidence, and which has no comma
_SHORT_TITLE = 15  # characters; a longer line that ends in a colon is a sentence


def numbered_headings(lines: Sequence[str]) -> dict[int, int]:
    """Map the index of each heading among ``lines``, which are not blank, to its level."""
    return labelled_headings(lines, labels_of(lines))


def labels_of(lines: Sequence[str]) -> dict[int, Label]:
    """Return the labels that open lines, reading no more of a line than could be a title."""
    labels = (parse_label(line.lstrip()[: _LONG_TITLE_WIDTH + 1]) for line in lines)
    return {i: label for i, label in enumerate(labels) if label}


def labelled_headings(lines: Sequence[str], labels: dict[int, Label]) -> dict[int, int]:
    """Do what ``numbered_headings`` does, for a caller that has the labels already."""
    contents = contents_entries(lines, labels)
    labels = {i: label for i, label in labels.items() if i not in contents}
    titled = {i for i, label in labels.items() if reads_as_title(lines[i], label)}
    references = {*_cross_references(labels, titled), *_false_twins(labels, titled)}
    labels = {i: label for i, label in labels.items() if i not in references}
    titled -= references
    clauses = {i for i, label in labels.items() if label.style == CLAUSE}
    accepted: set[int] = set()
    for run in _runs(labels):
        if _is_heading_run(run, labels, titled) and not _inside_clause(run[0], clauses, labels):
            accepted.update(titled.intersection(run))
    levels = nest({i: labels[i] for i in sorted(accepted)})
    if levels:
        levels |= dict.fromkeys(_unnumbered_divisions(lines, accepted | contents), 1)
    return dict(sorted(levels.items()))


def reads_as_title(line: str, label: Label) -> bool:
    """Tell a title from a long line, or a sentence such as "3 people attended."."""
    rest = label.rest
    is_strong = label.style == "一、" or (label.style.startswith("第") and label.spaced)
    limit = _LONG_TITLE_WIDTH if is_strong and "," not in rest else MAX_TITLE_WIDTH
    if label.style == CLAUSE or display_width(line.strip()[: limit + 1]) > limit:
        return False
    if not rest:
        return label.style in _SELF_EVIDENT
    if _REFERRING.match(rest):
        return False
    if label.style == "一、" and len(rest) <= _SHORT_TITLE:
        rest = rest.removesuffix(":") or rest  # 五、投标报名：
    if rest[-1] in ".,;:!。、" or "。" in rest or not any(map(str.isalpha, rest)):
        return False
    first_word = rest.split()[0]
    return not (first_word.isascii() and first_word.islower() and rest.isascii())


def display_width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(map(_columns, text))


@lru_cache(maxsize=1 << 14)
def _columns(character: str) -> int:
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def is_contents_title(line: str) -> bool:
    return len(line) < 40 and bool(_CONTENTS_TITLE.fullmatch("".join(line.split())))


def has_picture_label(line: str) -> bool:
    """Tell whether a line opens as a picture's caption does: "Plate IV", "插图二", "▲ 正门"."""
    return _PICTURE_LABEL.match(line) is not None


def ends_in_page_number(line: str) -> bool:
    return bool(_PAGE_REFERENCE.search(line.rstrip()[-40:]))


def contents_entries(lines: Sequence[str], labels: dict[int, Label]) -> set[int]:
    """Find the lines of a typed contents list, which end in a page number or recur as headings."""
    entries = {i for i in labels if ends_in_page_number(lines[i])}
    for i, line in enumerate(lines):
        if is_contents_title(line):
            entries.update(_listed_below(i, lines, labels))
    keys = {
        i: (label.style, label.number, re.sub(r"\s+|\d+$", "", label.rest))
        for i, label in labels.items()
    }
    remaining = Counter(keys.values())
    stretch: list[int] = []  # neighbouring lines that all come again
    for i in [*labels, len(lines) + 2]:
        recurs = i in keys and remaining[keys[i]] > 1 and not _is_text(lines[i])
        # An unnumbered entry, such as 附则, may lie between two numbered ones.
        adjacent = stretch and _all_unnumbered_titles(lines[stretch[-1] + 1 : i])
        restarts = stretch and i in keys and keys[i] == keys[stretch[0]]
        if not (recurs and adjacent) or restarts:
            if len(stretch) >= 2 and len({labels[j].style for j in stretch}) < len(stretch):
                entries.update(stretch)
            stretch = []
        if recurs:
            remaining[keys[i]] -= 1
            stretch.append(i)
    return entries


def _listed_below(title: int, lines: Sequence[str], labels: dict[int, Label]) -> range:
    """Find the short lines from "目录" to where the first number recurs, however worded."""
    first = last = None
    for i in range(title + 1, len(lines)):
        label = labels.get(i)
        if label and first and (label.style, label.number) == (first.style, first.number):
            # 第一章 comes again in each 编, but a list that goes on has no text below its entries.
            if last and last > title + 1 and _leads_to_text(i, lines, labels):
                return range(title + 1, last + 1)
        elif _is_text(lines[i]) or is_contents_title(lines[i]):
            break
        if label:
            first, last = first or label, i
    return range(0)


def _is_text(line: str) -> bool:
    return len(line) > MAX_TITLE_WIDTH or line.rstrip().endswith(tuple("。.；;：:"))


def _leads_to_text(index: int, lines: Sequence[str], labels: dict[int, Label]) -> bool:
    """Tell whether text comes after a heading, with at most its first subheadings between."""
    for i in range(index + 1, len(lines)):
        if i not in labels or _is_text(lines[i]):
            return True
        if labels[i].number[-1] != 1:
            break
    return False


def _all_unnumbered_titles(lines: Sequence[str]) -> bool:
    return all(_UNNUMBERED.fullmatch("".join(line.split())) for line in lines)


def _cross_references(labels: dict[int, Label], titled: set[int]) -> Iterator[int]:
    """Yield the lines that open with the number of a section, and are not that section.

    Left in, such a line would take the heading's place in its run.
    """
    by_style: dict[str, list[int]] = defaultdict(list)
    for i, label in labels.items():
        if _REFERRING.match(label.rest) and not (label.style == CLAUSE and label.spaced):
            yield i
        else:
            by_style[label.style].append(i)
    for indexes in by_style.values():
        titles = [n for n, i in enumerate(indexes) if i in titled]
        for start, end in pairwise([-1, *titles, len(indexes)]):
            around = [labels[indexes[n]] for n in (start, end) if 0 <= n < len(indexes)]
            between = {i: labels[i] for i in indexes[start + 1 : end]}
            yield from _out_of_place(between, around)


def _out_of_place(sentences: dict[int, Label], titles: list[Label]) -> list[int]:
    """Return the numbered sentences for which the titles on either side of them leave no room."""
    if not (sentences and titles):
        return []
    first = next(iter(sentences.values()))
    may_restart = len(first.number) == 1 and first.style not in _SELF_EVIDENT
    if may_restart and any(b.follows(a) for a, b in pairwise(sentences.values())):
        return []  # a list of their own
    if len(titles) == 2 and titles[1].follows(titles[0]):
        return list(sentences)
    taken = {title.number for title in titles}
    return [i for i, label in sentences.items() if label.number in taken]


def _false_twins(labels: dict[int, Label], titled: set[int]) -> Iterator[int]:
    """Of two titles in a row that have one number, yield the one that is a short sentence.

    It alone runs into its words, or it is the longer and would leave a section with no text.
    """
    for a, b in pairwise(sorted(titled)):
        if (labels[a].style, labels[a].number) != (labels[b].style, labels[b].number):
            continue
        longer = max(a, b, key=lambda i: len(labels[i].rest))
        if labels[a].spaced != labels[b].spaced:
            yield b if labels[a].spaced else a
        elif len(labels[a].number) > 1 and (b == a + 1 or longer - 1 in titled):
            yield longer


def _runs(labels: dict[int, Label]) -> list[list[int]]:
    """Group labelled lines into runs of siblings that count up by one."""
    runs: list[list[int]] = []
    waiting: dict[tuple[str, tuple[int, ...]], list[list[int]]] = {}
    for i, label in labels.items():
        candidates = waiting.get((label.style, label.number))
        run = candidates.pop() if candidates else []
        if not run:
            runs.append(run)
        run.append(i)
        following = (*label.number[:-1], label.number[-1] + 1)
        waiting.setdefault((label.style, following), []).append(run)
    return runs


def _is_heading_run(run: list[int], labels: dict[int, Label], titled: set[int]) -> bool:
    first = labels[run[0]]
    if first.style in _SELF_EVIDENT:
        return len(run) > 1 or first.spaced or not first.rest or first.number == (1,)
    if 3 * len(titled.intersection(run)) < 2 * len(run):
        return False  # numbered sentences, of which a few happen to be short
    if 2 * sum(i + 1 in run[n + 1 : n + 2] for n, i in enumerate(run)) >= len(run):
        return False  # a list: its items have no text under them
    return len(run) > 1 or _has_relative(run[0], labels, titled)


def _has_relative(index: int, labels: dict[int, Label], titled: set[int]) -> bool:
    """Tell whether a lone number has a parent or a child beside it, unlike "3.5 Million Sold"."""
    label = labels[index]
    if label.style in ("一、", "(一)"):
        return label.number == (1,)
    near = (labels[i] for i in range(index - 200, index + 200) if i in titled and i != index)
    return any(
        other.number == (*label.number, 1) or (*other.number, 1) == label.number for other in near
    )


def _inside_clause(index: int, clauses: set[int], labels: dict[int, Label]) -> bool:
    """Tell whether a bracketed or plain number follows a 第N条, and so numbers one of its items."""
    if labels[index].style not in ("(一)", "(1)", "1)", "1."):
        return False
    for i in range(index - 1, max(index - 30, -1), -1):
        if i in clauses:
            return True
        if i in labels and labels[i].style in {*_SELF_EVIDENT, "一、"}:
            break
    return False


def _unnumbered_divisions(lines: Sequence[str], taken: set[int]) -> list[int]:
    """Customary top-level titles that carry no number. The last of each is not a contents entry."""
    titles = {"".join(line.split()): i for i, line in enumerate(lines) if len(line) < 16}
    return [i for title, i in titles.items() if _UNNUMBERED.fullmatch(title) and i not in taken]


def nest(labels: dict[int, Label]) -> dict[int, int]:
    """Give levels to headings in reading order: a new style opens a level, a known one returns."""
    levels: dict[int, int] = {}
    open_styles: list[str] = []
    for i, label in labels.items():
        if label.style in open_styles:
            del open_styles[open_styles.index(label.style) :]
        elif label.style in _APPENDICES:
            open_styles.clear()
        else:
            inner = (n for n, style in enumerate(open_styles) if _encloses(label.style, style))
            del open_styles[next(inner, len(open_styles)) :]
        open_styles.append(label.style)
        levels[i] = len(open_styles)
    return levels


def _encloses(style: str, other: str) -> bool:
    if style in _RANK:
        return other != "第部分" and _RANK[style] <= _RANK.get(other, len(_RANK))
    return other.startswith(style.rstrip(".") + ".1")
