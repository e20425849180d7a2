"""Write an automatic number in one of Office's formats: 3, c, III, 三, 叁, ③."""

_DIGITS = "零一二三四五六七八九"
_FINANCIAL = str.maketrans("一二三四五六七八九十百千", "壹贰叁肆伍陆柒捌玖拾佰仟")
_FINANCIAL_TRADITIONAL = str.maketrans("一二三四五六七八九十百千", "壹貳參肆伍陸柒捌玖拾佰仟")
_DIGIT_BY_DIGIT = str.maketrans("0123456789", "〇一二三四五六七八九")
_FULL_WIDTH = str.maketrans("0123456789", "０１２３４５６７８９")
_ROMAN = (
    ("", "M", "MM", "MMM"),
    ("", "C", "CC", "CCC", "CD", "D", "DC", "DCC", "DCCC", "CM"),
    ("", "X", "XX", "XXX", "XL", "L", "LX", "LXX", "LXXX", "XC"),
    ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"),
)
_LARGEST = 3999  # of Roman numerals; a larger number is written in digits, whatever its format

# Formats that count through a fixed series, and go on in digits after it.
_SERIES = {
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "decimalEnclosedCircleChinese": "①②③④⑤⑥⑦⑧⑨⑩",
    "decimalEnclosedParen": "⑴⑵⑶⑷⑸⑹⑺⑻⑼⑽⑾⑿⒀⒁⒂⒃⒄⒅⒆⒇",
    "decimalEnclosedFullstop": "⒈⒉⒊⒋⒌⒍⒎⒏⒐⒑⒒⒓⒔⒕⒖⒗⒘⒙⒚⒛",
    "ideographEnclosedCircle": "㈠㈡㈢㈣㈤㈥㈦㈧㈨㈩",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥",
    "cardinalText": (
        *("One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten", "Eleven"),
        *("Twelve", "Thirteen", "Fourteen", "Fifteen", "Sixteen", "Seventeen", "Eighteen"),
        *("Nineteen", "Twenty"),
    ),
    "ordinalText": (
        *("First", "Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth", "Ninth"),
        *("Tenth", "Eleventh", "Twelfth"),
    ),
}


def _chinese(number: int) -> str:
    text = ""
    for digit, unit in zip(map(int, f"{number:04}"), ("千", "百", "十", ""), strict=True):
        if digit:
            text += _DIGITS[digit] + unit
        elif text and not text.endswith("零"):
            text += "零"
    return text.rstrip("零").removeprefix("一" if 10 <= number < 20 else "")


def _roman(number: int) -> str:
    return "".join(row[int(digit)] for row, digit in zip(_ROMAN, f"{number:04}", strict=True))


def _letters(number: int) -> str:
    """Write a number in capital letters. After Z come AA, BB, CC."""
    rounds, index = divmod(number - 1, 26)
    return chr(ord("A") + index) * (rounds + 1)


def _ordinal(number: int) -> str:
    last = 0 if 10 < number % 100 < 14 else number % 10
    return f"{number}{({1: 'st', 2: 'nd', 3: 'rd'}).get(last, 'th')}"


_WRITERS = {
    "chineseCounting": _chinese,
    "chineseCountingThousand": _chinese,
    "japaneseCounting": _chinese,
    "taiwaneseCounting": _chinese,
    "taiwaneseCountingThousand": _chinese,
    "chineseLegalSimplified": lambda n: _chinese(n).translate(_FINANCIAL),
    "ideographLegalTraditional": lambda n: _chinese(n).translate(_FINANCIAL_TRADITIONAL),
    "ideographDigital": lambda n: str(n).translate(_DIGIT_BY_DIGIT),
    "taiwaneseDigital": lambda n: str(n).translate(_DIGIT_BY_DIGIT),
    "decimalFullWidth": lambda n: str(n).translate(_FULL_WIDTH),
    "decimalZero": lambda n: f"{n:02}",
    "upperRoman": _roman,
    "lowerRoman": lambda n: _roman(n).lower(),
    "upperLetter": _letters,
    "lowerLetter": lambda n: _letters(n).lower(),
    "ordinal": _ordinal,
}


def write_number(number: int, format: str) -> str:
    """Write a number in ``format``, a value of Word's ``numFmt``. An unknown one gives digits."""
    if format == "none":
        return ""
    if 1 <= number <= len(series := _SERIES.get(format, "")):
        return series[number - 1]
    if format in _WRITERS and 1 <= number <= _LARGEST:
        return _WRITERS[format](number)
    return str(number)
