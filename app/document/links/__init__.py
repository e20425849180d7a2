"""A document's references: what in it can be cited, what it cites, and where each leads."""
