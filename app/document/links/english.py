"""Read English citations: Section 4.2(a), Articles 5 and 6, Item 8 of Part II, see page 16."""

import re
from collections.abc import Iterator
from dataclasses import replace

from app.document.links.english_names import name_after, name_before
from app.document.links.keys import APPENDICES, HERE, PARTS, Cited, Step, between, step
from app.document.links.scanning import Scanner, Skip

_WORDS = {
    "clause": "article art. clause cl. subclause sub-clause",
    "section": "section sec. sect. subsection sub-section §",
    "chapter": "chapter ch. chap.",
    "paragraph": "paragraph para. subparagraph sub-paragraph point",
    "appendix": "appendix appendice",
    "annex": "annex annexe annexure attachment",
    "figure": "figure fig.",
    "table": "table tab.",
    "page": "page p. pp.",
    **{word: word for word in ("part", "item", "note", "footnote", "exhibit", "schedule", "rule")},
}
_FAMILIES = {word.strip("."): family for family, words in _WORDS.items() for word in words.split()}
_UNIT = "|".join(
    re.escape(spelling).replace(r"\.", r"s?\.") + ("" if word.endswith(".") else "[sS§]?")
    for word in sorted(" ".join(_WORDS.values()).split(), key=len, reverse=True)
    for spelling in dict.fromkeys((word, word.capitalize(), word.upper()))
)
_SPELT = "One|Two|Three|Four|Five|Six|Seven|Eight|Nine|Ten|Eleven|Twelve"
_NUMBER = (
    r"(?:(?:[A-Z][-.]?)?\d{1,4}(?:\.\d{1,3}){0,7}[A-Za-z]?|[IVX]{1,6}(?:[-.][A-H])?|[A-Z]"
    rf"|{_SPELT}|{_SPELT.upper()})(?![A-Za-z\d%’']|[.,]\d{{3}}|\.\d|\.[A-Z]\.)"
)
_BRACKET = r"\((?:\d{1,2}[A-Z]?|[a-zA-Z]|[ivx]{2,5})\)"
_MEMBER = (
    rf"(?:(?P<number>{_NUMBER})(?P<dash>[-–‑]\d{{1,3}}(?![\d]|\.\d))?|(?={_BRACKET}))"
    rf"(?P<brackets>(?: ?{_BRACKET}(?:{_BRACKET}){{0,4}})?)"
)
_SPACE = r"[ \xa0\n]"
_NEIGHBOUR = "preceding|previous|foregoing|next|following"
_TOKEN = Scanner(
    "acefinprstACEFINPRST§",
    # Most words are ruled out at once, by what follows them.
    r"(?<![A-Za-z\d_/-])(?=§|[A-Za-z-]++(?:\.|\s[\dA-Z(])|[Tt]he [ifnp]|[Ss]ee also)"
    rf"(?:(?P<unit>{_UNIT})(?:{_SPACE}|(?<=[.§])){_MEMBER}"
    rf"|[Tt]he (?:immediately )?(?P<side>{_NEIGHBOUR}) (?P<near>(?i:(?:sub)?section|clause|article"
    r"|chapter|paragraph))\b(?! [\d(])"
    r"|[Ss]ee (?:also )?(?P<bare>\d{1,2}(?:\.\d{1,2}){1,5})(?![\d%]|\.\d))",
)
_NEXT = re.compile(
    rf"(?:(?P<through> (?:through|to) | ?[-–—] ?)|(?P<word>,? (?i:and/or|and|or|&) )|, ){_MEMBER}"
)
_AMOUNT = re.compile(r" (?:[a-z]+ )?(?:days?|weeks?|months?|years?|percent|per cent|[mb]illion)\b")
_LIST_GOES_ON = re.compile(r"[.,;:)]|$| (?i:of|and|or|above|below|here\w+|shall)\b", re.MULTILINE)
_GLOSS = r"(?: \([A-Z][^()\n]{2,60}\))?"  # clause 9 (Termination)
_OF = re.compile(rf"{_GLOSS},? (?:of|in|to) (?:this )?")
_COMMA = re.compile(", ?| ?[-–—] ?| ")
_AND = re.compile(rf"{_GLOSS}(?:,? (?:and/or|and|or) |, )")
_THROUGH = re.compile(" (?:through|to) ")
_OF_THIS = re.compile(r" of this (?:[Ss]ection|[Cc]lause|[Aa]rticle)\b(?! \d)")
_BRACKETED = re.compile(r"\w+")
_PRONOUN = re.compile(r"[AI] (?!(?:of|in|and|or|to|for|is|says?|covers?|shows?|lists?)\b)[a-z]")
_CONTAINERS = (*APPENDICES, "part", "chapter")
_HYPHENATED = ("table", "figure", "page", "rule", *APPENDICES)  # Table 3-1 is one table
# "Note 3 things", "part 2 of the process" and "schedule 5 jobs" cite nothing.
_EVERYDAY = ("part", "item", "note", "schedule", "point", "rule", "exhibit", "attachment")

