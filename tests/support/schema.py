"""What a database holds, as PostgreSQL's own program writes it down."""

import subprocess


def dumped(postgres, url, *options):
    dump = [postgres.programs / "pg_dump", *options, "--restrict-key=same", url]
    return subprocess.run(dump, capture_output=True, text=True, check=True).stdout


def schema(postgres, url):
    return dumped(postgres, url, "--schema-only")
