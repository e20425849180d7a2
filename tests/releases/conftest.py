import subprocess
from pathlib import Path

import pytest

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/surface.json"))


@pytest.fixture(scope="module", params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    """The folder of each release that has been recorded."""
    return request.param


@pytest.fixture
def restored(release, postgres, new_database):
    """The URL of a database as the release left it."""
    url = new_database(empty=True)
    restore = [postgres.programs / "pg_restore", "--exit-on-error", f"--dbname={url}"]
    subprocess.run([*restore, release / "library.dump"], check=True)
    return url
