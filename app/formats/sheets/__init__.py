"""Spreadsheets. Each kind of file fills in sheets, and one layout turns them into blocks."""
