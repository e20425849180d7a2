"""Struck text is kept and can be found, but is never given as the answer."""

from dataclasses import replace

import pytest

from app.answer.context import Context
from app.answer.prompts import Asking, with_tools
from app.inference.prompt import Message
from tests.answer.test_claims import verdicts
from tests.support.documents import analysed
from tests.support.server import Api, codes
from tests.support.sources import source

TERMS = """# Boat hire

## Prices

A canoe costs ~~52 euros~~ 41 euros a day. Paddles are kept in the boathouse.
Mooring costs ~~6 euros~~ a night.

## Rules

Boats go out from the east jetty. ~~Dogs may travel in the rowing boats if they wear a vest.~~
The lake is open on weekdays ~~and on public holidays~~ until dusk.

## Deposits

| Craft | Deposit | Seats |
| --- | --- | --- |
| Canoe | ~~90~~ 70 | 2 |
| ~~Pedalo~~ | 120 | 4 |
| Skiff | ~~55~~ | 1 |
| Dinghy | 200 | 3 |
"""
CLUB = """# Club rules

## 1 Dues

1.1 Dues are 80 crowns a year.

1.2 ~~A reminder costs 9 crowns.~~

1.3 Arrears are dealt with under clause 1.2.

## Officers

Treasurer: ~~Ines~~

| Committee | Chair | ~~Budget~~ |
| --- | --- | --- |
| Regatta | Malik | 310 |
| Harbour | ~~Sunniva~~ | 420 |

## Guests

Guests must show:

- ~~a ticket~~
- ~~a badge~~

Supper is served at seven.

## Questions

Is there a crane?

~~Yes, by the slipway.~~

Is there a shower?

Yes, behind the sail loft.

## Guarantee

~~The guarantee lasts 30 months from launching.~~

Refunds are paid within 10 days.
"""
ZH = """# 宿舍管理办法

第一条 宿舍每月租金为~~900元~~650元。

第二条 ~~住户可以在宿舍内饲养猫和狗。~~

第三条 访客应当在门卫处登记。
"""


@pytest.fixture(scope="module")
def api(shared_server):
    api = Api(shared_server.url, collection="struck")
    api.terms = api.upload("boats.md", TERMS)["id"]
    api.upload("宿舍.md", ZH)
    api.upload("club.md", CLUB)
    return api


@pytest.mark.parametrize(
    ("question", "current", "struck"),
    [
        ("How much does a canoe cost a day?", "41 euros", "52"),
        ("宿舍每月租金是多少钱？", "650元", "900"),
        ("What is the deposit for the canoe?", "70", "90"),
    ],
)
def test_the_figure_in_force_answers_and_the_quote_stays_exact(api, question, current, struck):
    reply = api.ask(question)
    assert current in reply["answer"] and struck not in reply["answer"]
    assert reply["short_answer"] == current
    cited = reply["citations"][0]
    assert (
        api.text(cited["document_id"])[cited["quote_start"] : cited["quote_end"]] == cited["quote"]
    )
    assert struck in cited["quote"] and "struck_words" in codes(reply)


@pytest.mark.parametrize(
    ("question", "struck"),
    [
        ("May dogs travel in the rowing boats?", "~~Dogs may travel"),
        ("How much does mooring cost a night?", "~~6 euros~~"),
        ("宿舍里可以养猫吗？", "~~住户可以"),
        ("What is the deposit for the pedalo?", "~~Pedalo~~"),
        ("What is the deposit for the skiff?", "~~55~~"),
        ("宿舍管理办法第二条规定了什么？", "~~住户可以"),
        ("What does clause 1.2 say?", "~~A reminder"),
        ("Who is the treasurer?", "~~Ines~~"),
        ("Who is the chair of the harbour committee?", "~~Sunniva~~"),
        ("What is the budget of the regatta committee?", "~~Budget~~"),
        ("What must guests show?", "~~a ticket~~"),
        ("Is there a crane?", "~~Yes, by the slipway.~~"),
        ("How long is the guarantee?", "~~The guarantee"),
    ],
)
def test_what_only_struck_text_answers_is_declined_and_shown_struck(api, question, struck):
    reply = api.ask(question)
    assert (reply["grade"], reply["citations"], reply["short_answer"]) == ("nearest", [], None)
    assert struck in reply["answer"] and "struck_out" in codes(reply)


