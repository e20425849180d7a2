"""The exceptions that the client raises: one class for each kind of failure, with a finer code."""


class MuluError(Exception):
    """A failure. `code` is stable, and `detail` gives the cause and the fix.

    `status` is None unless the server refused a request. `retry_after` is in seconds.
    """

    code = "internal_error"

    def __init__(
        self,
        detail: str,
        *,
        code: str | None = None,
        status: int | None = None,
        retry_after: int | None = None,
    ) -> None:
        super().__init__(detail)
        self.detail = detail
        self.code = code or self.code
        self.status = status
        self.retry_after = retry_after

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.detail!r}, code={self.code!r})"


class SetupError(MuluError):
    """The local server cannot start with these settings, or on this machine."""

    code = "setup_failed"


class Unauthorized(MuluError):
    """The key is missing, wrong or revoked."""

    code = "unauthorized"


class Forbidden(MuluError):
    """The key may not do this."""

    code = "forbidden"


class NotFound(MuluError):
    """Nothing that the key may see has this id or name."""

    code = "not_found"


class NotAvailable(MuluError):
    """What was asked for is not there yet, or is out of date."""

    code = "not_available"


class OverLimit(MuluError):
    """A file or a request is too large."""

    code = "over_limit"


class UnsupportedFormat(MuluError):
    """Mulu does not read this type of file."""

    code = "unsupported_format"


class InvalidInput(MuluError):
    """An argument is wrong, or a file cannot be read."""

    code = "invalid_input"


class TooMany(MuluError):
    """A rate limit is reached, or the queue is full."""

    code = "too_many_requests"


class ModelFailed(MuluError):
    """A model or its provider failed."""

    code = "model_failed"


class Outage(MuluError):
    """The server or its database is away, or the disk is full. The same call may work later."""

    code = "server_unreachable"


_BY_STATUS: dict[int, type[MuluError]] = {
    401: Unauthorized,
    403: Forbidden,
    404: NotFound,
    409: NotAvailable,
    413: OverLimit,
    415: UnsupportedFormat,
    422: InvalidInput,
    429: TooMany,
    502: ModelFailed,
    503: Outage,
}


def refusal(status: int, code: str, detail: str, retry_after: int | None = None) -> MuluError:
    """Return the exception for an error that the server sent."""
    kind = _BY_STATUS.get(status, MuluError)
    return kind(detail, code=code, status=status, retry_after=retry_after)
