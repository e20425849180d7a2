"""For tests of documents that change: a Mulu on scripted models, and ways to hold it still."""

import hashlib
import json
import threading
from contextlib import contextmanager

from tests.conftest import make_settings
from tests.support.endpoint import Endpoint
from tests.support.server import Server, eventually

HANDBOOK = """# Pumps

Pumps move the coolant.

## Inspection

Check the seals weekly.

## Warranty

The warranty lasts two years.

# Valves

Valves stop the flow.

## Cleaning

Rinse them with water.
"""
REVISED = HANDBOOK.replace("two years", "three decades")


def summarise(body):
    """A summary that depends on nothing but the prompt."""
    digest = hashlib.md5(json.dumps(body["messages"][-1]).encode()).hexdigest()[:8]
    return json.dumps({"summary": f"Summary {digest}.", "keywords": [digest]})


def scripted_models(endpoint):
    endpoint.chat = summarise
    return {
        "embedding_model": "words",
        "embedding_base_url": endpoint.url,
        "llm_model": "writer",
        "llm_base_url": endpoint.url,
    }


@contextmanager
def scripted_server(database_url, **values):
    """For a fixture of a whole module. The server has its ``endpoint``."""
    endpoint = Endpoint()
    values = scripted_models(endpoint) | {"job_backoff": 0.05, "rerank_model": "none"} | values
    server = Server(make_settings(database_url=database_url, **values))
    server.endpoint = endpoint
    try:
        yield server
    finally:
        server.stop()
        endpoint.close()


def embedded(endpoint, model=None):
    """Every input that the endpoint has been sent, or sent for one model."""
    bodies = [body for body in endpoint.bodies("embeddings") if model in (None, body["model"])]
    return [text for body in bodies for text in body["input"]]


@contextmanager
def holding(endpoint, marker):
    """Embedding requests that hold ``marker`` wait. Yields a function that waits for one."""
    usual, arrived, released = endpoint.embeddings, threading.Event(), threading.Event()

    def embeddings(body):
        if any(marker in text for text in body["input"]):
            arrived.set()
            released.wait()
        return usual(body)

    endpoint.embeddings = embeddings
    try:
        yield lambda: eventually(arrived.is_set)
    finally:
        endpoint.embeddings = usual
        released.set()


def outline(mulu, document_id):
    return [("#" * node["node_level"], node["title"]) for node in mulu.nodes(document_id)[1:]]


def by_title(mulu, document_id):
    return {node["title"]: node for node in mulu.nodes(document_id)}


def correct(mulu, document_id, action, section=None, *, wait="ready", **fields):
    """Returns the response."""
    if section:
        fields["node_id"] = by_title(mulu, document_id)[section]["id"]
    return mulu.http.post(
        f"/documents/{document_id}/outline",
        params={"wait": wait},
        json={"action": action, **fields},
    )


def found(mulu, query, **options):
    return [hit["content"] for hit in mulu.search(query, **options)["results"]]
