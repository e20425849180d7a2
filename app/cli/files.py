"""Find the files in a folder that Mulu can read."""

import os
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from stat import S_ISREG

from app.document.blocks import clean


@dataclass(frozen=True, slots=True)
class Survey:
    files: list[Path] = field(default_factory=list)  # in a stable order
    ignored: list[Path] = field(default_factory=list)  # files of other types
    closed: dict[Path, str] = field(default_factory=dict)  # what cannot be looked at, and why


def survey(*paths: Path) -> Survey:
    """A file that is named is taken as it is; a folder is searched."""
    found = Survey()
    for path in paths:
        if path.is_file():
            found.files.append(path)
        else:
            _search(path, found)
    return found


def _search(folder: Path, found: Survey) -> None:
    from app.formats.registry import SUFFIXES

    def note(error: OSError) -> None:
        found.closed[Path(error.filename)] = error.strerror or "It cannot be read."

    for parent, folders, names in os.walk(folder, onerror=note):
        folders[:] = sorted(name for name in folders if not is_incidental(name))
        for path in (Path(parent, name) for name in sorted(names) if not is_incidental(name)):
            try:
                readable = path.suffix.lower() in SUFFIXES and S_ISREG(path.stat().st_mode)
            except OSError as error:
                note(error)
            else:
                (found.files if readable else found.ignored).append(path)


def is_incidental(name: str) -> bool:
    """Hidden files, and the lock files of Office (~$a.docx) and LibreOffice (.~lock.a.odt#)."""
    return name.startswith((".", "~$")) or name in ("__MACOSX", "Thumbs.db", "desktop.ini")


def display_name(name: str) -> str:
    """A name as the server stores it. Bytes of another encoding than UTF-8 are written as %xx."""
    text = os.fsencode(name).decode(errors="backslashreplace").replace("\\x", "%")
    return unicodedata.normalize("NFC", clean(text))
