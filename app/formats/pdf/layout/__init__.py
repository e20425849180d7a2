"""Arrange what is drawn on the pages as paragraphs, tables and figures in reading order."""
