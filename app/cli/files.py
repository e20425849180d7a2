"""Find the files in a folder that Mulu can read."""

import os
from collections.abc import Iterator
from pathlib import Path

from app.formats.registry import SUFFIXES


def readable_files(folder: Path, unreadable: dict[Path, str]) -> Iterator[Path]:
    """In a stable order. Subfolders that cannot be listed are added to ``unreadable``."""

    def note(error: OSError) -> None:
        unreadable[Path(error.filename)] = error.strerror or "cannot be listed"

    for parent, folders, names in os.walk(folder, onerror=note):
        folders[:] = sorted(name for name in folders if not is_incidental(name))
        for name in sorted(names):
            path = Path(parent, name)
            if not is_incidental(name) and path.suffix.lower() in SUFFIXES and path.is_file():
                yield path


def is_incidental(name: str) -> bool:
    """Hidden files, and the lock files of Office (~$a.docx) and LibreOffice (.~lock.a.odt#)."""
    return name.startswith((".", "~$")) or name == "__MACOSX"


def display_name(name: str) -> str:
    """A name in another encoding than the system's, made printable."""
    return os.fsencode(name).decode(errors="backslashreplace").replace("\\x", "%")
