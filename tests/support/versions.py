"""A policy in several editions, and a small statute, for tests of versions and references."""

from datetime import date, timedelta

POLICY = """# Leave

## Annual leave

Staff get 10 days of annual leave a year.

## Sick leave

Sick leave needs a note from a doctor.

# Travel

## Hotels

| City | Limit |
| --- | --- |
| Leeds | 90 |
| York | 80 |

## Ferries

Ferry tickets are booked through the quayside desk.
"""
SECOND = POLICY.replace("10 days", "15 days").replace("| York | 80 |", "| York | 85 |")
SECOND = SECOND[: SECOND.index("\n## Ferries")]
THIRD = SECOND.replace("15 days", "20 days")
LEAVE = "annual leave days"

STATUTE = """中华人民共和国港口作业法

第一章 总则

第一条 为了规范港口作业，制定本法。

第二条 装卸工每日作业不得超过八小时。

第三条 港口经营人违反本法第二条规定的，依照本法第六条规定支付赔偿金。

第二章 责任

第四条 有第二条规定情形的，工会可以要求改正。

前款所称工会，不包括依照《中华人民共和国船员法》第二条设立的组织。

第五条 引航事项适用本法第九十九条。

第六条 赔偿金为日工资的三倍。
"""
RULING = """关于审理港口案件的解释

第一条 装卸工依据《中华人民共和国港口作业法》第二条起诉的，应当受理。

第二条 本解释自公布之日起施行。
"""


def days_on(days):
    return str(date.today() + timedelta(days))


def policy_history(mulu, *texts, name="policy.md"):
    """Upload editions that take effect in 2022, 2023 and so on. Returns the document's id."""
    document_id = None
    for year, text in enumerate(texts or (POLICY, SECOND), start=2022):
        document_id = mulu.upload(name, text, to=document_id, effective_from=f"{year}-01-01")["id"]
    return document_id


def versions(mulu, document_id):
    return mulu.get(f"/documents/{document_id}/versions")["items"]


def text_at(mulu, document_id, version):
    response = mulu.http.get(f"/documents/{document_id}/content", params={"version": version})
    assert response.is_success, response.text
    return response.text


def quotes_hold(mulu, citations):
    """Tell whether each quote is at its offsets in the version that it names."""
    return all(
        text_at(mulu, c["document_id"], c["version"])[c["quote_start"] : c["quote_end"]]
        == c["quote"]
        for c in citations
    )


def leave(mulu, **options):
    """Return the version and the days of the best hit, if there is one."""
    hits = mulu.search(LEAVE, **options)["results"]
    return next(((hit["version"], hit["content"].split()[2]) for hit in hits), None)


def numbers(mulu, document_id):
    return [each["version"] for each in versions(mulu, document_id)]


def by_author(name, text):
    """Return a Markdown file whose own metadata names an author."""
    return f"---\nauthor: {name}\n---\n{text}"


def backfilled(mulu):
    """Upload the edition of 2024, and then that of 2020. Returns the document's id."""
    document_id = mulu.upload("policy.md", SECOND, effective_from="2024-01-01")["id"]
    return mulu.upload("policy.md", POLICY, to=document_id, effective_from="2020-01-01")["id"]


def close_versions(mulu):
    mulu.sql("DELETE FROM revisions WHERE position IS NULL")
