"""Write an automatic number in one of Office's formats: 3, c, III, 三, 叁, ③."""

import re
from collections.abc import Callable, Sequence
from string import ascii_uppercase

_DIGITS = "零一二三四五六七八九"
_FINANCIAL = str.maketrans("一二三四五六七八九十百千", "壹贰叁肆伍陆柒捌玖拾佰仟")
_FINANCIAL_TRADITIONAL = str.maketrans("一二三四五六七八九十百千", "壹貳參肆伍陸柒捌玖拾佰仟")
_STEMS, _BRANCHES = "甲乙丙丁戊己庚辛壬癸", "子丑寅卯辰巳午未申酉戌亥"
_GOJUON = (
    "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン"
)
_IROHA = (
    "イロハニホヘトチリヌルヲワカヨタレソツネナラム"
    "ウヰノオクヤマケフコエテアサキユメミシヱヒモセスン"
)
_HEBREW = "אבגדהוזחטיכלמנסעפצקרשת"
_RUSSIAN = "абвгдежзиклмнопрстуфхцчшщыэюя"
_PADDED = re.compile("(0{1,8}1), ")  # a custom format gives its first numbers: "001, 002, 003, ..."
_ROMAN = (
    ("", "M", "MM", "MMM"),
    ("", "C", "CC", "CCC", "CD", "D", "DC", "DCC", "DCCC", "CM"),
    ("", "X", "XX", "XXX", "XL", "L", "LX", "LXX", "LXXX", "XC"),
    ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"),
)
_LARGEST = 3999  # of Roman numerals; a larger number is written in digits, whatever its format

# Formats that count through a fixed series, and go on in digits after it.
_SERIES: dict[str, Sequence[str]] = {
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "decimalEnclosedCircleChinese": "①②③④⑤⑥⑦⑧⑨⑩",
    "decimalEnclosedParen": "⑴⑵⑶⑷⑸⑹⑺⑻⑼⑽⑾⑿⒀⒁⒂⒃⒄⒅⒆⒇",
    "decimalEnclosedFullstop": "⒈⒉⒊⒋⒌⒍⒎⒏⒐⒑⒒⒓⒔⒕⒖⒗⒘⒙⒚⒛",
    "ideographEnclosedCircle": "㈠㈡㈢㈣㈤㈥㈦㈧㈨㈩",
    "ideographTraditional": _STEMS,
    "ideographZodiac": _BRANCHES,
    "ideographZodiacTraditional": tuple(_STEMS[n % 10] + _BRANCHES[n % 12] for n in range(60)),
    "aiueoFullWidth": _GOJUON,
    "irohaFullWidth": _IROHA,
    "aiueo": "ｱｲｳｴｵｶｷｸｹｺｻｼｽｾｿﾀﾁﾂﾃﾄﾅﾆﾇﾈﾉﾊﾋﾌﾍﾎﾏﾐﾑﾒﾓﾔﾕﾖﾗﾘﾙﾚﾛﾜｦﾝ",
    "iroha": "ｲﾛﾊﾆﾎﾍﾄﾁﾘﾇﾙｦﾜｶﾖﾀﾚｿﾂﾈﾅﾗﾑｳヰﾉｵｸﾔﾏｹﾌｺｴﾃｱｻｷﾕﾒﾐｼヱﾋﾓｾｽﾝ",
    "ganada": "가나다라마바사아자차카타파하",
    "chosung": "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ",
    "hebrew1": (*_HEBREW[:10], *("יא", "יב", "יג", "יד", "טו", "טז", "יז", "יח", "יט", "כ")),
    "hebrew2": _HEBREW,
    "arabicAlpha": "أبتثجحخدذرزسشصضطظعغفقكلمنهوي",
    "arabicAbjad": "أبجدهوزحطيكلمنسعفصقرشتثخذضظغ",
    "α, β, γ, ...": "αβγδε",  # Word's Greek numerals, which are not the alphabet from 6 on
}
_UNITS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
sixteen seventeen eighteen nineteen"""
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_ORDINAL_ENDINGS = {
    **{"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth"},
    **{"nine": "ninth", "twelve": "twelfth", "y": "ieth", "": "th"},
}


def _spelt(number: int) -> str:
    for size, name in ((1000, "thousand"), (100, "hundred")):
        if number >= size:
            count, rest = divmod(number, size)
            return f"{_spelt(count)} {name} {_spelt(rest)}".strip()
    if number < 20:
        return ("", *_UNITS.split())[number]
    return f"{_TENS[number // 10 - 2]}-{_spelt(number % 10)}".rstrip("-")


def _spelt_ordinal(number: int) -> str:
    words = _spelt(number)
    ending = next(ending for ending in _ORDINAL_ENDINGS if words.endswith(ending))
    return words.removesuffix(ending) + _ORDINAL_ENDINGS[ending]


def _in_digits(digits: str) -> Callable[[int], str]:
    return lambda number: "".join(digits[int(digit)] for digit in str(number))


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


def _letters(number: int, alphabet: str = ascii_uppercase) -> str:
    """Write a number in letters. After Z come AA, BB, CC."""
    rounds, index = divmod(number - 1, len(alphabet))
    return alphabet[index] * (rounds + 1)


def _ordinal(number: int) -> str:
    last = 0 if 10 < number % 100 < 14 else number % 10
    return f"{number}{({1: 'st', 2: 'nd', 3: 'rd'}).get(last, 'th')}"


_WRITERS: dict[str, Callable[[int], str]] = {
    "chineseCounting": _chinese,
    "chineseCountingThousand": _chinese,
    "japaneseCounting": _chinese,
    "taiwaneseCounting": _chinese,
    "taiwaneseCountingThousand": _chinese,
    "chineseLegalSimplified": lambda n: _chinese(n).translate(_FINANCIAL),
    "ideographLegalTraditional": lambda n: _chinese(n).translate(_FINANCIAL_TRADITIONAL),
    **dict.fromkeys(
        ("ideographDigital", "taiwaneseDigital", "japaneseDigitalTenThousand", "koreanDigital2"),
        _in_digits("〇一二三四五六七八九"),
    ),
    **dict.fromkeys(("decimalFullWidth", "decimalFullWidth2"), _in_digits("０１２３４５６７８９")),
    "koreanDigital": _in_digits("영일이삼사오육칠팔구"),
    "thaiNumbers": _in_digits("๐๑๒๓๔๕๖๗๘๙"),
    "hindiNumbers": _in_digits("०१२३४५६७८९"),
    "hex": lambda n: f"{n:X}",
    "numberInDash": lambda n: f"- {n} -",
    "chicago": lambda n: _letters(n, "*†‡§"),
    "russianLower": lambda n: _letters(n, _RUSSIAN),
    "russianUpper": lambda n: _letters(n, _RUSSIAN).upper(),
    "cardinalText": lambda n: _spelt(n).capitalize(),
    "ordinalText": lambda n: _spelt_ordinal(n).capitalize(),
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
    padded = _PADDED.match("01, " if format == "decimalZero" else format)
    return str(number).zfill(len(padded[1]) if padded else 0)
