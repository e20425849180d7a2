"""A Mulu whose chat model is scripted by what each prompt is for."""

import json
import re
from uuid import uuid4

from tests.conftest import make_settings
from tests.support.endpoint import Endpoint, said
from tests.support.server import Server

_PURPOSES = {
    "Prepare a document search": "intent",
    "You are looking through": "judge",
    "You are given a table": "outline_search",
    "Summarise the": "summary",
    "This text has no headings": "outline",
    "Describe this figure": "figure",
    "Answer the question from": "answer",
    "Verify each numbered sentence": "verify",
}
_DEFAULTS = {
    "intent": {"question": "", "kind": "fact"},
    "summary": {"summary": "A written summary.", "keywords": ["written"]},
    "outline": {"sections": []},
}


def purpose_of(body):
    return next((p for opening, p in _PURPOSES.items() if said(body).startswith(opening)), "chat")


def shown(prompt):
    """The texts that a prompt delimits as data."""
    return re.findall(r"^<data[^\n]*>\n(.*?)\n</data>", prompt, re.DOTALL | re.MULTILINE)


class Scripted(Server):
    """``script[purpose]`` is a reply, or a function from the prompt's text to one."""

    def __init__(self, database_url, **values):
        self.endpoint, self.script = Endpoint(), {}
        self.endpoint.chat = self._reply
        values = {"embedding_model": "none", "job_backoff": 0.05, "llm_model": "m"} | values
        values.setdefault("rerank_model", "none")
        super().__init__(
            make_settings(database_url=database_url, llm_base_url=self.endpoint.url, **values)
        )

    def afresh(self, collection=None):
        self.script.clear()
        self.endpoint.requests.clear()
        self.endpoint.disconnects = 0
        self.collection = collection or uuid4().hex
        return self

    def bodies(self, purpose):
        return [body for body in self.endpoint.bodies("completions") if purpose_of(body) == purpose]

    def prompts(self, purpose):
        return [said(body) for body in self.bodies(purpose)]

    def stop(self):
        super().stop()
        self.endpoint.close()

    def _reply(self, body):
        purpose = purpose_of(body)
        reply = self.script.get(purpose, _DEFAULTS.get(purpose, "ok"))
        reply = reply(said(body)) if callable(reply) else reply
        return json.dumps(reply) if isinstance(reply, dict) else reply
