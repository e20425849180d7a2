"""Clients for OpenAI-compatible endpoints, and plain words for their failures."""

import re
from urllib.parse import urlsplit

import openai

from app.document.spans import one_line
from app.errors import ModelFailed
from app.inference.wire import Reported, Unreadable, complaint_in
from app.telemetry import redact

OPENAI_URL = "https://api.openai.com/v1"
REFUSED = "model_refused_request"
MAX_QUOTED = 300  # characters of what an endpoint says

_TOO_LONG = re.compile(
    r"""context[ _](?:length|size|window)  # OpenAI, DeepSeek, vLLM, llama.cpp, Ollama
      | maximum\ (?:model|prompt)\ length  # vLLM, xAI
      | range\ of\ input\ length  # DashScope
      | (?:prompt|input|messages?)\b.{0,30}(?:too\ long|超长)
      | input\ token\ count | exceeded\ model\ token\ limit  # Gemini, Moonshot
      | reduce\ the\ length""",
    re.VERBOSE | re.IGNORECASE,
)


class PromptTooLong(ModelFailed):
    """The prompt does not fit the model's context, or the endpoint's limit on a request."""

    code = REFUSED


class CutShort(Exception):
    """The stream ended before the model had finished."""


def open_client(
    base_url: str | None,
    api_key: str | None,
    *,
    timeout: float,
    retries: int,
    api_version: str | None = None,
) -> openai.AsyncOpenAI:
    """Return a client for an OpenAI-compatible endpoint.

    Address and key are always passed, so that the SDK takes neither from OPENAI_* variables.
    """
    url, key = base_url or OPENAI_URL, api_key or "none"
    if api_version:
        return openai.AsyncAzureOpenAI(
            azure_endpoint=url,
            api_key=key,
            api_version=api_version,
            timeout=timeout,
            max_retries=retries,
        )
    return openai.AsyncOpenAI(base_url=url, api_key=key, timeout=timeout, max_retries=retries)


def is_refusal(error: Exception) -> bool:
    """Tell whether a working endpoint objects to this request: its wording, length or content."""
    return isinstance(error, openai.APIStatusError) and error.status_code in (400, 413, 422)


def is_too_long(error: Exception) -> bool:
    """Tell whether a shorter prompt would do. Some servers say so in a 500, or in the stream."""
    if isinstance(error, Reported):
        return bool(_TOO_LONG.search(str(error)))
    status = error.status_code if isinstance(error, openai.APIStatusError) else None
    if not isinstance(error, openai.APIError) or status not in (None, 400, 413, 422, 500):
        return False
    return status == 413 or bool(_TOO_LONG.search(f"{error} {error.code}"))


def is_transient(error: Exception) -> bool:
    if isinstance(error, openai.APIStatusError):
        return error.status_code in (408, 409, 429) or error.status_code >= 500
    return not isinstance(error, Unreadable)


def explain(error: Exception, model: str, client: openai.AsyncOpenAI) -> ModelFailed:
    where = f"{model} at {urlsplit(str(client.base_url)).hostname}"
    if isinstance(error, openai.APITimeoutError | TimeoutError):
        return ModelFailed(f"{where} did not answer in time.", code="model_timeout")
    if isinstance(error, openai.APIConnectionError):
        return ModelFailed(f"{where} cannot be reached. Check its base URL and the network.")
    if isinstance(error, Unreadable):
        return ModelFailed(
            f"{where} sent a reply that cannot be read: {_quotable(str(error), client)}. Check "
            "that its base URL is that of an OpenAI-compatible API; most end in /v1."
        )
    if not isinstance(error, openai.APIError | Reported):
        return ModelFailed(f"The reply from {where} was cut short.")
    complaint = str(error) if isinstance(error, Reported) else complaint_in(error.body)
    said = _quotable(complaint or "no reason was given", client)
    failure = PromptTooLong if is_too_long(error) else ModelFailed
    if not isinstance(error, openai.APIStatusError):
        return failure(f"{where} reported an error: {said}.")
    if error.status_code in (401, 403):  # such replies often quote the key
        return ModelFailed(f"{where} refused the API key ({error.status_code}). Check the key.")
    fix = " Check the model's name and its base URL." if error.status_code == 404 else ""
    message = f"{where} answered {error.status_code}: {said}.{fix}"
    return failure(message, code=REFUSED if is_refusal(error) else None)


def _quotable(words: str, client: openai.AsyncOpenAI) -> str:
    """Return what an endpoint said on one short line, and without the key."""
    return one_line(redact(words, [client.api_key]))[:MAX_QUOTED].rstrip(".")
