"""Commands that search and ask."""

import json
from collections.abc import Iterable, Iterator
from typing import Annotated

import typer

from app.cli.client import ApiKey, Client, Collection, Documents, Url, connect
from app.cli.terminal import AsJson, Json, err, out, pages, print_json, print_notices
from app.errors import InvalidInput, MuluError

commands = typer.Typer()

TopK = Annotated[int, typer.Option("--top-k", "-k", help="Passages to find.")]
MinScore = Annotated[float, typer.Option(help="Leave out less relevant passages; from 0 to 1.")]
Strategy = Annotated[str, typer.Option(help="hybrid, vector, bm25, best_first, mcts or llm.")]
MaxCalls = Annotated[int | None, typer.Option(help="A hard limit on chat model calls.")]
UseBm25 = Annotated[
    bool, typer.Option(help="Use keywords, in ranking and to narrow a tree search.")
]
Rerank = Annotated[bool, typer.Option("--rerank", help="Reorder with the cross-encoder.")]
Expand = Annotated[str, typer.Option(help="none, neighbours or section.")]
Filter = Annotated[str | None, typer.Option("--filter", help="By metadata: '{\"year\": 2025}'.")]
Model = Annotated[str | None, typer.Option(help="The chat model's id.")]


@commands.command()
def search(
    query: str,
    documents: Documents = None,
    collection: Collection = None,
    top_k: TopK = 5,
    min_score: MinScore = 0,
    strategy: Strategy = "hybrid",
    max_llm_calls: MaxCalls = None,
    bm25: UseBm25 = True,
    rerank: Rerank = False,
    expand: Expand = "none",
    filter_: Filter = None,
    model: Model = None,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Find the passages that best match a query."""
    body = {
        "query": query,
        "top_k": top_k,
        "min_score": min_score,
        "strategy": strategy,
        "max_llm_calls": max_llm_calls,
        "use_bm25": bm25,
        "rerank": rerank,
        "expand": expand,
        "model_id": model,
    }
    with connect(url, api_key) as client:
        reply = client.json(
            "POST", "/search", json=body | _scope(client, documents, collection, filter_)
        )
    if as_json:
        print_json(reply)
        return
    _print_path(reply["path"])
    for number, hit in enumerate(reply["results"], start=1):
        out.print(f"{number}. {_place(hit, 'page')}  (score {hit['score']:.2f})", style="bold")
        out.print("\n".join(filter(None, (hit["header"], hit["content"]))) + "\n")
    if not reply["results"]:
        out.print("Nothing found.")
    print_notices(reply["notices"])


@commands.command()
def ask(
    question: str,
    documents: Documents = None,
    collection: Collection = None,
    top_k: TopK = 5,
    min_score: MinScore = 0,
    strategy: Strategy = "hybrid",
    max_llm_calls: MaxCalls = None,
    bm25: UseBm25 = True,
    rerank: Rerank = False,
    expand: Expand = "none",
    filter_: Filter = None,
    model: Model = None,
    conversation: Annotated[str | None, typer.Option(help="Continue this conversation.")] = None,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Answer a question, with citations."""
    body: Json = {
        "question": question,
        "top_k": top_k,
        "min_score": min_score,
        "strategy": strategy,
        "max_llm_calls": max_llm_calls,
        "use_bm25": bm25,
        "rerank": rerank,
        "expand": expand,
        "model_id": model,
        "conversation_id": conversation,
    }
    with connect(url, api_key) as client:
        body |= _scope(client, documents, collection, filter_)
        if as_json:
            print_json(client.json("POST", "/chat/ask", json=body))
            return
        with client.stream("POST", "/chat/ask", json=body | {"stream": True}) as response:
            _print_answer(_events(response.iter_lines()))


def _scope(
    client: Client, documents: list[str] | None, collection: str | None, filter_: str | None
) -> Json:
    try:
        conditions = json.loads(filter_ or "null")
    except ValueError as error:
        raise InvalidInput(f"--filter is not valid JSON: {error}") from error
    ids = [client.document_id(reference) for reference in documents] if documents else None
    return {"document_ids": ids, "collection": collection, "filter": conditions}


def _events(lines: Iterable[str]) -> Iterator[tuple[str, Json]]:
    name = ""
    for line in lines:
        if line.startswith("event: "):
            name = line.removeprefix("event: ")
        elif line.startswith("data: "):
            yield name, json.loads(line.removeprefix("data: "))


def _print_answer(events: Iterable[tuple[str, Json]]) -> None:
    citations: list[Json] = []
    for name, event in events:
        if name == "sources":
            _print_path(event["path"])
        elif name == "text":
            out.print(event["text"], end="")
        elif name == "reset":
            out.print("\n---")
        elif name == "citations":
            citations = event["citations"]
        elif name == "error":
            raise MuluError(event["detail"], code=event["code"])
        elif name == "done":
            out.print("\n")
            for citation in citations:
                out.print(f"[{citation['index']}] {_place(citation, 'quote_page')}", style="cyan")
                if event["mode"] == "rag":  # an extractive answer is its quotes already
                    out.print("    " + " ".join(citation["quote"].split()), style="dim")
            print_notices(n for n in event["notices"] if n["code"] != "nothing_relevant")
            if event["conversation_id"]:
                err.print(f"conversation {event['conversation_id']}", style="dim")
            return
    raise MuluError("The server stopped before the answer was complete.", code="answer_cut_short")


def _print_path(path: Iterable[Json]) -> None:
    for step in path:
        out.print(f"judged {step['score']:.2f}  {step['node_path']}", style="dim")


def _place(chunk: Json, page: str) -> str:
    rows = chunk["row_start"] and f"rows {chunk['row_start']}–{chunk['row_end']}"
    where = rows or pages(chunk[f"{page}_start"], chunk[f"{page}_end"])
    return " · ".join(
        filter(None, (chunk["filename"], chunk["level"] and chunk["node_path"], where))
    )
