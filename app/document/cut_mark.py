"""The line that stands in a sheet's text for the rows beyond ``max_rows``."""

import re

_CUT_MARK = re.compile(r"\[TRUNCATED: \d+ more rows\]")


def cut_mark(rows: int) -> str:
    return f"[TRUNCATED: {rows} more rows]"


def is_cut_mark(text: str) -> bool:
    return bool(_CUT_MARK.fullmatch(text))
