"""Web pages: the main content, without the site around it."""

from app.formats.html.page import read, read_markup

__all__ = ["read", "read_markup"]
