"""Citation markers in a model's text: made uniform, and removed where they point nowhere."""

import re

MARKER = re.compile(r"\[([0-9]{1,3})\]")
CODE = re.compile(r"(```.*?(?:```|\Z)|`{1,2}[^`\n]+`{1,2})", re.DOTALL)  # where a[9] is an index

_SPACED_MARKER = re.compile(rf" ?{MARKER.pattern}")
_LONGEST = 60  # characters between a marker's brackets
_NUMBER = r"(?:\^|source[ ]?|来源[ ]?)?[0-9]{1,3}"
_WRITTEN = re.compile(
    rf"""([ ]*) [\[【] (?=[^\]】]{{1,{_LONGEST}}}[\]】])
         [ ]? ({_NUMBER} (?:[ ]?[,，、\-–][ ]?{_NUMBER})*) (?:†\w*)? [ ]? [\]】]""",
    re.IGNORECASE | re.VERBOSE,
)
_OPEN = re.compile(r"[\[【][^\[\]【】]*\Z")
_INTERVAL = re.compile("0 ?[,，]")
_REFERENCE = re.compile(r"\[([0-9][0-9 ,，、\-–]*)\]")


class MarkerFilter:
    """Works on a stream: text is held back only while it may yet turn out to be a marker."""

    def __init__(self, sources: int) -> None:
        self._sources = sources
        self._line = ""  # all since the last line end that is not in code
        self._sent = 0  # how much of its rewriting has been returned
        self.removed: set[int] = set()

    def feed(self, piece: str) -> str:
        *closed, prose = CODE.split(self._line + piece)
        finished, newline, unfinished = prose.rpartition("\n")
        ready = ""
        if newline:
            self._line = "".join([*closed, finished, newline])
            ready, closed = self.finish(), []
        self._line = "".join([*closed, unfinished])
        # Whether what follows a backtick is code is not known until the line ends.
        tail = _without_unfinished(self._rewrite(unfinished.partition("`")[0]))
        known = self._rewrite("".join(closed)) + tail
        fresh, self._sent = known[self._sent :], max(self._sent, len(known))
        return ready + fresh

    def finish(self) -> str:
        rest = self._rewrite(self._line)[self._sent :]
        self._line, self._sent = "", 0
        return rest

    def _rewrite(self, text: str) -> str:
        parts = CODE.split(text)
        for n in range(0, len(parts), 2):
            # Until nothing changes: removing the inner marker of [[9]8] makes another.
            while (rewritten := _WRITTEN.sub(self._checked, parts[n])) != parts[n]:
                parts[n] = rewritten
        return "".join(parts)

    def _checked(self, written: re.Match[str]) -> str:
        if _INTERVAL.match(written[2]):  # "between [0, 1]" cites nothing
            return written[0]
        numbers: list[int] = []
        for low, high in re.findall(r"([0-9]+)(?: ?[-–] ?([0-9]+))?", written[2]):
            first, last = sorted((int(low), int(high or low)))
            numbers.extend(range(first, last + 1))
        valid = [n for n in dict.fromkeys(numbers) if 1 <= n <= self._sources]
        self.removed.update(set(numbers) - set(valid))
        return written[1] + "".join(f"[{n}]" for n in valid) if valid else ""


def _without_unfinished(text: str) -> str:
    """Drop the brackets still open at the end, and the spaces that would go with them."""
    while True:
        text = text.rstrip(" ")
        if not (opening := _OPEN.search(text, max(0, len(text) - _LONGEST - 1))):
            return text
        text = text[: opening.start()]


def blank_code(text: str) -> str:
    """Blank out code, keeping the length, so that nothing in it passes for a marker or a stop."""
    return CODE.sub(lambda code: "x" * len(code[0]), text)


def disarm(text: str) -> str:
    """Give a document's own references, such as [12], wide brackets, to tell them from markers."""
    parts = CODE.split(text)
    parts[::2] = (_REFERENCE.sub(r"［\1］", prose) for prose in parts[::2])
    return "".join(parts)


def without_markers(text: str) -> str:
    for marker in reversed(list(_SPACED_MARKER.finditer(blank_code(text)))):
        text = text[: marker.start()] + text[marker.end() :]
    return text
