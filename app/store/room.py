"""Know when the database's disk is full."""

import logging
import math
import shutil
import time
from pathlib import Path

from app.errors import DiskFull

log = logging.getLogger(__name__)

RESERVE = 16 << 20  # bytes: one segment of PostgreSQL's log, without which it stops
_REMEMBERED_SECONDS = 5  # each failed write leaves a line in its log, and some an empty file
_QUIET_SECONDS = 600


def lacks_room(folder: Path, size: int = 0) -> bool:
    """Tell whether ``size`` bytes, in the log and then in a table, would use the reserve."""
    return shutil.disk_usage(folder).free < RESERVE + 2 * size


class Room:
    """Tracks whether the database has disk space left.

    ``folder`` is the embedded database's. Of any other, only a failed write can tell.
    """

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._ran_out_at = self._logged_at = -math.inf

    def is_short(self, size: int = 0) -> bool:
        if time.monotonic() - self._ran_out_at < _REMEMBERED_SECONDS:
            return True
        return self._folder is not None and lacks_room(self._folder, size)

    def ran_out(self) -> None:
        self._ran_out_at = time.monotonic()

    def error(self) -> DiskFull:
        where = "MULU_DATA_DIR" if self._folder else "the database"
        error = DiskFull(
            f"The disk that holds {where} is full, so nothing more can be stored. Free some space "
            "there, and Mulu will go on by itself."
        )
        if time.monotonic() - self._logged_at > _QUIET_SECONDS:
            self._logged_at = time.monotonic()
            log.error("%s", error)
        return error
