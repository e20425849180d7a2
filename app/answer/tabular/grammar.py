"""The operations that a question can ask for, and the conditions that it can put on rows.

To add an operation, add an entry to OPERATIONS, a row to docs/tables.md, and a test.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto


class Takes(Enum):
    """What an operation works on."""

    NAMED = auto()  # one or more cells that the question names
    EARLIER_AND_LATER = auto()  # two cells; with one year named, that and the year before
    FIRST_AND_SECOND = auto()  # two cells, in the question's order
    PART_AND_WHOLE = auto()  # two cells; with one named, that and its total
    MANY = auto()  # the cells that are named, or a column of the rows that match
    ROWS = auto()  # the rows that match


class Gives(Enum):
    AMOUNT = auto()  # in its inputs' unit
    PERCENT = auto()
    NUMBER = auto()
    ONE_INPUT = auto()  # which is named too
    INPUTS = auto()


@dataclass(frozen=True, slots=True, eq=False)
class Operation:
    name: str
    chinese: str
    cues: Sequence[str]  # patterns for the words that ask for it, in lower case
    takes: Takes
    gives: Gives
    formula: str  # of {0} and {1}; or of {all}, {sum} and {n}
    compute: Callable[[Sequence[Decimal]], Decimal] = lambda values: Decimal(len(values))


def _growth(values: Sequence[Decimal]) -> Decimal:
    """From -100 to -50 is a rise of 50%."""
    return (values[1] - values[0]) / abs(values[0]) * 100


_MOVE = (
    r"(?:chang|increas|decreas|declin)(?:e[ds]?|ing)|gr[oe]w(?:n|th)?|r[io]sen?|f[ae]ll(?:en)?"
    r"|drop(?:ped)?|movement|(?:go|went|gone) (?:up|down)"
)
_MOVES = rf"(?:{_MOVE})(?: ?[/(]+ ?(?:{_MOVE})\)?)?"  # "increase / (decrease)"
_MOVED = "增长|增加|下降|减少|上涨|下跌|上升|降低|提高|变化|变动|涨|降"
_PERCENT = r"(?:percent(?:age)?|%)"

LOOKUP = Operation("Value", "数值", (), Takes.NAMED, Gives.INPUTS, "")

OPERATIONS = (
    Operation(
        "Percentage change",
        "变化率",
        (
            rf"{_PERCENT} (?:of )?(?:{_MOVES}|difference)",
            rf"{_MOVES} (?:rate|(?:in|as a|\() ?{_PERCENT}(?![a-z]| of))",
            rf"(?:what|how many|how much) {_PERCENT}(?![a-z]| point)(?=.*\b(?:{_MOVE})\b)",
            r"\bgrowth\b(?! in)",
            rf"(?:{_MOVED})(?:率|幅度?|了?百分之[几多]少?|的?百分比|的?比例)",
            "[增涨跌降]幅|增速",
        ),
        Takes.EARLIER_AND_LATER,
        Gives.PERCENT,
        "({1} − {0}) / {0} × 100",
        _growth,
    ),
    Operation(
        "Change",
        "变化",
        (
            rf"\b(?:net )?{_MOVES}(?![a-z]| due)",
            r"year[- ]o(?:n|ver)[- ]year|\byoy\b",
            rf"同比|(?:{_MOVED})[了额量]?",
        ),
        Takes.EARLIER_AND_LATER,
        Gives.AMOUNT,
        "{1} − {0}",
        lambda values: values[1] - values[0],
    ),
    Operation(
        "Difference",
        "差额",
        (
            r"\b(?:differences?|differ|gap|minus)\b",
            r"(?<=how much )(?:more|less|\w+er)\b|(?<=how many )(?:more|fewer)",
            "相差|差[额距值别]|(?<![最至])(?:[多少高低大小贵差]出?|便宜)了?(?=多少|几)",
        ),
        Takes.FIRST_AND_SECOND,
        Gives.AMOUNT,
        "{0} − {1}",
        lambda values: values[0] - values[1],
    ),
    Operation(
        "Share",
        "占比",
        (
            rf"{_PERCENT}(?= of\b| is| w| d|\)|\W*$)|\b(?:(?:pro)?portion|fraction)\b",
            r"(?<=what )share|\bshare of\b|accounts? for|ma[dk]es? up|constitut\w+",
            "占比?|比[例重]|百分之[几多]少?",
        ),
        Takes.PART_AND_WHOLE,
        Gives.PERCENT,
        "{0} / {1} × 100",
        lambda values: values[0] / values[1] * 100,
    ),
    Operation(
        "Ratio",
        "比值",
        (r"\bratio\b|how many times|divided by", "比[值率]|之比|[几多]少?倍"),
        Takes.FIRST_AND_SECOND,
        Gives.NUMBER,
        "{0} / {1}",
        lambda values: values[0] / values[1],
    ),
    Operation(
        "Average",
        "平均值",
        (r"\baverage\b|(?<=the )mean\b", "平均[值数]?|均值"),
        Takes.MANY,
        Gives.AMOUNT,
        "({sum}) / {n}",
        lambda values: sum(values, Decimal()) / len(values),
    ),
    Operation(
        "Sum",
        "合计",
        (
            r"\b(?:sum|total|combined|altogether|together|adds? up|cumulative|aggregate)\b",
            "总[计共和额]?|合计|一共|共计|累计|加起来|之和",
        ),
        Takes.MANY,
        Gives.AMOUNT,
        "{sum}",
        lambda values: sum(values, Decimal()),
    ),
    Operation(
        "Greatest",
        "最大值",
        (
            r"\b(?:(?:high|larg|bigg|great|long|old|heavi)est|(?<!at )most|max(?:imum)?)\b",
            r"\b(?:high|larg|bigg|great)er\b(?! than)",
            "[最更较](?:[高大多长]|(?=贵))",
        ),
        Takes.MANY,
        Gives.ONE_INPUT,
        "max({all})",
        max,
    ),
    Operation(
        "Least",
        "最小值",
        (
            r"\b(?:(?:low|small|cheap|few|short|young|light)est|(?<!at )least|minimum)\b",
            r"\b(?:low|small|cheap)er\b(?! than)",
            "[最更较](?:[低小少短]|便宜)|(?<=哪个)便宜",
        ),
        Takes.MANY,
        Gives.ONE_INPUT,
        "min({all})",
        min,
    ),
    Operation(
        "Count",
        "数量",
        (
            r"\b(?:how many|count|number of)\b",
            "(?:多少(?![钱万元亿块天]|\\W*$)|几)[个条行项笔名位人家种台件]?|[个条行人]数",
        ),
        Takes.ROWS,
        Gives.NUMBER,
        "count({all})",
    ),
    Operation(
        "Rows",
        "符合条件的行",
        (r"\b(?:list|which|who|what are|show)\b", "哪些|哪几[个条家]|列出|列一下|有谁"),
        Takes.ROWS,
        Gives.INPUTS,
        "list({all})",
    ),
)
"""An earlier entry takes its words first: "percentage change" is no change, nor a percentage."""

BY_NAME = {operation.name: operation for operation in OPERATIONS}

ASKS_NO_VALUE = (
    r"\bwhy\b|\bhow (?:to|do|does|can|should|is|are)\b|为什么|为何|如何|怎[么样]|原因"
    r"|^(?=(?:is|are|was|were|do|does|did|has|have|can|could|will|should)\b|.*(?:吗\W*$|是否))"
    r"(?!.*(?:\b(?:what|which|who|how|you)\b|多少|几|哪))"
)
"""A reason, a way, or a yes or no: no cell is the answer, though the question names one."""

ASKS_FIGURE = r"\bhow (?:many|much|long)\b|多少|多久|几[个条行项笔名位人天]|什么价"

ASKS_ALL = r"\b(?:list|all)\b|哪些|哪几|列出|列一下"
ASKS_WHEN = r"\bwhen\b|\b(?:which|what) (?:year|quarter|month|week|day)|哪一?个?[年季月周天]"
ASKS_WHICH = r"\b(?:which|who|when|what (?:year|month|quarter))\b|哪|谁"
"""The answer is then a row's or a column's name, and not its figure."""

Comparable = Decimal | tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Comparison:
    sign: str
    holds: Callable[[Comparable, Comparable], bool]
    before: str  # a pattern for the words before the number or the date
    after: str = "(?!)"  # or after it


AT_LEAST = Comparison(
    "≥", operator.ge, "at least|no less than|since|>=|不[低少小]于|至少", "or more|及?以上"
)
AT_MOST = Comparison(
    "≤", operator.le, "at most|no more than|up to|<=|不[高多大]于|不超过", "or less|及?以[下内]"
)
COMPARISONS = (
    AT_LEAST,
    AT_MOST,
    Comparison(
        ">",
        operator.gt,
        r"(?:more|greater|higher|larger|later|older) than|over|above|after|exceed\w*|>"
        "|[高多大晚]于|超过",
        "[之以]后",
    ),
    Comparison(
        "<",
        operator.lt,
        "(?:less|fewer|lower|smaller|earlier|younger) than|under|below|before|<"
        "|[低少小早]于|不[到足]",
        "[之以]前",
    ),
)

CONTAINS = r"\b(?:contain|mention|includ)(?:s|es?|ing)?\b|包含|含有?|带有?|提到了?|提及|出现"
NEGATION = (
    r"\b(?:not|no|except|excluding|other than|outside|\w+n't)\b|不[是在含带属]于?|没有?|除了?"
    "|[非未]"
)
OR = r"\b(?:and|or|vs|versus)\b|[,/&、和与及或跟]"
EITHER = r"\bor\b(?! (?:more|less))|或"
BY_LESS = (
    r"less|fewer|lower|cheaper|smaller|便宜|^[少低小]"  # a difference that is asked the other way
)
BASE = r"\b(?:from|than|compared (?:to|with)|versus|vs\.?|over)|从|比|较"
"""What follows is that which something is compared with."""
SPENT_ON = r"\b(?:spen[dt]|pay|paid)(?= (?:on|for)\b)"  # the row that follows is a cost
EACH = r"\b(?:respective(?:ly)?|each)\b|分别|各"
YEAR_END = r"\bend(?= of (?:the )?(?:fiscal|year|fy|20|19))|(?<=year[- ])end\b|年[底末]"
