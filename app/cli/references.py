"""Commands that list a document's references, and find every occurrence of a text."""

from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.connection import connect, find_id, find_ids
from app.cli.options import (
    ApiKey,
    AsJson,
    AsOf,
    Collections,
    Documents,
    Filter,
    Reference,
    Tables,
    Url,
    Version,
    parse_filter,
)
from app.cli.terminal import counted, out, pages, print_json, print_note, print_table

if TYPE_CHECKING:
    from mulu.types import Link, LinkEnd, Occurrence

commands = typer.Typer()

PAGE = 1000  # occurrences in one request


@commands.command()
def links(
    document: Reference,
    to: Annotated[str | None, typer.Option(help="Only those to this clause or section.")] = None,
    incoming: Annotated[
        bool, typer.Option("--incoming", help="Those that lead here, from any document.")
    ] = False,
    broken: Annotated[bool, typer.Option("--broken", help="Only those that lead nowhere.")] = False,
    kind: Annotated[
        str | None, typer.Option(help="clause, section, table, figure, note, term or document.")
    ] = None,
    version: Version = None,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """List a document's references, and where each leads."""
    with connect(url, api_key) as library:
        id = find_id(library, document)
        found = list(
            library.links(id, to=to, incoming=incoming, broken=broken, kind=kind, version=version)
        )
    if as_json:
        print_json({"items": found})
    elif found:
        rows = ((_end(e.source, e.source.document_id != id), e.text, _target(e)) for e in found)
        print_table(("in", "says", "leads to"), rows)
    else:
        out.print("No references.")


@commands.command()
def find(
    text: str,
    documents: Documents = None,
    tables: Tables = None,
    collection: Collections = None,
    filter_: Filter = None,
    as_of: AsOf = None,
    version: Version = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Show only the first so many.")] = None,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """List every occurrence of a word or phrase, in reading order."""
    conditions, cursor = parse_filter(filter_), None
    items: list[Occurrence] = []
    with connect(url, api_key) as library:
        ids = find_ids(library, documents)
        while True:
            found = library.find(
                text,
                document_ids=ids,
                table_ids=tables or None,
                collection=collection or None,
                filter=conditions,
                as_of=as_of,
                version=version,
                limit=min(limit - len(items), PAGE) if limit else PAGE,
                cursor=cursor,
            )
            items += found.items
            if (cursor := found.next_cursor) is None or len(items) == limit:
                break
    if as_json:
        print_json({"total": found.total, "items": items})
        return
    for each in items:
        section = each.node_path if each.node_path != each.filename else ""
        own = each.label if each.label and each.label not in section else ""
        place = (each.filename, section, own, pages(each.page_start, each.page_end))
        out.print(" · ".join(filter(None, place)), style="bold")
        out.print(f"    {each.snippet}")
    out.print(f"{counted(found.total, 'occurrence')}.")
    if len(items) < found.total:
        print_note(f"Only the first {len(items)} are shown.")


def _target(link: "Link") -> str:
    if link.target is None:
        return "nowhere" if link.is_broken else "a text that is not in the library"
    return _end(link.target, link.target.document_id != link.source.document_id)


def _end(end: "LinkEnd", with_file: bool) -> str:
    own = end.label if end.clause else end.node_path
    extra = end.label if end.label and end.label not in (own or "") else None
    return " · ".join(dict.fromkeys(filter(None, (end.filename * with_file, own, extra))))
