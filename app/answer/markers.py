"""Citation markers in a model's text: made uniform, and removed where they point nowhere."""

import re

MARKER = re.compile(r"\[(\d{1,3})\]")

_WRITTEN = re.compile(r"( ?)[\[【]\^?\s*(\d{1,3}(?:\s*[,，、\-–]\s*\d{1,3})*)\s*[\]】]", re.ASCII)
_MAY_BECOME_ONE = re.compile(r" ?(?:[\[【][\d\s,，、\-–^\[\]【】]{0,60}|`+)?\Z")


class MarkerFilter:
    """Works on a stream: text is held back only while it may yet turn out to be a marker."""

    def __init__(self, sources: int) -> None:
        self._sources = sources
        self._pending = ""
        self._code_fence = ""  # in code, a[9] is an index
        self.removed: set[int] = set()

    def feed(self, piece: str) -> str:
        text = self._pending + piece
        held = _MAY_BECOME_ONE.search(text, max(0, len(text) - 64))
        cut = held.start() if held else len(text)
        self._pending = text[cut:]
        return self._rewrite(text[:cut])

    def finish(self) -> str:
        text, self._pending = self._pending, ""
        return self._rewrite(text)

    def _rewrite(self, text: str) -> str:
        parts = re.split(r"(`+|\n)", text)
        for n, part in enumerate(parts):
            if part == "\n":  # a stray backtick must not turn the rest of the answer into code
                self._code_fence = self._code_fence if len(self._code_fence) >= 3 else ""
            elif n % 2:
                self._code_fence = "" if part == self._code_fence else self._code_fence or part
            elif not self._code_fence:
                # Until nothing changes: removing the inner marker of [[9]8] makes another.
                while (rewritten := _WRITTEN.sub(self._checked, parts[n])) != parts[n]:
                    parts[n] = rewritten
        return "".join(parts)

    def _checked(self, written: re.Match[str]) -> str:
        numbers: list[int] = []
        for low, high in re.findall(r"(\d+)(?:\s*[-–]\s*(\d+))?", written[2]):
            numbers.extend(range(int(low), int(high or low) + 1))
        valid = [n for n in dict.fromkeys(numbers) if 1 <= n <= self._sources]
        self.removed.update(set(numbers) - set(valid))
        return written[1] + "".join(f"[{n}]" for n in valid) if valid else ""


def disarm(text: str) -> str:
    """A document's own references, such as [12], must not read as Mulu's markers."""
    return re.sub(r"\[(\d[\d\s,，、\-–]*)\]", r"(\1)", text)
