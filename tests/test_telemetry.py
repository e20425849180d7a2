import logging

import pytest

from app import telemetry


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("at amqp://mulu:p@ss@broker/ now", "at amqp://mulu:***@broker/ now"),
        ("postgresql://db/x?password=abc&ssl=on", "postgresql://db/x?password=***&ssl=on"),
        ("https://mirror.example.com/t/abc/channel", "https://mirror.example.com/t/***/channel"),
        (f"key mulu_{'a' * 43}.", "key ***."),
        ("sent top-secret twice: top-secret", "sent *** twice: ***"),
        ("mulu_stage_seconds has none", "mulu_stage_seconds has none"),
    ],
)
def test_secrets_are_masked(text, masked):
    assert telemetry.redact(text, ["top-secret", "none"]) == masked


def test_a_text_line_cannot_be_forged_and_its_traceback_is_masked(monkeypatch, capsys, request):
    monkeypatch.setattr(logging.root, "handlers", [])
    request.addfinalizer(lambda: logging.getLogger("app").setLevel(logging.NOTSET))
    telemetry.configure_logging("info", as_json=False, secrets=["top-secret"])
    token = telemetry.job_id.set("j1")
    logging.getLogger("app").error("Read %s", "a\n\x1b[2Jb", exc_info=ValueError("top-secret"))
    telemetry.job_id.reset(token)
    first, trace = capsys.readouterr().err.splitlines()
    assert first.endswith(r"Read a\n\x1b[2Jb job_id=j1")
    assert trace == "ValueError: ***"
