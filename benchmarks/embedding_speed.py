"""The local embedder beside sentence-transformers, on the same model, texts and cores.

    python -m venv PEER && PEER/bin/pip install sentence-transformers
    python -m benchmarks.embedding_speed --peer-python PEER/bin/python

The texts are Chinese and English sentences short enough for one window, since the peer would cut
off a longer one. The best of three rounds counts. Exits with 1 if the target is missed.
"""

import asyncio
import json
import random
import subprocess
import sys
import time

import numpy as np

from app.config import DEFAULT_EMBEDDING_MODEL, Settings
from app.inference.embedder import Passage
from app.inference.local_embedder import LocalEmbedder
from app.inference.model_files import prepare_model
from benchmarks.isolated import command_line
from benchmarks.made_up_files import sentence

MIN_SPEEDUP = 1.5
TEXTS, ROUNDS = 600, 3
PEER = """
import json, sys, time
from sentence_transformers import SentenceTransformer

name, texts, rounds = json.load(sys.stdin)
model, times = SentenceTransformer(name, device="cpu", model_kwargs={"dtype": "float32"}), []
for _ in range(rounds):
    began = time.perf_counter()
    vectors = model.encode(texts, normalize_embeddings=True)
    times.append(time.perf_counter() - began)
print(json.dumps([min(times), vectors.tolist()]))
"""


def main() -> int:
    parser = command_line(__doc__)
    parser.add_argument("--peer-python", required=True)
    peer_python = parser.parse_args().peer_python
    chance, name = random.Random(0), DEFAULT_EMBEDDING_MODEL
    texts = [
        "".join(sentence(chance, chinese=n % 2 == 0) for _ in range(chance.randint(2, 5))).strip()
        for n in range(TEXTS)
    ]
    embedder, times = LocalEmbedder(prepare_model(name, Settings().cache_dir)), []
    for _ in range(ROUNDS):
        began = time.perf_counter()
        windows = asyncio.run(embedder.embed_passages([Passage("", text) for text in texts]))
        times.append(time.perf_counter() - began)
    task = json.dumps([name, texts, ROUNDS])
    output = subprocess.check_output([peer_python, "-c", PEER], input=task, text=True)
    peer_seconds, theirs = json.loads(output.splitlines()[-1])
    cosines = (np.concatenate(windows) * np.array(theirs)).sum(axis=1)
    speedup = peer_seconds / min(times)
    print(f"texts a second: Mulu {TEXTS / min(times):.0f}, the peer {TEXTS / peer_seconds:.0f}")
    print(f"ratio {speedup:.2f} (at least {MIN_SPEEDUP})")
    print(f"cosine between the two: mean {cosines.mean():.4f}, least {cosines.min():.4f}")
    return 0 if speedup >= MIN_SPEEDUP else 1


if __name__ == "__main__":
    sys.exit(main())
