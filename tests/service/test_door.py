"""Every operation decides access itself, whatever route or tool calls it."""

import inspect
import io
import pkgutil
from importlib import import_module
from types import SimpleNamespace
from uuid import UUID, uuid4

import pytest

import app.service
from app.errors import MuluError, NotFound
from app.service import conversations, documents, keys, reports
from app.service.access import THE_ADMIN, Caller
from app.service.answers import UnstoredQuestion
from app.service.links import LinkQuery
from app.service.paging import Paging
from app.service.search import Retrieval
from app.service.tools.agents import AGENT_TOOLS
from app.service.tools.calls import ToolCall
from app.service.uploads import SentFile, upload_document
from mulu.types import (
    AskRequest,
    DocumentPatch,
    FindRequest,
    KeyRequest,
    LabelsRequest,
    OutlineEdit,
    SearchRequest,
    TableQuery,
    UploadForm,
    Wait,
)
from tests.support.team import team_server

# A new operation is tested as one that writes to the thing it names, unless it is listed here.
NEEDS_NO_CALLER = {"authenticate", "check_database"}
ADMIN_ONLY = {"issue_key", "list_keys", "revoke_key", "import_documents", "get_metrics"}
SHOWS_ONLY_THEIR_OWN = {
    "list_collections",
    "list_conversations",
    "get_info",
    "get_usage",
    "get_labels",
}
NAMES_A_THING = {"document_id", "conversation_id", "collection", "name", "request", "receive"}
READS = (
    "get_",
    "list_",
    "render_",
    "export_",
    "search",
    "find_",
    "query_",
    "retrieve",
    "follow_links",
    "compare_versions",
    "ask",
    "stream_answer",
)
STEPS = {
    "require_writable",
    "require_collection",
    "absent_collections",
    "checked_scope",
    "scope_of",
    "scope_in_conversation",
    "at_time",
    "find_in",
    "require_version",
    "revision_of",
    "wait_for_document",
    "wait_for_revision",
}


def public_functions():
    for found in pkgutil.iter_modules(app.service.__path__, "app.service."):
        module = import_module(found.name)
        for name, function in inspect.getmembers(module, inspect.iscoroutinefunction):
            if function.__module__ == found.name and not name.startswith("_"):
                yield name, function


def parameters(function):
    return inspect.signature(function).parameters


FUNCTIONS = dict(public_functions())
OPERATIONS = {n: f for n, f in FUNCTIONS.items() if n not in NEEDS_NO_CALLER | STEPS}
ON_A_THING = sorted(OPERATIONS.keys() - ADMIN_ONLY - SHOWS_ONLY_THEIR_OWN)
WRITES = [n for n in ON_A_THING if not n.startswith(READS) and n != "delete_conversation"]


def key(collection, *, can_write):
    return Caller(identity=uuid4(), name="key", collections=(collection,), can_write=can_write)


@pytest.fixture(scope="module")
def library(new_database):
    with team_server(new_database(), worker=False) as server:
        document = server.upload("a.md", "# Pump\n\nText.", collection="hr", wait="none")
        conversation = server.ask("Pump?")["conversation_id"]
        yield SimpleNamespace(
            server=server, document_id=UUID(document["id"]), conversation_id=UUID(conversation)
        )


class Unread:
    """A file that a refused caller has sent."""

    async def __call__(self):
        pytest.fail("the upload was read")

    def __aiter__(self):
        pytest.fail("the archive was read")


def arguments(function, library):
    """Valid arguments that name the admin's collection, document and conversation."""
    requests = {
        "issue_key": KeyRequest(name="mine", collections=["hr"]),
        "search": SearchRequest(query="pump", collection="hr"),
        "find_text": FindRequest(text="pump", collection="hr"),
        "query_tables": TableQuery(tables={"t": uuid4()}, sql="FROM t"),
        "retrieve": Retrieval("hr", "pump", top_k=1),
        "ask": AskRequest(question="pump", collection="hr"),
        "stream_answer": UnstoredQuestion("pump", document_ids=[library.document_id]),
    }
    known = {
        "document_id": library.document_id,
        "conversation_id": library.conversation_id,
        "request": requests.get(function.__name__),
        "patch": DocumentPatch(metadata={"a": 1}),
        "edit": OutlineEdit(action="promote", node_id=uuid4()),
        "paging": Paging(10),
        "wait": Wait.NONE,
        "target": io.BytesIO(),
        **dict.fromkeys(("collection", "name", "question", "image_id"), "hr"),
        "query": LinkQuery(),
        **dict.fromkeys(("node_id", "key_id", "table_id"), uuid4()),
        **dict.fromkeys(("number", "page_start", "start", "end"), 1),
        **dict.fromkeys(("receive", "archive"), Unread()),
    }
    return {name: known[name] for name in parameters(function) if name in known}


