"""From an uploaded file to a searchable, embedded and summarised document."""
