"""Run PostgreSQL's programs as a user that it accepts: it refuses root."""

import contextlib
import os
import pwd
import shutil
import stat
import subprocess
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


def database_account(cluster: Path, programs: Path) -> Account:
    """Return the current user or, for root, an unprivileged one that can reach both folders."""
    if os.geteuid() != 0:
        return Account(os.geteuid(), os.getegid())
    user = _owner(cluster)
    folders = (*cluster.parents, programs, *programs.parents)
    closed = next((folder for folder in folders if not _may_enter(folder, user.pw_uid)), None)
    if closed is None:
        return Account(user.pw_uid, user.pw_gid)
    # Rather than open up a private folder such as /root, keep the one capability that passes it.
    if setpriv := shutil.which("setpriv"):
        for capability in ("dac_read_search", "dac_override"):  # Docker grants only the second
            launcher = (
                setpriv,
                f"--reuid={user.pw_uid}",
                f"--regid={user.pw_gid}",
                "--clear-groups",
                f"--inh-caps=+{capability}",
                f"--ambient-caps=+{capability}",
                "--securebits=+no_setuid_fixup",
            )
            account = Account(user.pw_uid, user.pw_gid, launcher)
            if account.run("test", "-x", closed).returncode == 0:
                return account
    raise SetupError(
        f"PostgreSQL does not run as root, and the user {user.pw_name} cannot enter {closed}. Run "
        "Mulu as another user, or point MULU_DATA_DIR and MULU_CACHE_DIR at folders under /var/lib."
    )


def _owner(cluster: Path) -> pwd.struct_passwd:
    """Return the account that the library belongs to.

    A library stays its owner's, or one `sudo mulu` would lock them out of it.
    """
    with contextlib.suppress(FileNotFoundError, KeyError):
        if uid := cluster.stat().st_uid:
            return pwd.getpwuid(uid)
    return pwd.getpwnam("nobody")


def _may_enter(folder: Path, uid: int) -> bool:
    status = folder.stat()
    return bool(status.st_mode & (stat.S_IXUSR if status.st_uid == uid else stat.S_IXOTH))
