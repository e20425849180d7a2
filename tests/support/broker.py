"""A RabbitMQ node of one's own: loopback only, with private ports and folders."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

# Debian's `rabbitmq-server` on the PATH is a wrapper for the system's own node.
_PLACES = ("/usr/lib/rabbitmq/bin/rabbitmq-server", "rabbitmq-server")
SERVER = next(filter(None, map(shutil.which, _PLACES)), None)
ABSENT = None if SERVER and shutil.which("epmd") else "RabbitMQ (rabbitmq-server) is not installed"

_ERLANG = (
    "+S 1:1 +sbwt none +sbwtdcpu none +sbwtdio none -start_epmd false "
    "-kernel inet_dist_use_interface {127,0,0,1}"
)


def free_ports(count):
    with contextlib.ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in held]


class Broker:
    def __init__(self, folder: Path, *, ack_timeout: float = 1800):
        self.port, distribution, self._epmd_port = free_ports(3)
        self.url = f"amqp://guest:guest@127.0.0.1:{self.port}/"
        self._folder = folder
        self._node = self._epmd = None
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "plugins").write_text("[].")
        (folder / "advanced.config").write_text(
            f"""[{{rabbit, [{{tcp_listeners, [{{"127.0.0.1", {self.port}}}]}},
                           {{consumer_timeout, {int(ack_timeout * 1000)}}},
                           {{channel_tick_interval, 200}}]}}]."""
        )
        self._environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "ERL_EPMD_ADDRESS": "127.0.0.1",
            "ERL_EPMD_PORT": str(self._epmd_port),
            "RABBITMQ_NODENAME": f"mulu{self.port}@localhost",
            "RABBITMQ_DIST_PORT": str(distribution),
            "RABBITMQ_CONF_ENV_FILE": str(folder / "absent-env.conf"),
            "RABBITMQ_CONFIG_FILE": str(folder / "absent"),
            "RABBITMQ_ADVANCED_CONFIG_FILE": str(folder / "advanced.config"),
            "RABBITMQ_ENABLED_PLUGINS_FILE": str(folder / "plugins"),
            "RABBITMQ_MNESIA_BASE": str(folder / "data"),
            "RABBITMQ_LOG_BASE": str(folder),
            "RABBITMQ_LOGS": "-",
            "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": _ERLANG,
            "RUNNING_UNDER_SYSTEMD": "true",  # the script then becomes the node, with no wrapper
        }

    def start(self):
        self._epmd = self._epmd or self._spawn("epmd")
        self._node = self._spawn(SERVER)
        deadline = time.monotonic() + 600
        while not self._listens():
            if self._node.poll() is not None or time.monotonic() > deadline:
                said = (self._folder / "output.log").read_text(errors="replace")
                raise RuntimeError(f"RabbitMQ did not start: {said[-2000:]}")
            time.sleep(0.1)

    def stop(self, how=signal.SIGTERM):
        if self._node:
            self._node.send_signal(how)
            self._node.wait()

    def close(self):
        self.stop(signal.SIGKILL)
        if self._epmd:
            self._epmd.kill()
            self._epmd.wait()

    def _spawn(self, program):
        with (self._folder / "output.log").open("ab") as output:
            return subprocess.Popen(
                [program],
                cwd=self._folder,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
