"""How `mulu ask` and the package show each grade of reply, and how an answer came about."""

import io

import pytest
from rich.console import Console

from app.cli import answering
from mulu import Mulu
from mulu.types import DoneEvent, ResetEvent, TextEvent
from tests.support.endpoint import Calls, Pieces, in_turn
from tests.support.terminal import Terminal

QUESTION = "What was the output in 2022?"
ANSWER = "Output was 55 t in 2022 [1]."


@pytest.fixture
def api(chat_server):
    api = chat_server.afresh()
    api.mill = api.upload("mill.md", "# Output\n\nOutput was 40 t in 2021 and 55 t in 2022.")["id"]
    return api


def ask(api, question, *options):
    return Terminal(api.url).run("ask", question, "-c", api.collection, *options)


def test_the_three_grades_look_different_and_a_pipe_never_gets_withdrawn_text(api):
    api.script["answer"] = ANSWER
    assert ask(api, QUESTION).stdout.startswith(f"{ANSWER}\n\n[1] mill.md · Output\n")

    api.script["answer"] = "Output was 77 t in 2022 [1]."
    nearest = ask(api, QUESTION).stdout
    assert nearest.startswith("No answer was found") and "\n> Output was 40 t" in nearest
    assert nearest.endswith("Nearest, not an answer: mill.md · Output\n")
    assert "77" not in nearest and "[1]" not in nearest
    with Mulu(url=api.url) as library:
        reply = library.ask(QUESTION, collection=api.collection)
    assert reply.grade == "nearest" and "Nearest, not an answer: mill.md · Output" in str(reply)

    api.script["answer"] = "The sources do not say."
    nothing = ask(api, "Who painted zebras?")
    assert nothing.stdout == "The documents hold nothing relevant to this question.\n\n"
    assert "note:" not in nothing.stderr


def test_steps_go_to_standard_error_and_a_computation_names_its_figures(api):
    calls = Calls(("calculate", {"expression": "55 - 40"}))
    api.script["answer"] = in_turn(calls, "Output rose by 15 t [1].")
    shown = ask(api, "By how much did output rise from 2021 to 2022?")
    assert "step: calculate(55 - 40): " in shown.stderr and "step:" not in shown.stdout
    assert "Computed: 55 - 40 = 15\n" in shown.stdout and " from [1]\n" in shown.stdout


def test_an_answer_that_is_cut_short_is_still_printed(api):
    api.script["answer"] = Pieces([ANSWER], end="length")
    shown = ask(api, QUESTION)
    assert shown.stdout.count(ANSWER) == 1 and "note:" in shown.stderr


def test_a_follow_up_keeps_its_scope_until_all_widens_it(api):
    api.upload("kiln.md", f"# Kiln\n\nThe kiln {api.collection} fires on Mondays.")
    terminal = Terminal(api.url)
    first = terminal.json("ask", QUESTION, "-d", api.mill)
    follow_up = ("ask", f"kiln {api.collection}", "--conversation", first["conversation_id"])
    assert "kiln.md" not in [hit["filename"] for hit in terminal.json(*follow_up)["sources"]]
    assert terminal.json(*follow_up, "--all")["sources"][0]["filename"] == "kiln.md"
    terminal.run(*follow_up, "--all", "-d", api.mill, status=2)


def test_a_terminal_shows_the_draft_and_erases_it_for_the_checked_answer(monkeypatch):
    screen = io.StringIO()
    console = Console(file=screen, force_terminal=True, force_interactive=True, highlight=False)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(answering, "out", console)

    def events():
        yield TextEvent(text="It is 77.")
        assert "It is 77." in screen.getvalue()
        yield ResetEvent()
        yield TextEvent(text="It is 55.")
        yield DoneEvent(
            answer="It is 55.", mode="rag", short_answer="55", notices=[], conversation_id=None
        )

    answering.print_answer(events())
    left = screen.getvalue().rpartition("\x1b[2K")[2]  # after the last line that was erased
    assert left.startswith("It is 55.\n") and "Short answer: 55" in left
