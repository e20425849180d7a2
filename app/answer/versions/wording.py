"""Put what differs between two texts into words. Pure."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from app.answer.declining import Refusal
from app.answer.listing import MAX_LINES, Line
from app.answer.versions.changes import Change
from app.document.language import is_chinese
from app.errors import Notice
from app.indexing.comparing import Side


@dataclass(frozen=True, slots=True)
class Update:
    """The changes from one text to another."""

    old: Side
    new: Side
    changes: Sequence[Change]
    effective_from: date | None


def lines_of(question: str, updates: Sequence[Update]) -> list[Line]:
    chinese, room = is_chinese(question), MAX_LINES
    lines: list[Line] = []
    for update in (each for each in updates if each.changes):
        sides, day = _sides(update.old, update.new, chinese=chinese), update.effective_from
        if chinese:
            heading = f"{sides}的变化{f'（自 {day} 起生效）' if day else ''}："
        else:
            heading = f"What changed {sides}{f', with effect from {day}' if day else ''}:"
        if room > 0:
            lines += [["\n" * bool(lines) + heading + "\n"]]
            lines += (change.line(chinese=chinese) for change in update.changes[:room])
        room -= len(update.changes)
    more = (
        f"另有 {-room} 处变化，对比版本即可查看。"
        if chinese
        else f"There are {-room} more. Compare the versions to see them all."
    )
    return [*lines, *[[f"\n{more}"]] * (room < 0)]


def no_change(question: str, updates: Sequence[Update], topic: str) -> Refusal:
    old, new = updates[0].old, updates[-1].new
    what = f"No change that mentions “{topic}” was found" if topic else "Nothing changed"
    message = f"{what} {_sides(old, new, chinese=False)}."
    what = f"没有找到涉及“{topic}”的变化" if topic else "内容没有变化"
    text = f"{_sides(old, new, chinese=True)}，{what}。"
    if others := sum(len(update.changes) for update in updates):  # it may be in other words
        message += f" Other changes: {others}. Compare the versions to see them."
        text += f"另有 {others} 处变化，对比版本即可查看。"
    return Refusal(text if is_chinese(question) else message, Notice("no_change", message))


def nothing_to_compare(question: str) -> Refusal:
    message = "There are no two versions to compare. Send a new version, or choose two documents."
    text = "没有可以比较的两个版本。请上传新版本，或选择两份文档。"
    return Refusal(text if is_chinese(question) else message, Notice("version_not_kept", message))


def one_of_several(filename: str, revised: int) -> Notice:
    message = f"{filename} changed last. Name another to see its changes: {revised}"
    return Notice("one_of_several", f"{message} documents have earlier versions.")


def _sides(old: Side, new: Side, *, chinese: bool) -> str:
    if old.document_id != new.document_id:
        return (
            f"从 {old.filename} 到 {new.filename}"
            if chinese
            else f"from {old.filename} to {new.filename}"
        )
    if chinese:
        return f"{new.filename} 从第 {old.version} 版到第 {new.version} 版"
    return f"in {new.filename}, from version {old.version} to version {new.version}"
