"""The units that tables are written in, and where a caption or a header states one."""

import re

CURRENCY = (
    r"(?:US|HK|NT|NZ|[ACS])?\$|[¥€£₹₩]|(?-i:USD|EUR|GBP|CHF|JPY|CNY|RMB|HKD|AUD|CAD|SGD|INR)|人民币"
)
MONEY = rf"{CURRENCY}|[美欧日港]?元|港币|英镑|dollars?|euros?|pounds?|yuan"
SCALES = {
    **{"thousand": 3, "million": 6, "billion": 9, "trillion": 12, "mn": 6, "bn": 9},
    **{"百万": 6, "千万": 7, "万亿": 12, "千": 3, "万": 4, "亿": 8},
}
"""Powers of ten, by name."""
SCALE = "|".join(SCALES)
MEASURE = (
    r"[%‰]|percent|bps|pts?|°[CF]?|℃|[kcmµμn]?m(?:\^?[23²³])?|[kmµμ]?g|t|tonnes?|tons?|lbs?|m?L"
    r"|lit(?:re|er)s?|[mµμn]?s|min|h|(?:second|minute|hour|day|week|month|year)s?|pcs"
    r"|(?-i:[kKMGT]i?B|[kMG]?Hz|[kMG]?Wh?|[mk]?V|[mµμ]Ah?|[kM]?Pa|dB)"
    r"|个?(?:月|工作日|小时)|分钟|[平立]方米|[公千厘毫][里斤克米升]|人次"
    r"|[年天周秒米吨克升人个件台套次份股]"
)
PER = r"(?:(?:/|\bper )\s*\w{1,12}){1,2}"

_IN_WORDS = r"(?:thousand|million|billion)s?"
_MAGNITUDE = rf"{_IN_WORDS}|{SCALE}|['’]?000s?"
_UNIT = re.compile(
    rf"""(?:in\s+)?(?P<unit>
            {_IN_WORDS}(?:\s+of)?\s+(?:U\.?S\.?\s*)?(?:{MONEY})
          | (?:{CURRENCY})\s*(?:in\s+)?(?:{_MAGNITUDE}|[mk])(?:{MONEY})?
          | (?:{CURRENCY})?(?:{_MAGNITUDE})?\s*(?:{MONEY}|{MEASURE.replace(" ", "[ ]")})
            (?:\s*{PER.replace(" ", "[ ]")})?
          | {_MAGNITUDE})""",
    re.VERBOSE | re.IGNORECASE,
)
_STATED = re.compile(
    rf"""(?:(?<![\u4e00-\u9fff])|金额|货币|计量|数量)单位\s*[:：]\s*(?P<chinese>[^\s，,；;)）]{{1,12}})
       | \bunits?\s*:\s*(?P<english>[^,;()\n]{{1,24}})
       | (?P<scaled>(?:(?:{MONEY})\s+in\s+|(?<=\bin[ ])){_IN_WORDS}
                    (?:\s+of\s+(?:U\.?S\.?\s*)?(?:{MONEY}))?(?:,?\s+except\s[^()\n]{{1,48}})?)""",
    re.VERBOSE | re.IGNORECASE,
)
_MONEY_OR_SCALE = re.compile(rf"{MONEY}|{_MAGNITUDE}|%", re.IGNORECASE)
_BRACKETED = re.compile(r"[(（\[]([^()（）\[\]]{1,30})[)）\]]")
_FILLER = re.compile(r"\W*+(?:(?:all\s+)?(?:amounts|figures)\s+)?(?:in\b)?\W*", re.IGNORECASE)


def as_unit(text: str) -> str | None:
    """Return the unit if the text is nothing but one: "€m", "(in thousands)", "单位：万元"."""
    if found := _UNIT.fullmatch(text.strip("()（）[] ")):
        return found["unit"].strip()
    stated = _STATED.search(text)
    if stated and _FILLER.fullmatch(text[: stated.start()] + text[stated.end() :]):
        return _unit_of(stated)
    return None


def as_table_unit(text: str) -> str | None:
    """Do as ``as_unit`` does, but take a bare "Year" or "Day" for a title or a column's name."""
    unit = as_unit(text)
    return unit if unit and (unit != text or _MONEY_OR_SCALE.search(unit)) else None


def stated_unit(text: str) -> str | None:
    """Find a unit that the text says is the table's: "Inflow, in millions", "单位：万元"."""
    return _unit_of(stated) if (stated := _STATED.search(text)) else None


def scaled_money(money: str, scale: str | None) -> str:
    """Join a column's "Dollars" to its table's "millions". Any other unit stays as it is."""
    is_bare = scale and re.match(_IN_WORDS, scale, re.I) and not re.search(MONEY, scale, re.I)
    return f"{money} in {scale}" if is_bare and re.fullmatch(MONEY, money, re.I) else money


def unit_in(text: str) -> str | None:
    """Find the unit that a caption or a header states: "Weight (kg)", "In millions of CHF"."""
    if stated := stated_unit(text):
        return stated
    # A single letter in brackets is more often the mark of a note than grams or metres.
    bracketed = (inner for inner in _BRACKETED.findall(text) if not re.fullmatch("[a-z]", inner))
    return next(filter(None, map(as_unit, bracketed)), None)


def _unit_of(stated: re.Match[str]) -> str:
    return stated[stated.lastgroup or 0].strip()


def power_of(unit: str | None) -> int:
    """Return the power of ten that a unit is in: 6 for "$m", 4 for 万元, and 0 for kg."""
    if found := re.search(rf"(?:{SCALE})(?![米克瓦])", unit or "", re.IGNORECASE):
        return SCALES[found[0].lower()]
    found = re.search(rf"(?:{CURRENCY})\s*([mk])\b|(?<![\d,.])000", unit or "", re.IGNORECASE)
    return 0 if not found else 6 if (found[1] or "").lower() == "m" else 3
