"""Name what a model's reply is about, so that the reply goes when that leaves the document.

A subject is a section's content hash, the hash of a stretch of text, or an image's id.
"""

from collections.abc import Iterable, Sequence

from app.document.chunker import split_text
from app.document.hashing import text_hash
from app.document.tree import Section

DIRECT_LENGTH = 4000  # characters that are summarised in one call


def pieces_of(text: str) -> list[str]:
    """Return the stretches in which a long text is summarised."""
    return split_text(text, DIRECT_LENGTH)


def piece_subject(title: str | None, piece: str) -> str:
    """Hash a piece with its section's title, which the model is shown too (but not the root's)."""
    return text_hash(title or "", piece)


def subjects_in(text: str, sections: Sequence[Section], images: Iterable[str]) -> set[str]:
    subjects = {text_hash(text), *images}
    for section in sections:
        subjects.add(section.content_hash)
        if section.end - section.body_start >= DIRECT_LENGTH:
            title = section.title if section.ordinal else None
            body = text[section.body_start : section.body_end]
            subjects.update(piece_subject(title, piece) for piece in pieces_of(body))
    return subjects
