"""The units that figures are stated in, in Chinese and English, and how they convert. Pure."""

import re
from typing import NamedTuple

PERCENT, COUNT = "percent", "count"


class Measure(NamedTuple):
    kind: str  # units of one kind convert into each other
    size: float


_UNITS: dict[str, dict[float, str]] = {
    PERCENT: {
        1: "%|percent|per cent|percentage point|个百分点|百分点",
        0.1: "‰",
        0.01: "basis point|bps|个基点",
    },
    COUNT: {1: "times|倍|次|个|人|名|位|件|台|套|份|股|家|种|项|座|辆|张|所|届|场|部|层"},
    "months": {1: "month|个月", 12: "year|年|周年|周岁|岁", 120: "decade"},
    "seconds": {
        0.001: "ms|millisecond|毫秒",
        1: "second|sec|秒钟|秒",
        60: "minute|min|分钟",
        3600: "hour|hr|h|个小时|小时",
        86400: "day|working day|business day|calendar day|天|日|个工作日|工作日|个自然日",
        604800: "week|周|个星期|星期",
    },
    "metres": {
        0.001: "mm|millimetre|millimeter|毫米",
        0.01: "cm|centimetre|centimeter|厘米|公分",
        1: "metre|meter|米|公尺",
        1000: "km|kilometre|kilometer|公里|千米",
        0.0254: "inch|inches|英寸",
        0.3048: "foot|feet|ft|英尺",
        1609.344: "mile|英里",
    },
    "square metres": {
        1: "m²|square metre|square meter|平方米",
        1e4: "hectare|公顷",
        1e6: "km²|square kilometre|square kilometer|平方公里|平方千米",
    },
    "grams": {
        0.001: "mg|milligram|毫克",
        1: "gram|克",
        1000: "kg|kilogram|公斤|千克",
        1e6: "t|tonne|ton|吨",
    },
    "litres": {0.001: "ml|毫升", 1: "litre|liter|升"},
    "bytes": {1: "byte|个字节|字节", 2**10: "kb", 2**20: "mb", 2**30: "gb", 2**40: "tb"},
    "watts": {1: "watt|瓦", 1000: "kw|千瓦"},
    "volts": {1: "v|volt|伏"},
    "hertz": {1: "hz", 1e3: "khz", 1e6: "mhz", 1e9: "ghz"},
    "degrees": {1: "°c|°f|°|℃|degree|摄氏度|度"},
    "dollars": {1: "$|us$|usd|dollar|美元", 0.01: "cent|美分"},
    "yuan": {1: "¥|rmb|cny|yuan|元|块钱"},
    "euros": {1: "€|eur|euro|欧元"},
    "sterling": {1: "£|gbp|英镑"},
    "francs": {1: "chf|franc|瑞士法郎"},
}
_MEASURES = {
    name: Measure(kind, size)
    for kind, sizes in _UNITS.items()
    for size, names in sizes.items()
    for name in names.split("|")
}

CURRENCY_SIGN = r"(?:us)?\$|[¥€£]|usd|eur|gbp|chf|rmb|cny"
UNIT = "(?:{})".format(
    "|".join(
        re.escape(name) + ("s?(?![a-z])" if re.search("[a-z]$", name) else "")
        for name in sorted(_MEASURES, key=len, reverse=True)
        if name not in "$¥€£"
    )
)
"""A pattern for any unit that follows its number, to be matched without regard to case."""


def measure_of(unit: str) -> Measure | None:
    name = unit.lower()
    return _MEASURES.get(name) or _MEASURES.get(name.removesuffix("s"))
