"""Read Chinese citations: 本法第三十九条第二款, 第三条至第五条, 前两款, 附件二, 表 3, 见 4.2."""

import re
from collections.abc import Container, Iterator
from dataclasses import replace

from app.document.links.chinese_names import name_before
from app.document.links.keys import APPENDICES, HERE, OWN, PARTS, Cited, Step, between, step
from app.document.links.scanning import Scanner, Skip

_HAN = "[零〇一二两三四五六七八九十百千]{1,8}"
_DOTTED = r"(?:\d{1,3}|[A-Z])(?:[.．]\d{1,3}){1,7}"
_NUMBER = rf"(?:{_DOTTED}|\d{{1,4}}|{_HAN}|[(（](?:{_HAN}|\d{{1,3}})[)）])"
_LABEL = (
    rf"(?:(?:[A-Z][-.]?)?\d{{1,3}}(?:(?:[.．]|[ ]?[-–—‑－][ ]?)\d{{1,3}}){{0,3}}(?!\d)|{_HAN}"
    r"|[A-Z](?![A-Za-z]))"
)
_THROUGH = "至到~～—–－-"
_JOINER = rf" ?(?:以及|或者|[、和及或与{_THROUGH}]) ?"
_TOKEN = Scanner(
    "第前上本该附表图圖注脚见見照据按0-9",
    rf"""(?:
        第[ ]?(?P<numbers>{_NUMBER}(?:(?-x:{_JOINER})第?[ ]?{_NUMBER}){{0,20}})[ ]?
        (?P<unit>分编|部分|小节|章节|[编編篇章节節页頁]|[条條](?![件目例])
            |款(?!项)|项(?!目)|項|目(?![录标的前]))
        (?:之(?P<insert>{_HAN})(?![般些定]))?
      | (?<![目当此之提以先从日年月眼面空事生售税向加以])(?:前|上一)(?P<count>[一二两三四五]?)
        (?P<before>[条條](?![件目例款文])|款(?!项)|项(?![目工])|[章节](?![节点]))
      | (?P<here>[本该])(?P<this>[编章节条款])(?=的?第)
      | (?P<noun>附[录錄件表图]|脚注|附注
            |(?<![代发列报仪外量手电水钟链地试意企视蓝位绘标备关图])[表图圖注])
        [ ]?(?P<labels>{_LABEL}(?:[ ]?[、和及至~～][ ]?(?=[\dA-Z]){_LABEL}){{0,20}})
        (?![份个张次种位名人年月日%般些致定起样])
      | (?<![\d.．A-Za-z])(?P<dotted>{_DOTTED})[ ]?(?:小节|章节|[节章条款])(?![件目点])
      | (?:[见見照据按]|(?<=本)章节?)[ ]?(?:章节[ ]?)?(?P<bare>{_DOTTED})
        (?![\d.．A-Za-z]|[ ]?(?:小节|[节章条款%倍万亿元米秒版]|[A-Za-z]{{1,3}}(?![A-Za-z_])))
    )""",
    re.VERBOSE,
)
_MEMBER = re.compile(rf"(?P<through>[{_THROUGH}])?[ 第]*(?P<number>{_NUMBER})")
_LABEL_MEMBER = re.compile(rf"(?P<through>[至~～])? ?(?P<number>{_LABEL})")
_FAMILIES = {
    **dict.fromkeys(("编", "編", "篇", "部分"), "part"),
    **dict.fromkeys(("节", "節", "小节", "章节"), "section"),
    **dict.fromkeys(("条", "條"), "clause"),
    **dict.fromkeys(("项", "項", "目"), "point"),
    **dict.fromkeys(("页", "頁"), "page"),
    **dict.fromkeys(("附录", "附錄"), "appendix"),
    **dict.fromkeys(("图", "圖", "附图"), "figure"),
    **dict.fromkeys(("注", "附注"), "note"),
    "分编": "subpart",
    "章": "chapter",
    "款": "paragraph",
    "附件": "annex",
    "附表": "schedule",
    "表": "table",
    "脚注": "footnote",
}
_WIDEST_FIRST = ("part", "subpart", "chapter", "section", "clause", *PARTS)
# Between the numbers of one citation: 第二章《投标人须知》中的第5条.
_INSIDE = re.compile(r" ?(?:[《“][^《》“”\n]{1,30}[》”])?(?:中的|[的中])? ?")
# Between two members of a list, of which the first may have a gloss in brackets.
_LISTED = re.compile(
    rf"(?:[(（][^()（）\n]{{1,30}}[)）])?(?:的?规定)?(?:{_JOINER}|[，,] ?(?:以及|或者)?)"
)
_RANGE = re.compile(f" ?[{_THROUGH}] ?")
_SENTENCE_END = re.compile("[。；！？\n]")
_MAX_SENTENCE = 200  # characters over which a text's name is still understood


def opening(line: str) -> tuple[Step, int] | None:
    """Return the number that a line starts with, and where it ends."""
    token = _TOKEN.match(line)
    members = _members(token) if token and (token["numbers"] or token["labels"]) else []
    return (members[0][0], token.end()) if token and len(members) == 1 else None


