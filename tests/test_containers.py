"""What can be checked of the container files with no Docker engine: that they fit the code."""

import re
from pathlib import Path

import pytest
import typer
import yaml

from app.api import server
from app.cli import cli
from app.config import Settings
from app.indexing import worker

ROOT = Path(__file__).parents[1]
FILES = {
    name: (ROOT / name).read_text(encoding="utf-8")
    for name in ("Dockerfile", "docker-compose.yml", "infra/fleet.env")
}
FLEET = dict(re.findall(r"^(\w+)=(.*)", FILES["infra/fleet.env"], re.MULTILINE))


def services(variables):
    def fill(found):
        return variables.get(found[1], found[2])

    filled = re.sub(r"\$\{(\w+):-(.*?)\}", fill, FILES["docker-compose.yml"])
    return yaml.safe_load(filled)["services"]


def options_of(service):
    name, *arguments = service["command"]
    return typer.main.get_command(cli).commands[name].make_context(name, arguments).params


def test_every_setting_that_they_name_exists():
    named = {name.lower() for name in re.findall(r"MULU_(\w+)", "".join(FILES.values()))}
    assert "amqp_url" in named and named <= Settings.model_fields.keys()


@pytest.mark.parametrize(("variables", "in_the_api"), [({}, True), (FLEET, False)])
def test_either_the_api_or_the_workers_index(variables, in_the_api):
    found, profile = services(variables), variables.get("COMPOSE_PROFILES")
    assert options_of(found["mulu"])["worker"] is in_the_api
    assert "metrics_port" in options_of(found["worker"])
    for name in ("worker", "rabbitmq"):
        assert (profile in found[name]["profiles"]) is not in_the_api


def test_nothing_is_published_beyond_loopback():
    published = [port for service in services(FLEET).values() for port in service.get("ports", [])]
    assert published == ["127.0.0.1:8090:8090"]


def test_a_container_has_time_to_drain():
    needed = server.DRAIN_SECONDS + worker.DRAIN_SECONDS + worker.HAND_BACK_SECONDS
    for name in ("mulu", "worker"):
        assert int(services(FLEET)[name]["stop_grace_period"].removesuffix("s")) > needed
