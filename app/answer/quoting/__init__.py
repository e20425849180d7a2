"""Find the passage that answers a question, with no chat model."""
