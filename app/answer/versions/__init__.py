"""Answer from the version that a question means, or from what differs between two."""
