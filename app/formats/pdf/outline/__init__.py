"""Find the headings and their levels."""
