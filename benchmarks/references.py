"""Precision and recall of the references that are found, on a model-labelled sample.

    python -m benchmarks.references DATA_FOLDER [--errors]
    python -m benchmarks.references DATA_FOLDER --draw SEED

DATA_FOLDER holds the statutes in evalsets/stard/docs, and the Word and PDF files in corpus. A link
is right if it overlaps the labelled words and leads to the labelled place. Uses of defined terms
are left out, since only some are linked on purpose. `--draw` prints passages to label, without
running the finder. The exit status says whether the targets hold.
"""

import argparse
import json
import random
import re
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice, zip_longest
from pathlib import Path

from app.document.canonical import Canonical
from app.document.links.finding import find_links
from app.document.links.model import Link, LinkKind
from app.document.links.names import name_key
from app.document.serialiser import lay_out
from app.document.tree import build_tree
from app.formats import registry
from app.formats.source import ReadOptions, Source

MIN_PRECISION, MIN_RECALL = 0.98, 0.95
LABELS = Path(__file__).with_name("references.jsonl")

# Each group's files, and how many passages are drawn from them.
_GROUPS = {
    "statutes": ("evalsets/stard/docs/*.md", 60),
    "Word": ("corpus/docx/*.docx", 50),
    "PDF": ("corpus/pdf/*.pdf", 90),
}
_LEFT_OUT = (".outline.", "-scan-")  # a second copy of a file, and one that has no text
# Far wider than what the finder takes, so that the sample holds what it misses and what misleads.
_CUE = re.compile(
    r"第.{1,12}[条款项章节编页部]|[前上].?[条款项章节]|附[件录表]|[表图注] ?[\d一二三四五]"
    r"|[《见]|法典|(?i:\b(?:section|article|clause|table|fig|figure|note|item|appendix|annex"
    r"|exhibit|schedule|page|chapter|part|paragraph|see|refer|act|rule)s?\b)"
    r"|[A-Z]{2,3} ?\d{3}|[⁰¹²³⁴-⁹]|\[\^?\d|\(\w\) \|"
)
_OWN_NUMBER = re.compile(r"\W*第.{1,8}[条章节编]\s|")
_MAX_PASSAGE = 900  # characters


@dataclass(frozen=True)
class Line:
    id: str  # a checksum of its words, and which of the lines with those words it is
    start: int
    end: int


@cache
def read(path: Path) -> tuple[Canonical, str, dict[str, Line]]:
    """Return a file's text, its title, and its lines by id."""
    reading = registry.read(Source(path.name, path.read_bytes(), ReadOptions(ocr=False)))
    canonical, lines = lay_out(reading.blocks), {}
    seen: Counter[int] = Counter()
    for match in re.finditer(".+", canonical.text):
        checksum = zlib.crc32(match[0].encode())
        line = Line(f"{checksum:08x}.{seen[checksum]}", *match.span())
        lines[line.id] = line
        seen[checksum] += 1
    return canonical, reading.title or "", lines


def draw(folder: Path, seed: int) -> Iterator[tuple[Path, Line]]:
    """Yield passages at random, from each file of a group in turn, and none already labelled.

    Only lines with an odd checksum are drawn. The others are for developing on.
    """
    chance = random.Random(seed)
    labelled = {(passage["file"], passage["line"]) for passage in _labels()}
    for pattern, count in _GROUPS.values():
        pools = []
        for path in sorted(folder.glob(pattern)):
            if not any(part in path.name for part in _LEFT_OUT):
                canonical, _, lines = read(path)
                fresh = (line for id, line in lines.items() if (path.name, id) not in labelled)
                pool = [(path, line) for line in fresh if _may_be_drawn(canonical.text, line)]
                pools.append(chance.sample(pool, len(pool)))
        chance.shuffle(pools)
        yield from islice(filter(None, chain(*zip_longest(*pools))), count)


def _may_be_drawn(text: str, line: Line) -> bool:
    words = text[line.start : line.end]
    is_held_out = int(line.id.partition(".")[0], 16) % 2 == 1
    has_cue = _CUE.search(words, _OWN_NUMBER.match(words).end())
    return is_held_out and len(words) <= _MAX_PASSAGE and bool(has_cue)


def _labels() -> list[dict]:
    return list(map(json.loads, LABELS.read_text().splitlines())) if LABELS.exists() else []


def _is_right(link: Link, label: dict, passage: Line, lines: dict[str, Line]) -> bool:
    start = passage.start + label["at"]
    if link.end <= start or start + len(label["words"]) <= link.start:
        return False
    if "text" in label and not ("lines" in label and link.target):  # the file may reproduce it
        is_that_text = link.document in map(name_key, label["text"])
        return is_that_text and link.keys[:1] == ((label["key"],) if "key" in label else ())
    if "lines" not in label or not (target := link.target):
        return "lines" not in label and not link.target and not link.document
    meant = [lines[id] for id in label["lines"]]  # any of them
    if target.kind in (LinkKind.TABLE, LinkKind.FIGURE, LinkKind.DOCUMENT):
        return any(target.start <= line.end and line.start < target.end for line in meant)
    return any(line.start <= target.start < line.end for line in meant)


def score(path: Path, passages: list[dict], *, shows_errors: bool) -> Iterator[tuple[int, Counter]]:
    """Yield each passage's sample, with its counts of right, found and labelled references."""
    canonical, title, lines = read(path)
    found = find_links(canonical, build_tree(canonical, path.name), [path.name, title]).links
    for passage in passages:
        line, labels = lines[passage["line"]], passage["references"]
        links = [x for x in found if line.start <= x.start < line.end and x.kind != LinkKind.TERM]
        wrong, missed = list(links), []
        for label in labels:
            if right := next((x for x in wrong if _is_right(x, label, line, lines)), None):
                wrong.remove(right)
            else:
                missed.append(label)
        if shows_errors:
            for link in wrong:
                place = link.document or (link.target and link.target.label)
                print(f"wrong  {path.name}: {canonical.text[link.start : link.end]} -> {place}")
            for label in missed:
                print(f"missed {path.name}: {label}")
        right = len(labels) - len(missed)
        yield passage["sample"], Counter(right=right, found=len(links), labelled=len(labels), n=1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--errors", action="store_true")
    parser.add_argument("--draw", type=int, metavar="SEED")
    options = parser.parse_args()
    if options.draw is not None:
        for path, line in draw(options.folder, options.draw):
            print(path.name, line.id, read(path)[0].text[line.start : line.end], sep="\t")
        return 0
    by_file = defaultdict(list)
    for passage in _labels():
        by_file[passage["file"]].append(passage)
    totals: dict[str, Counter] = defaultdict(Counter)
    for group, (pattern, _) in _GROUPS.items():
        for path in (p for p in sorted(options.folder.glob(pattern)) if p.name in by_file):
            for sample, counts in score(path, by_file.pop(path.name), shows_errors=options.errors):
                for name in (group, f"sample {sample}", "all"):
                    totals[name].update(counts)
    if by_file:
        sys.exit(f"Not in {options.folder}: {', '.join(by_file)}")
    print(f"{'':10}{'passages':>9}{'labelled':>9}{'found':>7}{'precision':>10}{'recall':>8}")
    for name, c in sorted(totals.items(), key=lambda pair: (pair[0] == "all", pair[0])):
        precision, recall = c["right"] / c["found"], c["right"] / c["labelled"]
        print(f"{name:10}{c['n']:9}{c['labelled']:9}{c['found']:7}{precision:10.3f}{recall:8.3f}")
    return int(precision < MIN_PRECISION or recall < MIN_RECALL)


if __name__ == "__main__":
    sys.exit(main())
