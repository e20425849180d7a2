"""Keep a private server running for as long as it has a client, and let later clients join it.

A client holds one end of a socket, its lease (see `mulu.local`). The other end comes to the server
at its start, or is handed in later through a socket that only the same user can reach.
"""

import contextlib
import fcntl
import json
import os
import selectors
import socket
import stat
import sys
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from pathlib import Path

from app.errors import SetupError


def answer(lease: socket.socket, message: Mapping[str, str | None]) -> None:
    """Tell a client where its server is, or why there is none."""
    with contextlib.suppress(OSError):  # it has left
        lease.sendall(json.dumps(message).encode() + b"\n")


def hand_over(lease: socket.socket, name: str) -> bool:
    """Give a lease to the server of this name. Return False if none runs, or it is stopping."""
    with contextlib.suppress(ConnectionError, FileNotFoundError), _socket() as server:
        server.connect(str(_socket_folder() / f"{name}.join"))
        socket.send_fds(server, [b"."], [lease.fileno()])
        return bool(server.recv(1))
    return False


def join_or_keep(lease: socket.socket, name: str) -> "Leases | None":
    """Give a lease to the server of this name or, if there is none, become it."""
    folder = _socket_folder()
    with _locked(folder):  # of two that start at once, the second must find the first
        return None if hand_over(lease, name) else Leases(lease, folder / name)


class Leases:
    """The clients of this server. `ended` is settled when the last has left."""

    def __init__(self, first: socket.socket, stem: Path) -> None:
        self._paths = [stem.with_suffix(".http"), stem.with_suffix(".join")]
        self.http, self._joining = map(_listen, self._paths)
        self.ended: Future[None] = Future()
        self._answer: Future[Mapping[str, str | None]] = Future()
        self._selector, self._lock = selectors.DefaultSelector(), threading.Lock()
        self._selector.register(self._joining, selectors.EVENT_READ)
        self._hold(first)
        threading.Thread(target=self._keep, daemon=True).start()

    def answer_all(self, message: Mapping[str, str | None]) -> None:
        """Answer the clients that wait, and any that join later."""
        if not self._answer.done():
            self._answer.set_result(message)

    def stop_admitting(self) -> None:
        """Give up the name, so that the next client starts a server of its own."""
        with self._lock:
            while self._paths:
                self._paths.pop(0).unlink(missing_ok=True)

    def _keep(self) -> None:
        while True:
            for ready, _ in self._selector.select():
                if ready.fileobj is self._joining:
                    self._admit()
                    continue
                lease: socket.socket = ready.data  # a client never writes, so it has left
                self._selector.unregister(lease)
                if len(self._selector.get_map()) > 1:
                    lease.close()
                    continue
                self.stop_admitting()
                self._joining.close()
                lease.detach()  # it closes with this process, which its client waits to see
                self.ended.set_result(None)
                return

    def _admit(self) -> None:
        with contextlib.suppress(OSError), self._joining.accept()[0] as sender:
            for descriptor in socket.recv_fds(sender, 1, 1)[1]:
                lease = socket.socket(fileno=descriptor)
                lease.set_inheritable(False)
                with contextlib.suppress(OSError):
                    socket.send_fds(lease, [b" "], [sys.stdout.fileno()])  # the log
                self._hold(lease)
                sender.sendall(b".")

    def _hold(self, lease: socket.socket) -> None:
        self._selector.register(lease, selectors.EVENT_READ, lease)
        self._answer.add_done_callback(lambda settled: answer(lease, settled.result()))


def _socket() -> socket.socket:
    return socket.socket(socket.AF_UNIX)


def _listen(path: Path) -> socket.socket:
    path.unlink(missing_ok=True)  # a killed server's
    listener = _socket()
    listener.bind(str(path))
    listener.listen()
    return listener


def _socket_folder() -> Path:
    """Return this user's folder of sockets, whose mode is all that guards a private server."""
    folder = Path(f"/tmp/mulu-user-{os.geteuid()}")  # a socket's path must be short
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.geteuid() or status.st_mode & 0o077:
        raise SetupError(f"{folder} is not private to this user. Remove it and start again.")
    return folder


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
