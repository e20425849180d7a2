"""Run a converted transformer on token ids."""

import contextlib
import hashlib
import json
import os
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import ctranslate2
import numpy as np
from tokenizers import Tokenizer

from app.inference.embedder import Vectors

BATCH_TOKENS = 1024  # larger batches fall out of the CPU's cache and run no faster
BACKGROUND_NICE = 10  # a tenth of a contended core; at 19 a busy machine would never index

_tokenizers: dict[str, Tokenizer] = {}
_tokenizers_lock = threading.Lock()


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


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def load_tokenizer(folder: Path) -> Tokenizer:
    """Load a model's tokenizer.

    Models with one vocabulary share a tokenizer, which takes more memory than the weights.
    """
    key = _vocabulary_key(folder)
    with _tokenizers_lock:
        if key not in _tokenizers:
            _tokenizers[key] = Tokenizer.from_file(str(folder / "tokenizer.json"))
        return _tokenizers[key]


def _vocabulary_key(folder: Path) -> str:
    return hashlib.sha256((folder / "tokenizer.json").read_bytes()).hexdigest()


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

        self._width = min(cores(), 16)
        with ThreadPoolExecutor(1) as starter:
            self._encoder = starter.submit(start).result()
        self._feeders = ThreadPoolExecutor(self._width, thread_name_prefix="encoder")

    def encode(
        self, ids: Sequence[list[int]], *, cls: bool, types: Sequence[list[int]] | None = None
    ) -> Vectors:
        """Return a vector for each sequence: its first token's state, or the mean of all."""

        def run(batch: list[int]) -> list[Vectors]:
            output = self._encoder.forward_batch(
                [ids[i] for i in batch], token_type_ids=[types[i] for i in batch] if types else None
            )
            states = np.asarray(output.last_hidden_state, dtype=np.float32)
            lengths = [1 if cls else len(ids[i]) for i in batch]
            return [state[:n].mean(axis=0) for state, n in zip(states, lengths, strict=True)]

        batches = _batches([len(sequence) for sequence in ids])
        results = map(run, batches) if len(batches) == 1 else self._feeders.map(run, batches)
        in_batch_order = np.stack([vector for result in results for vector in result])
        return in_batch_order[np.argsort(np.concatenate(batches))]


def _batches(lengths: Sequence[int]) -> list[list[int]]:
    """Group the indexes by similar length, so that little time goes into padding."""
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lambda i: -lengths[i]):
        if batches and (len(batches[-1]) + 1) * lengths[batches[-1][0]] <= BATCH_TOKENS:
            batches[-1].append(index)
        else:
            batches.append([index])
    return batches
