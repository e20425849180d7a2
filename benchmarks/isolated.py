"""Settings for a benchmark's own Mulu."""

import argparse
from pathlib import Path

from app.config import Settings

_SHARED = {"cache_dir", "conda_channel"}


def isolated_settings(folder: Path, **values: object) -> Settings:
    """The defaults. Nothing of the user's own library or models is used, except downloads."""
    fields = Settings.model_fields.items()
    defaults = {n: f.get_default(call_default_factory=True) for n, f in fields if n not in _SHARED}
    return Settings(**defaults | {"data_dir": folder} | values)


def command_line(doc: str | None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(
        description=doc, formatter_class=argparse.RawDescriptionHelpFormatter
    )
