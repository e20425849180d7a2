"""Answer "What changed?" from the diff of two versions, or of two documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import PurePosixPath
from uuid import UUID

from app.answer.declining import Refusal
from app.answer.following import Search
from app.answer.listing import MAX_LINES, Line, Listing, make_listing
from app.answer.matching import Matcher
from app.answer.versions.asking import WhatChanged, Which, what_changed, whens_in
from app.answer.versions.changes import Change, changes_in
from app.answer.versions.choosing import MOST_DOCUMENTS, PLAUSIBLE
from app.answer.versions.meant import predecessor, version_meant
from app.document.language import is_chinese
from app.document.links.mentions import keys_of, mentions
from app.errors import Notice
from app.indexing.comparing import Comparison, VersionOf, compare
from app.indexing.history import History
from app.sandbox.pool import Sandbox
from app.search.calibration import RELEVANT
from app.store import versions
from app.store.documents import list_ids
from app.store.names import Names, list_names
from app.store.scope import Scope
from app.store.versions import Version

ON_TOPIC = 0.5  # of a topic's words, that a change must hold; those that hold the most are listed

Pair = tuple[VersionOf, VersionOf]


@dataclass(frozen=True, slots=True)
class Differences:
    history: History
    sandbox: Sandbox
    matcher: Matcher

    async def listing(self, question: str, scope: Scope, search: Search) -> Listing | None:
        """Return None if the question is not about what differs between two texts."""
        if (asked := what_changed(question, whens_in(question, date.today()))) is None:
            return None
        database = self.matcher.database
        async with database.connection() as connection:
            revised = await versions.list_revised(connection, scope, MOST_DOCUMENTS)
            few = await list_ids(connection, scope, limit=3)
            names = await list_names(connection, scope, asked.topic.split(), MOST_DOCUMENTS)
        named, topic = self._named(asked.topic, names)
        if topic and not (asked.is_about_versions or (asked.is_of_change and revised)):
            return None
        two = named if len(named) == 2 else few if asked.is_of_two or not revised else []
        if len(two) == 2 and not any(when.which is Which.NUMBER for when in asked.whens):
            pair = await self._of_documents(two)
        else:
            hits = [h for h in await search(topic) if h.score >= PLAUSIBLE] if topic else []
            likely = [*named, *(hit.chunk.document_id for hit in hits)] or revised
            chosen = next((id for id in likely if id in revised), None)
            pair = await self._of_versions(chosen, asked, scope) if chosen else None
        if pair is None:
            # A document may tell of its own changes, or of its subject's.
            is_told = topic or any(hit.score >= RELEVANT for hit in await search(question))
            return None if is_told else Listing(refusal=_nothing_to_compare(question))
        compared = await compare(self.history, self.sandbox, *pair)
        changes = await changes_in(database, self.history, scope, compared, to_quote=True)
        changes = self._about(topic, question, changes) if topic else changes
        if not changes:
            is_sure = asked.is_about_versions or not topic
            return Listing(refusal=_no_change(question, compared, topic)) if is_sure else None
        notices = [_of_one(compared, len(revised))] * (len(revised) > 1 and not (named or topic))
        return await make_listing(database, scope, _lines(question, compared, changes), notices)

    def _named(self, topic: str, names: Sequence[Names]) -> tuple[list[UUID], str]:
        """Return the documents that most of a topic's words name, and its other words."""
        words = topic.split()
        naming = {
            each.id: {word for word in words if self.matcher.coverage(word, _all_names(each)) == 1}
            for each in names
        }
        held = [own for own in naming.values() if own]
        named = [id for id, own in naming.items() if own and not any(own < other for other in held)]
        return named, " ".join(word for word in words if not any(word in own for own in held))

    async def _of_documents(self, ids: Sequence[UUID]) -> Pair | None:
        """Return the version in force of each. The one that was added first is the old side."""
        async with self.matcher.database.connection() as connection:
            kept = [await versions.list_versions(connection, id) for id in ids]
        if not all(kept):
            return None
        old, new = (next((v for v in own if v.in_force), own[0]).version for own in kept)
        return (ids[0], old), (ids[1], new)

    async def _of_versions(self, id: UUID, asked: WhatChanged, scope: Scope) -> Pair | None:
        kept = await self.matcher.database.run(lambda c: versions.list_versions(c, id))
        meant = [version_meant(when, kept) for when in asked.whens]
        named = [*{each.version: each for each in meant if each}.values()]
        if None in meant or (len(meant) > 1 and len(named) == 1 and not asked.is_about_versions):
            return None
        old: Version | None
        new = _read_by(scope, kept)
        if len(named) > 1:
            old, new = named[1::-1] if _is_after(*named[:2]) else named[:2]
        elif (
            named
            and named[0] is not new
            and (
                asked.is_since
                or not predecessor(named[0], kept)
                or asked.whens[0].which is Which.PREVIOUS
            )
        ):
            old = named[0]
        else:
            new = named[0] if named else new
            old = predecessor(new, kept)
        if not (old and old.is_readable and new.is_readable):
            return None
        return (id, old.version), (id, new.version)

    def _about(self, topic: str, question: str, changes: Sequence[Change]) -> list[Change]:
        """Return the changes to the clause that a question cites, or those that hold its topic."""
        if cited := {key for mention in mentions(question) for key in mention.keys}:
            return [each for each in changes if cited & _keys(each)]
        shares = [self.matcher.coverage(topic, change.about) for change in changes]
        least = max([*shares, ON_TOPIC])
        return [change for change, share in zip(changes, shares, strict=True) if share >= least]


