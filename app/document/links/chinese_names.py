"""Find the names of texts in Chinese, which has no spaces to say where one starts."""

import re
from collections.abc import Container, Iterator

from app.document.folding import HAN
from app.document.links.keys import OWN, SAME, Cited
from app.document.links.names import CHINESE_KINDS
from app.document.links.scanning import Scanner

MAX_NAME = 30  # characters, of a name that has no marks around it
_REACH = 160  # of one that has, with a short name after it

_MARKED = r"《(?P<title>(?:[^《》|#]|《[^《》\n|]{1,60}》){2,100})》"
_TITLE = re.compile(_MARKED)
_MARKED_BEFORE = re.compile(
    rf"{_MARKED}(?: ?[(（][^()（）\n]{{1,40}}[)）]){{0,2}}(?:中的|[的中])? ?$"
)
_SORT = f"{CHINESE_KINDS}|文件|文档|报告"
_RUN_BEFORE = re.compile(
    rf"(?<![{HAN}])(?P<run>[{HAN}]*(?:{_SORT}))(?P<issue>[(（][一二三四五][)）])?[”\"]?中?的? ?$"
)
# The words that lead up to a name. Those that also occur inside names are held to their context.
_LEAD_IN = re.compile(
    r""".*(?:[依按参遵比对]照|[依根]据|[适引援]用(?!法$)|违反|违背|符合|属于|构成|具备|不服|触犯
        |执行|履行|实施(?!条例|细则|办法|规则)|认定|认为|主张|提出|请求|超过|援引|作出|存在|发生
        |出现|达到|满足|遵守|落实|包括|涉及|是否|可以|应当|或者|我国|现行|上述|前述|所称|请问
        |(?:解释|说明|对比|比较)(?=..)|什么|指定|承担|查询|查找|一下|告诉我
        |(?<![国私所持享])有(?![限关])|(?<![行作])为|(?<!共)和(?!国|解)|(?<!参)与|对(?!外)|(?<!意)见
        |(?<!普)及|(?<!排)除|(?<!原)因|(?<![自理])由|(?<![数证票])据|经(?![济营纪])|系(?![法统])
        |[的了是在于按依或以把将被即如若受])""",
    re.VERBOSE,
)
# 合同法 is one law and 劳动合同法 another, so a longer run is not cut down to a name this short.
_OFTEN_A_TAIL = re.compile(f".{{0,2}}法|{_SORT}")
_ABOUT = re.compile(f"(?:最高人民法院|国务院)?关于.+的(?:{_SORT})$")
_OWN = re.compile(f"(?<!基)本(?:实施|管理|暂行|司法|补充)?(?:{_SORT})$")
_SAME = re.compile(f"(?:该|(?<![合共])同|上述|前述)(?:司法)?(?:{_SORT})$")
# Alone, these say only what sort of text it is: 按合同第五条.
_UNNAMED = re.compile(f"{_SORT}|方法|.*(?:文件|文档|报告)")
_STATUTE_END = Scanner(
    "法条",
    "(?:法典|(?<![办方做说想看算语写合无违依非本该])法|条例)(?=的?(?:有关|相关)?规定|[等、和及])",
)
_CITING_VERB = re.compile("(?:[依按参]照|[依根]据|适用|违反)$")
_BY_NUMBER = (
    r"(?<![A-Za-z\d/])"
    r"(?:(?:GB|GJB|GM|GA|YD|JGJ|JR|DL|SJ|DB\d\d)(?:/[TZ])?|ISO(?:/IEC)?|IEC|IEEE|RFC|FIPS)"
    r" ?\d{3,5}[A-Z]?(?:\.\d{1,3})?(?:[-—–:]\d{1,4})?(?![\dA-Za-z])"
)
_STANDARD = Scanner("GYJDIRSF", _BY_NUMBER)
_STANDARD_BEFORE = re.compile(rf"({_BY_NUMBER}) ?(?:中的|[的中])? ?$")


def titles(text: str) -> Iterator[Cited]:
    """Yield the texts that are named between 《》, and the standards that are named by number."""
    yield from (Cited(*match.span(), (), match["title"]) for match in _TITLE.finditer(text))
    yield from (Cited(*match.span(), (), match[0]) for match in _STANDARD.finditer(text))


def unmarked_titles(text: str, known: Container[str]) -> Iterator[Cited]:
    """Yield the statutes that are named with neither marks nor a clause: 依照公司法的规定."""
    for ending in _STATUTE_END.finditer(text):
        start, name = name_before(text, ending.end(), known) or (0, OWN)
        is_cited = _CITING_VERB.search(text, max(start - len("依照"), 0), start)
        if name not in (OWN, SAME) and (name in known or is_cited):
            yield Cited(start, ending.end(), (), name)


def name_before(text: str, end: int, known: Container[str] = ()) -> tuple[int, str] | None:
    """Return the start and the name of the text that is named just before an offset."""
    low = max(end - _REACH, 0)
    if text.find("》", low, end) >= 0 and (marked := _MARKED_BEFORE.search(text, low, end)):
        return marked.start(), marked["title"]
    low = max(end - MAX_NAME, 0)
    if standard := _STANDARD_BEFORE.search(text, low, end):
        return standard.start(), standard[1]
    if not (match := _RUN_BEFORE.search(text[low:end])):
        sure = next((at for at in range(low, end - 1) if text[at:end] in known), None)
        return None if sure is None else (sure, text[sure:end])
    run, stop = match["run"], low + match.end("run")
    lead_in, about = _LEAD_IN.match(run), _ABOUT.search(run)
    name = about[0] if about else run[lead_in.end() if lead_in else 0 :]
    longest = next((run[n:] for n in range(len(run)) if run[n:] in known), None)
    if longest and len(longest) < len(name) and _OFTEN_A_TAIL.fullmatch(longest):
        longest = None
    if not longest:
        for pattern, meaning in ((_OWN, OWN), (_SAME, SAME)):
            if word := pattern.search(run):
                return stop - len(word[0]), meaning
        if name.startswith("本"):
            return stop - len(name), OWN
        if not name or _UNNAMED.fullmatch(name):
            return None
    name = longest or name
    return stop - len(name), name + (match["issue"] or "")
