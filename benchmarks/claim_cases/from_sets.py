"""True statements from the evaluation sets: their sentences, their answers and their cells."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

from app.answer.sources import Source
from app.document.language import is_chinese
from app.document.sentences import sentences
from app.document.tables.laid import LaidCell, LaidRow, LaidTable
from app.document.tables.values import is_number
from benchmarks.claim_cases.cases import Case, source_holding, sources_in
from benchmarks.claim_cases.mutations import mutations, negated, other_figure, other_year

PROSE_SETS = ("qasper", "emanual", "stard", "cmrc2018", "xquad")
CELLS_A_SOURCE = 3
_ASKS_IN_CHINESE = re.compile("什么时候|哪一?年|何时|多少|什么|哪里|哪儿|谁")
_ASKS_WHAT = re.compile(r"(?:What|How much) (is|was|were|are) (.*?)\W*$")
_YEAR = re.compile(r"(?:19|20)\d\d")


def cases_in(data: Path, chance: Random) -> Iterator[Case]:
    sets = data / "evalsets"
    for name in PROSE_SETS:
        seen = set()
        for row, source, evidence in _with_sources(sets / name):
            said = max((evidence[a:b] for a, b in sentences(evidence)), key=len)
            if said not in seen and not said.endswith((":", "：")):
                seen.add(said)
                yield _mutated("sentences", source, said, chance)
            if answer := _answer(name, row):
                group = "translated" if name == "xquad" else "answers"
                yield _mutated(group, source, answer, chance, row["question"])
    yield from _from_tatqa(sets / "tatqa", chance)
    files = [*(sets / "tatqa" / "docs").iterdir()]
    files += (p for kind in ("html", "xlsx", "docx") for p in data.glob(f"corpus/{kind}/*.{kind}"))
    for path in sorted(files):
        for source in sources_in(path)[:40]:
            cells = list(_from_cells(source, chance))
            yield from chance.sample(cells, min(len(cells), CELLS_A_SOURCE))


def _mutated(group: str, source: Source, true: str, chance: Random, question: str = "") -> Case:
    return Case(group, source, true, mutations(true, source.chunk.content, chance), question)


def _with_sources(folder: Path) -> Iterator[tuple[dict[str, Any], Source, str]]:
    """Yield each question that one source answers, with that and its evidence."""
    for line in (folder / "questions.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        first, *others = row["evidence"]
        source = source_holding(folder / "docs" / first["document"], first["text"])
        if source and all(other["text"] in source.chunk.content for other in others):
            yield row, source, first["text"]


def _answer(name: str, row: dict[str, Any]) -> str | None:
    """Return the set's own answer: as it is, or in the place of its question's "what"."""
    question, answer = row["question"], str(row.get("answer", "")).strip().rstrip("。")
    if name in ("qasper", "emanual"):
        said = max((answer[a:b] for a, b in sentences(answer)), key=len, default="")
        return said if len(said.split()) >= 4 and not said.endswith(":") else None
    if name == "xquad" and not re.fullmatch(r"[\d,.%]+年?", answer):
        return None  # any other answer is in the wrong language
    if name == "xquad" and (asked := re.match(r"How many (.*)\?", question)):
        return None if re.search(r"\b(?:did|does|do)\b", question) else f"{answer} {asked[1]}."
    if answer and len(_ASKS_IN_CHINESE.findall(question)) == 1 and "为什么" not in question:
        is_year = "年" in _ASKS_IN_CHINESE.findall(question)[0] and answer.isdecimal()
        said = _ASKS_IN_CHINESE.sub(lambda _: answer + "年" * is_year, question)
        return said.rstrip("？? ") + "。"
    return None


def _from_tatqa(folder: Path, chance: Random) -> Iterator[Case]:
    """Turn "What was X?" and its answer into "X was 12.", for cells and for computed figures."""
    for row, source, _ in _with_sources(folder):
        if not (asked := _ASKS_WHAT.match(row["question"].strip())):
            continue
        about, answer = asked[2][0].upper() + asked[2][1:], str(row["answer"])
        is_share = re.search("percent|proportion", about) and row["kind"] == "computed"
        answer += "%" * bool(is_share and "%" not in answer)
        true, text = f"{about} {asked[1]} {answer}.", source.chunk.content
        figure = other_figure(f" {answer}", text, chance)
        false = {"figure": figure and f"{about} {asked[1]}{figure}."}
        if row["kind"] == "computed":  # a near miss, since most other cells are far off
            near = float(re.sub(r"[^\d.]", "", answer)) * chance.choice((0.8, 0.9, 1.1, 1.25))
            slip = f"{about} {asked[1]} {near:.2f}{'%' * answer.endswith('%')}."
            false["figure"] = chance.choice((false["figure"], slip)) if near else None
        else:
            false["negation"] = negated(true)
        if text.count(answer.strip("$%- ")) <= 1:
            false["period"] = other_year(true, text, chance)
        group = "computed" if row["kind"] == "computed" else "answers"
        yield Case(group, source, true, {k: v for k, v in false.items() if v}, row["question"])


def _from_cells(source: Source, chance: Random) -> Iterator[Case]:
    """State each number under its row's and column's names. Mutations take a neighbour's."""
    for table in (block.table for block in source.blocks if block.table and block.table.columns):
        rows = [row for row in table.rows if row.number >= table.header_rows and _name(row)]
        names = [_name(row) for row in rows]
        labels = [column.label for column in table.columns]
        rows = [row for row in rows if names.count(_name(row)) == 1]
        numbers = [
            (row, cell)
            for row in rows
            for cell in row.cells[1:]
            if is_number(cell.value) and labels.count(labels[cell.column] or None) == 1
        ]
        for row, cell in numbers:
            others = [(r, c) for r, c in numbers if abs(c.value) != abs(cell.value)]
            below = [(r, c) for r, c in others if c.column == cell.column]
            beside = [c for r, c in others if r is row]
            true = _stated(table, row, cell, cell.text)
            false = {"negation": _stated(table, row, cell, cell.text, is_denied=True)}
            if alike := [*beside, *(c for _, c in below)]:
                false["figure"] = _stated(table, row, cell, chance.choice(alike).text)
            if below:
                false["subject"] = _stated(table, chance.choice(below)[0], cell, cell.text)
            if beside:
                other = chance.choice(beside)
                years = (_YEAR.findall(labels[c.column]) for c in (cell, other))
                kind = "period" if next(years) != next(years) else "subject"
                false[kind] = _stated(table, row, other, cell.text)
            yield Case("cells", source, true, false)


def _name(row: LaidRow) -> str:
    first = row.cells[0] if row.cells else None
    is_name = first and first.column == 0 and isinstance(first.value, str) and len(first.text) < 80
    return first.text if is_name else ""


def _stated(
    table: LaidTable, row: LaidRow, cell: LaidCell, value: str, *, is_denied: bool = False
) -> str:
    name, label = _name(row).rstrip(" .:"), table.columns[cell.column].label.replace(" / ", " ")
    if is_chinese(table.head):
        return f"{name}的{label}{'不是' if is_denied else '为'}{value}。"
    return f"{name} for {label} was {'not ' * is_denied}{value}."