_MAX_PATH = 10  # numbers in one citation

_Group = list[Cited]  # the members of one list: "Sections 3.1, 3.2 and 4"


def opening(line: str) -> tuple[Step, int] | None:
    """Return the number that a line starts with, and where it ends."""
    token = _TOKEN.match(line)
    if not token or not token["number"] or not line[0].isupper() | (line[0] == "§"):
        return None
    family, is_plural = _family(token["unit"])
    end = token.end("dash") if token["dash"] else token.end("number")
    return None if is_plural else (step(family, line[token.start("number") : end]), end)


def citations(text: str, skip: Skip | None) -> Iterator[Cited]:
    """Yield a text's citations in order."""
    listed: _Group = []
    for group in _nested(text, _groups(text, skip)):
        gap = (listed[-1].end, group[0].start) if listed else (0, 0)
        if listed and _THROUGH.fullmatch(text, *gap):
            listed += _between(listed[-1], group[0])
        elif listed and not (_AND.fullmatch(text, *gap) and _are_alike(listed[-1], group[0])):
            yield from _named(text, listed)
            listed = []
        listed += group
    yield from _named(text, listed)


def _family(unit: str) -> tuple[str, bool]:
    """Return what a word numbers, and whether it is in the plural."""
    word = unit.lower().strip(".")
    return (_FAMILIES[word], word == "pp") if word in _FAMILIES else (_FAMILIES[word[:-1]], True)


def _groups(text: str, skip: Skip | None) -> Iterator[_Group]:
    for token in _TOKEN.finditer(text, skip):
        if token["bare"]:
            yield [Cited(*token.span("bare"), (step("section", token["bare"]),))]
        elif token["near"]:
            side = "+1" if token["side"] in ("next", "following") else "-1"
            yield [Cited(*token.span(), (Step(_family(token["near"])[0], side),), None, True)]
        elif not (token["unit"].islower() and _PRONOUN.match(text, token.end("unit") + 1)):
            yield _group(text, token)


def _group(text: str, token: re.Match[str]) -> _Group:
    family, is_plural = _family(token["unit"])
    is_doubtful = token["unit"].removesuffix("s") in _EVERYDAY or family == "rule"
    is_dash_own = family in _HYPHENATED and not (is_plural and family != "rule")
    end = token.end() if is_dash_own or not token["dash"] else token.end("number")
    group = [Cited(token.start(), end, _path(family, token, (), is_dash_own), None, is_doubtful)]
    while (more := _NEXT.match(text, group[-1].end)) and _continues(more, token, is_plural):
        start = more.start("number") if more["number"] else more.start("brackets")
        end = more.end() if is_dash_own or not more["dash"] else more.end("number")
        path = _path(family, more, group[-1].path, is_dash_own)
        member = Cited(start, end, path, None, is_doubtful)
        group += [*(_between(group[-1], member) if more["through"] else ()), member]
    return group


