"""Install conda-forge's PostgreSQL and pgvector into the cache, once."""

import asyncio
import fcntl
import logging
import sys
from pathlib import Path

from app.errors import SetupError

log = logging.getLogger(__name__)

MAJOR_VERSION = "18"
_SPECS = (f"postgresql {MAJOR_VERSION}.*", "pgvector >=0.8")


def install_postgres(cache_dir: Path, channel: str) -> Path:
    """The folder of PostgreSQL's programs."""
    prefix = cache_dir / f"postgresql-{MAJOR_VERSION}"
    # Paths are written into the programs, so a cache that has moved is linked again.
    marker = prefix / "installed-at"
    if _is_installed(marker, prefix):
        return prefix / "bin"
    cache_dir.mkdir(parents=True, exist_ok=True)
    with (cache_dir / "postgresql.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not _is_installed(marker, prefix):
            log.info("Installing PostgreSQL and pgvector into %s (first run only)", prefix)
            try:
                linked = list(prefix.glob("conda-meta/*.json")) if marker.is_file() else []
                asyncio.run(_install(prefix, cache_dir / "conda", channel, linked))
            except Exception as error:  # rattler's errors share no base class
                raise SetupError(
                    f"PostgreSQL could not be installed from {channel}: {error}. Check the "
                    "network, set MULU_CONDA_CHANNEL to a mirror of conda-forge, or set "
                    "MULU_DATABASE_URL."
                ) from error
            marker.write_text(str(prefix), encoding="utf-8")
    return prefix / "bin"


def _is_installed(marker: Path, prefix: Path) -> bool:
    return marker.is_file() and marker.read_text(encoding="utf-8") == str(prefix)


async def _install(prefix: Path, downloads: Path, channel: str, linked: list[Path]) -> None:
    import rattler  # only a first run needs it

    records: list[rattler.RepoDataRecord]
    if linked:
        records = [rattler.PrefixRecord.from_path(path) for path in linked]
        relink = {record.name.normalized for record in records}
    else:
        gateway = rattler.Gateway(downloads / "repodata", show_progress=sys.stderr.isatty())
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve([channel], _SPECS, gateway, virtual_packages=machine)
        relink = set()
        megabytes = sum(record.size or 0 for record in records) / 1e6
        log.info("Fetching %d packages, %.0f MB", len(records), megabytes)
    await rattler.install(
        records,
        prefix,
        cache_dir=downloads / "packages",
        reinstall_packages=relink,
        show_progress=sys.stderr.isatty(),
    )
