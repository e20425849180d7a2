"""Folders that sit beside the package in a checkout, and inside it in a wheel."""

from pathlib import Path


def bundled(name: str) -> Path:
    package = Path(__file__).parent
    inside = package / "bundled" / name
    return inside if inside.is_dir() else package.parent / name
