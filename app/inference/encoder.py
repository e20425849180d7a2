"""Run a converted transformer on token ids."""

import contextlib
import json
import os
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import ctranslate2
import numpy as np

from app.cores import core_count
from app.inference.embedder import Vectors

T = TypeVar("T")

BACKGROUND_NICE = 10  # a tenth of a contended core; at 19 a busy machine would never index


@dataclass(frozen=True, slots=True)
class ModelCard:
    """How a model is meant to be called."""

    dimensions: int
    max_tokens: int
    cls_pooling: bool
    token_types: bool
    query_prompt: str
    document_prompt: str

    @classmethod
    def load(cls, folder: Path) -> "ModelCard":
        return cls(**json.loads((folder / "usage.json").read_text(encoding="utf-8")))


def _use_avx512() -> None:
    """Have CTranslate2 use AVX-512 where the processor has it, which saves a tenth of the time.

    It does so only if told to, before its first model is loaded.
    """
    simd = np.show_config(mode="dicts").get("SIMD Extensions", {})
    if {"AVX512_SKX", "X86_V4"}.intersection(simd.get("found", ())):  # renamed in numpy 2.4
        os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")


class Encoder:
    def __init__(self, folder: Path, *, background: bool = False) -> None:
        """Load the model. A ``background`` one has a low priority, so that queries go first."""

        def start() -> ctranslate2.Encoder:
            if background and sys.platform == "linux":
                # On Linux priority belongs to a thread, and the encoder's threads inherit it.
                with contextlib.suppress(OSError):
                    os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), BACKGROUND_NICE)
            return ctranslate2.Encoder(
                str(folder), compute_type="auto", inter_threads=self._width, intra_threads=1
            )

        _use_avx512()
        self._width = min(core_count(), 16)
        with ThreadPoolExecutor(1) as starter:
            self._encoder = starter.submit(start).result()
        self._feeders = ThreadPoolExecutor(self._width, thread_name_prefix="encoder")

    def encode(self, ids: list[int], *, cls: bool, types: list[int] | None = None) -> Vectors:
        """Return the sequence's vector: its first token's state, or the mean of all.

        On a CPU a batch costs as much a token as one sequence does, and adds padding and memory.
        """
        output = self._encoder.forward_batch([ids], token_type_ids=[types] if types else None)
        (states,) = np.asarray(output.last_hidden_state, dtype=np.float32)
        return np.asarray(states[: 1 if cls else None].mean(axis=0))

    def share_out(self, work: Callable[[int], T], sizes: Sequence[int]) -> list[T]:
        """Return ``work(n)`` for each index of ``sizes``, with a thread for each core.

        The largest go first, so that the cores finish together.
        """
        order = sorted(range(len(sizes)), key=lambda n: -sizes[n])
        results = dict(zip(order, self._feeders.map(work, order), strict=True))
        return [results[n] for n in range(len(sizes))]