def citations(text: str, known: Container[str], skip: Skip | None) -> Iterator[Cited]:
    """Yield a text's citations in order. ``known`` holds names that are sure to be of texts."""
    last: list[Cited] = []  # what the words before gave, which the next may yet narrow
    opened: Cited | None = None  # the first end of a range, if ``last`` is the second
    for token in _TOKEN.finditer(text, skip):
        if not (members := _members(token)):
            continue
        start = token.start("bare") if token["bare"] else token.start()
        before, first = last[-1] if last else None, members[0][0]
        gap = (before.end, start) if before else (0, 0)
        is_open = before and len(before.path) <= len(_WIDEST_FIRST)
        if (
            before
            and is_open
            and _narrows(before.path[-1], first, token)
            and _INSIDE.fullmatch(text, *gap)
        ):
            head = last.pop()
        else:
            yield from _ranged(opened, last)
            is_range = before and _RANGE.fullmatch(text, *gap)
            opened, last = before if is_range else None, []
            head = _head(text, start, token, first, before, known)
        last += _spread(head, members, token)
    yield from _ranged(opened, last)


def _members(token: re.Match[str]) -> list[tuple[Step, bool]]:
    """Return the numbers in a token, each with whether it ends a range."""
    if unit := token["before"]:
        count = int(step("", token["count"] or "1").number)
        return [(Step(_FAMILIES[unit], f"-{n}"), False) for n in range(count, 0, -1)]
    if unit := token["this"]:
        return [(Step(_FAMILIES[unit], HERE), False)]
    if number := token["dotted"] or token["bare"]:
        return [(step("section", number), False)]
    family = _FAMILIES[token["unit"] or token["noun"]]
    found = (_MEMBER if token["unit"] else _LABEL_MEMBER).finditer(
        token["numbers"] or token["labels"]
    )
    try:
        members = [(step(family, m["number"]), bool(m["through"])) for m in found]
        if token["insert"]:
            (_, number), is_end = members.pop()
            members.append((Step(family, f"{number}-{step('', token['insert']).number}"), is_end))
    except ValueError:  # 第十十条
        return []
    return members


def _rank(one: Step) -> int:
    """Return how narrow a division is. A table or a page is in any of them, and holds nothing."""
    if one.family in APPENDICES:
        return -1
    family = "clause" if one.family == "section" and "." in one.number else one.family
    return _WIDEST_FIRST.index(family) if family in _WIDEST_FIRST else len(_WIDEST_FIRST)


def _narrows(outer: Step, inner: Step, token: re.Match[str]) -> bool:
    if inner.is_relative or (outer.family in PARTS and inner.family not in PARTS):
        return False
    is_decimal_of = outer.family == "clause" and inner.number.startswith(f"{outer.number}.")
    return _rank(inner) > _rank(outer) or token["unit"] == "目" or is_decimal_of


def _head(
    text: str,
    start: int,
    token: re.Match[str],
    first: Step,
    before: Cited | None,
    known: Container[str],
) -> Cited:
    """Return what a citation's first number is inside: a named text, or the same as the last."""
    alone = Cited(start, start, ())
    if token["here"] == "该" and before:
        return replace(before, start=start, path=_wider(before, _rank(first) + 1))
    if first.is_relative:
        return alone
    if named := name_before(text, start, known):
        return Cited(named[0], start, (), named[1])
    if not before or start - before.end > _MAX_SENTENCE:
        return alone
    if _LISTED.fullmatch(text, before.end, start):
        is_alike = _rank(first) < len(_WIDEST_FIRST) or first.family == before.path[-1].family
        rank = min(_rank(first), _rank(before.path[-1]))
        return Cited(start, start, _wider(before, rank), before.name) if is_alike else alone
    # 民法典第五条规定的……，以及第八条 is still about that code.
    is_alike = any(one.family == first.family for one in before.path)
    # A paragraph is rather one of the clause that it stands in, but an item goes on with the last.
    goes_on = first.family == "point" or (
        before.name and (first.family != "paragraph" or before.name != OWN)
    )
    if is_alike and goes_on and not _SENTENCE_END.search(text, before.end, start):
        return Cited(start, start, _wider(before, _rank(first)), before.name)
    return alone


def _wider(cited: Cited, rank: int) -> tuple[Step, ...]:
    return tuple(one for one in cited.path if _rank(one) < rank)


def _spread(head: Cited, members: list[tuple[Step, bool]], token: re.Match[str]) -> list[Cited]:
    """Return a citation for each number of a token: 第一、二款 and 第3至5条 hold several."""
    if token["here"] == "该" and head.path:
        return [replace(head, end=token.end())]
    steps: list[Step] = []
    for one, ends_range in members:
        steps += [*(between(steps[-1], one) if ends_range and steps else ()), one]
    # 表一 and 注1 turn up inside other words, and a bare 2.5 may be an amount.
    is_worded = token["noun"] and len(token["noun"]) == 1 and not token["labels"][0].isascii()
    is_amount = token["bare"] and token[0][0] not in "见見"
    is_doubtful = bool(is_worded or is_amount or token["noun"] == "注")
    return [
        Cited(head.start, token.end(), (*head.path, one), head.name, is_doubtful) for one in steps
    ]


def _ranged(opened: Cited | None, last: list[Cited]) -> Iterator[Cited]:
    """Yield citations, after the members between the two ends if they close a range."""
    if opened and last:
        closing = last[0]
        pairs = enumerate(zip(opened.path, closing.path, strict=False))
        depth, ends = next(((n, pair) for n, pair in pairs if pair[0] != pair[1]), (0, None))
        for member in between(*ends) if ends else ():
            yield replace(closing, start=opened.start, path=(*closing.path[:depth], member))
    yield from last
