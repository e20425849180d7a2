"""Blocks, trees, chunks and terms. Pure: nothing here does I/O."""
