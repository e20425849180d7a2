"""All of Mulu's SQL. A function takes a connection, so that callers decide on transactions."""
