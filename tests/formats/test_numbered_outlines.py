from io import BytesIO

import docx
import pytest

from tests.formats.results import outline, read
from tests.formats.samples.pdf import pdf, text


def word(lines):
    document = docx.Document()
    for line in lines:
        document.add_paragraph(line)
    document.save(buffer := BytesIO())
    return buffer.getvalue()


WRITERS = {
    "txt": "\n".join,
    "md": "\n\n".join,
    "html": lambda lines: "<meta charset=utf-8>" + "".join(f"<p>{line}</p>" for line in lines),
    "docx": word,
    "pdf": lambda lines: pdf([text(line, y=100 + 24 * n) for n, line in enumerate(lines)]),
}


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize(
    "lines",
    [
        ("3.1 适用对象", "3.2所述旧件不在此列。", "3.2 旧件", "旧件须退回仓库。"),
        ("3.1 Coverage", "3.2 names the exceptions.", "3.2 Used Parts", "They are sent back."),
        ("3.1 Coverage", "3.1 does not cover oil.", "3.2 Used Parts", "They are sent back."),
    ],
)
def test_a_cross_reference_between_two_headings_leaves_both(suffix, lines):
    reading = read(f"terms.{suffix}", WRITERS[suffix](lines))
    assert outline(reading) == [(1, lines[0]), (1, lines[2])]
