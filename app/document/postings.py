"""Packed postings: what indexing writes and keyword search reads.

A row holds one term's entries for one block of 256 chunks (or nodes) of one document.
"""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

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
    """Return one integer that names a chunk or a node, and sorts in reading order."""
    return doc_key << ORDINAL_BITS | ordinal


def split_address(value: int) -> tuple[int, int]:
    return divmod(value, 1 << ORDINAL_BITS)


def term_hash(term: str) -> int:
    return int.from_bytes(hashlib.blake2b(term.encode(), digest_size=8).digest(), signed=True)


def pack_chunks(chunks: Sequence[Counter[str]]) -> list[PostingRow]:
    return _pack({"": chunks}, CHUNK_ENTRY)


def pack_nodes(nodes: Sequence[NodeTerms]) -> list[PostingRow]:
    fields = {
        "title_": [node.title for node in nodes],
        "summary_": [node.summary for node in nodes],
        "body_": [node.body for node in nodes],
    }
    return _pack(fields, NODE_ENTRY)


def _pack(
    fields: Mapping[str, Sequence[Counter[str]]], entry: np.dtype[np.void]
) -> list[PostingRow]:
    """Pack term counts into postings.

    ``fields`` holds the counts of each chunk or node, by the prefix of the entry's columns.

    The rows come in index order, so that an insert touches each index page once.
    """
    vocabulary = set[str]().union(*chain.from_iterable(fields.values()))
    hashed = sorted((term_hash(term), term) for term in vocabulary)
    ranks = {term: rank for rank, (_, term) in enumerate(hashed)}
    keys = {prefix: _keys(counts, ranks) for prefix, counts in fields.items()}
    merged = np.sort(np.concatenate(list(keys.values())))
    merged = merged[np.diff(merged, prepend=-1) > 0]  # np.unique hashes, which scales far worse
    ordinals = merged % (1 << ORDINAL_BITS)
    entries = np.zeros(len(merged), entry)
    entries["slot"] = ordinals % BLOCK
    for prefix, counts in fields.items():
        tf, length = entries[f"{prefix}tf"], entries[f"{prefix}length"]
        found = np.fromiter(chain.from_iterable(count.values() for count in counts), np.int64)
        totals = np.fromiter((count.total() for count in counts), np.int64)
        tf[np.searchsorted(merged, keys[prefix])] = found.clip(max=np.iinfo(tf.dtype).max)
        length[:] = totals.clip(max=np.iinfo(length.dtype).max)[ordinals]
    starts = np.flatnonzero(np.diff(merged // BLOCK, prepend=-1))
    data, cuts = entries.tobytes(), [*(starts * entry.itemsize).tolist(), entries.nbytes]
    terms, blocks = (merged[starts] >> ORDINAL_BITS).tolist(), (ordinals[starts] // BLOCK).tolist()
    return [
        (hashed[rank][0], block, data[start:end])
        for rank, block, (start, end) in zip(terms, blocks, pairwise(cuts), strict=True)
    ]


def _keys(counts: Sequence[Counter[str]], ranks: Mapping[str, int]) -> NDArray[np.int64]:
    """Put a term's rank and an ordinal in one integer, for each term of each count."""
    terms = np.fromiter(map(ranks.__getitem__, chain.from_iterable(counts)), np.int64)
    ordinals = np.repeat(np.arange(len(counts)), [len(count) for count in counts])
    return terms << ORDINAL_BITS | ordinals


def unpack(headers: bytes, entries: bytes, entry: np.dtype[np.void]) -> PostingList:
    """Decode one term's rows, given as their joined headers and their joined entries."""
    rows = np.frombuffer(headers, _ROW_HEADER)
    decoded = np.frombuffer(entries, entry)
    firsts = rows["doc_key"].astype(np.int64) << ORDINAL_BITS | rows["block"].astype(int) * BLOCK
    return PostingList(np.repeat(firsts, rows["size"] // entry.itemsize) + decoded["slot"], decoded)
