"""Show an answer as it is written, and then as it came out of the check."""

import json
from collections.abc import Iterable

from rich.live import Live
from rich.text import Text

from app.cli.terminal import err, out, place, print_notices, print_path
from app.document.spans import shortened
from mulu.types import (
    AnswerEvent,
    AnswerMode,
    Citation,
    CitationsEvent,
    Computation,
    DoneEvent,
    Grade,
    ResetEvent,
    SourcesEvent,
    Step,
    StepEvent,
    TextEvent,
)

ARGUMENTS_LENGTH = 100  # characters, of those shown for a step

_SAID_BY_THE_REPLY = (
    "nothing_relevant",
    "no_answer",
    "none_found",
    "no_change",
    "version_not_kept",
)


class _Draft:
    """The text so far. A terminal shows its end until it is final; a pipe cannot take it back."""

    def __init__(self) -> None:
        self.text = ""
        self._live: Live | None = None

    def show(self, text: str) -> None:
        self.text = text
        if not (out.is_terminal and out.is_interactive):
            return
        if self._live is None:
            self._live = Live(console=out, transient=True, auto_refresh=False)
            self._live.start()
        room = max(out.height - 2, 1)
        lines = Text(text[-room * out.width :]).wrap(out, out.width)
        self._live.update(Text("\n").join(lines[-room:]), refresh=True)

    def hide(self) -> None:
        if self._live:
            self._live.stop()
            self._live = None


def print_answer(events: Iterable[AnswerEvent]) -> None:
    """Print the reply to standard output, and the steps and notices to standard error."""
    draft, citations, is_first = _Draft(), list[Citation](), True
    try:
        for event in events:
            match event:
                case SourcesEvent() if is_first:
                    print_path(event.path)
                    is_first = False
                case StepEvent():
                    draft.hide()
                    err.print(_step_line(event), style="dim")
                case TextEvent():
                    draft.show(draft.text + event.text)
                case ResetEvent():
                    draft.show("")
                case CitationsEvent():
                    citations = event.citations
                case DoneEvent():
                    draft.hide()
                    draft.text = ""
                    _print_outcome(event, citations)
    finally:
        draft.hide()
        if draft.text:
            out.print(draft.text)
            err.print("note: The answer broke off here, and is not checked.", style="yellow")


def _print_outcome(done: DoneEvent, citations: Iterable[Citation]) -> None:
    if done.grade is Grade.ANSWER:
        out.print(f"{done.answer}\n")
    else:
        refusal, _, passage = done.answer.partition("\n")
        out.print(refusal, style="bold yellow")
        out.print(f"{passage}\n" if passage else "", style="dim")
    if done.nearest:
        out.print(f"Nearest, not an answer: {_quote_place(done.nearest)}", style="yellow")
    if done.short_answer:
        out.print(f"Short answer: {done.short_answer}", style="bold")
    if done.computation:
        _print_computation(done.computation)
    for citation in citations:
        out.print(f"[{citation.index}] {_quote_place(citation)}", style="cyan")
        if done.mode is AnswerMode.RAG:  # an extractive answer is its quotes already
            out.print("    " + " ".join(citation.quote.split()), style="dim")
    print_notices(notice for notice in done.notices if notice.code not in _SAID_BY_THE_REPLY)
    if done.conversation_id:
        err.print(f"conversation {done.conversation_id}", style="dim")


def _print_computation(computation: Computation) -> None:
    out.print(f"Computed: {computation.expression} = {_as_text(computation.result)}")
    for figure in computation.inputs:
        origin = f"[{figure.citation}]" if figure.citation else "the question"
        out.print(f"    {figure.text} from {origin}", style="dim")


def _step_line(step: Step) -> str:
    given = ", ".join(_as_text(value) for value in step.arguments.values() if value is not None)
    given = shortened(given, ARGUMENTS_LENGTH)
    return " ".join(f"step: {step.tool}({given}): {step.summary}".split())


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _quote_place(citation: Citation) -> str:
    return place(citation, citation.quote_page_start, citation.quote_page_end)
