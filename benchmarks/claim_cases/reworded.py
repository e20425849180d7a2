"""Statements worded as a chat model words them, from reworded.txt. They are model-labelled.

There a passage in Markdown follows a line "=== name", and its statements follow a line "---". In a
statement, {true|k:false} is a part with its mutation, where k is the first letter of its kind.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from app.document.language import is_chinese
from benchmarks.claim_cases.cases import Case, sources_of

_KINDS = {kind[0]: kind for kind in ("figure", "period", "subject", "negation")}
_PART = re.compile(r"\{([^|{}]*)\|([fpsn]):([^{}]*)\}")


def cases() -> Iterator[Case]:
    text = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8")
    for entry in re.split("^=== ", text, flags=re.MULTILINE)[1:]:
        name, _, rest = entry.partition("\n")
        passage, statements = rest.split("\n---\n")
        (source,) = sources_of(f"{name}.md", passage.encode())
        for line in filter(None, statements.splitlines()):
            true = _PART.sub(r"\1", line)
            false = {
                _KINDS[part[2]]: _PART.sub(
                    r"\1", line[: part.start()] + part[3] + line[part.end() :]
                )
                for part in _PART.finditer(line)
            }
            is_translated = is_chinese(true) != is_chinese(passage)
            yield Case("translated" if is_translated else "reworded", source, true, false)
