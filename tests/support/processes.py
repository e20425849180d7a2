"""`mulu serve` and `mulu worker` as real processes, which can be signalled and killed."""

import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
_KEPT = ("MULU_CACHE_DIR", "MULU_CONDA_CHANNEL")


class Process:
    """It runs in ``folder``, which takes its log and keeps a developer's .env out of it."""

    def __init__(self, folder: Path, *arguments, name=None, source=ROOT, **settings):
        self.log = folder / f"{name or arguments[0]}.log"
        self._folder = folder
        self._command = [sys.executable, "-m", "app.cli", *map(str, arguments)]
        inherited = {k: v for k, v in os.environ.items() if k in _KEPT or not k.startswith("MULU_")}
        settings = {"data_dir": folder / "data", **settings}
        given = {f"MULU_{key.upper()}": str(value) for key, value in settings.items()}
        self._environment = inherited | given | {"PYTHONPATH": str(source)}
        self.start()

    def start(self):
        with self.log.open("ab") as log:
            self._logged_before = log.tell()
            self._process = subprocess.Popen(
                self._command,
                cwd=self._folder,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self.pid = self._process.pid

    @property
    def running(self):
        return self._process.poll() is None

    @property
    def output(self):
        """What it has logged since it was last started."""
        return self.log.read_bytes()[self._logged_before :].decode(errors="replace")

    def signal(self, number):
        self._process.send_signal(number)

    def wait(self):
        return self._process.wait(90)

    def kill(self):
        self.signal(signal.SIGKILL)
        self.wait()

    def stop(self):
        self.signal(signal.SIGTERM)
        return self.wait()


def is_alive(pid):
    """A zombie is not: a container's first process may never collect it."""
    listing = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return listing.stdout.strip()[:1] not in ("", "Z")
