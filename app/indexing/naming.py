"""Rename a document and give it aliases. Both are indexed, so they come with a new revision."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from uuid import UUID

from app.document.spans import one_line
from app.errors import InvalidInput, NotAvailable
from app.formats.source import MAX_NAME
from app.indexing.pending import queue_revision
from app.indexing.queues import Outbox
from app.store import revisions
from app.store.documents import Document
from app.store.revisions import Cause, Revision

# Every chunk is indexed with all of them.
MAX_ALIASES = 20
MAX_ALIAS = 100  # characters


@dataclass(frozen=True, slots=True)
class Naming:
    """The names that a user gives a document. What is None stays as it was."""

    name: str | None = None
    aliases: tuple[str, ...] | None = None

    @classmethod
    def check(cls, name: str | None, aliases: Sequence[str] | None) -> "Naming":
        """Return the names on one line each, with no alias twice, or raise InvalidInput."""
        if name is not None:
            name = _tidied(name)
            if not 0 < len(name) <= MAX_NAME or "/" in name or "\\" in name:
                raise InvalidInput(
                    f"A document's filename has 1 to {MAX_NAME} characters, and no / or \\. An "
                    "alias may hold those."
                )
        if aliases is None:
            return cls(name)
        kept = tuple(dict.fromkeys(map(_tidied, aliases)))
        if len(kept) > MAX_ALIASES or not all(0 < len(alias) <= MAX_ALIAS for alias in kept):
            raise InvalidInput(
                f"A document has at most {MAX_ALIASES} aliases, of 1 to {MAX_ALIAS} characters."
            )
        return cls(name, kept)

    def over(self, revision: Revision) -> Revision:
        """Return the revision with these names. Giving the file's own name undoes a rename."""
        if self.name not in (None, revision.name):
            given = None if self.name == revision.filename else self.name
            revision = replace(revision, given_name=given)
        return revision if self.aliases is None else replace(revision, aliases=self.aliases)


async def queue_naming(outbox: Outbox, document: Document, naming: Naming) -> UUID | None:
    """Queue a revision with the names, unless the locked document has them or is about to.

    Returns the revision that is to publish them, or None if they serve already.
    """
    base = await revisions.get_revision(outbox.connection, document.base_revision)
    named, is_pending = naming.over(base), document.pending_revision is not None
    if named == base:
        serving = (base.name, base.aliases) == (document.filename, document.aliases)
        return base.id if is_pending and not serving else None
    awaits_reading = is_pending and base.reread
    if not is_pending:
        document.require_live()
    elif awaits_reading and document.searchable:  # were that file to fail, the names would too
        message = f"{document.filename} is being read again. Change its names once that is done."
        raise NotAvailable(message, code="update_in_progress")
    return await queue_revision(
        outbox, named.successor(Cause.CORRECTION, base.amendments, reread=awaits_reading)
    )


def with_names_of(base: Revision, revision: Revision) -> Revision:
    """Return a new version with the names of the one before. A name's ending follows the format."""
    name = base.given_name
    old, new = (PurePosixPath(each.filename).suffix for each in (base, revision))
    if name and old and old.lower() != new.lower() and name.lower().endswith(old.lower()):
        name = (name[: -len(old)][: MAX_NAME - len(new)] + new) or name
    return replace(revision, given_name=name, aliases=base.aliases)


def download_name(name: str, original: str) -> str:
    """Return a document's name with its file's ending, without which no program would open it."""
    ending = PurePosixPath(original).suffix
    return name if name.lower().endswith(ending.lower()) else name + ending


def searched_aliases(revision: Revision) -> tuple[str, ...]:
    """Return the names to index beside the document's own, which is indexed without its ending.

    What follows the dot in a given name such as "No. 5 pump" is no ending.
    """
    own, given = (PurePosixPath(name).suffix.lower() for name in (revision.filename, revision.name))
    return revision.aliases if given in ("", own) else (revision.name, *revision.aliases)


def _tidied(name: str) -> str:
    return unicodedata.normalize("NFC", one_line(name))
