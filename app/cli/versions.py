"""Commands that list, change and compare a document's versions."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from app.cli.connection import connect, find_id
from app.cli.options import ApiKey, AsJson, EffectiveFrom, Reference, Url
from app.cli.terminal import counted, out, print_json, print_table

if TYPE_CHECKING:
    from mulu.types import Diff, Edit, Version

commands = typer.Typer()


@commands.command()
def versions(
    document: Reference,
    restore: Annotated[int | None, typer.Option(help="Make a new version from this one.")] = None,
    forget: Annotated[int | None, typer.Option(help="Forget this version for good.")] = None,
    date: Annotated[
        int | None, typer.Option(help="Give this version --effective-from; without it, no date.")
    ] = None,
    effective_from: EffectiveFrom = None,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """List a document's versions, after restoring, forgetting or dating one if asked."""
    if sum(number is not None for number in (restore, forget, date)) > 1:
        raise typer.BadParameter("Give only one of --restore, --forget and --date.")
    if effective_from and restore is None and date is None:
        raise typer.BadParameter("--effective-from goes with --restore or --date.")
    with connect(url, api_key, worker=restore is not None) as library:
        document_id = find_id(library, document)
        if restore is not None:
            library.restore_version(
                document_id, restore, effective_from=effective_from, wait="ready"
            )
        elif forget is not None:
            library.forget_version(document_id, forget)
        elif date is not None:
            library.date_version(document_id, date, effective_from)
        kept = list(library.versions(document_id))
    if as_json:
        print_json({"items": kept})
    else:
        print_table(("version", "file", "sent", "by", "in force", "changes"), map(_row, kept))


@commands.command()
def diff(
    document: Reference,
    other: Annotated[
        str | None, typer.Argument(metavar="[NEWER]", help="A second document, for the new side.")
    ] = None,
    old: Annotated[int | None, typer.Option("--from", help="The old side's version.")] = None,
    new: Annotated[int | None, typer.Option("--to", help="The new side's version.")] = None,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Show what differs between two versions, by default the last two, or two documents."""
    with connect(url, api_key) as library:
        first = find_id(library, document)
        if other is None:
            found = library.diff(first, old, new)
        else:
            found = library.diff(find_id(library, other), old, new, against=first)
    if as_json:
        print_json(found)
    else:
        _print_diff(found)


def _row(version: "Version") -> Sequence[object]:
    ends = {"from": version.in_force_from, "until": version.in_force_until}
    days = [f"{word} {day}" for word, day in ends.items() if day]
    changes = dict(version.changes or {})
    counts = (
        f"{len(paths)} {name}"
        for name, paths in changes.items()
        if isinstance(paths, list) and paths
    )
    return (
        *(version.version, version.filename, f"{version.created_at.astimezone():%Y-%m-%d %H:%M}"),
        *(version.created_by, ", ".join(["today"] * version.in_force + days)),
        version.error or ", ".join(counts),
    )


def _print_diff(found: "Diff") -> None:
    old, new = (f"{side.filename}, version {side.version}" for side in (found.old, found.new))
    out.print(f"- {old}\n+ {new}\n", style="dim")
    for section in found.sections:
        paths = " -> ".join(dict.fromkeys(filter(None, (section.before, section.after))))
        out.print(f"{section.status:<8} {paths}", style="bold")
        for edit in section.edits:
            _print_edit(edit)
        if left := section.total_edits - len(section.edits):
            out.print(f"  and {counted(left, 'more edit')}")
    differ = f"\n{counted(len(found.sections), 'section')} in all."
    out.print(differ if found.sections else "Nothing differs.")


def _print_edit(edit: "Edit") -> None:
    if place := " · ".join(filter(None, (edit.clause, edit.row, edit.column))):
        out.print(f"  {place}", style="dim")
    sides = (("-", "red", edit.old, edit.old_context), ("+", "green", edit.new, edit.new_context))
    for sign, colour, words, context in sides:
        shown = words if edit.column else context or words
        for line in filter(str.strip, shown.splitlines()):
            text = Text(f"  {sign} {line}", style=colour)
            text.highlight_words(filter(None, [words]), "reverse")
            out.print(text)
