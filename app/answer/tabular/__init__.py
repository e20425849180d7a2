"""Answer from tables with no chat model: find cells or rows by their labels, and work on them."""
