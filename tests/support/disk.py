"""A file system of one's own, in memory, which can be filled to the last byte."""

import contextlib
import functools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

_SIZE = 4 << 30
_SLACK = 32 << 20  # for what is written between measuring the disk and shrinking it
# Only CI is taken to want sudo run without asking.
_AS_ROOT = ("sudo", "--non-interactive") if os.geteuid() and os.environ.get("CI") else ()


def _run(*command):
    subprocess.run([*_AS_ROOT, *map(str, command)], check=True, capture_output=True)


class Disk:
    def __init__(self, folder: Path):
        self.folder, self._ballast = folder, folder / "ballast"
        folder.mkdir(exist_ok=True)
        _run(
            "mount", "-t", "tmpfs", "-o", f"size={_SIZE},mode=755,uid={os.getuid()}", "mulu", folder
        )

    def fill(self):
        if not self._ballast.exists():
            self._resize(shutil.disk_usage(self.folder).used + _SLACK)
        with self._ballast.open("ab", buffering=0) as ballast, contextlib.suppress(OSError):
            while True:
                ballast.write(bytes(1 << 20))

    def free(self):
        self._resize(_SIZE)
        self._ballast.unlink()

    def close(self):
        _run("umount", "--lazy", self.folder)

    def _resize(self, size):
        _run("mount", "-o", f"remount,size={size}", self.folder)


@functools.cache
def absent():
    """Why no such disk can be had here, or None."""
    with contextlib.suppress(OSError, subprocess.CalledProcessError):
        if sys.platform == "linux":
            with tempfile.TemporaryDirectory() as folder:
                Disk(Path(folder)).close()
            return None
    return "A disk to fill takes Linux, and the right to mount one"
