"""Make requests of the HTTP API. Its replies become models, and its errors exceptions."""

import json
import re
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Mapping
from concurrent.futures import Future
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from datetime import date
from itertools import count
from typing import IO, Self, TypeVar
from uuid import UUID

import httpx
from pydantic import BaseModel, ValidationError
from pydantic_core import to_json, to_jsonable_python

from mulu.address import Address
from mulu.errors import InvalidInput, MuluError, Outage, refusal
from mulu.transport import Transport
from mulu.types import Listing

Model = TypeVar("Model", bound=BaseModel)

Id = UUID | str
Day = date | str
"""A date, or one as YYYY-MM-DD."""
Fields = Mapping[str, object]
"""Of a query, a form or a JSON body. One that is None is not sent."""

PAGE_SIZE = 1000
RETRY_SECONDS = 2
_DATABASE_TRIES = 15
_BUSY = ("queue_full", "rate_limited")


def route(*parts: Id | int) -> str:
    """Return a path under /api/v1.

    A part is checked rather than escaped, since the server would route by an escaped slash too.
    """
    for part in map(str, parts):
        if not re.fullmatch(r"[\w-]+", part, re.ASCII):
            raise InvalidInput(f"{part[:100]!r} is not an id.")
    return "/".join(("/api/v1", *map(str, parts)))


def parse(model: type[Model], reply: bytes | str) -> Model:
    try:
        return model.model_validate_json(reply)
    except ValidationError as error:
        fault = error.errors()[0]
        what = " ".join((*map(str, fault["loc"]), fault["msg"]))
        message = f"The server's reply is not as expected: {what}. Is it a Mulu of this version?"
        raise MuluError(message, code="unexpected_reply") from error


@dataclass(frozen=True, slots=True)
class Call:
    """One request, which can be sent again."""

    method: str
    path: str
    query: Fields | None = None
    json: Fields | None = None
    form: Fields | None = None
    file: tuple[str, IO[bytes]] | None = None  # the form's, with its name
    content: IO[bytes] | None = None
    headers: Mapping[str, str] | None = None


@dataclass(frozen=True, slots=True)
class Api:
    transport: Transport
    address: Future[Address]
    keep_trying: Callable[[], bool]  # whether to wait out a busy server or a restarting database

    def patient(self, keep_trying: Callable[[], bool] = lambda: True) -> Self:
        return replace(self, keep_trying=keep_trying)

    async def get(self, model: type[Model], path: str, **query: object) -> Model:
        return await self.fetch(model, Call("GET", path, query))

    async def fetch(self, model: type[Model], call: Call) -> Model:
        return parse(model, (await self.send(call)).content)

    async def items(
        self, page: type[Listing[Model]], path: str, **query: object
    ) -> AsyncGenerator[Model]:
        """Yield every item of a list, fetching each page when it is reached."""
        cursor = None
        while True:
            listing = await self.get(page, path, **query, limit=PAGE_SIZE, cursor=cursor)
            for item in listing.items:
                yield item
            if (cursor := listing.next_cursor) is None:
                return

    async def send(self, call: Call) -> httpx.Response:
        async with self.open(call) as response:
            await self.transport.read(response)
        return response

    @asynccontextmanager
    async def open(self, call: Call) -> AsyncIterator[httpx.Response]:
        """Give the unread response of a request that succeeded."""
        try:
            for attempt in count(1):
                async with self.transport.send(await self._build(call)) as response:
                    if response.is_success:
                        yield response
                        return
                    error = _error_of(response, await self.transport.read(response))
                restarting = error.code == "database_unavailable" and attempt < _DATABASE_TRIES
                if not ((restarting or error.code in _BUSY) and self.keep_trying()):
                    raise error
                await self.transport.sleep(RETRY_SECONDS)
        except httpx.TransportError as cause:
            url = self.address.result().shown
            server = f"The server at {url}" if url else "The local server"
            raise Outage(f"{server} is not answering: {cause}") from cause

    async def _build(self, call: Call) -> httpx.Request:
        http = await self.transport.connect(self.address)
        if http.is_closed:
            raise MuluError("This client is closed. Make a new one.", code="client_closed")
        headers = dict(call.headers or {})
        if call.json is not None:
            headers["Content-Type"] = "application/json"
        if call.content:
            call.content.seek(0)
        try:
            body = None if call.json is None else to_json(_given(call.json))
            return http.build_request(
                call.method,
                call.path,
                params=to_jsonable_python(_given(call.query)) or None,
                data={name: _form_value(value) for name, value in _given(call.form).items()},
                files={"file": _file_part(*call.file)} if call.file else None,
                content=self.transport.body(call.content) if call.content else body,
                headers=headers,
            )
        except (ValueError, httpx.InvalidURL) as error:
            raise InvalidInput(f"An argument cannot be sent: {error}") from error


def _given(fields: Fields | None) -> dict[str, object]:
    return {name: value for name, value in (fields or {}).items() if value is not None}


def _form_value(value: object) -> str:
    plain = to_jsonable_python(value)
    return plain if isinstance(plain, str) else to_json(plain).decode()


def _file_part(name: str, file: IO[bytes]) -> tuple[str, IO[bytes], None, dict[str, str]]:
    """Return a form's file. httpx writes a quote in its name as %22, so a later header mends it."""
    name = " ".join(name.split())
    escaped = name.replace("\\", "\\\\").replace('"', '\\"')
    disposition = {"Content-Disposition": f'form-data; name="file"; filename="{escaped}"'}
    return name, file, None, disposition if '"' in name else {}


def _error_of(response: httpx.Response, body: bytes) -> MuluError:
    status, seconds = response.status_code, response.headers.get("retry-after", "")
    try:
        problem = json.loads(body)
        if "jsonrpc" in problem:  # from /mcp
            problem = {"detail": problem["error"]["message"], **problem["error"]["data"]}
        code, detail = problem["code"], problem["detail"]
    except (ValueError, KeyError, TypeError):
        return MuluError(f"The server answered {status}. Is it a Mulu?", status=status)
    return refusal(status, code, detail, int(seconds) if seconds.isdecimal() else None)
