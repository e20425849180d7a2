"""Clients for OpenAI-compatible endpoints, and plain words for their failures."""

from urllib.parse import urlsplit

import openai

from app.errors import ModelFailed
from app.telemetry import redact

OPENAI_URL = "https://api.openai.com/v1"


def open_client(
    base_url: str | None,
    api_key: str | None,
    *,
    timeout: float,
    retries: int,
    api_version: str | None = None,
) -> openai.AsyncOpenAI:
    """Address and key are always passed, so that the SDK takes neither from OPENAI_* variables."""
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


def explain(error: Exception, model: str, client: openai.AsyncOpenAI) -> ModelFailed:
    where = f"{model} at {urlsplit(str(client.base_url)).hostname}"
    if isinstance(error, openai.APITimeoutError | TimeoutError):
        return ModelFailed(f"{where} did not answer in time.", code="model_timeout")
    if isinstance(error, openai.APIConnectionError):
        return ModelFailed(f"{where} cannot be reached. Check its base URL and the network.")
    if not isinstance(error, openai.APIStatusError):
        return ModelFailed(f"{where} sent a reply that cannot be read ({type(error).__name__}).")
    if error.status_code in (401, 403):  # such replies often quote the key
        return ModelFailed(f"{where} refused the API key ({error.status_code}). Check the key.")
    detail = error.body.get("message") if isinstance(error.body, dict) else error.body
    said = redact(str(detail or error.message), [client.api_key])[:300].rstrip(".")
    return ModelFailed(f"{where} answered {error.status_code}: {said}.")
