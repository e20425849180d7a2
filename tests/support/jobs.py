"""Ways to catch a job in the middle, and to look at what it left."""

import threading
from uuid import UUID

from app.runtime import build_worker
from app.store import jobs
from app.store.jobs import Lane, Ticket
from tests.support.endpoint import word_vector
from tests.support.server import eventually


def manual(word, sections=3):
    """One chunk a section, each holding ``word``."""
    return "".join(f"# Part {n}\n\nThe {word} has {n} valves.\n\n" for n in range(sections))


def embedding(endpoint, **more):
    return {"embedding_model": "scripted", "embedding_base_url": endpoint.url, **more}


class Gate:
    """Holds up the embedding of texts with ``word`` until it is opened."""

    def __init__(self, endpoint, word):
        self.arrivals = 0
        self._endpoint, self._word, self._opened = endpoint, word, threading.Event()
        endpoint.embeddings = self._embed

    def reached(self, times=1):
        eventually(lambda: self.arrivals >= times)

    def open(self):
        self._opened.set()

    def _embed(self, body):
        if any(self._word in text for text in body["input"]):
            self.arrivals += 1
            while not (self._opened.wait(0.05) or self._endpoint.closing.is_set()):
                pass
        return [word_vector(text, 64) for text in body["input"]]


def claim(mulu, document, lane=Lane.READ):
    """Take the lease, as a worker that is never heard from again would."""
    ticket, seconds = Ticket(UUID(document["id"]), lane), mulu.settings.job_lease
    return mulu.call(mulu.runtime.database.run(lambda c: jobs.claim(c, ticket, seconds)))


def let_pass(mulu, seconds):
    """Age every job, so that no test has to sit out a lease."""
    mulu.sql(
        """UPDATE indexing_jobs SET due_at = due_at - gone, sent_at = sent_at - gone,
               lease_until = lease_until - gone FROM make_interval(secs => $1) AS gone""",
        seconds,
    )


def work_once(mulu, document, lane=Lane.READ):
    """Have a Mulu that runs no worker take one turn at the document's job."""
    mulu.call(build_worker(mulu.runtime).handle(Ticket(UUID(document["id"]), lane)))
    return mulu.get(f"/documents/{document['id']}")


def sweep(mulu):
    mulu.call(build_worker(mulu.runtime).resend())


def counts(mulu, document):
    """How many chunks the document has stored, and how many vectors for chunks."""
    (row,) = mulu.sql(
        """SELECT (SELECT count(*) FROM document_chunks WHERE doc_key = d.doc_key),
                  (SELECT count(*) FROM chunk_embeddings WHERE doc_key = d.doc_key)
           FROM documents d WHERE id = $1""",
        document["id"],
    )
    return tuple(row)
