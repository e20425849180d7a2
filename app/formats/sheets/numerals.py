"""Write figures in the East Asian numerals that a format asks for with [DBNum1] to [DBNum3]."""

import re
from dataclasses import dataclass

JAPANESE, TAIWANESE = 0x411, 0x404
TRADITIONAL = (TAIWANESE, 0xC04, 0x1404)

_WIDE = "０１２３４５６７８９"
_FIGURE = re.compile(r"(\d+)(\.\d+)?")


@dataclass(frozen=True, slots=True)
class Numerals:
    digits: str
    units: str  # 10, 100 and 1,000, then 10^4, 10^8 and 10^12
    zero: str = ""  # what stands for the places that are skipped, as in 一百零五
    omits_one: bool = False  # 十 and 百, rather than 一十 and 一百

    def by_digit(self, text: str) -> str:
        return text.translate(str.maketrans("0123456789", self.digits))

    def counted(self, text: str) -> str:
        """Write each figure with the names of its places: 1234.5 is 一千二百三十四.五."""
        return _FIGURE.sub(lambda f: self._whole(f[1]) + self.by_digit(f[2] or ""), text)

    def ordinal(self, text: str) -> str:
        """Write a month, a day or an hour, which is 十二 and never 一十二."""
        written = self.counted(text)
        return written.removeprefix("一") if len(written) > 1 else written

    def _whole(self, digits: str) -> str:
        if len(digits) > 16 or not (digits := digits.lstrip("0")):
            return self.by_digit(digits or "0")
        written, skipped = "", False
        for index, digit in enumerate(digits):
            group, place = divmod(len(digits) - index - 1, 4)
            if digit != "0":
                is_omitted = self.omits_one and digit == "1" and place
                written += self.zero * skipped + ("" if is_omitted else self.digits[int(digit)])
                written += self.units[place - 1] if place else ""
            skipped = digit == "0"
            if group and not place and int(digits[max(index - 3, 0) : index + 1]):
                written, skipped = written + self.units[2 + group], False
        return written


_SIMPLIFIED = (
    Numerals("〇一二三四五六七八九", "十百千万亿兆", "〇"),
    Numerals("零壹贰叁肆伍陆柒捌玖", "拾佰仟万亿兆", "零"),
    Numerals(_WIDE, "十百千万亿兆", "０"),
)
_TRADITIONAL = (
    Numerals("〇一二三四五六七八九", "十百千萬億兆", "〇"),
    Numerals("零壹貳參肆伍陸柒捌玖", "拾佰仟萬億兆", "零"),
    Numerals(_WIDE, "十百千萬億兆", "０"),
)
_JAPANESE = (
    Numerals("〇一二三四五六七八九", "十百千万億兆", omits_one=True),
    Numerals("〇壱弐参四伍六七八九", "拾百阡萬億兆"),
    Numerals(_WIDE, "十百千万億兆", omits_one=True),
)


def numerals(number: int, locale: int) -> Numerals:
    """Return the numerals of [DBNum1], 2 or 3 in a locale, which is Chinese unless it is stated."""
    kinds = _TRADITIONAL if locale in TRADITIONAL else _SIMPLIFIED
    return (_JAPANESE if locale == JAPANESE else kinds)[number - 1]
