"""The formats that Mulu reads, and the choice among them."""

from dataclasses import dataclass
from importlib import import_module

from app.document.reading import Reading
from app.errors import UnreadableFile, UnsupportedFormat
from app.formats.source import Source

READER_VERSION = 1  # raise it when a reader's output changes, so that `mulu reindex` notices


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    module: str  # in this package; has `read(Source) -> Reading`; imported only when needed
    media_type: str
    suffixes: tuple[str, ...]


FORMATS = (
    Format("markdown", "markdown", "text/markdown", (".md", ".markdown", ".mdx")),
    Format("text", "text", "text/plain", (".txt", ".text", ".rst", ".log", "")),
)
SUFFIXES = frozenset(suffix for format in FORMATS for suffix in format.suffixes if suffix)


def choose_format(source: Source) -> Format:
    """Quick, and safe to call outside the reader's process: it parses nothing."""
    if not source.data:
        raise UnreadableFile(f"{source.name} is empty.", code="empty_file")
    for format in FORMATS:
        if source.suffix in format.suffixes:
            return format
    raise UnsupportedFormat(
        f"Mulu cannot read {source.suffix} files. Save {source.name} as one of: "
        f"{', '.join(sorted(SUFFIXES))}."
    )


def read(source: Source) -> Reading:
    module = import_module(f"app.formats.{choose_format(source).module}")
    reading: Reading = module.read(source)
    if not any(block.text.strip() for block in reading.blocks):
        raise UnreadableFile(f"{source.name} has no text.", code="empty_file")
    return reading
