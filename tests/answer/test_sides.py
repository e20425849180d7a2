"""Which documents and periods a question names."""

from uuid import uuid4

import pytest

from app.answer.sides import find_sides
from app.document.terms import Tokenizer
from app.store.names import Names

LIBRARY = [
    *(Names(uuid4(), f"staff-handbook-{year}.md") for year in (2021, 2022, 2023)),
    *(Names(uuid4(), f"{name}公司采购合同.docx") for name in "ABC"),
    Names(uuid4(), "ACME_2016_10K.pdf"),
    Names(uuid4(), "Globex Inc master services agreement.pdf"),
    Names(uuid4(), "scan-0042.pdf", "劳动合同法"),
    Names(uuid4(), "scan-0043.pdf", aliases=["员工守则", "blue book"]),
    Names(uuid4(), "travel-expense-rules.md"),
]
FILES = {document.id: document.filename for document in LIBRARY}


def sides(question):
    return find_sides(question, LIBRARY, Tokenizer())


@pytest.mark.parametrize(
    ("question", "files"),
    [
        (
            "Compare the 2022 and 2023 staff handbooks' leave policy",
            ["staff-handbook-2022.md", "staff-handbook-2023.md"],
        ),
        (
            "Leave in the FY22 handbook and the FY23 one",
            ["staff-handbook-2022.md", "staff-handbook-2023.md"],
        ),
        ("A公司和B公司的违约金", ["A公司采购合同.docx", "B公司采购合同.docx"]),
        ("辞职要提前多久，員工守則和劳动合同法一样吗？", ["scan-0042.pdf", "scan-0043.pdf"]),
        ("does the blue book agree with acme?", ["ACME_2016_10K.pdf", "scan-0043.pdf"]),
        ("Acme or Globex: who pays?", ["ACME_2016_10K.pdf", LIBRARY[7].filename]),
        ("What does the 2023 staff handbook say of leave?", []),
        ("A manager asks what the rules for services are", []),
    ],
)
def test_documents_are_named_by_file_name_title_or_alias(question, files):
    assert sorted(FILES[id] for side in sides(question) for id in side.document_ids) == files


def test_a_document_is_searched_for_what_is_asked_and_not_for_its_name():
    assert {side.question.split()[-1] for side in sides("A公司和B公司的违约金")} == {"的违约金"}
    side, _ = sides("leave in staff handbook 2022 vs 2023")
    assert side.question.split() == ["leave", "in", "vs"]


@pytest.mark.parametrize(
    ("question", "searched"),
    [
        ("revenue FY2016 / FY2018", ["revenue FY2016 /", "revenue / FY2018"]),
        ("Q1 vs Q3 2023", ["Q1 vs 2023", "vs Q3 2023"]),
        ("H1 2023 vs H1 2022", ["H1 2023 vs H1", "H1 vs H1 2022"]),
        ("first quarter or third quarter", ["first quarter or", "or third quarter"]),
        ("2022年和2023年的收入", ["2022年和 的收入", "和2023年的收入"]),
        ("一月和三月的销量", ["一月和 的销量", "和三月的销量"]),
        ("In 2019, what was Q3 revenue?", []),
        ("Is it $2000 or 2048MB in 2019, and may it march on?", []),
        ("第三季度 (Q3) 的收入", []),
    ],
)
def test_each_period_is_searched_without_its_rivals(question, searched):
    assert [" ".join(side.question.split()) for side in sides(question)] == searched
