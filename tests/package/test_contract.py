"""One contract for all four forms of the client: local and remote, blocking and async."""

import asyncio
import inspect
import io
from base64 import b64encode
from datetime import date, datetime
from uuid import uuid4

import pytest

import mulu
from mulu import AsyncMulu, Mulu
from mulu.types import CitationsEvent, TextEvent
from tests.formats.samples.containers import picture
from tests.formats.samples.pdf import pdf, text
from tests.support.endpoint import Pieces
from tests.support.model import Scripted
from tests.support.revising import HANDBOOK, REVISED
from tests.support.team import ADMIN_KEY
from tests.support.terminal import write

QUESTION = "How long does the warranty last?"
WARRANTY = "The warranty lasts two years."
SETTINGS = {"api_key": ADMIN_KEY, "llm_summaries": False, "llm_intent": False, "ocr": False}


class Awaiting:
    """Gives an AsyncMulu the calls of a Mulu, so that one test serves both."""

    def __init__(self, runner, **arguments):
        self._runner, self._library = runner, AsyncMulu(**arguments)

    def __getattr__(self, name):
        async def call(*arguments, **keywords):
            result = getattr(self._library, name)(*arguments, **keywords)
            return [item async for item in result] if inspect.isasyncgen(result) else await result

        return lambda *arguments, **keywords: self._runner.run(call(*arguments, **keywords))


@pytest.fixture(scope="module")
def remote(new_database):
    server = Scripted(new_database(), **SETTINGS)
    yield server
    server.stop()


@pytest.fixture(scope="module")
def local(remote, new_database, tmp_path_factory):
    """The arguments of a local client. The one that is held here keeps their server running."""
    models = {"embedding_model": "none", "llm_model": "m", "llm_base_url": remote.endpoint.url}
    settings = {"database_url": new_database(), **models, **SETTINGS}
    arguments = {"data_dir": tmp_path_factory.mktemp("local"), "settings": settings}
    with Mulu(**arguments):
        yield arguments


@pytest.fixture(scope="module", params=["local", "remote", "local async", "remote async"])
def library(request, local, remote):
    arguments = local if "local" in request.param else {"url": remote.url, "api_key": ADMIN_KEY}
    with asyncio.Runner() as runner:
        client = Awaiting(runner, **arguments) if "async" in request.param else Mulu(**arguments)
        yield client
        client.close()


@pytest.fixture
def collection(remote):
    remote.afresh()
    return f"人事 a/b?c=%2F&d#{uuid4().hex}"


@pytest.fixture
def handbook(library, collection, tmp_path):
    path = write(tmp_path, {"handbook.md": HANDBOOK}) / "handbook.md"
    return library.add(path, collection=collection, metadata={"year": 2025})


def refused(call, *arguments, **keywords):
    with pytest.raises(mulu.MuluError) as raised:
        list(call(*arguments, **keywords) or ())
    return raised.value


def test_an_added_file_is_searched_and_read_back(library, handbook, collection, monkeypatch):
    hits = library.search("warranty", collection=collection, filter={"year": {"gte": 2025}})
    hit = hits[0]
    assert (hit.content, hit.node_path, hit.page_start) == (WARRANTY, "Pumps > Warranty", None)
    assert list(hits) == hits.results == hits[:] and len(hits) and hits.query == "warranty"
    assert not library.search("warranty", document_ids=[])
    assert "handbook.md · Pumps > Warranty" in repr(hits)

    tree = library.tree(handbook.id)
    assert [node.title for node in tree.root.children] == ["Pumps", "Valves"]
    assert "\n  Valves\n    Cleaning" in repr(tree)
    assert "- Valves\n  - Cleaning" in library.outline(handbook.id)
    assert library.content(handbook.id)[hit.char_start : hit.char_end] == WARRANTY
    assert WARRANTY in library.section(handbook.id, hit.node_id).content
    assert library.file(str(handbook.id)) == HANDBOOK.encode()
    assert library.coverage(handbook.id).skipped == []

    monkeypatch.setattr("mulu.api.PAGE_SIZE", 2)
    assert [chunk.chunk_index for chunk in library.chunks(handbook.id)] == [0, 1, 2, 3, 4]
    assert [block.text for block in library.blocks(handbook.id)] == HANDBOOK.strip().split("\n\n")


