"""Compare a folder with a collection: by relative path, then by content hash."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from app.cli.files import display_name, survey
from app.cli.progress import showing
from app.cli.terminal import Json
from app.cli.transfer import Step, Transfer


@dataclass(frozen=True, slots=True)
class Goal:
    folder: Path
    collection: str
    force: bool = False
    max_rows: int | None = None  # None leaves each document's as it is


@dataclass(frozen=True, slots=True)
class Plan:
    transfers: list[Transfer]  # unchanged files too: an interrupted run leaves some half indexed
    missing: dict[str, str]  # the ids of documents whose files are gone, by path
    ignored: list[str]


def make_plan(goal: Goal, documents: Sequence[Json], only: set[Path] | None = None) -> Plan:
    """With ``only``, other files are known to be as they were, and are not read."""

    def relative(path: Path) -> str:
        return display_name(path.relative_to(goal.folder).as_posix())

    known = {d["source_path"]: d for d in documents if d["source_path"]}
    found = survey(goal.folder)
    closed = {relative(path): reason for path, reason in found.closed.items()}
    transfers = [Transfer(name, error=reason) for name, reason in closed.items()]
    present: set[str] = set()
    with showing("Checking", len(found.files)) as report:
        for done, path in enumerate(found.files):
            if (name := relative(path)) in present:
                error = "Another file's name differs from this one only invisibly. Rename one."
                transfers.append(Transfer(name, error=error))
            elif only is None or path in only:
                transfers.append(_plan_file(goal, name, path, known.get(name)))
            present.add(name)
            report(done)
    # A file that has not been reported gone may be in the middle of an editor's save.
    gone = (known.keys() if only is None else known.keys() & map(relative, only)) - present
    # What is in a folder that cannot be listed is not known to be gone.
    missing = {
        name: known[name]["id"]
        for name in sorted(gone)
        if not any(map(PurePosixPath(name).is_relative_to, closed))
    }
    return Plan(transfers, missing, [*map(relative, found.ignored)])


def _plan_file(goal: Goal, name: str, path: Path, document: Json | None) -> Transfer:
    if document is None:
        fields = {"collection": goal.collection, "source_path": name, "max_rows": goal.max_rows}
        return Transfer(name, Step.ADD, path, fields)
    try:
        with path.open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        return Transfer(name, error=error.strerror or str(error))
    same_rows = goal.max_rows in (None, document["settings"]["max_rows"])
    if sha256 != document["latest_sha256"] or document["status"] == "failed" or not same_rows:
        return Transfer(name, Step.UPDATE, path, {"max_rows": goal.max_rows}, document)
    if goal.force:
        return Transfer(name, Step.REINDEX, fields={"force": True}, document=document)
    return Transfer(name, document=document)