def refusal(library, function, *first):
    with pytest.raises(MuluError) as raised:
        library.server.call(function(*first, **arguments(function, library)))
    return raised.value.code


def test_every_operation_takes_a_caller_and_is_covered_here():
    for name, function in OPERATIONS.items():
        caller = parameters(function).get("caller")
        assert caller and caller.default is caller.empty, name
    assert [n for n in ON_A_THING if not NAMES_A_THING & parameters(OPERATIONS[n]).keys()] == []


def test_a_read_key_changes_nothing_and_its_upload_is_not_read(library):
    reader = key("hr", can_write=False)
    codes = {n: refusal(library, OPERATIONS[n], library.server.runtime, reader) for n in WRITES}
    assert codes == dict.fromkeys(WRITES, "read_only_key") and "upload_document" in codes


def test_another_collections_things_do_not_exist_for_a_key(library):
    stranger, runtime = key("legal", can_write=True), library.server.runtime
    absent = (
        "collection_not_found",
        "document_not_found",
        "conversation_not_found",
        "table_not_found",
    )
    for name in {*ON_A_THING} - {"upload_document"}:
        assert refusal(library, OPERATIONS[name], runtime, stranger) in absent, name
    theirs = {"document_id": str(library.document_id), "collection": "hr", "page_start": 1}
    theirs |= dict.fromkeys(("query", "question", "text", "clause"), "pump")
    theirs |= {"sql": "FROM t", "tables": [str(library.document_id)]}
    for tool in (tool for tool in AGENT_TOOLS if tool.name != "calculate"):
        with pytest.raises(NotFound):
            library.server.call(tool.run(ToolCall(runtime, stranger, ""), theirs))


def test_a_key_cannot_upload_to_another_collection(library):
    async def receive():
        return SentFile("b.md", b"Text.", UploadForm(collection="hr"))

    stranger = key("legal", can_write=True)
    with pytest.raises(NotFound, match="no collection 'hr'"):
        library.server.call(upload_document(library.server.runtime, stranger, receive, Wait.NONE))


def test_a_key_for_every_collection_is_still_not_the_admin(library):
    almost = Caller(identity=uuid4(), name="admin", collections=None, can_write=True)
    for name in ADMIN_ONLY:
        assert refusal(library, OPERATIONS[name], library.server.runtime, almost) == "admin_only"


def test_lists_show_a_key_only_its_own(library):
    def lengths(caller):
        listers = (documents.list_collections, conversations.list_conversations)
        listed = (lister(library.server.runtime, caller, Paging(10)) for lister in listers)
        return [len(library.server.call(each).items) for each in listed]

    assert (lengths(THE_ADMIN), lengths(key("legal", can_write=True))) == ([1, 1], [0, 0])


def test_labels_leave_out_what_is_not_the_keys(library):
    def labelled(caller):
        request = LabelsRequest(document_ids=[library.document_id])
        labels = library.server.call(
            OPERATIONS["get_labels"](library.server.runtime, caller, request)
        )
        return [document.id for document in labels.documents]

    assert labelled(key("hr", can_write=False)) == [library.document_id]
    assert labelled(key("legal", can_write=True)) == []


def test_nobody_is_the_admin_by_default_or_for_want_of_a_key(library):
    with pytest.raises(TypeError):
        Caller()
    nobody = Caller(identity=None, name="", collections=None, can_write=True)
    runtime = library.server.runtime
    assert refusal(library, keys.list_keys, runtime, nobody) == "admin_only"
    for operation in (conversations.list_conversations, reports.get_usage):
        with pytest.raises(AssertionError):
            library.server.call(operation(runtime, nobody, **arguments(operation, library)))
