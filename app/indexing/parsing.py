"""The CPU-bound half of indexing. These functions run in the reader process."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace

from app.cores import CAN_FORK, core_count, meanwhile
from app.document.amendments import Amendments, amend, describe_figures
from app.document.analysis import Analysis, Meanwhile, analyse
from app.document.canonical import Canonical
from app.document.chunker import ChunkSettings
from app.document.diff.model import SectionDiff
from app.document.diff.sections import diff_documents
from app.document.digest import Digest
from app.document.doubts import find_doubts
from app.document.reading import Image, Reading
from app.document.sentences import Range
from app.document.serialiser import lay_out
from app.document.terms import Dictionary, Tokenizer
from app.document.tree import build_tree
from app.errors import Notice
from app.formats import registry
from app.formats.source import Source

UNMATCHED = "correction_unmatched"
LONG_TEXT = 300_000  # characters: about a tenth of a second's work for a second core

Indexed = tuple[Analysis, list[Notice]]
Indexer = Callable[[Canonical, str | None], Indexed]  # takes the text and its title


def index_file(
    source: Source, amendments: Amendments, index: Indexer
) -> tuple[Canonical, Reading, Indexed]:
    """Read and index in one call: passing a long text's blocks between processes is not cheap.

    The reading comes back without its blocks, which the canonical text now holds.
    """
    reading = registry.read(source)
    canonical = lay_out(describe_figures(reading.blocks, amendments.figures))
    coverage = replace(reading.coverage, doubts=find_doubts(canonical, reading.losses))
    reading = replace(reading, blocks=(), coverage=coverage, losses=())
    return canonical, reading, index(canonical, reading.title)


def index_text(
    canonical: Canonical,
    title: str | None,
    *,
    name: str,
    former_name: str,
    aliases: Sequence[str],
    amendments: Amendments,
    settings: ChunkSettings,
    dictionary: Dictionary,
    written: Mapping[str, Digest],
) -> Indexed:
    amended, unmatched = amend(canonical, amendments)
    notices = [
        Notice(
            UNMATCHED,
            f"An outline correction no longer applies: its text, “{lost.anchor.wording}”, is gone.",
        )
        for lost in unmatched
    ]
    if written and name != former_name:
        # The root's hash holds the document's name, which its summary does not depend on.
        was, now = (build_tree(amended, root)[0].content_hash for root in (former_name, name))
        written = {now: written[was], **written} if was in written else written
    tokenizer = Tokenizer(dictionary)
    is_shared = CAN_FORK and core_count() > 1 and len(amended.text) > LONG_TEXT
    aside: Meanwhile = meanwhile if is_shared else nullcontext
    return analyse(amended, name, settings, tokenizer, written, title, aliases, aside), notices


def diff_texts(
    old: tuple[Canonical, Amendments, str], new: tuple[Canonical, Amendments, str]
) -> tuple[list[SectionDiff], list[Range], list[Range]]:
    """Compare two texts, each with its amendments and name. Also return their sections' ranges."""
    was, now = (amend(canonical, amendments)[0] for canonical, amendments, _ in (old, new))
    before, after = build_tree(was, old[2]), build_tree(now, new[2])
    ranges = ([(s.start, s.body_end) for s in sections] for sections in (before, after))
    return diff_documents(was, before, now, after), next(ranges), next(ranges)


def read_picture(image: Image) -> str | None:
    from app.formats import figures, ocr  # keeps Pillow out of the server's process

    return figures.picture_text(image) if ocr.available() else None


def render_pdf_page(data: bytes, number: int) -> bytes:
    from app.formats.pdf.render import render_page  # keeps PDFium out of the server's process

    return render_page(data, number)
