"""The citations in any text, such as a question, with no document around it."""

import re
from collections.abc import Container
from itertools import islice

from app.document.links import chinese, chinese_names, english, english_names
from app.document.links.keys import (
    MAX_CITATIONS,
    OWN,
    SAME,
    Cited,
    kind_of,
    path_keys,
    step,
    term_key,
    title_key,
)
from app.document.links.model import Mention
from app.document.links.names import name_key
from app.document.links.ranges import Ranges
from app.document.links.scanning import Skip

_BARE = re.compile(
    r"(?P<number>(?:\d{1,4}|[A-Z])(?:[.．]\d{1,3})*|[IVX]+|[零〇一二三四五六七八九十百千]+)[.、]?"
    r"(?P<brackets>(?:\(\w{1,4}\))*)"
)
_UNIT_FIRST = re.compile(r"^([a-z]+\.? )([a-z]|[ivx]+)$")


def mentions(text: str) -> list[Mention]:
    """Return the citations that need no context, in order. 前款 and "the next section" need one."""
    found: list[Mention] = []
    last = None
    for cited in citations(text):
        document = {OWN: None, SAME: last}.get(cited.name or OWN, name_key(cited.name or ""))
        last = document or last
        keys = path_keys(cited.path)
        if keys or (document and not cited.path):
            found.append(Mention(kind_of(cited.path), cited.start, cited.end, keys, document))
    return found


def keys_of(label: str) -> tuple[str, ...]:
    """Return the keys of what a person calls 第三十九条, "4.2", "39", "Note 7", or by its title."""
    label = _UNIT_FIRST.sub(lambda m: m[1].capitalize() + m[2].upper(), label.strip())
    worded = (title_key(label), term_key(label))
    if bare := _BARE.fullmatch(label):
        parts = [step("paragraph", part) for part in re.findall(r"\w+", bare["brackets"].lower())]
        try:
            paths = [[step(f, bare["number"]), *parts] for f in ("clause", "section", "chapter")]
        except ValueError:
            return worded
        return tuple(dict.fromkeys([*(key for path in paths for key in path_keys(path)), *worded]))
    cited = [key for mention in mentions(label) for key in mention.keys]
    return tuple(dict.fromkeys([*cited, *worded]))


def citations(text: str, known: Container[str] = (), skip: Skip | None = None) -> list[Cited]:
    """Return the citations of both languages, and the names that are no part of one, in order."""
    numbered = [
        *islice(english.citations(text, skip), MAX_CITATIONS),
        *(() if text.isascii() else islice(chinese.citations(text, known, skip), MAX_CITATIONS)),
    ]
    taken = Ranges((cited.start, cited.end) for cited in numbered)
    marked = list(chinese_names.titles(text))
    is_marked = Ranges((title.start, title.end) for title in marked).touch
    others = (*chinese_names.unmarked_titles(text, known), *english_names.titles(text))
    titles = (*marked, *(title for title in others if not is_marked(title.start, title.end)))
    whole = [title for title in titles if not taken.touch(title.start, title.end)]
    whole = [title for title in whole if not (skip and skip(title.start, title.start + 1))]
    return sorted([*numbered, *whole], key=lambda cited: cited.start)
