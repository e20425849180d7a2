"""A made-up library of any size. Everything follows from a document's number.

Words are drawn by Zipf's law, with a bias towards each document's and each section's own terms.
Vectors are clustered by topic, document and section, in fewer dimensions than they are stored in,
as a real model's are.
"""

from dataclasses import dataclass
from itertools import islice, product

import numpy as np

from app.inference.embedder import Vectors, normalise

CHAPTERS, SECTIONS, PARAGRAPHS = 5, 8, 5  # a document, a chapter, a section
CHUNKS = CHAPTERS * SECTIONS * PARAGRAPHS
WORDS = 42  # a paragraph: about 320 characters, so that each is one chunk
DIMENSIONS, LATENT, TOPICS = 384, 48, 200

_SYLLABLES = [c + v for c in "bdfgklmnprtvz" for v in "aiou"]
VOCABULARY = np.array(["".join(s) + "k" for s in islice(product(_SYLLABLES, repeat=3), 100_000)])
# The offset stands for the stop words: the commonest word is left in about a tenth of the chunks.
_ZIPF = np.cumsum(1 / (np.arange(len(VOCABULARY)) + 40))
_SPACE = np.random.default_rng(0)
_PROJECTION = np.linalg.qr(_SPACE.normal(size=(DIMENSIONS, LATENT)))[0].T
_TOPICS = _SPACE.normal(size=(TOPICS, LATENT))


@dataclass(frozen=True)
class Question:
    document: int
    text: str
    vector: Vectors


def markdown(number: int) -> str:
    titles, paragraphs = _words(number)
    lines = []
    for section, title in enumerate(titles):
        if section % SECTIONS == 0:
            lines.append(f"# {title[0]}")
        lines.append(f"## {' '.join(title)}")
        for words in paragraphs[section]:
            lines.append(" ".join(" ".join(part) + "." for part in words.reshape(3, -1)))
    return "\n\n".join(lines)


def vectors(number: int) -> Vectors:
    """One for each chunk, in reading order."""
    return _project(_points(number))


def nearest_ten(queries: Vectors, documents: int) -> list[list[tuple[int, int]]]:
    """For each query, the document and chunk numbers, found exactly and without the store."""
    cosines = np.concatenate([vectors(number) @ queries.T for number in range(documents)])
    return [[divmod(int(at), CHUNKS) for at in np.argsort(of_one)[-10:]] for of_one in cosines.T]


def question(seed: int, documents: int) -> Question:
    """Three to six words of one chunk and two from anywhere, with a vector near that chunk's."""
    chance = np.random.default_rng([2, seed])
    number, chunk = int(chance.integers(documents)), int(chance.integers(CHUNKS))
    own = chance.choice(_words(number)[1].reshape(CHUNKS, -1)[chunk], chance.integers(3, 7))
    point = _points(number)[chunk] + 1.2 * chance.normal(size=LATENT)
    return Question(number, " ".join([*own, *_zipf(chance, 2)]), _project(point))


def _words(number: int) -> tuple[np.ndarray, np.ndarray]:
    """Each section's title, and each of its paragraphs' words."""
    chance = np.random.default_rng([0, number])
    shape = (CHAPTERS * SECTIONS, PARAGRAPHS, WORDS)
    of_sections = _zipf(chance, (shape[0], 20))
    rows = np.arange(shape[0])[:, None, None]
    sources = [
        _zipf(chance, shape),
        chance.choice(_zipf(chance, 200), shape),
        of_sections[rows, chance.integers(20, size=shape)],
    ]
    return of_sections[:, :3], np.choose(chance.integers(3, size=shape), sources)


def _zipf(chance: np.random.Generator, shape: int | tuple[int, ...]) -> np.ndarray:
    return VOCABULARY[np.searchsorted(_ZIPF, chance.random(shape) * _ZIPF[-1])]


def _points(number: int) -> np.ndarray:
    chance = np.random.default_rng([1, number])
    document = _TOPICS[chance.integers(TOPICS)] + 0.7 * chance.normal(size=LATENT)
    sections = document + 0.7 * chance.normal(size=(CHAPTERS * SECTIONS, LATENT))
    return np.repeat(sections, PARAGRAPHS, axis=0) + chance.normal(size=(CHUNKS, LATENT))


def _project(points: np.ndarray) -> Vectors:
    return normalise(points @ _PROJECTION)
