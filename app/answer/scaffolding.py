"""Take out of a model's reply all that belongs to the prompt, and not to the answer."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from app.answer.markers import MARKER

_LOOKAHEAD = 80  # characters, within which a piece of scaffolding shows what it is
_POSSIBLE_START = re.compile(r"[<\[{\n]")
_DECORATION = re.compile(r"[\s*#]+")
_NAMES_A_SOURCE = re.compile(r'<data source="?(\d{1,3})\b[^>\n]*>[,.，。 ]')
_FENCE = re.compile(r"^ *```", re.MULTILINE)


class _Kind(Enum):
    ECHO = auto()
    DATA = auto()
    SOURCE_LIST = auto()
    TOOL_CALL = auto()
    SHORT_ANSWER = auto()
    NO_ANSWER = auto()


@dataclass(frozen=True, slots=True)
class _Rule:
    """One sort of scaffolding.

    A text that agrees with one of ``openings`` is held back. ``whole`` then matches all that is to
    go; it must match to the end of a text that stops halfway, which is so held back further.
    """

    kind: _Kind
    openings: Sequence[str]  # as _plain gives them
    whole: str
    starts_line: bool = False


_LINE = r"[^\n]*\n?"
_LABEL = r"[^:：]*[:：][* ]*"
_JSON = r""".*?(?:[}\]`]\s*\n(?=[^\s{}\[\]"`])|\Z)"""  # up to the next line of prose
_LABELS = ("source", "metadata_of", "summary_of", "kind", "file")
_RULES = (
    _Rule(
        _Kind.DATA,
        [f"<data{label}=" for label in _LABELS],
        r"(?i)[^>\n]*>?\n?(.*?)(?:(</data>|(?=<data ))|\Z)",
    ),
    _Rule(_Kind.ECHO, ["<data>", "</data>", "</short>", "</no_answer>"], r"[^>]*>"),
    _Rule(_Kind.ECHO, ["<|im_", "<|eot", "<|end"], r"[^>\n]*>?"),
    _Rule(_Kind.ECHO, ["question:", "问题:"], _LINE, starts_line=True),
    _Rule(_Kind.ECHO, ["answer:", "答案:", "回答:"], _LABEL, starts_line=True),
    _Rule(_Kind.SOURCE_LIST, ["sources:", "source:[", "source:<", "来源:["], _LINE, True),
    _Rule(_Kind.SHORT_ANSWER, ["<short>"], r"[^>]*>\s*([^<\n]*)(?:\s*<[^>\n]*>?)?[ ]*"),
    _Rule(_Kind.SHORT_ANSWER, ["shortanswer:"], rf"{_LABEL}([^<\n]*)", starts_line=True),
    _Rule(_Kind.NO_ANSWER, ["<no_answer", "<noanswer"], r"[^>\n]*>?"),
    _Rule(
        _Kind.TOOL_CALL,
        ["<tool_call", "<function_call", "<tool_response"],
        r".*?(?:</(?:tool|function)_\w+>|\Z)",
    ),
    _Rule(_Kind.TOOL_CALL, ["<function="], r".*?(?:</function>|\Z)"),
    _Rule(_Kind.TOOL_CALL, ["[tool_calls]", "<|python_tag|>"], _JSON),
    _Rule(_Kind.TOOL_CALL, ["<|tool", "<|dsml|"], r".*"),
)


class ScaffoldFilter:
    """Works on a stream: text is held back only while it may yet turn out to be scaffolding.

    What the scaffolding said is kept in the attributes.
    """

    def __init__(self, instructions: str = "", tools: Iterable[str] = ()) -> None:
        self._rules = _rules_for(instructions, tuple(tools))
        self._pending = ""
        self._said = ""
        self._space = ""  # after what was said; it is sent only if more follows
        self._is_complete = True
        self.short_answer: str | None = None
        self.declined = False
        self.called_tool = False
        self.copied_data = False

    def feed(self, piece: str) -> str:
        self._pending += piece
        return self._scan(is_last=False)

    def finish(self, *, complete: bool = True) -> str:
        self._is_complete = complete
        rest = self._scan(is_last=True)
        return rest if self._said else self._say(self.short_answer or "")

    def _scan(self, *, is_last: bool) -> str:
        before = len(self._said)
        while self._pending and self._step(is_last):
            pass
        return self._said[before:]

    def _step(self, is_last: bool) -> bool:
        """Send or drop the start of the pending text. Return False if that must wait for more."""
        text = self._pending
        head = _plain(text[:_LOOKAHEAD])
        for rule in () if text[0].isspace() else self._applicable():
            if head.startswith(tuple(rule.openings)):
                found = re.match(rule.whole, text, re.DOTALL)
                assert found
                if found.end() == len(text) and not is_last:
                    return False
                self._pending = text[found.end() :]
                self._note(rule.kind, found)
                return True
            if len(text) < _LOOKAHEAD and any(o.startswith(head) for o in rule.openings):
                if not is_last:
                    return False
                if len(head) > 2 and head.startswith("<"):  # the reply broke off within a tag
                    self._pending = ""
                    return True
        start = _POSSIBLE_START.search(text, 1)
        end = 1 if text[0].isspace() else start.start() if start else len(text)
        self._say(text[:end])
        self._pending = text[end:]
        return True

    def _applicable(self) -> Iterator[_Rule]:
        starts_line = not self._said or "\n" in self._space
        if not starts_line and not _POSSIBLE_START.match(self._pending):
            return
        in_span = self._said.endswith("`") and not self._space
        in_code = in_span or len(_FENCE.findall(self._said)) % 2 == 1
        for rule in self._rules:
            if (starts_line or not rule.starts_line) and (rule.kind is _Kind.DATA or not in_code):
                yield rule

    def _note(self, kind: _Kind, found: re.Match[str]) -> None:
        self.declined |= kind is _Kind.NO_ANSWER
        self.called_tool |= kind is _Kind.TOOL_CALL
        if kind is _Kind.DATA:
            if self._holds_an_answer(found):
                self._pending = self._as_marker(found[0]) + found[1] + self._pending
            else:
                self.copied_data = True
        elif kind is _Kind.SHORT_ANSWER:
            self.short_answer = found[1].strip()
            if self._is_within_sentence() and self.short_answer not in self._said:
                self._say(found[1] + " " * found[0].endswith(" "))
        elif kind is _Kind.SOURCE_LIST:
            markers = "".join(marker[0] for marker in MARKER.finditer(found[0]))
            if markers and self._said and not MARKER.search(self._said):
                self._space = " "
                self._say(f"{markers}\n")

    def _as_marker(self, block: str) -> str:
        """Return the marker that a delimiter stands for, as in "According to <data source=…>, "."""
        named = _NAMES_A_SOURCE.match(block)
        return f"[{named[1]}]" if named and self._said else ""

    def _holds_an_answer(self, block: re.Match[str]) -> bool:
        """Tell an answer that only follows a delimiter from a copy of a source, which goes whole.

        A small model copies a source whether or not it answers. No source holds a marker.
        """
        is_left_open = block[2] is None and self._is_complete and not self.copied_data
        return is_left_open or bool(MARKER.search(block[1]))

    def _is_within_sentence(self) -> bool:
        """Tell whether the tag just dropped stood for words of the answer."""
        follows = self._pending[:1] not in ("", "\n")
        precedes = self._said[-1:] not in ("", *".。!！]】`|") and "\n" not in self._space
        return follows or precedes

    def _say(self, text: str) -> str:
        text = self._space + text if self._said else text.lstrip()
        words = text.rstrip()
        self._said, self._space = self._said + words, text[len(words) :]
        return words


@lru_cache(maxsize=8)
def _rules_for(instructions: str, tools: tuple[str, ...]) -> tuple[_Rule, ...]:
    """Return the fixed rules, and those for an echo of these instructions and for these tools."""
    lines = [_plain(line[: _LOOKAHEAD // 2]) for line in instructions.splitlines()]
    objects = [
        *(f'{{"{key}":"{name}"' for key in ("name", "tool", "function") for name in tools),
        *('{"tool_call', '{"type":"function"'),
    ]
    inline = [f"{bracket}{opening}" for bracket in ("", "[") for opening in objects]
    fenced = [f"```{language}{opening}" for language in ("", "json") for opening in inline]
    calls = [f"{bracket}{name}(" for bracket in ("", "[") for name in tools]
    return (
        *_RULES,
        _Rule(_Kind.ECHO, lines, _LINE, starts_line=True),
        _Rule(_Kind.TOOL_CALL, inline, _JSON),
        _Rule(_Kind.TOOL_CALL, [*fenced, "```tool_"], r".*?```.*?(?:```|\Z)", starts_line=True),
        _Rule(_Kind.TOOL_CALL, calls, _LINE, starts_line=True),
    )


def _plain(text: str) -> str:
    """Return a text in lower case, without the spacing and emphasis that models vary."""
    return _DECORATION.sub("", text).lower().replace("：", ":").replace("｜", "|")
