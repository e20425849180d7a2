"""Fetch a BERT or XLM-R model and convert it, once, to CTranslate2's int8 format."""

import json
import logging
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from app.document.hashing import text_hash
from app.errors import ModelFailed

log = logging.getLogger(__name__)

_FORMAT = 1


def prepare_model(name: str, cache_dir: Path, mirror: str | None = None) -> Path:
    """Return the converted model's folder. ``name`` is a Hugging Face name or a folder."""
    source = Path(name).expanduser()
    weights = source / "model.safetensors"
    identity = f"{source.resolve()}@{weights.stat().st_mtime_ns}" if weights.is_file() else name
    target = cache_dir / "models" / f"{source.name}-{text_hash(identity)[:8]}-v{_FORMAT}"
    if target.is_dir():
        return target
    log.info("Preparing the model %s (first run only)", name)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            _convert_in_child(name, Path(scratch) / "model", mirror)
            if not target.is_dir():  # another process may have finished first
                shutil.move(Path(scratch) / "model", target)
    except OSError as error:
        raise ModelFailed(
            f"The model {name} could not be stored in {cache_dir}: {error}. Set MULU_CACHE_DIR.",
            code="model_unavailable",
        ) from error
    return target


def _convert_in_child(name: str, target: Path, mirror: str | None) -> None:
    """Convert the model in a child process.

    Conversion holds the full-precision weights, which would stay in a server's memory.
    """
    command = [sys.executable, "-P", "-m", "app.inference.conversion", name, str(target)]
    environment = _hub_environment(mirror)
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        reason = done.stdout.strip() or f"the converter ended with status {done.returncode}"
        raise ModelFailed(
            f"The model {name} is not available: {reason}. Check the name and the network; set "
            "MULU_HF_ENDPOINT to use a mirror, or name a folder that holds the model.",
            code="model_unavailable",
        )


def _hub_environment(mirror: str | None) -> dict[str, str]:
    quiet = {"HF_HUB_DISABLE_TELEMETRY": "1"}
    if not sys.stderr.isatty():  # a progress bar would break into the lines of a log
        quiet["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
    # Xet would fetch the weights from the hub's own servers, past the mirror.
    mirrored = {"HF_ENDPOINT": mirror.rstrip("/"), "HF_HUB_DISABLE_XET": "1"} if mirror else {}
    return quiet | dict(os.environ) | mirrored


def read_json(path: Path) -> dict[str, object]:
    """Read one of a model's optional settings files."""
    return dict(json.loads(path.read_text(encoding="utf-8"))) if path.is_file() else {}
