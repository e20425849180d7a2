"""Packed postings: what indexing writes and keyword search reads.

A row holds one term's entries for one block of 256 chunks (or nodes) of one document.
"""

import hashlib
import struct
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

BLOCK = 256
ORDINAL_BITS = 32

CHUNK_ENTRY = np.dtype([("slot", "u1"), ("tf", "u1"), ("length", "<u2")])
NODE_ENTRY = np.dtype(
    [
        ("slot", "u1"),
        ("title_tf", "u1"),
        ("summary_tf", "u1"),
        ("body_tf", "u1"),
        ("title_length", "u1"),
        ("summary_length", "u1"),
        ("body_length", "<u2"),
    ]
)
_ROW_HEADER = np.dtype([("doc_key", ">i4"), ("block", ">i2"), ("size", ">i2")])

PostingRow = tuple[int, int, bytes]
"""Term hash, block and entries."""


@dataclass(frozen=True, slots=True)
class NodeTerms:
    title: Counter[str]
    summary: Counter[str]
    body: Counter[str]


@dataclass(frozen=True, slots=True)
class PostingList:
    """One term's entries across documents, and the address of each."""

    addresses: NDArray[np.int64]
    entries: NDArray[np.void]


def address(doc_key: int, ordinal: int) -> int:
    """One integer that names a chunk or a node, and sorts in reading order."""
    return doc_key << ORDINAL_BITS | ordinal


def split_address(value: int) -> tuple[int, int]:
    return divmod(value, 1 << ORDINAL_BITS)


def term_hash(term: str) -> int:
    return int.from_bytes(hashlib.blake2b(term.encode(), digest_size=8).digest(), signed=True)


def pack_chunks(chunks: Sequence[Counter[str]]) -> list[PostingRow]:
    rows: defaultdict[tuple[str, int], bytearray] = defaultdict(bytearray)
    pack = struct.Struct("<BBH").pack
    for ordinal, counts in enumerate(chunks):
        block, slot = divmod(ordinal, BLOCK)
        length = min(counts.total(), 0xFFFF)
        for term, tf in counts.items():
            rows[term, block] += pack(slot, min(tf, 0xFF), length)
    return _hashed(rows.items())


def pack_nodes(nodes: Sequence[NodeTerms]) -> list[PostingRow]:
    rows: defaultdict[tuple[str, int], bytearray] = defaultdict(bytearray)
    for ordinal, node in enumerate(nodes):
        block, slot = divmod(ordinal, BLOCK)
        fields = (node.title, node.summary, node.body)
        title, summary, body = (field.total() for field in fields)
        lengths = struct.pack("<BBH", min(title, 0xFF), min(summary, 0xFF), min(body, 0xFFFF))
        for term in node.title.keys() | node.summary.keys() | node.body.keys():
            counts = [min(field.get(term, 0), 0xFF) for field in fields]
            rows[term, block] += bytes((slot, *counts)) + lengths
    return _hashed(rows.items())


def _hashed(rows: Iterable[tuple[tuple[str, int], bytearray]]) -> list[PostingRow]:
    """In index order, so that an insert touches each index page once."""
    return sorted((term_hash(term), block, bytes(entries)) for (term, block), entries in rows)


def unpack(headers: bytes, entries: bytes, entry: np.dtype[np.void]) -> PostingList:
    """Decode one term's rows, given as their joined headers and their joined entries."""
    rows = np.frombuffer(headers, _ROW_HEADER)
    decoded = np.frombuffer(entries, entry)
    firsts = rows["doc_key"].astype(np.int64) << ORDINAL_BITS | rows["block"].astype(int) * BLOCK
    return PostingList(np.repeat(firsts, rows["size"] // entry.itemsize) + decoded["slot"], decoded)
