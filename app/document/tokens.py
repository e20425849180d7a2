"""Estimate a chat model's token count without its vocabulary."""

import math


def estimate_tokens(text: str) -> int:
    """Four ASCII characters make about one token, and any other character about one."""
    ascii_count = len(text.encode("ascii", "ignore"))
    return math.ceil(ascii_count / 4) + len(text) - ascii_count
