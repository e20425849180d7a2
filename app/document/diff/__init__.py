"""What differs between two readings: their sections, words and cells."""
