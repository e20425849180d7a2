"""Text whose cells are parted by commas, tabs, semicolons or another separator."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import PurePosixPath

from app.document.blocks import Cell
from app.document.reading import Reading
from app.formats.decoding import decode
from app.formats.sheets.column_groups import spread_even_groups, spread_first_groups
from app.formats.sheets.layout import lay_out_sheets
from app.formats.sheets.sheet import RowLimit, Sheet
from app.formats.source import Source

# In order of preference: a comma also turns up inside the cells of files parted by the others.
_USUAL = "\t;|,，；"
_RARE = "\x01\x1f^~: "  # believed only if every row agrees, since they are common in text
_DECLARED = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]*(?:\r{0,2}\n|\r)|[^\r\n]+")
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # how exports keep Excel from dropping leading zeros
_SAMPLE_LINES = 200


def read(source: Source) -> Reading:
    lines = _LINE.findall(decode(source).replace("\x00", "").lstrip("\ufeff").rstrip("\x1a"))
    lines = _unfenced(lines)
    declared = _DECLARED.fullmatch(lines[0]) if lines else None
    lines = lines[1:] if declared else lines
    csv.field_size_limit(2**31 - 1)
    separator = declared[1] if declared else find_separator(lines)
    sheet = Sheet(PurePosixPath(source.name).stem, RowLimit(source.options.max_rows))
    widths = []
    for number, record in enumerate(_records(lines, separator), start=1):
        widths.append(len(record))
        sheet.add_row(
            number, (_cell(text, column) for column, text in enumerate(record, 1) if text)
        )
    sheet.doubts = _overfull_rows(sheet, widths)
    spread_even_groups(sheet.rows)
    spread_first_groups(sheet.rows)
    return lay_out_sheets([sheet], headed=False)


def _overfull_rows(sheet: Sheet, widths: Sequence[int]) -> dict[int, str]:
    """Find the rows with text past the last field of their header, as an unquoted comma leaves.

    A header is the first row of several fields after a gap, or after a row of one field.
    """
    doubts, header = {}, 0
    for number, width in enumerate(widths, start=1):
        cells = sheet.rows.get(number)
        if not cells or width == 1:
            header = 0
        elif not header:
            header = width
        elif width > header and max(cells) > header:
            doubts[number] = (
                f"Row {number} has {width} fields where the header has {header}, so some cells "
                "may be in the wrong column."
            )
    return doubts


def _unfenced(lines: list[str]) -> list[str]:
    """Drop the Markdown fence that a table copied from a chat keeps."""
    filled = [number for number, line in enumerate(lines) if line.strip()]
    if (
        len(filled) > 2
        and lines[filled[0]].startswith("```")
        and lines[filled[-1]].strip() == "```"
    ):
        return lines[filled[0] + 1 : filled[-1]]
    return lines


def _cell(text: str, column: int) -> Cell:
    kept = text.startswith("=") and _KEPT_AS_TEXT.fullmatch(text)
    return Cell(kept[1], column, value=kept[1]) if kept else Cell(text, column)


def find_separator(lines: Sequence[str]) -> str:
    """Return the separator that gives the most rows the same number of cells.

    `csv.Sniffer` is thrown by a title row, a ragged row or a decimal comma.
    """
    sample = list(islice(filter(str.strip, lines), _SAMPLE_LINES))
    fits = {separator: _fit(sample, separator) for separator in _USUAL + _RARE}
    best = max(_USUAL, key=lambda separator: fits[separator][0])
    if fits[best][0] > 0.5:
        return best
    for separator in _RARE:
        share, width = fits[separator]
        if share == 1 and len(sample) > 1 and (width > 2 or separator not in ": "):
            return separator
    return best if fits[best][0] else ","


def _fit(lines: Sequence[str], separator: str) -> tuple[float, int]:
    """Return the share of rows with the commonest number of cells above one, and that number."""
    widths = [len(record) for record in _records(lines, separator) if record]
    common = Counter(width for width in widths if width > 1).most_common(1)
    if not common:
        return 0, 1
    width, count = common[0]
    # A ragged row is still some evidence.
    ragged = sum(other > 1 for other in widths) - count
    return (count + ragged / 2) / len(widths), width


def _records(lines: Sequence[str], separator: str) -> Iterator[list[str]]:
    """Yield each row's cells. A stray quotation mark spoils its own line, and none after it."""
    start = 0
    while start < len(lines):
        rest = (lines[i] for i in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        done = 0
        try:
            for record in reader:
                done = reader.line_num
                yield record
        except csv.Error:
            yield _loose_record(lines[start + done].rstrip("\r\n"), separator)
            done += 1
        start += done


def _loose_record(line: str, separator: str) -> list[str]:
    if line.count('"') % 2:
        return line.split(separator)
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
