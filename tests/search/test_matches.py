import pytest

from app.document.terms import Dictionary, Tokenizer
from app.search.matches import Highlighter


@pytest.mark.parametrize(
    ("query", "text", "marked"),
    [
        ("charging the battery", "Charge the batteries, then ride.", ["Charge", "batteries"]),
        ("annual leave", "😀 ﬁne: Annual leave is due.", ["Annual leave"]),
        ("e1042", "E-1042, Ｅ１０４２, E 1042, E-1043", ["E-1042", "Ｅ１０４２", "E 1042"]),
        ("E-1042", "E-10421 and E-1043", []),
        ("C++", "C, C# and C/C++", ["C++"]),
        ("C", "C, C# and C++", ["C"]),
        (".NET", "Use .NET here", [".NET"]),
        ("retry", "Set maxRetryCount or max_retry.", ["Retry", "retry"]),
        ("max retry count", "Set maxRetryCount.", ["maxRetryCount"]),
        ("cafe 1000", "A cafe\u0301 for 1,000", ["cafe\u0301", "1,000"]),
        ("话费的额度", "每月的話費額度是多少", ["話費額度"]),
        ("第12条", "依照第十二条和第十三条", ["第十二条"]),
        ("第14.2条", "14．2 延期，见14.21", ["14．2"]),
        ("USB接口", "用USB线连接口和usb", ["USB", "接口", "usb"]),
        ("PTO", "申请带薪休假", ["带薪休假"]),
        ("images", "![a cat](images/ab12)", []),
        ("what is it?", "What is it?", []),
    ],
)
def test_the_words_that_match_are_marked_where_they_stand(query, text, marked):
    highlighter = Highlighter(query, Tokenizer(Dictionary.parse("带薪休假, PTO")))
    assert [text[a - 7 : b - 7] for a, b in highlighter.matches(text, 7)] == marked
