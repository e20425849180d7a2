"""Word a request as one endpoint wants it, learning from what it refuses."""

import base64
from dataclasses import dataclass
from typing import Any

from app.config import ChatModel
from app.inference.prompt import Message, Prompt


@dataclass(slots=True)
class Dialect:
    model: ChatModel
    token_limit_name: str = "max_tokens"
    refused: frozenset[str] = frozenset()
    omits_think_opener: bool = False

    def request(self, prompt: Prompt, *, streamed: bool) -> dict[str, Any]:
        optional = {
            "temperature": prompt.temperature,
            "response_format": {"type": "json_object"} if prompt.json else None,
            "stream_options": {"include_usage": True} if streamed else None,
        }
        return {
            "model": self.model.model,
            "messages": [_message(message) for message in prompt.messages],
            "stream": streamed,
            "extra_body": self.model.extra_body,
            self.token_limit_name: self.model.max_tokens,
            **{k: v for k, v in optional.items() if v is not None and k not in self.refused},
        }

    def adapt(self, request: dict[str, Any], complaint: str) -> bool:
        """Learn from a 400. True if the request would now be worded differently."""
        complaint = complaint.lower()
        if "max_tokens" in request and "max_completion_tokens" in complaint:
            self.token_limit_name = "max_completion_tokens"
            return True
        for name, signs in (
            ("temperature", ("temperature",)),
            ("response_format", ("response_format", "json_object", "json mode")),
            ("stream_options", ("stream_options", "include_usage")),
        ):
            if name in request and any(sign in complaint for sign in signs):
                self.refused |= {name}
                return True
        return False


def _message(message: Message) -> dict[str, Any]:
    if message.image is None:
        return {"role": message.role, "content": message.content}
    url = f"data:{message.image.media_type};base64,{base64.b64encode(message.image.data).decode()}"
    parts = [
        {"type": "text", "text": message.content},
        {"type": "image_url", "image_url": {"url": url}},
    ]
    return {"role": message.role, "content": parts}
