"""Other programs' protocols, over the same search, answers, keys and limits."""
