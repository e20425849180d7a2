"""Embedders, rerankers and chat models, local or behind an endpoint."""
