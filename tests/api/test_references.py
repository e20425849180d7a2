"""Links within and between documents, and every occurrence of a text."""

import pytest

from tests.support.team import member, team_server
from tests.support.versions import RULING, STATUTE


@pytest.fixture(scope="module")
def team(new_database):
    with team_server(new_database()) as server:
        server.ruling = server.upload("ruling.txt", RULING, collection="court")["id"]
        server.before = links(server, server.ruling)
        server.statute = server.upload("scan001.txt", STATUTE, collection="laws")["id"]
        yield server


def links(api, document_id, **query):
    return api.get(f"/documents/{document_id}/links", **query)["items"]


def clauses(found):
    return [(e["source"]["clause"], e["target"] and e["target"]["clause"]) for e in found]


def test_each_link_has_its_words_and_both_ends(team):
    found, text = links(team, team.statute, kind="clause"), team.text(team.statute)
    assert clauses(found) == [(3, 2), (3, 6), (4, 2), (4, 4), (4, None), (5, None)]
    assert all(text[e["char_start"] : e["char_end"]] == e["text"] for e in found)
    target = found[1]["target"]
    assert text[target["char_start"] : target["char_end"]] == "第六条 赔偿金为日工资的三倍。"
    assert (target["node_path"], target["label"]) == ("第二章 责任", "第六条")


@pytest.mark.parametrize("to", ["第二条", "第2条", "Article 2", "2"])
def test_to_keeps_those_that_point_at_this_texts_clause(team, to):
    assert clauses(links(team, team.statute, to=to)) == [(3, 2), (4, 2)]


def test_a_stale_number_is_broken_and_a_text_that_is_not_here_is_not(team):
    assert [e["text"] for e in links(team, team.statute, broken=True)] == ["本法第九十九条"]
    assert clauses(links(team, team.statute, to="第九十九条")) == [(5, None)]
    assert clauses(links(team, team.statute, to="《船员法》第二条")) == [(4, None)]


def test_a_link_to_another_document_resolves_once_that_is_uploaded(team):
    assert clauses(team.before) == [(1, None)]
    (link,) = links(team, team.ruling)
    assert (link["target"]["document_id"], link["target"]["clause"]) == (team.statute, 2)
    incoming = links(team, team.statute, to="第二条", incoming=True)
    assert [e["source"]["filename"] for e in incoming] == ["scan001.txt"] * 2 + ["ruling.txt"]


def test_no_link_reveals_a_document_that_the_key_may_not_read(team):
    assert links(member(team, "court"), team.ruling) == team.before
    incoming = links(member(team, "laws"), team.statute, incoming=True)
    assert incoming and team.ruling not in str(incoming)


def test_a_document_is_cited_by_an_alias(mulu):
    citing = mulu.upload("a.md", "# Scope\n\nFees follow Section 2 of the Harbour Dues Act.")["id"]
    cited = mulu.upload("b.md", "# 1 Scope\n\nShips.\n\n# 2 Fees\n\nTen euros a day.")["id"]
    assert links(mulu, citing)[0]["target"] is None
    mulu.ok(mulu.http.patch(f"/documents/{cited}", json={"aliases": ["Harbour Dues Act"]}))
    assert links(mulu, citing)[0]["target"]["node_path"] == "2 Fees"


def test_find_lists_every_occurrence_page_by_page(team):
    first = team.post("/find", text="赔偿金", collection="laws", limit=1)
    rest = team.post("/find", text="赔偿金", collection="laws", cursor=first["next_cursor"])
    assert (first["total"], rest["total"], rest["next_cursor"]) == (2, 2, None)
    items, text = first["items"] + rest["items"], team.text(team.statute)
    assert [(each["clause"], each["label"]) for each in items] == [(3, "第三条"), (6, "第六条")]
    assert {text[each["char_start"] : each["char_end"]] for each in items} == {"赔偿金"}
    assert team.post("/find", text="装卸工")["total"] == 2
    assert member(team, "court").post("/find", text="装卸工")["total"] == 1


def test_find_counts_a_merged_cell_once(mulu):
    mulu.upload(
        "sales.html",
        """<p>North leads.</p><table>
        <tr><th rowspan=2>Region<th colspan=2>Week<tr><th>First<th>Second
        <tr><td rowspan=2>North<td>1<td>2<tr><td>3<td>4<tr><td>North<td>5<td>6</table>""",
    )
    totals = [
        mulu.post("/find", text=text, collection=mulu.collection)["total"]
        for text in ("north", "week", "second")
    ]
    assert totals == [3, 1, 1]


def test_a_link_is_sought_in_each_volume_of_a_code(mulu):
    volume = (
        "中华人民共和国海商法典\n\n第{0}编 船舶\n\n第{1}条 船舶应当登记。\n\n第{2}条 船长负责航行。"
    )
    first = mulu.upload("海商法典-1.txt", volume.format("一", "一", "二"))["id"]
    second = mulu.upload("海商法典-2.txt", volume.format("二", "三", "四"))["id"]
    citing = mulu.upload("a.txt", "依照《海商法典》第二条、第三条和第九条处理。")["id"]
    found = [
        (e["target"] and e["target"]["document_id"], e["is_broken"]) for e in links(mulu, citing)
    ]
    assert found == [(first, False), (second, False), (None, True)]
    assert clauses(links(mulu, first, incoming=True)) == [(None, 2), (None, None)]
