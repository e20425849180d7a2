"""Notice the files of a folder changing, by polling, which works on shares and Docker mounts too.

watchfiles' polling misses a second save within a second, and it dies on a name that is not UTF-8.
"""

import contextlib
from collections.abc import Container
from pathlib import Path

from mulu.files import find_files

Stamp = tuple[int, int, int]  # a file's times and size


class Watcher:
    def __init__(self, folder: Path, suffixes: Container[str]) -> None:
        self._folder, self._suffixes = folder, suffixes
        self._last = self._stamps()
        self._reported = dict(self._last)

    def poll(self) -> set[Path]:
        """Return the files added, changed or removed that have been at rest since the last poll.

        So a file is not read while it is being written, and holds up no other meanwhile.
        """
        before, now = self._last, self._stamps()
        self._last = now
        changed = {
            path
            for path in now.keys() | self._reported.keys()
            if self._reported.get(path) != now.get(path) == before.get(path)
        }
        for path in changed:
            if path in now:
                self._reported[path] = now[path]
            else:
                del self._reported[path]
        return changed

    def _stamps(self) -> dict[Path, Stamp]:
        stamps = {}
        for path in find_files([self._folder], self._suffixes).files:
            with contextlib.suppress(OSError):  # gone since it was listed
                status = path.stat()
                stamps[path] = (status.st_mtime_ns, status.st_ctime_ns, status.st_size)
        return stamps
