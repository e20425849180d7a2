"""Settings, from the environment (MULU_*), then a .env file, then a TOML file."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, SecretStr, ValidationError
from pydantic.functional_validators import BeforeValidator
from pydantic_settings import (
    BaseSettings,
    NoDecode,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    TomlConfigSettingsSource,
)

from app.errors import SetupError

NO_MODEL = "none"


def _split_commas(value: object) -> object:
    return [*filter(None, map(str.strip, value.split(",")))] if isinstance(value, str) else value


Names = Annotated[list[str], NoDecode, BeforeValidator(_split_commas)]
Count = Annotated[int, Field(ge=1)]
Seconds = Annotated[float, Field(gt=0)]


def _user_folder(variable: str, linux: str, macos: str) -> Path:
    default = Path.home() / (macos if sys.platform == "darwin" else linux)
    return Path(os.environ.get(variable) or default) / "mulu"


@dataclass(frozen=True, slots=True)
class EmbeddingSpec:
    """An embedding model: local unless it has a ``base_url``."""

    name: str
    base_url: str | None = None
    requested_dimensions: int | None = None


class ChatModel(BaseModel):
    """A chat model behind an OpenAI-compatible endpoint."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    model: str
    base_url: str | None = None
    api_key: SecretStr | None = None
    api_version: str | None = None  # Azure OpenAI's dated API
    max_tokens: Count = 2048
    extra_body: dict[str, JsonValue] = {}
    input_price: float = 0  # a million tokens
    output_price: float = 0


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="MULU_", env_file=".env", env_ignore_empty=True, extra="ignore", frozen=True
    )

    data_dir: Path = Field(
        default_factory=lambda: _user_folder(
            "XDG_DATA_HOME", ".local/share", "Library/Application Support"
        )
    )
    cache_dir: Path = Field(
        default_factory=lambda: _user_folder("XDG_CACHE_HOME", ".cache", "Library/Caches")
    )
    database_url: SecretStr | None = None
    database_connections: Annotated[int, Field(ge=8)] = 20
    conda_channel: str = "conda-forge"

    embedding_model: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    embedding_base_url: str | None = None
    embedding_api_key: SecretStr | None = None
    embedding_previous_api_key: SecretStr | None = None
    embedding_dimensions: Count | None = None
    embedding_batch_size: Count = 64
    embedding_timeout: Seconds = 60
    rerank_model: str = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
    rerank_base_url: str | None = None
    rerank_api_key: SecretStr | None = None
    user_dictionary: Path | None = None

    llm_model: str | None = None
    llm_base_url: str | None = None
    llm_api_key: SecretStr | None = None
    llm_api_version: str | None = None
    llm_max_tokens: Count = 2048
    llm_extra_body: dict[str, JsonValue] = {}
    llm_input_price: float = 0
    llm_output_price: float = 0
    llm_models: dict[str, ChatModel] = {}
    llm_timeout: Seconds = 60
    llm_retries: Annotated[int, Field(ge=0)] = 2
    llm_concurrency: Count = 5
    llm_summaries: bool = True
    llm_intent: bool = True
    vision_model: str | None = None
    context_chars: Count = 12_000
    ask_without_scope: Literal["search", "chat"] = "search"

    max_upload_mb: Count = 100
    max_body_kb: Count = 1024
    max_queue_depth: Count = 10_000
    requests_per_minute: Annotated[int, Field(ge=0)] = 0
    max_pages: Count = 5000
    max_unpacked_mb: Count = 1024
    reader_timeout: Seconds = 900
    reader_memory_mb: Count = 3072
    ocr: bool = True

    amqp_url: SecretStr | None = None
    amqp_prefix: str = "mulu"
    worker_concurrency: Annotated[int, Field(ge=2)] = 2
    job_lease: Seconds = 30
    job_attempts: Count = 3
    job_backoff: Seconds = 5

    api_key: SecretStr | None = None
    allow_no_key: bool = False
    allowed_hosts: Names = []
    cors_origins: Names = []
    public_url: str | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["text", "json"] = "text"

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        named = os.environ.get("MULU_CONFIG")
        if named and not Path(named).is_file():
            raise SetupError(f"MULU_CONFIG names {named}, which is not a file.")
        toml = TomlConfigSettingsSource(settings_cls, Path(named or "mulu.toml"))
        if unknown := sorted(toml.toml_data.keys() - cls.model_fields.keys()):
            raise SetupError(f"{named or 'mulu.toml'} has unknown settings: {', '.join(unknown)}.")
        return init_settings, env_settings, dotenv_settings, toml

    def embedding_spec(self) -> EmbeddingSpec | None:
        if self.embedding_model.lower() == NO_MODEL:
            return None
        dimensions = self.embedding_dimensions if self.embedding_base_url else None
        return EmbeddingSpec(self.embedding_model, self.embedding_base_url, dimensions)

    def chat_models(self) -> dict[str, ChatModel]:
        """Models by the id that requests use, the default first. None without ``llm_model``."""
        if not self.llm_model:
            return {}
        default = ChatModel(
            model=self.llm_model,
            base_url=self.llm_base_url,
            api_key=self.llm_api_key,
            api_version=self.llm_api_version,
            max_tokens=self.llm_max_tokens,
            extra_body=self.llm_extra_body,
            input_price=self.llm_input_price,
            output_price=self.llm_output_price,
        )
        # A model with no address of its own is served by the default endpoint.
        endpoint = default.model_dump(include={"base_url", "api_key", "api_version"})
        named = {
            name: model if model.base_url or model.api_key else model.model_copy(update=endpoint)
            for name, model in self.llm_models.items()
        }
        models = {self.llm_model: default} | named
        if self.vision_model and self.vision_model not in models:
            models[self.vision_model] = ChatModel(model=self.vision_model, **endpoint)
        return models


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        # The values stay out of the message: one of them may be a secret.
        faults = (
            f"MULU_{'.'.join(map(str, fault['loc'])).upper()}: {fault['msg']}"
            for fault in error.errors()
        )
        raise SetupError("Invalid settings. " + "; ".join(faults) + ".") from None
    except ValueError as error:
        raise SetupError(f"The settings cannot be parsed: {error}") from None


def reveal(secret: SecretStr | None) -> str | None:
    return secret.get_secret_value() if secret else None


def secrets_of(settings: Settings) -> list[str]:
    """Every configured secret, for logs to mask."""
    values = [*dict(settings).values(), *(model.api_key for model in settings.llm_models.values())]
    return [value.get_secret_value() for value in values if isinstance(value, SecretStr)]