def _is_after(one: Version, other: Version) -> bool:
    """Order two versions by their dates if both have one, and otherwise as they were sent."""
    if one.effective_from and other.effective_from:
        return one.effective_from > other.effective_from
    return one.version > other.version


def _read_by(scope: Scope, kept: Sequence[Version]) -> Version:
    """Return the version that a request names, or else the newest that is not past."""
    for each in kept:
        is_then = scope.as_of and each.in_force_from <= scope.as_of < each.in_force_until
        if is_then or each.version == scope.version:
            return each
    return next((each for each in kept if not each.is_past), kept[0])


def _keys(change: Change) -> set[str]:
    paths = filter(None, (change.section.before, change.section.after))
    labels = [change.place.split(" · ")[0], *(title for p in paths for title in p.split(" > "))]
    numbers = (label for whole in labels for label in (whole, *whole.split()[:1]))
    return {key for label in numbers if label for key in keys_of(label)}


def _all_names(names: Names) -> str:
    stem = PurePosixPath(names.filename).stem.replace("_", " ").replace("-", " ")
    return "\n".join((names.filename, stem, names.title, *names.aliases))


def _sides(compared: Comparison, *, chinese: bool) -> str:
    old, new = compared.old, compared.new
    if old.document_id != new.document_id:
        return (
            f"从 {old.filename} 到 {new.filename}"
            if chinese
            else f"from {old.filename} to {new.filename}"
        )
    if chinese:
        return f"{new.filename} 从第 {old.version} 版到第 {new.version} 版"
    return f"in {new.filename}, from version {old.version} to version {new.version}"


def _lines(question: str, compared: Comparison, changes: Sequence[Change]) -> list[Line]:
    chinese, left = is_chinese(question), len(changes) - MAX_LINES
    sides = _sides(compared, chinese=chinese)
    more = (
        f"另有 {left} 处变化，可用 mulu diff 查看。"
        if chinese
        else f"There are {left} more; `mulu diff` lists all."
    )
    return [
        [f"{sides}的变化：\n" if chinese else f"What changed {sides}:\n"],
        *(change.line(chinese=chinese) for change in changes[:MAX_LINES]),
        *[[f"\n{more}"]] * (left > 0),
    ]


def _no_change(question: str, compared: Comparison, topic: str) -> Refusal:
    what = f"No change that mentions “{topic}” was found" if topic else "Nothing changed"
    message = f"{what} {_sides(compared, chinese=False)}."
    what = f"没有找到涉及“{topic}”的变化" if topic else "内容没有变化"
    text = f"{_sides(compared, chinese=True)}，{what}。"
    return Refusal(text if is_chinese(question) else message, Notice("no_change", message))


def _nothing_to_compare(question: str) -> Refusal:
    message = "There are no two versions to compare. Send a new version, or choose two documents."
    text = "没有可以比较的两个版本。请上传新版本，或选择两份文档。"
    return Refusal(text if is_chinese(question) else message, Notice("version_not_kept", message))


def _of_one(compared: Comparison, revised: int) -> Notice:
    message = f"{compared.new.filename} changed last. Name another to see its changes: {revised}"
    return Notice("one_of_several", f"{message} documents have earlier versions.")
