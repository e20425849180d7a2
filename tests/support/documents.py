"""Run the pure half of indexing on a piece of Markdown."""

from app.document.analysis import analyse
from app.document.chunker import ChunkSettings
from app.document.serialiser import lay_out
from app.document.terms import Tokenizer
from app.formats.markdown import read
from app.formats.source import Source


def analysed(markdown, name="doc.md", **chunk_settings):
    canonical = lay_out(read(Source(name, markdown.encode("utf-8-sig"))).blocks)
    return analyse(canonical, name, ChunkSettings(**chunk_settings), Tokenizer(), {})


def contents(analysis):
    return [analysis.canonical.text[chunk.start : chunk.end] for chunk in analysis.chunks]
