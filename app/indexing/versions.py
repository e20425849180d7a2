"""Name the code that indexes documents now, so that `mulu reindex` can tell which are stale."""

from app.document.chunker import CHUNKER_VERSION
from app.document.terms import Tokenizer
from app.formats.registry import READER_VERSION
from app.store.revisions import IndexerVersions


def current_versions(tokenizer: Tokenizer) -> IndexerVersions:
    return IndexerVersions(READER_VERSION, CHUNKER_VERSION, tokenizer.version)
