"""Turn a client's arguments into a connection to a server, local or remote."""

import weakref
from collections.abc import Mapping
from concurrent.futures import Future
from pathlib import Path

from mulu.address import Address, parse_key, parse_url
from mulu.api import Api
from mulu.errors import InvalidInput
from mulu.files import StrPath
from mulu.local import Lease
from mulu.transport import Transport


class Connection:
    def __init__(
        self,
        transport: Transport,
        data_dir: StrPath | None,
        url: str | None,
        api_key: str | None,
        settings: Mapping[str, object] | None,
        *,
        worker: bool,
        patient: bool,
    ) -> None:
        key, address = parse_key(api_key), Future[Address]()
        self._lease = self._data_dir = None
        if url is not None:
            if data_dir is not None or settings:
                raise InvalidInput("Give either a url, or a data_dir and settings.")
            address.set_result(Address(parse_url(url), key))
        else:
            self._data_dir = None if data_dir is None else _folder(data_dir)
            self._lease = Lease(self._data_dir, settings or {}, key, worker=worker)
            address = self._lease.address
            # By the transport, which an iterator keeps alive after its client has been dropped.
            weakref.finalize(transport, self._lease.release)
        self.api = Api(transport, address, lambda: patient)

    def __str__(self) -> str:
        if not self._lease:
            return f"url={self.url!r}"
        return f"data_dir={str(self._data_dir)!r}" if self._data_dir else ""

    @property
    def url(self) -> str | None:
        address = self.api.address
        return address.result().shown if address.done() and not address.exception() else None

    async def open(self) -> None:
        """Wait until the server is ready. If that fails or is interrupted, let go of it."""
        try:
            await self.api.transport.connect(self.api.address)
        except BaseException:
            await self.close()
            raise

    async def close(self) -> None:
        await self.api.transport.close()
        if self._lease:
            await self.api.transport.offload(self._lease.close)


def _folder(data_dir: StrPath) -> Path:
    if isinstance(data_dir, str) and "://" in data_dir:
        raise InvalidInput("That is a URL, not a folder. Write Mulu(url=...).")
    return Path(data_dir).expanduser().resolve()
