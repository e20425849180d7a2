"""Tell which passages are headings, from their type and their numbering."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from app.document.headings import display_width, numbered_headings
from app.document.numbering import CLAUSE, Label
from app.document.reading import OutlineSource
from app.formats.pdf.anchoring import cut_run_in, lead_length
from app.formats.pdf.elements import Element, Passage, Text, Title, Unit
from app.formats.pdf.levels import is_customary, is_decimal, is_named
from app.formats.pdf.looks import Body, Look
from app.formats.pdf.markers import BULLET, is_caption, is_item, label_of

_MAX_WIDTH = 170  # display columns; a title in type of its own may be long
_FORMULA = re.compile(r"[=≤≥∑∫{}<>@]|https?:|www\.")
_ASIDE = re.compile(
    r"(?i)(?:notes?|tips?|warning|caution|notice|important|注意?|说明|提示|警告)\W*"
)


@dataclass(frozen=True, slots=True, eq=False)
class _Candidate:
    index: int
    text: str
    label: Label | None
    look: Look
    page: int
    listed: bool = False


def cut_run_in_titles(elements: Sequence[Element]) -> Iterator[Element]:
    """Part "2) Chunking:" or "3.1.2 Scope." from the paragraph that goes on in the same line."""
    for element in elements:
        runs = lead_length(element) if isinstance(element, Text) else 0
        if runs and isinstance(element, Text) and not element.in_contents:
            lead, rest = cut_run_in(element, runs)
            label = label_of(lead.line.text)
            numbered = label and (
                len(label.number) > 1 or (label.style == "1)" and lead.line.style.italic)
            )
            if label and numbered and label.rest.endswith((":", ".")):
                yield from (lead, rest)
                continue
        yield element


def mark_headings(units: Sequence[Unit], body: Body, excluded: set[int]) -> list[Unit]:
    """Replace the passages that are headings, bar those at ``excluded``, by titles."""
    candidates = [c for c in _candidates(units, body) if c.listed or c.index not in excluded]
    plain = _plainly_numbered(units)
    numbered = _numbered(candidates, plain)
    formatted = _formatted(candidates, numbered, units, body)
    sources = dict.fromkeys((c.index for c in formatted), OutlineSource.FORMATTING)
    sources |= dict.fromkeys((c.index for c in numbered), OutlineSource.NUMBERING)
    return [
        _title(unit, sources[n]) if n in sources and isinstance(unit, Passage) else unit
        for n, unit in enumerate(units)
    ]


def _title(passage: Passage, source: OutlineSource) -> Title:
    text = passage.text.rstrip(":.") if passage.texts[0].run_in else passage.text
    return Title(text, passage.page, passage.rect, passage.style, source)


def _candidates(units: Sequence[Unit], body: Body) -> Iterator[_Candidate]:
    for n, unit in enumerate(units):
        if isinstance(unit, Title) or (isinstance(unit, Passage) and _could_be_title(unit)):
            look = body.look(unit.text, unit.style)
            listed = isinstance(unit, Title)
            yield _Candidate(n, unit.text, label_of(unit.text), look, unit.page.number, listed)


def _could_be_title(passage: Passage) -> bool:
    text, first = passage.text, passage.texts[0]
    if passage.is_code or first.in_contents or first.line.runs[0].angle or len(passage.texts) > 3:
        return False
    if (
        len(text) > _MAX_WIDTH
        or display_width(text) > _MAX_WIDTH
        or sum(map(str.isalpha, text)) < 2
    ):
        return False
    return not (is_caption(text) or BULLET.match(text) or _FORMULA.search(text))


def _is_sentence(text: str) -> bool:
    return (
        text.endswith(tuple("。；，,;")) or "。" in text or (text.endswith(".") and len(text) > 60)
    )


def _plainly_numbered(units: Sequence[Unit]) -> set[int]:
    """What the numbering alone, with no help from type, makes a heading."""
    lines = [
        "…" if not isinstance(unit, Passage | Title) or _is_inert(unit) else unit.text[:200]
        for unit in units
    ]
    return set(numbered_headings(lines))


def _is_inert(unit: Passage | Title) -> bool:
    return isinstance(unit, Passage) and (unit.is_code or unit.texts[0].in_contents)


def _numbered(candidates: list[_Candidate], plain: set[int]) -> list[_Candidate]:
    labelled = [c for c in candidates if c.label]
    related = _in_sequence(labelled)
    groups: dict[tuple[str, Look], list[_Candidate]] = defaultdict(list)
    for c in labelled:
        assert c.label
        groups[c.label.style, c.look].append(c)
    styled = {c for group in groups.values() for c in _styled_numbers(group, related, plain)}
    styled |= {c for c in labelled if c.listed}
    found: list[_Candidate] = []
    for c in labelled:
        if c in styled or (c.index in plain and _plain_is_heading(c, found, len(styled) >= 3)):
            found.append(c)
    return found


def _in_sequence(labelled: list[_Candidate]) -> set[_Candidate]:
    """Those whose number follows, or is followed by, that of a sibling, parent or child."""
    related: set[_Candidate] = set()
    latest: dict[tuple[str, tuple[int, ...]], _Candidate] = {}
    for c in labelled:
        assert c.label
        *parent, last = c.label.number
        family = "1" if is_decimal(c.label) else c.label.style
        before = latest.get((family, (*parent, last - 1) if last > 1 else tuple(parent)))
        if before:
            related |= {before, c}
        latest[family, c.label.number] = c
    return related


def _styled_numbers(
    group: list[_Candidate], related: set[_Candidate], plain: set[int]
) -> list[_Candidate]:
    """The headings among lines that share a look and a kind of number."""
    label, look = group[0].label, group[0].look
    assert label
    titles = [
        c
        for c in group
        if not _is_sentence(c.text)
        and c.label
        and not c.label.rest[:1].islower()
        or c.label
        and len(c.label.number) > 1
        and not _is_sentence(c.text)
    ]
    if not look.stands_out or 2 * len(titles) <= len(group):
        return []
    if label.style == CLAUSE and not (look.larger or look.bold):
        return []
    strong = look.larger or look.bold
    if (is_named(label) and strong) or (look.larger and label.style != "1."):
        return titles
    return [c for c in titles if c in related or c.index in plain or look.larger]


def _plain_is_heading(c: _Candidate, found: list[_Candidate], has_styled: bool) -> bool:
    """Where headings have type of their own, a number in plain type is usually a list's."""
    assert c.label
    if not has_styled or c.label.style in ("一、", "(一)") or (is_named(c.label) and c.label.rest):
        return True
    parent = c.label.number[:-1]
    return bool(parent) and any(f.label and f.label.number == parent for f in found[-30:])


