"""A loopback relay in front of a port or a Unix socket, whose links a test can cut or silence."""

import contextlib
import select
import socket
import socketserver
import threading


class Relay(socketserver.ThreadingTCPServer):
    """``mode`` is "open", "cut" (links are dropped) or "silent" (they stay, and carry nothing)."""

    daemon_threads = True

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), _Link)
        self.port = self.server_address[1]
        is_path = isinstance(target, str)
        self.family = socket.AF_UNIX if is_path else socket.AF_INET
        self.target = target if is_path else ("127.0.0.1", target)
        self.mode = "open"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.mode = "cut"
        self.shutdown()
        self.server_close()


class _Link(socketserver.BaseRequestHandler):
    def handle(self):
        near, relay = self.request, self.server
        with contextlib.suppress(OSError), socket.socket(relay.family) as far:
            far.connect(relay.target)
            while relay.mode != "cut":
                for source in select.select([near, far], [], [], 0.02)[0]:
                    if not (data := source.recv(65536)):
                        return
                    if relay.mode == "open":
                        (far if source is near else near).sendall(data)
