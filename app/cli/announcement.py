"""How `mulu serve` leaves its address in the data folder, and how clients find it there."""

import contextlib
import hashlib
import json
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from app.config import Settings


def announce(settings: "Settings", url: str, instance: str) -> None:
    note = _note(settings)
    with contextlib.suppress(OSError):  # with its own database, Mulu needs no data folder
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(json.dumps({"url": url, "instance": instance}), encoding="utf-8")


def running_server(settings: "Settings") -> str | None:
    """Return the URL of the `mulu serve` that is running on this library, if one is."""
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        note = json.loads(_note(settings).read_text(encoding="utf-8"))
        if _instance_at(note["url"]) == note["instance"]:  # and not another Mulu on the same port
            return str(note["url"])
    return None


def _instance_at(url: str) -> object:
    import httpx

    with contextlib.suppress(httpx.HTTPError):
        return httpx.get(f"{url}/health/live", timeout=5, trust_env=False).json()["instance"]
    return None


def _note(settings: "Settings") -> Path:
    """Return the note's path, which is another for each database."""
    url = settings.database_url.get_secret_value() if settings.database_url else ""
    tag = f"-{hashlib.sha256(url.encode()).hexdigest()[:8]}" if url else ""
    return settings.data_dir.expanduser() / f"server{tag}.json"
