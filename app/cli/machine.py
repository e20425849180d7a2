"""Commands that check a machine, and prepare one that has no network."""

import asyncio
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import AsJson
from app.cli.process import start_logging
from app.cli.terminal import out, print_json
from app.errors import SetupError

commands = typer.Typer()

_STYLES = {"ok": "green", "off": "dim", "warning": "yellow", "fault": "red"}


@commands.command()
def doctor(as_json: AsJson = False) -> None:
    """Test the database, the models, the broker and the readers, and say what to fix."""
    from app.cli.checks import Finding, examine
    from app.config import load_settings

    try:
        settings = load_settings()
    except SetupError as error:
        findings = [Finding("settings", "fault", str(error))]
    else:
        start_logging(settings, quiet=True)
        findings = asyncio.run(examine(settings))
    healthy = all(finding.status != "fault" for finding in findings)
    if as_json:
        print_json({"ok": healthy, "checks": [asdict(finding) for finding in findings]})
    else:
        for finding in findings:
            out.print(f"{finding.status:<8}", style=_STYLES[finding.status], end="")
            out.print(f"{finding.name:<12} {finding.detail}")
    raise typer.Exit(0 if healthy else 1)


@commands.command()
def prefetch(
    folder: Annotated[
        Path | None, typer.Argument(file_okay=False, help="By default, MULU_CACHE_DIR.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Fill a cache folder with all that these settings would download, for use with no network."""
    from app.cli.library_models import embedders_in_use
    from app.config import NO_MODEL, load_settings
    from app.inference.model_files import prepare_model

    settings = load_settings()
    start_logging(settings)
    cache = (folder or settings.cache_dir).expanduser().resolve()
    held = []
    if not settings.database_url and sys.platform != "win32":
        from app.store.embedded.packages import MAJOR_VERSION, install_postgres

        try:
            install_postgres(cache, settings.conda_channel)
        except OSError as error:
            raise SetupError(f"{cache} cannot be written: {error.strerror}.") from error
        held.append(f"PostgreSQL {MAJOR_VERSION} with pgvector")
    local = [spec.name for spec in asyncio.run(embedders_in_use(settings)) if not spec.base_url]
    if settings.rerank_model.lower() != NO_MODEL and not settings.rerank_base_url:
        local.append(settings.rerank_model)
    for model in local:
        prepare_model(model, cache, settings.hf_endpoint)
        held.append(model)
    if as_json:
        print_json({"cache_dir": str(cache), "contents": held})
    elif held:
        out.print(f"{cache} holds:", *held, sep="\n  ")
        out.print("Copy it with tar to a machine of the same kind, and set MULU_CACHE_DIR there.")
    else:
        out.print("With these settings, Mulu downloads nothing.")
