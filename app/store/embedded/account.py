"""Run PostgreSQL's programs as a user that it accepts: it refuses root."""

import os
import pwd
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from app.errors import SetupError


@dataclass(frozen=True, slots=True)
class Account:
    uid: int
    gid: int
    launcher: tuple[str, ...] = ()

    def give(self, path: Path) -> None:
        """Make the account the owner of a folder and of all that is in it."""
        if os.geteuid() == 0 and path.stat().st_uid != self.uid:
            for item in (*path.rglob("*"), path):
                os.chown(item, self.uid, self.gid, follow_symlinks=False)

    def run(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        switch = os.geteuid() == 0 and not self.launcher
        return subprocess.run(
            [*self.launcher, *command],
            user=self.uid if switch else None,
            group=self.gid if switch else None,
            extra_groups=[] if switch else None,
            cwd="/",
            env={"PATH": os.defpath, "LC_ALL": "C"},  # no secrets, and no PG* overrides
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
            start_new_session=True,  # Ctrl-C is for Mulu, which then stops the server in order
        )


def database_account(needed: Sequence[Path]) -> Account:
    """The current user or, for root, `nobody` with a way to reach the ``needed`` folders."""
    if os.geteuid() != 0:
        return Account(os.geteuid(), os.getegid())
    nobody = pwd.getpwnam("nobody")
    folders = (folder for path in needed for folder in (path, *path.parents))
    closed = next((folder for folder in folders if not folder.stat().st_mode & 0o001), None)
    if closed is None:
        return Account(nobody.pw_uid, nobody.pw_gid)
    # Rather than open up a private folder such as /root, keep the one capability that passes it.
    if setpriv := shutil.which("setpriv"):
        for capability in ("dac_read_search", "dac_override"):  # Docker grants only the second
            launcher = (
                setpriv,
                f"--reuid={nobody.pw_uid}",
                f"--regid={nobody.pw_gid}",
                "--clear-groups",
                f"--inh-caps=+{capability}",
                f"--ambient-caps=+{capability}",
                "--securebits=+no_setuid_fixup",
            )
            account = Account(nobody.pw_uid, nobody.pw_gid, launcher)
            if account.run("test", "-x", closed).returncode == 0:
                return account
    raise SetupError(
        f"PostgreSQL does not run as root, and the user nobody cannot enter {closed}. Run Mulu as "
        "another user, or point MULU_DATA_DIR and MULU_CACHE_DIR at folders under /var/lib."
    )
