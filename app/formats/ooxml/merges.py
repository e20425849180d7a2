"""What the rows below the first show of a cell that is merged down several."""

_MAX_LABEL = 60  # characters; a category's name fits, and a paragraph does not


def carried_down(text: str) -> str:
    """A label is repeated, so that each row can be read alone. Longer text is given once."""
    return text if len(text) <= _MAX_LABEL else ""