@pytest.mark.parametrize(
    ("question", "said", "unsaid"),
    [
        ("When is supper served?", "at seven", "must show"),
        ("Is there a shower?", "behind the sail loft", "crane"),
        ("Who is the chair of the regatta committee?", "Malik", "310"),
        ("Within how many days are refunds paid?", "10 days", "30"),
    ],
)
def test_what_stands_beside_struck_text_is_still_answered(api, question, said, unsaid):
    reply = api.ask(question)
    assert reply["grade"] == "answer" and said in reply["answer"] and unsaid not in reply["answer"]


def test_an_answer_that_cites_a_struck_clause_says_so(api):
    (notice,) = api.ask("How are arrears dealt with?")["notices"]
    assert notice["code"] == "struck_words" and "1.2" in notice["message"]


def test_words_from_within_a_strike_are_shown_struck():
    whole = replace(source("Kept. ~~One went. Two went. Three went.~~"), reads_struck=True)
    shown = [whole.in_force(*statement.span) for statement in whole.statements]
    assert shown == ["Kept.", "~~One went.~~", "~~Two went.~~", "~~Three went.~~"]


async def test_a_chat_model_may_not_give_a_figure_from_a_struck_column():
    assert await verdicts("The budget of the regatta committee is 310 [1].", CLUB) == [False]
    assert await verdicts("The chair of the regatta committee is Malik [1].", CLUB) == [True]


def test_struck_text_is_still_found_and_a_list_says_that_it_is_struck(api):
    assert "~~Dogs may" in api.search("dogs vest", strategy="bm25")["results"][0]["content"]
    assert "(struck out)" in api.ask("Which sections mention “public holidays”?")["answer"]


def test_sql_leaves_out_struck_figures_and_rows(api):
    (table,) = api.get(f"/documents/{api.terms}/tables")["items"]
    sql = "SELECT count(*), sum(deposit), sum(seats) FROM t"
    assert api.post("/tables/query", tables={"t": table["id"]}, sql=sql)["rows"] == [[3, 270, 6]]


@pytest.mark.parametrize(
    ("claim", "stands"),
    [
        ("A canoe costs 41 euros a day", True),
        ("A canoe costs 52 euros a day", False),
        ("The price of 52 euros a day for a canoe is struck out", True),
        ("Dogs may travel in the rowing boats", False),
        ("The lake is open on weekdays and on public holidays", False),
        ("The lake is open on weekdays until dusk", True),
        ("The deposit for the canoe is 70", True),
        ("The deposit for the canoe is 90", False),
        ("The deposit for the pedalo is 120", False),
        ("The deposit for the skiff is 55", False),
        ("The deposit for the skiff is 0", False),
    ],
)
async def test_a_chat_model_may_not_give_struck_text_as_current(claim, stands):
    assert await verdicts(f"{claim} [1].", TERMS) == [stands]


@pytest.mark.parametrize(("text", "is_told"), [("Pay ~~5~~ 7.", True), ("Pay 7.", False)])
def test_a_chat_model_is_told_of_struck_text_when_it_is_shown_some(text, is_told):
    prompt = Asking("How much?", (), ()).prompt(Context(1000, (source(text).hit,)))
    rules = with_tools(prompt, (), [Message("tool", text)]).tool_rules
    assert ["struck out" in told for told in (prompt.messages[0].content, rules)] == [is_told] * 2


def test_statements_close_the_gaps_that_struck_words_leave():
    text = "~~Old rule.~~ Pay ~~5~~ 7 now ~~or later~~. 押金~~五十~~八十元。\n\n- ~~Gone~~\n- Kept"
    said = [statement.text for statement in source(text).statements]
    assert said == ["Pay 7 now.", "押金八十元。", "- Kept"]


def test_a_chunk_that_is_cut_within_struck_text_says_so():
    struck = " ".join(f"Rule number {n} has gone." for n in range(12))
    text = f"This stays. ~~{struck}~~ So does this.\n\n" + "And so does all of this. " * 4
    chunks = analysed(text, size=100, overlap=0, minimum=0, maximum=120).chunks
    assert [chunk.header for chunk in chunks] == [
        "[STRUCK OUT: this passage, from its last ~~]",
        *["[STRUCK OUT: all of this passage]"] * 2,
        "[STRUCK OUT: this passage, up to its first ~~]",
        None,
    ]
