"""Find the mirror of a channel that the user has already told conda or mamba about."""

import os
from pathlib import Path

import yaml


def locate_channel(channel: str) -> str:
    """Return the mirror's URL or, where none is configured, ``channel`` as it was given."""
    if "/" in channel:
        return channel
    if alias := os.environ.get("CONDA_CHANNEL_ALIAS"):
        return _under(alias, channel)
    files = (os.environ.get("CONDARC"), "~/.mambarc", "~/.condarc", "~/.config/conda/.condarc")
    mirrors = (_mirror_in(_read(Path(name).expanduser()), channel) for name in files if name)
    return next(filter(None, mirrors), channel)


def _read(path: Path) -> object:
    """Read another program's settings file. If it is broken, that program is the one to say so."""
    try:
        return yaml.safe_load(path.read_bytes())
    except (OSError, yaml.YAMLError):
        return None


def _mirror_in(settings: object, channel: str) -> str | None:
    if not isinstance(settings, dict):
        return None
    custom, listed = settings.get("custom_channels"), settings.get("channels")
    for url in listed if isinstance(listed, list) else ():
        if str(url).rstrip("/").endswith(f"/{channel}"):
            return str(url).rstrip("/")
    base = custom.get(channel) if isinstance(custom, dict) else None
    base = base or settings.get("channel_alias")
    return _under(str(base), channel) if base else None


def _under(base: str, channel: str) -> str:
    """Return the channel's address at a mirror.

    Conda's manual puts the channel's name in the address, and most mirrors' guides do not.
    """
    return f"{base.rstrip('/').removesuffix(f'/{channel}')}/{channel}"
