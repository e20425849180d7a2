"""Word a request as one endpoint wants it, learning from what it refuses."""

import base64
import re
from collections.abc import Sequence, Set
from dataclasses import asdict, dataclass, replace
from enum import Enum
from typing import Any

from app.config import ChatModel
from app.inference.prompt import Message, Prompt, ToolRequest


class Quirk(Enum):
    """A way in which an endpoint departs from the usual request, and how its refusal reads."""

    RENAMED_TOKEN_LIMIT = r"(?:use|unsupported|not supported).*max_completion_tokens"
    NO_TEMPERATURE = r"temperature"
    NO_JSON_MODE = r"response_format|json_object|json mode|json output"
    NO_STREAM_OPTIONS = r"stream_options|include_usage"
    NO_SYSTEM_ROLE = r"system.{0,20}not support|not support.{0,20}system|roles must alternate"
    ONLY_STREAMS = r"only supports? stream|enable_thinking.*stream"  # Qwen's reasoning models
    WANTS_REASONING_BACK = r"reasoning_content"  # DeepSeek, even of turns that had none
    NO_TOOLS = (
        r"(?s)\A(?=.*(?:\btools?\b|tool_choice|function.call))"
        r".*(?:support|requires --|unknown|unrecogni|not (?:permitted|allowed|enabled)|不支持)"
    )


@dataclass(slots=True)
class Dialect:
    model: ChatModel
    quirks: frozenset[Quirk] = frozenset()
    omits_think_opener: bool = False

    def quirk_behind(
        self, complaint: str, prompt: Prompt, quirks: Set[Quirk], *, streamed: bool
    ) -> Quirk | None:
        """Return the quirk that explains the refusal of a request worded for ``quirks``, if any."""
        sent = self.request(prompt, quirks, streamed=streamed)
        for quirk in Quirk:
            named = re.search(quirk.value, complaint.lower())
            if named and self.request(prompt, quirks | {quirk}, streamed=streamed) != sent:
                return quirk
        return None

    def request(self, prompt: Prompt, quirks: Set[Quirk], *, streamed: bool) -> dict[str, Any]:
        messages = prompt.messages
        has_used_tools = any(message.requests for message in messages)
        tools = prompt.tools if has_used_tools or Quirk.NO_TOOLS not in quirks else ()
        if tools:
            first, *rest = messages
            messages = [replace(first, content=f"{first.content}\n{prompt.tool_rules}"), *rest]
        if tools and Quirk.WANTS_REASONING_BACK in quirks:
            messages = [_with_reasoning(message) for message in messages]
        if Quirk.NO_SYSTEM_ROLE in quirks:
            messages = _without_system_role(messages)
        limit = "max_completion_tokens" if Quirk.RENAMED_TOKEN_LIMIT in quirks else "max_tokens"
        request: dict[str, Any] = {
            "model": self.model.model,
            "messages": [_message(message) for message in messages],
            "stream": streamed or Quirk.ONLY_STREAMS in quirks,
            "extra_body": self.model.extra_body,
            limit: self.model.max_tokens,
        }
        if tools:
            request["tools"] = [{"type": "function", "function": asdict(tool)} for tool in tools]
        if Quirk.NO_TEMPERATURE not in quirks:
            request["temperature"] = prompt.temperature
        if prompt.json and Quirk.NO_JSON_MODE not in quirks:
            request["response_format"] = {"type": "json_object"}
        if request["stream"] and Quirk.NO_STREAM_OPTIONS not in quirks:
            request["stream_options"] = {"include_usage": True}
        return request


def _without_system_role(messages: Sequence[Message]) -> list[Message]:
    rules = [message.content for message in messages if message.role == "system"]
    first, *rest = (message for message in messages if message.role != "system")
    return [replace(first, content="\n\n".join([*rules, first.content])), *rest]


def _with_reasoning(message: Message) -> Message:
    if message.role != "assistant":
        return message
    return replace(message, reasoning={"reasoning_content": "", **message.reasoning})


def _tool_call(request: ToolRequest) -> dict[str, Any]:
    function = {"name": request.name, "arguments": request.arguments}
    signed = {"extra_content": request.signature} if request.signature else {}
    return {"id": request.id, "type": "function", "function": function, **signed}


def _message(message: Message) -> dict[str, Any]:
    if message.image is None:
        fields: dict[str, Any] = {"role": message.role, "content": message.content}
        if message.requests:
            fields["tool_calls"] = [_tool_call(request) for request in message.requests]
        if message.request_id:
            fields["tool_call_id"] = message.request_id
        return {**fields, **message.reasoning}
    url = f"data:{message.image.media_type};base64,{base64.b64encode(message.image.data).decode()}"
    parts = [
        {"type": "text", "text": message.content},
        {"type": "image_url", "image_url": {"url": url}},
    ]
    return {"role": message.role, "content": parts}