def _formatted(
    candidates: list[_Candidate], numbered: list[_Candidate], units: Sequence[Unit], body: Body
) -> list[_Candidate]:
    """Headings without numbers: short lines in a look that is kept for short lines."""
    taken = set(numbered)
    vouched = {c.look for c in candidates if c.listed or c in taken}
    # An author who numbers subsections would have numbered a bold line that was one.
    decimal = sum(bool(c.label and len(c.label.number) > 1) for c in numbered) >= 3
    uses = Counter(body.look(u.text[:80], u.style) for u in units if isinstance(u, Passage))
    groups: dict[Look, list[_Candidate]] = defaultdict(list)
    for c in candidates:
        if c.look.stands_out and not c.listed and c not in taken and _reads_as_title(c):
            groups[c.look].append(c)
    found = []
    for look, group in groups.items():
        kept_for_titles = look in vouched or 3 * len(group) >= uses[look]
        weak = not (look.larger or look.bold)
        for c in group:
            if is_customary(c.text) or (
                kept_for_titles
                and (look.larger or not decimal)
                and not (weak and len(group) < 3)
                and _leads_text(c, units, body)
            ):
                found.append(c)
    return found


def _reads_as_title(c: _Candidate) -> bool:
    text = c.text
    if _is_sentence(text) or _ASIDE.fullmatch(text) or text[0] in "(（[":
        return False
    if c.look.larger:
        return not (text[0].islower() and len(text) < 4)
    return not (text.endswith((":", "：", ".")) or text[0].islower() or is_item(text))


def _leads_text(c: _Candidate, units: Sequence[Unit], body: Body) -> bool:
    """A heading has something under it, unlike a signature or one of a stack of labels."""
    for n, unit in enumerate(units[c.index + 1 : c.index + 5]):
        if not isinstance(unit, Passage | Title):
            return True
        look = body.look(unit.text[:80], unit.style)
        if isinstance(unit, Passage) and (not look.stands_out or len(unit.text) > 80):
            return c.look.larger or look.size >= 0.8 * c.look.size
        if n == 0 and look == c.look and not c.look.larger and len(unit.text) < 20:
            return False
    return c.look.larger
