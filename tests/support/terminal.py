"""Run `mulu` commands in this process, against a test server."""

import json

from typer.testing import CliRunner

import mulu
from app.cli import cli
from app.errors import MuluError


class Terminal:
    def __init__(self, url):
        self._runner = CliRunner(env={"MULU_URL": url, "NO_PROXY": "*", "no_proxy": "*"})

    def run(self, *arguments, status=0):
        result = self._runner.invoke(cli, [*map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def json(self, *arguments, status=0):
        return json.loads(self.run(*arguments, "--json", status=status).stdout)

    def error(self, *arguments):
        """The message that the command ends with."""
        try:
            self.run(*arguments)
        except (MuluError, mulu.MuluError) as error:
            return str(error)
        raise AssertionError("the command succeeded")


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
