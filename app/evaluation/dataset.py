"""A question set: a folder with docs/ and questions.jsonl."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import JsonValue, TypeAdapter, ValidationError

from app.document.folding import squash
from app.errors import InvalidInput
from app.formats.decoding import decode
from app.formats.registry import SUFFIXES
from app.formats.source import Source

Value = str | int | float

_FIGURE = re.compile(r"\W{0,2}\d[\d,.]*\W{0,2}")  # with a sign, a currency or brackets


@dataclass(frozen=True, slots=True)
class Evidence:
    """Verbatim ``text``, a ``page`` or a ``section`` title. Without a document, any in scope."""

    document: str | None = None
    text: str | None = None
    page: int | None = None
    section: str | None = None


@dataclass(frozen=True, slots=True)
class Question:
    question: str
    id: str | int = ""
    scope: tuple[str, ...] | Literal["all"] = "all"
    evidence: tuple[Evidence, ...] = ()
    sections: tuple[str, ...] = ()  # short for evidence that is section titles
    difficulty: str | None = None
    kind: str | None = None
    expected: Value | tuple[Value | tuple[Value, ...], ...] | None = None
    forbidden: tuple[Value, ...] = ()
    unanswerable: bool = False
    answer: JsonValue = None  # as public sets have it; mostly prose, which no rule can compare

    @property
    def values(self) -> list[list[str]]:
        """What a right answer states: every one of these, in any of its spellings."""
        if self.expected is None:
            return [[str(self.answer)]] if _FIGURE.fullmatch(str(self.answer)) else []
        values = self.expected if isinstance(self.expected, tuple) else (self.expected,)
        return [[*map(str, value if isinstance(value, tuple) else (value,))] for value in values]

    @property
    def wanted(self) -> tuple[Evidence, ...]:
        return (*self.evidence, *(Evidence(section=title) for title in self.sections))


@dataclass(frozen=True, slots=True)
class Dataset:
    name: str
    documents: Mapping[str, Path]
    questions: tuple[Question, ...]

    def scope(self, question: Question) -> tuple[str, ...]:
        return tuple(self.documents) if question.scope == "all" else question.scope


_QUESTION = TypeAdapter(Question)


def load_dataset(path: Path, documents: Path | None = None) -> Dataset:
    """Read a set from its folder or its questions file, with documents in docs/ or beside it."""
    file = path / "questions.jsonl" if path.is_dir() else path
    if not file.is_file():
        raise InvalidInput(f"There is no {file}. A set is a folder with questions.jsonl and docs/.")
    folder = documents or (file.parent / "docs" if (file.parent / "docs").is_dir() else file.parent)
    files = {
        found.relative_to(folder).as_posix(): found
        for found in sorted(folder.rglob("*"))
        if found.is_file() and found.suffix.lower() in SUFFIXES and found.name[0] not in ".~"
    }
    lines = decode(Source(file.name, file.read_bytes())).split("\n")
    questions = tuple(
        _parse(line, f"{file.name}, line {number}", files)
        for number, line in enumerate(lines, start=1)
        if line.strip()
    )
    if not questions or not files:
        raise InvalidInput(f"The set needs questions in {file} and documents in {folder}.")
    return Dataset(file.resolve().parent.name, files, questions)


def _parse(line: str, where: str, files: Mapping[str, Path]) -> Question:
    try:
        question = _QUESTION.validate_json(line)
    except ValidationError as error:
        fault = error.errors()[0]
        field = ".".join(map(str, fault["loc"][:1]))
        raise InvalidInput(f"{where}: {field} {fault['msg']}.") from None
    located = (e.page or squash(e.text or e.section or "") for e in question.wanted)
    is_labelled = question.wanted or question.values or question.unanswerable
    if not (question.question.strip() and is_labelled and all(located)):
        raise InvalidInput(
            f"{where}: give a question, and evidence with a text, page or section; "
            'or "expected" values; or "unanswerable": true.'
        )
    if question.unanswerable and (question.wanted or question.expected is not None):
        raise InvalidInput(f"{where}: an unanswerable question has no evidence or expected value.")
    values = [*(v for spellings in question.values for v in spellings), *question.forbidden]
    if not (all(question.values) and all(squash(str(value)) for value in values)):
        raise InvalidInput(f"{where}: an expected or forbidden value needs a letter or a digit.")
    named = [
        *(() if question.scope == "all" else question.scope),
        *(e.document for e in question.wanted),
    ]
    if unknown := [name for name in named if name is not None and name not in files]:
        raise InvalidInput(f"{where}: there is no document {unknown[0]}.")
    return question
