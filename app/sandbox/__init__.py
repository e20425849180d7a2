"""Child processes with limits on time and memory, for reading files and for running SQL."""
