"""Check each sentence of a chat model's answer against the sources. See docs/citations.md."""
