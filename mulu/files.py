"""Find the files in a folder that Mulu can read, and name them as the server will."""

import os
import unicodedata
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from stat import S_ISREG

from pydantic import TypeAdapter

from mulu.types.base import Text

StrPath = str | os.PathLike[str]

_TEXT = TypeAdapter(Text)


@dataclass(frozen=True, slots=True)
class FoundFiles:
    files: list[Path] = field(default_factory=list)  # in a stable order
    ignored: list[Path] = field(default_factory=list)  # files of other types
    unreadable: dict[Path, OSError] = field(default_factory=dict)  # files and folders


def find_files(paths: Iterable[Path], suffixes: Container[str]) -> FoundFiles:
    """Return each path that is a file, and the files with these suffixes under each folder."""
    found = FoundFiles()
    for path in paths:
        if path.is_file():
            found.files.append(path)
        else:
            _walk(path, suffixes, found)
    return found


def _walk(folder: Path, suffixes: Container[str], found: FoundFiles) -> None:
    def note(error: OSError) -> None:
        found.unreadable[Path(error.filename)] = error

    for parent, folders, names in os.walk(folder, onerror=note):
        folders[:] = sorted(name for name in folders if not _is_hidden_or_lock(name))
        for path in (Path(parent, name) for name in sorted(names) if not _is_hidden_or_lock(name)):
            try:
                readable = path.suffix.lower() in suffixes and S_ISREG(path.stat().st_mode)
            except OSError as error:
                note(error)
            else:
                (found.files if readable else found.ignored).append(path)


def _is_hidden_or_lock(name: str) -> bool:
    """Tell a hidden file, or a lock such as Office's ~$a.docx or LibreOffice's .~lock.a.odt#."""
    return name.startswith((".", "~$")) or name in ("__MACOSX", "Thumbs.db", "desktop.ini")


def stored_name(name: StrPath) -> str:
    """Return a name as the server stores it. Bytes that are not UTF-8 are written as %xx."""
    text = os.fsencode(name).decode(errors="backslashreplace").replace("\\x", "%")
    return unicodedata.normalize("NFC", _TEXT.validate_python(text))
