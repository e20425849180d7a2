"""Every failure that Mulu explains to a user.

A message gives the cause and, where there is one, the fix. A class carries the HTTP status and a
stable code, which a raise may narrow: ``UnreadableFile("...", code="encrypted_file")``.
"""

import errno
from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True, slots=True)
class Notice:
    """Something the user should know about work that otherwise succeeded."""

    code: str
    message: str


class MuluError(Exception):
    status: ClassVar[int] = 500
    code = "internal_error"

    def __init__(self, message: str, *, code: str | None = None) -> None:
        super().__init__(message)
        if code:
            self.code = code


class SetupError(MuluError):
    """Mulu cannot start with these settings, or on this machine."""

    code = "setup_failed"


class Unauthorized(MuluError):
    status = 401
    code = "unauthorized"


class Forbidden(MuluError):
    status = 403
    code = "forbidden"


class NotFound(MuluError):
    status = 404
    code = "not_found"


class NotAvailable(MuluError):
    status = 409
    code = "not_available"


class OverLimit(MuluError):
    status = 413
    code = "over_limit"


class UnsupportedFormat(MuluError):
    status = 415
    code = "unsupported_format"


class InvalidInput(MuluError):
    status = 422
    code = "invalid_input"


class UnreadableFile(MuluError):
    status = 422
    code = "unreadable_file"


class TooMany(MuluError):
    status = 429
    code = "too_many_requests"

    def __init__(self, message: str, *, code: str | None = None, retry_after: int = 10) -> None:
        super().__init__(message, code=code)
        self.retry_after = retry_after


class ModelFailed(MuluError):
    status = 502
    code = "model_failed"


class DatabaseAway(MuluError):
    status = 503
    code = "database_unavailable"


class DiskFull(DatabaseAway):
    """Like an outage, it passes, and no file is to blame."""

    code = "disk_full"


def full_temporary_disk(error: BaseException) -> DiskFull | None:
    """Return the explanation, if the error is that of a temporary file that found no room."""
    no_room = isinstance(error, OSError) and (
        error.errno in (errno.ENOSPC, errno.EDQUOT) or "No usable temporary" in str(error)
    )
    message = "The disk for temporary files is full. Free some space, or set TMPDIR to another."
    return DiskFull(message) if no_room else None
