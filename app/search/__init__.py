"""From a query to ranked passages: routing, BM25, vectors, fusion and tree search."""