def _continues(more: re.Match[str], first: re.Match[str], is_plural: bool) -> bool:
    """Tell whether a number is the next of a list, and not as in "Section 5 and 30 days"."""
    if not more["number"]:
        return bool(first["brackets"]) and (is_plural or bool(more["word"] or more["through"]))
    number, model = more["number"], first["number"] or ""
    if number[0].isdigit() != model[:1].isdigit() or _AMOUNT.match(more.string, more.end()):
        return False
    if is_plural or ("." in number and "." in model):
        return not _PRONOUN.match(more.string, more.start("number")) or is_plural
    is_joined = more["word"] or (more["through"] and more["through"] not in (" - ", " – ", " — "))
    return bool(is_joined and _LIST_GOES_ON.match(more.string, more.end()))


def _path(
    family: str, member: re.Match[str], before: tuple[Step, ...], is_dash_own: bool
) -> tuple[Step, ...]:
    parts = [Step("paragraph", n.lower()) for n in _BRACKETED.findall(member["brackets"])]
    if not (number := member["number"]):
        return (*before[: max(len(before) - len(parts), 0)], *parts)
    if family == "section" and re.fullmatch(r"[IVX]+[-.][A-H]", number):
        return step(family, number[:-2]), step(family, number[-1]), *parts
    own = step(family, number + (member["dash"] or "" if is_dash_own else ""))
    return (own,) if family in ("table", "figure", "page") else (own, *parts)


def _between(first: Cited, last: Cited) -> _Group:
    members = between(first.path[-1], last.path[-1]) if first.path[:-1] == last.path[:-1] else []
    return [replace(last, start=first.start, path=(*last.path[:-1], one)) for one in members]


def _nested(text: str, groups: Iterator[_Group]) -> Iterator[_Group]:
    """Join a number to the one that it is inside: "Part II, Item 8", "paragraph 2 of Article 5"."""
    held: _Group = []
    for group in groups:
        gap = (held[-1].end, group[0].start) if held else (0, 0)
        if held and len(group) == 1 and _OF.fullmatch(text, *gap) and _holds(group[0], held[0]):
            held = [replace(one, path=(*group[0].path, *one.path)) for one in held]
            held[-1] = replace(held[-1], end=group[0].end)
            continue
        if len(held) == 1 and _COMMA.fullmatch(text, *gap) and _holds(held[0], group[0]):
            group = [replace(one, path=(*held[0].path, *one.path)) for one in group]
            group[0], held = replace(group[0], start=held[0].start), []
        if held:
            yield held
        held = group
    if held:
        yield held


def _holds(outer: Cited, inner: Cited) -> bool:
    wide, narrow = outer.path[-1], inner.path[0]
    if len(outer.path) + len(inner.path) > _MAX_PATH:
        return False
    if narrow.is_relative or narrow.family == "page" or wide.family in ("table", "figure", "page"):
        return False
    if narrow.family in PARTS:
        return True
    if wide.family in _CONTAINERS:
        return narrow.family not in (*APPENDICES, wide.family) and (
            wide.family in APPENDICES or narrow.family != "part"
        )
    return (wide.family, narrow.family) in (("clause", "section"), ("item", "note"))


def _are_alike(one: Cited, other: Cited) -> bool:
    return one.path[0].family == other.path[0].family and not other.path[0].is_relative


def _named(text: str, listed: _Group) -> _Group:
    """Give each member of a list the name of the text that stands before or after the list."""
    if not listed or listed[0].path[0].is_relative:
        return listed
    if this := _OF_THIS.match(text, listed[-1].end):
        here = (Step("clause", HERE),) if listed[0].path[0].family in PARTS else ()
        listed[-1] = replace(listed[-1], end=this.end())
        return [replace(one, path=(*here, *one.path)) for one in listed]
    is_provision = listed[-1].path[0].family not in ("table", "figure", "page", "note", "item")
    if after := name_after(text, listed[-1].end, takes_initials=is_provision):
        listed[-1], name = replace(listed[-1], end=after[0]), after[1]
    elif before := name_before(text, listed[0].start):
        listed[0], name = replace(listed[0], start=before[0]), before[1]
    else:
        return listed
    return [replace(one, name=name) for one in listed]
