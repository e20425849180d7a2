import pytest

from app.errors import InvalidInput
from app.service.tools.calculating import evaluate


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("0.1 + 0.2", "0.3"),
        ("1,234.50 × 2 − 69", "2400"),
        ("（55－40）÷40*100 =", "37.5"),
        ("200 * 15%", "30"),
        ("1 / 3 * 3", "1"),
        ("2 / 3", "0.666666666666667"),
        ("round(2.675, 2)", "2.68"),
        ("1.21 ^ (1/2) - 1", "0.1"),
        ("-2 ^ 2 * 0", "0"),
        ("sum([1, 2, 3]) / max(2, abs(-4))", "1.5"),
        ("123456789012345678901 * 10 + 1", "1234567890123456789011"),
    ],
)
def test_arithmetic_is_exact(expression, result):
    assert evaluate(expression).result == result


def test_the_operands_are_the_figures_but_not_the_places_to_round_to():
    assert evaluate("round((55 - 40.0) / 40.0, 2)").operands == ["55", "40.0"]


@pytest.mark.parametrize(
    ("expression", "complaint"),
    [
        ("1 / 0", "by zero"),
        ("0 ^ -1", "by zero"),
        ("9 ^ 9 ^ 9 ^ 9", "too large"),
        ("1e999999999", "too large"),
        ("round(1, 1e50)", "too large"),
        ("(-8) ^ 0.5", "undefined"),
        ("max(1,200, 3)", "no commas"),
        ("5²", "with \\^"),
        *(
            (text, "plain numbers")
            for text in ("", "3 kg", "len('a')", "(1).real", "'a' * 9", "abs(1, 2)", "min()")
        ),
        ("(" * 290 + "1" + ")" * 290, "plain numbers"),
    ],
)
def test_anything_else_is_an_error_that_says_why(expression, complaint):
    with pytest.raises(InvalidInput, match=complaint):
        evaluate(expression)
