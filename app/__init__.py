"""Mulu: search and answers that follow a document's outline."""

__version__ = "0.1.0"
