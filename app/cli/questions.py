"""Commands that search and ask."""

from typing import Annotated

import typer

from app.cli.connection import connect, find_ids
from app.cli.options import (
    ApiKey,
    AsJson,
    AsOf,
    Collections,
    Documents,
    Filter,
    Tables,
    Url,
    Version,
    parse_filter,
)
from app.cli.terminal import out, place, print_json, print_notices, print_path

commands = typer.Typer()

TopK = Annotated[int, typer.Option("--top-k", "-k", help="Passages to find.")]
MinScore = Annotated[float, typer.Option(help="Leave out less relevant passages; from 0 to 1.")]
Strategy = Annotated[str, typer.Option(help="hybrid, vector, bm25, best_first, mcts or llm.")]
MaxCalls = Annotated[int | None, typer.Option(help="A hard limit on chat model calls.")]
UseBm25 = Annotated[
    bool, typer.Option(help="Use keywords, in ranking and to narrow a tree search.")
]
Rerank = Annotated[bool, typer.Option("--rerank", help="Reorder with the cross-encoder.")]
MostSources = Annotated[
    int | None, typer.Option("--top-k", "-k", help="Passages to find; by default, all that fit.")
]
RerankSources = Annotated[
    bool | None,
    typer.Option(help="Reorder with the cross-encoder; by default, with a chat model and no -k."),
]
Expand = Annotated[str, typer.Option(help="none, neighbours or section.")]
Model = Annotated[str | None, typer.Option(help="The chat model's id.")]


@commands.command()
def search(
    query: str,
    documents: Documents = None,
    tables: Tables = None,
    collection: Collections = None,
    top_k: TopK = 5,
    min_score: MinScore = 0,
    strategy: Strategy = "hybrid",
    max_llm_calls: MaxCalls = None,
    bm25: UseBm25 = True,
    rerank: Rerank = False,
    expand: Expand = "none",
    filter_: Filter = None,
    as_of: AsOf = None,
    version: Version = None,
    model: Model = None,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Find the passages that best match a query."""
    conditions = parse_filter(filter_)
    with connect(url, api_key) as library:
        hits = library.search(
            query,
            document_ids=find_ids(library, documents),
            table_ids=tables or None,
            collection=collection or None,
            filter=conditions,
            as_of=as_of,
            version=version,
            top_k=top_k,
            min_score=min_score,
            strategy=strategy,
            use_bm25=bm25,
            rerank=rerank,
            expand=expand,
            max_llm_calls=max_llm_calls,
            model_id=model,
        )
    if as_json:
        print_json(hits)
        return
    print_path(hits.path)
    for number, hit in enumerate(hits, start=1):
        where = place(hit, hit.page_start, hit.page_end)
        out.print(f"{number}. {where}  (score {hit.score:.2f})", style="bold")
        out.print("\n".join(filter(None, (hit.header, hit.content))) + "\n")
    if not hits:
        out.print("Nothing found.")
    print_notices(hits.notices)


@commands.command()
def ask(
    question: str,
    documents: Documents = None,
    tables: Tables = None,
    collection: Collections = None,
    top_k: MostSources = None,
    min_score: MinScore = 0,
    strategy: Strategy = "hybrid",
    max_llm_calls: MaxCalls = None,
    bm25: UseBm25 = True,
    rerank: RerankSources = None,
    expand: Expand = "none",
    filter_: Filter = None,
    as_of: AsOf = None,
    version: Version = None,
    model: Model = None,
    conversation: Annotated[str | None, typer.Option(help="Continue this conversation.")] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Search everything, whatever the conversation did so far.")
    ] = False,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Answer a question, with citations."""
    from app.cli.answering import print_answer
    from mulu.types import Answer

    if everything and (documents or tables or collection or filter_):
        raise typer.BadParameter(
            "--all does not go with --document, --table, --collection or --filter."
        )
    conditions = {} if everything else parse_filter(filter_)
    with connect(url, api_key) as library:
        reply = (library.ask if as_json else library.ask_stream)(
            question,
            document_ids=find_ids(library, documents),
            table_ids=tables or None,
            collection=collection or None,
            filter=conditions,
            as_of=as_of,
            version=version,
            top_k=top_k,
            min_score=min_score,
            strategy=strategy,
            use_bm25=bm25,
            rerank=rerank,
            expand=expand,
            max_llm_calls=max_llm_calls,
            model_id=model,
            conversation_id=conversation,
            without_scope="search" if everything else None,
        )
        if isinstance(reply, Answer):
            print_json(reply)
        else:
            print_answer(reply)
