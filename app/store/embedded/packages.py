"""Install conda-forge's PostgreSQL and pgvector into the cache, once."""

import asyncio
import fcntl
import logging
import shutil
import sys
from pathlib import Path

from app.errors import SetupError
from app.store.embedded.mirrors import locate_channel
from app.telemetry import redact

log = logging.getLogger(__name__)

MAJOR_VERSION = "18"
_MARKER = "installed-at"
_SPECS = (f"postgresql {MAJOR_VERSION}.*", "pgvector >=0.8")


def install_postgres(cache_dir: Path, channel: str) -> Path:
    """Install PostgreSQL unless it is there, and return the folder of its programs."""
    prefix = cache_dir.resolve() / f"postgresql-{MAJOR_VERSION}"
    if _is_installed(prefix):
        return prefix / "bin"
    cache_dir.mkdir(parents=True, exist_ok=True)
    with (cache_dir / "postgresql.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not _is_installed(prefix):
            log.info("Installing PostgreSQL and pgvector into %s (first run only)", prefix)
            downloads, channel = prefix.parent / "conda", locate_channel(channel)
            known = _take_down(prefix, downloads / f"{prefix.name}-records")
            try:
                asyncio.run(_install(prefix, downloads, channel, known))
            except Exception as error:  # rattler's errors share no base class
                cause = redact(f"{channel}: {' '.join(str(error).split())}")
                raise SetupError(
                    f"PostgreSQL could not be installed from {cause}. Check the network, set "
                    "MULU_CONDA_CHANNEL to a mirror of conda-forge, bring a cache made by "
                    "`mulu prefetch`, or set MULU_DATABASE_URL."
                ) from None
            (prefix / _MARKER).write_bytes(bytes(prefix))
    return prefix / "bin"


def _is_installed(prefix: Path) -> bool:
    """Tell whether a whole installation is in this place.

    Paths are written into the programs, so an installation that has moved does not count.
    """
    return (prefix / _MARKER).is_file() and (prefix / _MARKER).read_bytes() == bytes(prefix)


def _take_down(prefix: Path, records: Path) -> list[Path]:
    """Remove a moved or half-made installation. A whole one leaves its list of packages behind,
    by which they are installed again from the cache, with no network."""
    if (prefix / _MARKER).is_file() and not records.is_dir():
        records.parent.mkdir(exist_ok=True)
        (prefix / "conda-meta").rename(records)
    if prefix.is_dir():
        shutil.rmtree(prefix)
    return list(records.glob("*.json"))


async def _install(prefix: Path, downloads: Path, channel: str, known: list[Path]) -> None:
    import rattler  # only a first run needs it

    records: list[rattler.RepoDataRecord]
    if known:
        records = [rattler.PrefixRecord.from_path(path) for path in known]
    else:
        gateway = rattler.Gateway(downloads / "repodata", show_progress=sys.stderr.isatty())
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve([channel], _SPECS, gateway, virtual_packages=machine)
        megabytes = sum(record.size or 0 for record in records) / 1e6
        log.info("Fetching %d packages, %.0f MB", len(records), megabytes)
    await rattler.install(
        records, prefix, cache_dir=downloads / "packages", show_progress=sys.stderr.isatty()
    )
