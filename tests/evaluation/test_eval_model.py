"""Which embedding model `mulu eval` measures."""

from tests.conftest import make_settings
from tests.support.revising import embedded
from tests.support.server import eventually
from tests.support.terminal import Terminal, write

QUESTION = "How long is the warranty?"


def test_a_kept_index_moves_to_the_librarys_model_before_it_is_measured(
    start, endpoint, tmp_path, monkeypatch, readers_in_threads
):
    def evaluate(**values):
        monkeypatch.setattr("app.config.load_settings", lambda: make_settings(**values))
        command = ("eval", tmp_path / "set", "--strategy", "vector", "--keep", tmp_path / "kept")
        return Terminal(None).run(*command).stdout

    monkeypatch.setattr("app.cli.evaluate.start_logging", lambda settings, quiet: None)
    questions = f'{{"question": "{QUESTION}", "sections": ["Warranty"]}}'
    write(tmp_path / "set", {"a.md": "# Warranty\n\nTwo years.", "questions.jsonl": questions})
    library = start(embedding_model="own", embedding_base_url=endpoint.url)
    eventually(lambda: library.get("/info")["embedding_models"])
    assert "model: other." in evaluate(embedding_model="other", embedding_base_url=endpoint.url)

    endpoint.requests.clear()
    url = library.settings.database_url
    assert "model: own." in evaluate(database_url=url, embedding_api_key="for-another-address")
    assert QUESTION in embedded(endpoint, "own") and QUESTION not in embedded(endpoint, "other")
    assert "for-another-address" not in str(endpoint.requests)
