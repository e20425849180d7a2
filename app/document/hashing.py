"""Name texts by their content. These hashes are stored, so the function must never change."""

import hashlib


def text_hash(*parts: str) -> str:
    return hashlib.blake2b("\x00".join(parts).encode(), digest_size=16).hexdigest()