def test_names_stay_text_and_pages_and_figures_come_as_bytes(library, collection):
    name = '保修 "A"; b=%20&c#.pdf'
    paged = library.add(pdf([text(WARRANTY)]), filename=name, collection=collection)
    assert (paged.filename, paged.collection) == (name, collection)
    assert [d.id for d in library.documents(collection=collection, name=name)] == [paged.id]
    assert list(library.documents(ids=[])) == []
    assert library.page(paged.id, 1).startswith(b"\x89PNG")
    assert library.places(paged.id, 0, 5)[0].page == 1

    figure = f"Pumps.\n\n![A pump](data:image/png;base64,{b64encode(picture()).decode()})"
    drawn = library.add(io.BytesIO(figure.encode()), filename="a.md", collection=collection)
    (image,) = (block.image for block in library.blocks(drawn.id) if block.image)
    assert library.image(drawn.id, image) == picture()
    assert {c.name: c.documents for c in library.collections()}[collection] == 2


def test_a_document_is_updated_corrected_edited_and_deleted(library, handbook):
    seen = []
    new = library.update(
        handbook.id, REVISED.encode(), filename="v2.md", wait="ready", progress=seen.append
    )
    assert (new.version, new.status, new.changes.changed) == (2, "ready", ["Pumps > Warranty"])
    assert (seen[-1].done, seen[-1].total, seen[-1].share) == (1, 1, 1)

    valves = library.tree(new.id).root.children[1]
    library.correct_outline(new.id, "rename", node_id=valves.id, title="Taps")
    assert [correction.title for correction in library.corrections(new.id)] == ["Taps"]
    library.reset_outline(new.id, wait="none")
    assert library.wait(new.id).status == "ready" and library.corrections(new.id) == []

    assert library.edit(new.id, metadata={"on": date(2026, 1, 2)}).metadata == {"on": "2026-01-02"}
    library.delete(new.id)
    assert isinstance(refused(library.document, new.id), mulu.NotFound)


def test_an_answer_comes_whole_or_streamed_and_is_kept(library, handbook, collection, remote):
    remote.script["answer"] = Pieces(["The warranty ", "lasts two years [1]."])
    reply = library.ask(QUESTION, collection=collection)
    assert reply.citations[0].quote == WARRANTY and "[1] handbook.md" in repr(reply)

    following = {"document_ids": [handbook.id], "conversation_id": reply.conversation_id}
    events = list(library.ask_stream(QUESTION, **following))
    assert (events[0].event, events[-1].event) == ("sources", "done")
    assert "".join(e.text for e in events if isinstance(e, TextEvent)) == reply.answer
    assert [e.citations for e in events if isinstance(e, CitationsEvent)] == [reply.citations]

    assert len(library.conversation(reply.conversation_id).turns) == 2
    library.delete_conversation(reply.conversation_id)
    assert reply.conversation_id not in [c.id for c in library.conversations()]


def test_folders_are_added_and_synced_past_a_bad_file(library, collection, tmp_path):
    folder = write(tmp_path, {"a/一.md": "One.", "b.md": "Two.", "blank.md": " ", "x.exe": "MZ"})
    seen = []
    batch = library.add_all(folder, collection=collection, progress=seen.append)
    assert [(d.filename, d.searchable) for d in batch.items] == [("b.md", True), ("一.md", True)]
    assert [(f.path, f.error) for f in batch.failed] == [
        (str(folder / "blank.md"), "blank.md has no text.")
    ]
    assert batch.ignored == [str(folder / "x.exe")]
    assert [(p.done, p.total) for p in (seen[0], seen[-1])] == [(0, 3), (3, 3)]
    assert len(list(library.documents(collection=collection))) == 2

    assert library.sync(folder / "a", collection=collection).added == ["一.md"]
    (folder / "a/一.md").unlink()
    assert library.sync(folder / "a", collection=collection, prune=True).deleted == ["一.md"]


