"""A tool for arithmetic. The expression is parsed and walked, and never run."""

import ast
import decimal
import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from operator import add, mul, neg, pos, sub, truediv
from typing import Annotated

from pydantic import Field

from app.answer.toolbox import Calculation
from app.errors import InvalidInput
from app.service.tools.calls import Result, ToolCall
from mulu.types import Reply
from mulu.types.base import Text

MAX_EXPRESSION = 600  # characters
PRECISION = 60  # digits, and the largest exponent
SHOWN_DIGITS = 15  # of a result that does not end, such as a third

_SYMBOLS = str.maketrans({"×": "*", "÷": "/", "−": "-", "^": "**", "\n": " "})
_GROUPED = re.compile(r"(?<![\d.])\d{1,3}(?:,\d{3})+(?!\d)")
_PERCENT = re.compile(r"([\d.]+) ?%(?! ?[\d(.])")
_OPERATORS: dict[type, Callable[..., Decimal]] = {
    ast.Add: add,
    ast.Sub: sub,
    ast.Mult: mul,
    ast.Div: truediv,
    ast.Pow: pow,
    ast.USub: neg,
    ast.UAdd: pos,
}
_FUNCTIONS: dict[str, Callable[..., Decimal]] = {
    "abs": abs,
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "sum": lambda *values: sum(values, Decimal()),
}
_GRAMMAR = "Use plain numbers without units, + - * / ^, brackets, round, abs, min, max and sum."


class Calculated(Reply):
    expression: str
    result: str


async def calculate(
    call: ToolCall, expression: Annotated[Text, Field(max_length=MAX_EXPRESSION)]
) -> Result:
    """Do exact arithmetic: + - * / ^, round(x, places), abs, min, max, sum."""
    done = evaluate(expression)
    said = f"{done.expression} = {done.result}"
    return Result(Calculated.model_validate(done), said, report=said, calculation=done)


def evaluate(expression: str) -> Calculation:
    """Work out an expression in decimal. Raise InvalidInput if it is anything but arithmetic."""
    source = _normalised(expression)
    operands: list[str] = []
    traps = [decimal.InvalidOperation, decimal.DivisionByZero, decimal.Overflow, decimal.Underflow]
    limits = decimal.Context(PRECISION, decimal.ROUND_HALF_UP, -PRECISION, PRECISION, traps=traps)
    try:
        with decimal.localcontext(limits) as context:
            value = +_value(ast.parse(source, mode="eval").body, source, operands)
            if not value.is_finite():
                raise ZeroDivisionError
            if context.flags[decimal.Inexact]:
                context.prec = max(SHOWN_DIGITS, value.adjusted() + 3)
            result = f"{value.normalize() + 0:f}"
    except ZeroDivisionError:
        raise InvalidInput("The expression divides by zero.") from None
    except ArithmeticError:
        raise InvalidInput("The result is undefined, too large or too small.") from None
    except (SyntaxError, TypeError, ValueError, RecursionError, MemoryError):
        raise InvalidInput(f"The expression cannot be read. {_GRAMMAR}") from None
    return Calculation(source.replace("**", "^"), result, [*dict.fromkeys(operands)])


def _normalised(expression: str) -> str:
    if re.search("[²³¹⁰-⁹]", expression):  # NFKC would make 52 of 5²
        raise InvalidInput("Write a power with ^.")
    source = unicodedata.normalize("NFKC", expression).translate(_SYMBOLS).strip().removesuffix("=")
    if _GROUPED.search(source) and re.search(r"[a-z] ?\(", source):  # max(1,200) is ambiguous
        raise InvalidInput("Write no commas within numbers, and a space after one between them.")
    source = _GROUPED.sub(lambda number: number[0].replace(",", ""), source)
    return _PERCENT.sub(r"(\1 / 100)", source).strip()


def _value(node: ast.expr, source: str, operands: list[str]) -> Decimal:
    """Return a node's value, and note the numbers in it."""
    match node:
        case ast.Constant(value=int() | float()):
            number = +Decimal(ast.get_source_segment(source, node) or "")
            operands.append(f"{number:f}")
            return number
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            sides = _value(left, source, operands), _value(right, source, operands)
            return _OPERATORS[type(op)](*sides)
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_value(operand, source, operands))
        case ast.Call(ast.Name("round"), [number_node, *rest], []) if len(rest) < 2:
            places = int(_value(rest[0], source, [])) if rest else 0
            return _value(number_node, source, operands).quantize(Decimal(1).scaleb(-places))
        case ast.Call(ast.Name(name), [ast.List(items)] | [*items], []) if name in _FUNCTIONS:
            return _FUNCTIONS[name](*(_value(item, source, operands) for item in items))
    raise SyntaxError
