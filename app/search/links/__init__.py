"""Follow the references of indexed documents, forwards and backwards, within a scope."""
