"""Count the hyphens at line ends that the PDF reader gets wrong.

    python -m benchmarks.hyphens FILE.pdf ...

Beside each PDF is FILE.txt, the plain text that it was typeset from.
"""

import re
import sys
from collections import Counter
from pathlib import Path

import pypdfium2 as pdfium

from app.document.serialiser import lay_out
from app.formats import pdf
from app.formats.source import ReadOptions, Source

_WORD = re.compile(r"[A-Za-z0-9]+(?:-[A-Za-z0-9]+)*")
_BREAK = re.compile("[\x02\ufffe]|[-\xad\u2010]\r")  # as PDFium shows a hyphen at a line's end


def score(path: Path) -> Counter[str]:
    """Count the line-end hyphens, the author's that are lost and the typesetter's that are left."""
    data = path.read_bytes()
    reading = pdf.read(Source(path.name, data, ReadOptions(ocr=False)))
    read = Counter(_WORD.findall(lay_out(reading.blocks).text.replace("\u2010", "-")))
    missing = Counter(_WORD.findall(path.with_suffix(".txt").read_text())) - read
    pages = (page.get_textpage().get_text_range() for page in pdfium.PdfDocument(data))
    found = Counter(breaks=sum(len(_BREAK.findall(text)) for text in pages))
    for word, count in missing.items():
        found["lost" if "-" in word else "left"] += count
    return found


if __name__ == "__main__":
    print(dict(sum((score(Path(name)) for name in sys.argv[1:]), Counter())))
