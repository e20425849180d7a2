"""The first promise: a program written against a release keeps working."""

import copy
import json
import shutil

import pytest

from tests.releases import surface
from tests.releases.compatibility import breaks
from tests.support.processes import ROOT
from tests.support.revising import HANDBOOK
from tests.support.server import codes
from tests.support.team import team_server

# Each difference that is no break, with the reason.
HARMLESS = {
    # Unset, it named one model. Now it keeps the library's own, so that the default can change.
    "settings: MULU_EMBEDDING_MODEL has another default",
    # A question that sets neither now fills its budget, reranked. One that sets them is as it was.
    *(f"mulu ask: {flag} has another default" for flag in ("--top-k", "-k", "--rerank")),
    *(
        f"POST /api/v1/chat/ask: application/json: {field} has another default"
        for field in ("top_k", "rerank")
    ),
    # The listing no longer describes replies. The MCP tests hold them to the released schemas.
    *(
        f"tool {name} gives is gone"
        for name in ("list_documents", "get_outline", "read_section", "read_pages", "search", "ask")
    ),
}


@pytest.fixture(scope="module")
def today(new_database):
    with team_server(new_database(), worker=False) as mulu:
        return json.loads(json.dumps(surface.served(mulu) | surface.installed()))


@pytest.fixture
def released(release):
    return json.loads((release / "surface.json").read_text(encoding="utf-8"))


def test_all_that_was_offered_still_is_and_nothing_more_is_required(released, today):
    assert [found for found in breaks(released, today) if found not in HARMLESS] == []


def test_no_released_migration_has_been_edited(released):
    assert released["migrations"].items() <= surface.migrations(ROOT).items()


def test_the_documented_prefilter_still_steers_a_tree_search(
    release, start, endpoint, tmp_path, monkeypatch
):
    module = f"prefilter_{release.name}"
    shutil.copy(release / "prefilter.py", tmp_path / f"{module}.py")
    (package := tmp_path / "own-1.0.dist-info").mkdir()
    (package / "METADATA").write_text("Name: own\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text(f"[mulu.prefilters]\nown = {module}:warranties_first")
    monkeypatch.syspath_prepend(tmp_path)
    endpoint.chat = lambda body: '{"relevance": 0.9}'
    mulu = start(llm_model="m", llm_base_url=endpoint.url, llm_summaries=False)
    mulu.upload("handbook.md", HANDBOOK)

    # The question's words lead to "Valves", and only the pre-filter to "Pumps".
    reply = mulu.search("Rinse the valves", strategy="best_first", max_llm_calls=2)
    assert "prefilter_failed" not in codes(reply)
    assert "Pumps > Warranty" in [visit["node_path"] for visit in reply["path"]]


SCHEMAS = "openapi|components|schemas"
GONE = object()


def changed(surface, path, value):
    *steps, last = path.split("|")
    target = surface = copy.deepcopy(surface)
    for step in steps:
        target = target[int(step) if isinstance(target, list) else step]
    if value is GONE:
        del target[last]
    else:
        target[last] = value
    return surface


@pytest.mark.parametrize(
    ("path", "value", "finding"),
    [
        ("openapi|paths|/api/v1/search", GONE, "POST /api/v1/search is gone"),
        ("openapi|paths|/api/v1/usage|get|parameters", [], "query since is gone"),
        ("openapi|paths|/api/v1/usage|get|parameters|0|required", True, "requires query since"),
        ("openapi|paths|/api/v1/documents/upload|post|responses|202", GONE, "gives 202"),
        (f"{SCHEMAS}|SearchRequest|required", ["query", "top_k"], "now requires top_k"),
        (f"{SCHEMAS}|SearchRequest|properties|top_k|maximum", 50, "top_k has a tighter maximum"),
        (f"{SCHEMAS}|SearchRequest|properties|top_k|default", 8, "top_k has another default"),
        (
            f"{SCHEMAS}|SearchRequest|properties|query|pattern",
            "^[a-z]+$",
            "query takes fewer forms",
        ),
        (
            f"{SCHEMAS}|SearchRequest|properties|collection|anyOf",
            [{"type": "array"}],
            "another type",
        ),
        (f"{SCHEMAS}|Expand|enum", ["none"], "expand takes fewer values"),
        (f"{SCHEMAS}|Status|enum", ["ready"], "status has lost a value"),
        (f"{SCHEMAS}|Node|properties|page_end", GONE, "root: page_end is gone"),
        (f"{SCHEMAS}|Node|required", [], "root may now lack title"),
        (f"{SCHEMAS}|Hit|properties|score|type", "null", "score has another type"),
        ("tools|read_pages", GONE, "tool read_pages is gone"),
        ("tools|search|inputSchema|required", ["query", "collection"], "requires collection"),
        ("tools|search|inputSchema|properties|filter|type", "object", "filter has another type"),
        ("commands|mulu keys revoke", GONE, "mulu keys revoke is gone"),
        ("commands|mulu sync|properties|-c", GONE, "mulu sync: -c is gone"),
        ("commands|mulu list|required", ["argument 1"], "mulu list now requires argument 1"),
        ("settings|properties|MULU_OCR", GONE, "MULU_OCR is gone"),
    ],
)
def test_each_kind_of_break_is_noticed(today, path, value, finding):
    assert any(finding in found for found in breaks(today, changed(today, path, value)))


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (f"{SCHEMAS}|SearchRequest|properties|tone", {"type": "string"}),
        (f"{SCHEMAS}|SearchRequest|properties|top_k|maximum", GONE),
        (f"{SCHEMAS}|SearchRequest|required", []),
        (f"{SCHEMAS}|Hit|properties|colour", {"type": "integer"}),
        ("commands|mulu print", {"required": ["argument 1"]}),
    ],
)
def test_an_addition_is_no_break(today, path, value):
    assert breaks(today, changed(today, path, value)) == []
