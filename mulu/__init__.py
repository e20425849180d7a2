"""Mulu: search long documents by their outline, and get answers with chapter, page and quote.

    from mulu import Mulu

    with Mulu(data_dir="library") as library:
        library.add("handbook.pdf")
        print(library.ask("How many days of annual leave?").answer)

What is public is named in `__all__` here and in `mulu.types`.
"""

import importlib
from typing import TYPE_CHECKING

from mulu.errors import (
    Forbidden,
    InvalidInput,
    ModelFailed,
    MuluError,
    NotAvailable,
    NotFound,
    Outage,
    OverLimit,
    SetupError,
    TooMany,
    Unauthorized,
    UnsupportedFormat,
)

__all__ = [
    "Answer",
    "AsyncMulu",
    "Batch",
    "BatchProgress",
    "Export",
    "Failure",
    "Forbidden",
    "Hits",
    "InvalidInput",
    "ModelFailed",
    "Mulu",
    "MuluError",
    "NotAvailable",
    "NotFound",
    "Outage",
    "OverLimit",
    "SetupError",
    "SyncReport",
    "TooMany",
    "Tree",
    "Unauthorized",
    "UnsupportedFormat",
    "types",
]

if TYPE_CHECKING:
    from mulu import types
    from mulu.client import AsyncMulu, Mulu
    from mulu.results import Answer, Batch, BatchProgress, Export, Failure, Hits, SyncReport, Tree
else:
    # Loaded on first use, so that the server's readers and `mulu --help` do not pay for the client.

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'mulu' has no attribute {name!r}")
        if name == "types":
            return importlib.import_module("mulu.types")
        module = "mulu.client" if name in ("Mulu", "AsyncMulu") else "mulu.results"
        return getattr(importlib.import_module(module), name)

    def __dir__() -> list[str]:
        return __all__