def test_an_export_is_imported_again(library, handbook, collection, tmp_path):
    export = library.export_archive(tmp_path / "a.zip", collection=collection)
    assert export.size == export.archive.stat().st_size
    library.delete(handbook.id)
    assert library.import_archive(export.archive).imported == [handbook.id]
    assert library.search("warranty", collection=collection)[0].content == WARRANTY


def test_keys_are_issued_and_the_service_tells_of_itself(library, collection):
    issued = library.create_key("desk", [collection], access="write")
    assert (issued.collections, issued.key[:10]) == ([collection], issued.prefix)
    library.revoke_key(issued.id)
    assert {key.id: key for key in library.keys()}[issued.id].revoked_at  # noqa: SIM118
    assert library.info().chat_models == ["m"] and library.health().status == "ok"
    assert library.usage(since=datetime(2999, 1, 1)).calls == 0
    assert "mulu_queue_depth" in library.metrics()


def test_an_error_is_an_exception_with_its_code(library, collection):
    error = refused(library.tree, uuid4())
    assert (type(error), error.status, error.code) == (mulu.NotFound, 404, "document_not_found")
    assert "top_k" in refused(library.ask_stream, QUESTION, top_k=0).detail
    assert isinstance(refused(library.add, b"MZ\0", filename="a.exe"), mulu.UnsupportedFormat)
    assert "not an id" in refused(library.delete, f"{uuid4()}/outline").detail
    assert "filename" in refused(library.add, b"Text.").detail
    blank = {"filename": "blank.md", "collection": collection}
    # The same whether the server waits, or the client does in order to report progress.
    codes = {refused(library.add, b" ", **blank, progress=p).code for p in (None, lambda _: None)}
    assert len(codes) == 1 and list(library.documents(collection=collection)) == []


async def test_the_blocking_client_works_inside_a_running_loop(local, remote, collection):
    remote.script["answer"] = f"{WARRANTY} [1]"
    with Mulu(**local) as first, Mulu(**local) as second:
        first.add(HANDBOOK.encode(), filename="handbook.md", collection=collection)
        assert first.health().instance == second.health().instance
        first.close()
        assert list(second.ask_stream(QUESTION, collection=collection))[-1].event == "done"
        assert refused(first.info).code == "client_closed"
        assert repr(second) == f"Mulu(data_dir={str(local['data_dir'])!r})"


def test_tables_come_as_cells_and_as_files(library, collection):
    data = "品名,数量\n水泵,12\n".encode("gb18030")
    stock = library.add(data, filename="stock.csv", collection=collection, encoding="gb18030")
    (table,) = library.tables(stock.id)
    assert [cell.value for cell in library.table(stock.id, table.id).cells[2:]] == ["水泵", 12]
    assert library.table_grid(stock.id, table.id).columns[1].values == [12]
    assert library.table_file(stock.id, table.id).decode("utf-8-sig") == "品名,数量\r\n水泵,12\r\n"


def test_a_file_that_is_open_as_text_is_refused_with_the_fix(library):
    assert "'rb'" in refused(library.add, io.StringIO("Text."), filename="a.md").detail


def test_a_table_is_queried_by_the_name_that_it_is_given(library, collection):
    stock = library.add(b"Part,Price\nA,0.1\nB,0.2\n", filename="parts.csv", collection=collection)
    (table,) = library.tables(stock.id)
    result = library.query_tables("SELECT sum(Price) AS due FROM parts", {"parts": table.id})
    assert (result.columns, result.rows, result.truncated) == (["due"], [[0.3]], False)
