"""One reader a format. Each turns a file's bytes into the shared blocks."""
