"""Show a zip or a mail as far on as the slowest of its members."""

from dataclasses import replace

from app.formats.members import not_read
from app.store.documents import Document, Progress, Status
from mulu import types


def shown(document: Document) -> types.Document:
    """Return a document as callers see it, so that whoever waits for it waits for its members."""
    below = document.member_progress
    advice = "List them by parent_id and status."
    warnings = (*document.warnings, *not_read(below.failures, below.failed, advice))
    document = replace(document, warnings=warnings)
    is_sound = document.is_published and document.status is not Status.FAILED
    if below.unfinished and is_sound:
        stage, left = ("reading", below.unread) if below.unread else ("embedding", below.unfinished)
        progress = Progress(stage, below.total - left, below.total)
        document = replace(document, status=Status.INDEXING, progress=progress)
    reply = types.Document.model_validate(document)
    if document.parent_id:  # a sync would take it for a file that is gone, and prune it
        reply.source_path, reply.member_path = None, document.source_path
    if below.unseen and document.version == 1:
        reply.searchable = False
    return reply
