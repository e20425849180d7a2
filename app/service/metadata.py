"""Check the metadata that a caller gives a document."""

from app.document.metadata import storable
from app.errors import InvalidInput
from mulu.types import Metadata


def checked_metadata(metadata: Metadata | None) -> Metadata | None:
    """Return it without invisible characters. Raise InvalidInput if it is over a limit."""
    try:
        return None if metadata is None else storable(metadata)
    except ValueError as error:
        raise InvalidInput(f"Invalid request: metadata: {error}.") from None
