"""Record a release, for the tests of every later one: python -m tests.releases.record [COMMIT]

The commit's own code runs, from a temporary copy. What it offers and what it stores go into a
folder beside this file, named after the commit.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from tests.releases import library, surface
from tests.support.broker import free_ports
from tests.support.endpoint import Endpoint
from tests.support.processes import ROOT, Process
from tests.support.server import Api, eventually
from tests.support.team import ADMIN_KEY

START_SECONDS = 600  # a first start downloads PostgreSQL


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, **options).stdout


@contextmanager
def serving(run, *flags):
    (port,) = free_ports(1)
    process, api = run("serve", "--port", port, *flags), Api(f"http://127.0.0.1:{port}", ADMIN_KEY)
    try:
        eventually(lambda: " is ready" in process.output or not process.running, START_SECONDS)
        assert process.running, process.output
        yield api
    finally:
        process.stop()


def record(source, scratch, target):
    def save(name, value):
        text = json.dumps(value, ensure_ascii=False, indent=1)
        (target / name).write_text(text + "\n", encoding="utf-8")

    with closing(Endpoint()) as endpoint:
        endpoint.chat = library.write
        chat = {"llm_model": "writer", "vision_model": "eyes", "llm_base_url": endpoint.url}
        run = partial(
            Process, scratch, source=source, api_key=ADMIN_KEY, ocr=False, llm_intent=False, **chat
        )
        with serving(run) as mulu:
            offered, keys = surface.served(mulu), library.fill(mulu)
            eventually(lambda: not mulu.get("/documents", status="indexing")["items"])
            (target / "library.zip").write_bytes(mulu.http.get("/export").content)
        with serving(run, "--no-worker") as mulu:
            notes = {
                "keys": keys,
                "embedding_model": mulu.get("/info")["embedding_model"],
                "titles_to_come": library.leave_work(mulu),
                "replies": library.replies(mulu.url, keys),
            }
            dumping = run("db", "dump", target / "library.dump")
            assert dumping.wait() == 0, dumping.output
    save("library.json", notes)

    environment = os.environ | {"PYTHONPATH": str(source)}
    offered |= json.loads(output_of(sys.executable, "-P", surface.__file__, env=environment))
    save("surface.json", offered | {"migrations": surface.migrations(source)})
    (target / "prefilter.py").write_text(surface.prefilter_example(source), encoding="utf-8")


def main(commit="HEAD"):
    name = output_of("git", "rev-parse", "--short=7", f"{commit}^{{commit}}", cwd=ROOT, text=True)
    target = Path(__file__).parent / name.strip()
    if target.exists():
        sys.exit(f"{target} exists. A release is recorded once, and its record never changes.")
    with tempfile.TemporaryDirectory() as folder:
        source, draft = Path(folder, "source"), Path(folder, "draft")
        source.mkdir()
        draft.mkdir()
        output_of("tar", "-x", "-C", source, input=output_of("git", "archive", commit, cwd=ROOT))
        record(source, Path(folder), draft)
        shutil.move(draft, target)
    print(f"Recorded {target}. Commit it.")


if __name__ == "__main__":
    main(*sys.argv[1:])
