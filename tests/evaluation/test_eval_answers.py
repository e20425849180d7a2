"""`mulu eval` scores answers, with a chat model or none."""

import json

import pytest

from tests.conftest import make_settings
from tests.support.endpoint import STALL, Refusal, said
from tests.support.terminal import Terminal, write

TERMS = "# Warranty\n\nThe warranty lasts two years.\n\n# Delivery\n\nDelivery takes five days."
QUESTIONS = [
    {"id": "a", "question": "How long does the warranty last?", "expected": "two years"},
    {"id": "b", "question": "How long does delivery take?", "sections": ["Delivery"]},
    {"id": "c", "question": "Delivery takes how many days?", "expected": "nine"},
    {"id": "d", "question": "Who painted zebras?", "unanswerable": True},
]


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    return tmp_path_factory.mktemp("kept")


@pytest.fixture
def command(tmp_path, kept, monkeypatch, readers_in_threads):
    """Sets the settings, and returns the start of the command line."""

    def with_settings(questions=QUESTIONS, terms=TERMS, **values):
        settings = make_settings(
            data_dir=tmp_path / "library", embedding_model="none", rerank_model="none", **values
        )
        monkeypatch.setattr("app.config.load_settings", lambda: settings)
        lines = "\n".join(map(json.dumps, questions))
        folder = write(tmp_path / "set", {"terms.md": terms, "questions.jsonl": lines})
        return "eval", folder, "--keep", kept

    monkeypatch.setattr("app.cli.evaluate.start_logging", lambda settings, quiet: None)
    return with_settings


def test_with_no_model_answers_follow_retrieval_and_the_wrong_ones_are_listed(command):
    printed = Terminal(None).run(*command(), "--strategy", "bm25", "--answers").stdout
    rows = [" ".join(line.split()) for line in printed.splitlines()]
    assert "MRR 1.00 ±0.00" in rows and "Answers, with no chat model." in rows
    assert {"right 2 67%", "wrong 1 33%", "declined 0 0%", "rightly declined 1 100%"} <= {*rows}
    assert rows[-3:-1] == ["c Delivery takes how many days?", "wrong: it lacks nine"]


def test_a_model_that_fails_or_stalls_is_counted_apart_and_the_run_goes_on(command, endpoint):
    def reply(body):
        asked = said(body).rpartition("Question: ")[2]
        if asked.startswith(QUESTIONS[0]["question"]):
            return "The warranty lasts two years [1]."
        return STALL if asked.startswith(QUESTIONS[1]["question"]) else Refusal(500)

    endpoint.chat = reply
    model = {"llm_model": "m", "llm_base_url": endpoint.url, "llm_retries": 0, "llm_timeout": 2}
    others = {"llm_models": {"own": {"model": "m-own"}}, "llm_intent": False, "job_backoff": 0.05}
    line = command(QUESTIONS[:3], f"{TERMS} It is free.", **model, **others)
    report = Terminal(None).json(*line, "--answers", "--model", "own")
    answers = report["answers"]
    assert [judged["verdict"] for judged in answers["replies"]] == ["right", "failed", "failed"]
    assert answers["verdicts"]["answerable"] == {"right": 1, "wrong": 0, "declined": 0, "failed": 2}
    asked = [body for body in endpoint.bodies("completions") if body["model"] == "m-own"]
    assert answers["usage"]["calls"] == len(asked) >= 3
    assert answers["replies"][0]["usage"]["total_tokens"] == 110
    assert report["strategies"] == {} and list(report["unfinished"]) == ["terms.md"]


@pytest.mark.parametrize(
    ("questions", "options", "cause"),
    [
        (QUESTIONS, ["--model", "big"], "no model 'big'. Set MULU_LLM_MODEL"),
        (QUESTIONS, ["--answers", "--chart", "c.svg"], "Name some with --strategy"),
        (QUESTIONS[:1], ["--strategy", "bm25"], "No question has evidence"),
        ([QUESTIONS[0] | {"unanswerable": True}], [], "line 1: an unanswerable question has no"),
        ([QUESTIONS[0] | {"expected": ["two", "?"]}], [], "needs a letter or a digit"),
    ],
)
def test_what_cannot_be_scored_is_refused_before_indexing(command, questions, options, cause):
    assert cause in Terminal(None).error(*command(questions), *options)
