"""Split words into the pieces of a Unigram vocabulary, such as XLM-R's.

Hugging Face's `tokenizers` holds those 250,000 pieces in 300 MB, and this in a sixth of that.
SentencePiece is as small, but it adds scores in single precision, and so breaks ties otherwise.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

UNKNOWN_PENALTY = 10  # below the rarest piece's score, as in `tokenizers` and SentencePiece
CACHED_WORDS = 10_000
MAX_CACHED_LENGTH = 20  # characters; a longer word, such as a Chinese sentence, seldom recurs


class Unigram:
    def __init__(self, pieces: Sequence[str], scores: Sequence[float], unknown_id: int) -> None:
        """The pieces are in the order of their ids, and a score is a piece's log probability."""
        self._ids = {piece: id for id, piece in enumerate(pieces)}
        self._scores = scores
        self._unknown_id = unknown_id
        self._unknown_score = min(self._scores) - UNKNOWN_PENALTY
        by_length = sorted(self._ids, key=len)
        self._longest = {piece[:1]: len(piece) for piece in by_length}  # by first character
        self._cached_split = lru_cache(CACHED_WORDS)(self._split)

    def split(self, word: str) -> Sequence[int]:
        """Return the ids of the likeliest pieces. A run of unknown characters counts as one."""
        return self._split(word) if len(word) > MAX_CACHED_LENGTH else self._cached_split(word)

    def _split(self, word: str) -> Sequence[int]:
        ids: list[int] = []
        last_pieces, end = self._last_pieces(word), len(word)
        while end:
            end, id = last_pieces[end]
            if id != self._unknown_id or ids[-1:] != [id]:
                ids.append(id)
        return ids[::-1]

    def _last_pieces(self, word: str) -> list[tuple[int, int]]:
        """Return the start and id of the last piece in each prefix's best split (Viterbi)."""
        find, scores, size = self._ids.get, self._scores, len(word)
        best, last_pieces = [0.0] + [-math.inf] * size, [(0, 0)] * (size + 1)
        for start, character in enumerate(word):
            so_far = best[start]
            for end in range(start + 1, min(start + self._longest.get(character, 1), size) + 1):
                if (id := find(word[start:end])) is not None:
                    score = so_far + scores[id]
                elif end == start + 1:
                    id, score = self._unknown_id, so_far + self._unknown_score
                else:
                    continue
                if score > best[end]:
                    best[end], last_pieces[end] = score, (start, id)
        return last_pieces
