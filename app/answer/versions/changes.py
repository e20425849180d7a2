"""A diff as a flat list of changes, each with the words around it and where it can be quoted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

from app.answer.excerpts import Excerpt
from app.answer.listing import Line, in_view
from app.answer.toolbox import ComparedVersions
from app.document.diff.model import DiffStatus, Edit, SectionDiff
from app.document.postings import address
from app.document.sentences import Range
from app.document.spans import one_line, shortened
from app.document.tree import PATH_SEPARATOR
from app.indexing.comparing import Comparison, Side
from app.indexing.history import History
from app.store.database import Database
from app.store.scope import Scope, resolve

REACH = 60  # characters that are shown on either side of the words that differ
MAX_WORDS = 300  # characters, of each side

_IN_CHINESE = {
    DiffStatus.ADDED: "新增",
    DiffStatus.REMOVED: "删除",
    DiffStatus.RENAMED: "更名",
    DiffStatus.MOVED: "移动",
}


@dataclass(frozen=True, slots=True)
class Change:
    """The edits of one sentence, one cell's edit, or a section's new name or place."""

    section: SectionDiff
    place: str = ""  # within the section: a clause, or a row and a column
    old: str = ""
    new: str = ""
    was: Excerpt | None = None
    now: Excerpt | None = None
    row: str = ""  # all of the row that a cell is in

    @property
    def about(self) -> str:
        """All its words."""
        paths = (self.section.before, self.section.after)
        return "\n".join(filter(None, (*paths, self.place, self.row, self.old, self.new)))

    @property
    def brief(self) -> str:
        return "".join(part for part in self.line(chinese=False) if isinstance(part, str))

    def line(self, *, chinese: bool) -> Line:
        section, colon = self.section, "：" if chinese else ": "
        was, now = ([excerpt] if excerpt else [] for excerpt in (self.was, self.now))
        if not (self.old or self.new):
            paths = " → ".join(dict.fromkeys(filter(None, (section.before, section.after))))
            return [
                f"- {_status(section.status, chinese).capitalize()}{colon}{paths}",
                *(now or was),
            ]
        path = (section.after or section.before or "").split(PATH_SEPARATOR)[-2:]
        where = " · ".join(filter(None, (PATH_SEPARATOR.join(path), self.place)))
        old, new = (f"“{shortened(words, MAX_WORDS)}”" for words in (self.old, self.new))
        if self.old and self.new:
            return [f"- {where}{colon}{old}", *was, f" → {new}", *now]
        status = _status(DiffStatus.ADDED if self.new else DiffStatus.REMOVED, chinese)
        return [f"- {where}{colon}{status} {new if self.new else old}", *(now if self.new else was)]


def versions_of(old: Side, new: Side) -> list[ComparedVersions]:
    """Return the two sides, if they are versions of one document."""
    pair = ComparedVersions(new.document_id, new.filename, old.version, new.version)
    return [pair] if old.document_id == new.document_id else []


async def open_sides(history: History, scope: Scope, *sides: Side) -> None:
    """Open the versions, so that they can be quoted."""
    for side in sides:
        await history.open(replace(_edition(scope, side), node_ids=None), to_search=False)


async def changes_in(
    database: Database, history: History, scope: Scope, compared: Comparison
) -> list[Change]:
    """Return the changes within a scope's sections."""
    sides = () if scope.node_ids is None else (compared.old, compared.new)
    await open_sides(history, scope, *sides)
    allowed = [await database.run(partial(resolve, scope=_edition(scope, side))) for side in sides]

    def is_in_scope(section: SectionDiff) -> bool:
        ordinals = (section.before_ordinal, section.after_ordinal)
        return scope.node_ids is None or any(
            address(key, ordinal) in tree.nodes
            for side, ordinal in zip(allowed, ordinals, strict=True)
            if ordinal is not None
            for key in side.doc_keys
            for tree in side.subtrees or ()
        )

    sections = filter(is_in_scope, compared.sections)
    return [change for section in sections for change in _changes(compared, section)]


def _edition(scope: Scope, side: Side) -> Scope:
    return replace(scope, document_ids=(side.document_id,), as_of=None, version=side.version)


def _changes(compared: Comparison, section: SectionDiff) -> Iterator[Change]:
    old, new = compared.old, compared.new
    if not section.edits:
        was, now = _section(old, section.before_ordinal), _section(new, section.after_ordinal)
        yield Change(section, was=was, now=now)
    for (before, after, *_), group in groupby(section.edits, _sentence):
        edits = list(group)
        first = edits[0]
        yield Change(
            section,
            place=" · ".join(filter(None, (first.clause, first.row, first.column))),
            old=_words(old, before, [(e.old, e.old_range) for e in edits], is_cell=_is_cell(first)),
            new=_words(new, after, [(e.new, e.new_range) for e in edits], is_cell=_is_cell(first)),
            was=_excerpt(old, before),
            now=_excerpt(new, after),
            row=new.text_at(after) if _is_cell(first) else "",
        )


def _sentence(edit: Edit) -> tuple[Range | None, Range | None, object]:
    """Return what the edits of one change share. A cell, or words with no place, stand alone."""
    is_alone = _is_cell(edit) or not (edit.old_context or edit.new_context)
    return edit.old_context, edit.new_context, edit if is_alone else None


def _is_cell(edit: Edit) -> bool:
    return edit.row is not None and edit.column is not None


def _words(
    side: Side, context: Range | None, edits: Sequence[tuple[str, Range | None]], *, is_cell: bool
) -> str:
    if is_cell or context is None:
        return one_line(" ".join(words for words, _ in edits))
    spans = [span for _, span in edits if span] or [context]
    return in_view(side.text, context, (spans[0][0], spans[-1][1]), REACH)


def _section(side: Side, ordinal: int | None) -> Excerpt | None:
    return None if ordinal is None else _excerpt(side, side.sections[ordinal])


def _excerpt(side: Side, span: Range | None) -> Excerpt | None:
    return Excerpt(side.document_id, side.version, *span) if span else None


def _status(status: DiffStatus, chinese: bool) -> str:
    return _IN_CHINESE.get(status, "修改") if chinese else status.value
