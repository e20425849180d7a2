"""Tell which text a name means: this one, a part of this one, or another."""

import re
from collections import deque
from collections.abc import Iterable, Mapping, Sequence

from app.document.links.keys import OWN, SAME, Cited, title_key
from app.document.links.model import Target
from app.document.links.names import CHINESE_KINDS, ENGLISH_KINDS, name_key
from app.document.links.resolving import Resolver

SORT = re.compile(rf"(?:the )?(?:{CHINESE_KINDS}|{ENGLISH_KINDS})", re.IGNORECASE)

_STATUTE = re.compile(r"(?:法典?|条例|act|code|regulations?|directive|law)$")
_SENTENCE_END = re.compile(r"[.;] [A-Z]|[。；\n]")
_MAX_REMEMBERED = 20
_MAX_SENTENCE = 200
_MIN_TAIL = 5  # characters: 调解仲裁法 is short for a longer name, and 合同法 is a law of its own


class Texts:
    """The texts that a document names. It is asked about citations in reading order."""

    def __init__(
        self,
        text: str,
        resolver: Resolver,
        own: Sequence[str],
        short_names: Mapping[str, str],
        titles: Iterable[str],
    ) -> None:
        self.own = own
        self._text, self._resolver = text, resolver
        keys = sorted(set(map(name_key, titles)))
        tails = {
            key[n:]: key
            for key in keys
            if key.endswith("法") and "关于" not in key
            for n in range(1, len(key) - _MIN_TAIL + 1)
        }
        self._full = {tail: key for tail, key in tails.items() if tail not in keys}
        self._full |= {name_key(short): full for short, full in short_names.items()}
        self._named: deque[tuple[str, int]] = deque(maxlen=_MAX_REMEMBERED)
        self._has_signs = resolver.outline.has_section_signs

    @property
    def statute(self) -> str:
        """The name that the document shares with the other volumes of a code."""
        return next((name for name in self.own if _STATUTE.search(name)), self.own[-1])

    def meant_by(self, cited: Cited) -> tuple[str | None, Target | None]:
        """Return the key of the other text that is cited, or else the section that is named."""
        name, section = cited.name, None
        if name and name not in (OWN, SAME):
            name, section = self.meaning(name, cited.start)
        if name == SAME:
            name = self._last_of_sort(cited)
        elif name is None and self._text[cited.start] == "§" and not self._has_signs:
            name = self._last_in_sentence(cited.start)
        if name is None or name == OWN:
            return None, section
        self._named.append((name, cited.end))
        return name, None

    def meaning(self, name: str, at: int) -> tuple[str, Target | None]:
        """Return a name's key, or OWN, or SAME; and the section, if it names one."""
        written = name_key(name)
        key = self._full.get(written, written)
        if key in self.own:
            return OWN, None
        is_statute = _STATUTE.search(key)
        if section := None if is_statute else self._resolver.find([title_key(name)], at):
            return OWN, section
        # 租赁合同 is short for 房屋租赁合同, but 合同法 is another law than 劳动合同法.
        if not is_statute and key and any(own.endswith(key) for own in self.own):
            return OWN, None
        if key == written and SORT.fullmatch(name):
            return SAME if is_statute else OWN, None
        return key, None

    def _last_of_sort(self, cited: Cited) -> str | None:
        """Return the text that "the Act" or 该法 means."""
        words = name_key(self._text[cited.start : cited.end].partition("第")[0])
        sort = _STATUTE.search(words)
        alike = (name for name, _ in reversed(self._named) if not sort or name.endswith(sort[0]))
        return next(alike, sort[0] if sort else None)

    def _last_in_sentence(self, at: int) -> str | None:
        name, end = self._named[-1] if self._named else (None, 0)
        is_near = at - end <= _MAX_SENTENCE and not _SENTENCE_END.search(self._text, end, at)
        return name if is_near else None
