"""Search and ask your documents from Python."""
