"""From a question to an answer whose every citation can be checked."""
