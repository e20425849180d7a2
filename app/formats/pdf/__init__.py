"""PDF, read from the positions and fonts of its characters."""

from app.formats.pdf.reader import read

__all__ = ["read"]
