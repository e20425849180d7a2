"""Clean up what chat models really send: reasoning tags, chatter and fences around JSON."""

import json
import re
from typing import Annotated, Any

from pydantic import AfterValidator

from app.document.blocks import clean, one_line
from app.errors import ModelFailed

Line = Annotated[str, AfterValidator(one_line)]
"""A string in a model's JSON, made safe to store: an escape can smuggle a NUL into one."""

_TAG = re.compile(r"<(/?)think(?:ing)?>")
_TAGS = ("<think>", "</think>", "<thinking>", "</thinking>")


class Retraction:
    """Says that the text streamed so far was reasoning, whose opening tag never came."""


class ReasoningFilter:
    """Drops reasoning from a reply as it arrives."""

    def __init__(self, *, may_start_inside: bool = False) -> None:
        self._pending = ""
        self._inside = False
        self._undecided = may_start_inside  # hold everything until a tag, or the end, tells
        self._started = False
        self.saw_lone_closer = False

    def feed(self, piece: str) -> list[str | Retraction]:
        self._pending += piece
        out: list[str | Retraction] = []
        while tag := _TAG.search(self._pending):
            before, self._pending = self._pending[: tag.start()], self._pending[tag.end() :]
            if tag[1] and not self._inside:
                out = [Retraction()] if self._started else []
                self.saw_lone_closer, self._started = True, False
            elif not self._inside:
                out += self._emit(before)
            self._inside, self._undecided = not tag[1], False
        if self._undecided:
            return out
        cut = self._pending.rfind("<")
        if cut < 0 or not any(tag.startswith(self._pending[cut:]) for tag in _TAGS):
            cut = len(self._pending)
        ready, self._pending = self._pending[:cut], self._pending[cut:]
        return out if self._inside else [*out, *self._emit(ready)]

    def finish(self) -> list[str]:
        return [] if self._inside else self._emit(self._pending)

    def _emit(self, text: str) -> list[str]:
        text = clean(text if self._started else text.lstrip())
        self._started |= bool(text)
        return [text] if text else []


def parse_json_object(reply: str) -> dict[str, Any]:
    """The first whole object in a reply. One cut short is an error, not its first inner object."""
    decoder = json.JSONDecoder(strict=False)
    if opening := re.search(r'\{\s*["}]', reply):
        try:
            value: dict[str, Any] = decoder.raw_decode(reply, opening.start())[0]
        except (ValueError, RecursionError):
            pass
        else:
            return value
    raise ModelFailed("The model's reply was not the JSON asked for.", code="model_reply_unusable")
